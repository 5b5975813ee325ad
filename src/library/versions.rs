//! Finds the later versions of some documents, among those that an audience may read.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use anyhow::Result;
use citewell_core::{
    access::{Audience, decide},
    document::{Document, Status},
    id::DocumentId,
    version::{Evidence, Profile, Succession, Vocabulary},
};
use itertools::Itertools;

use super::{Library, Scope, index::Entry, policy::today};

/// The share of their words that two versions have in common, at least. Set by hand.
const ALIKE: f32 = 0.35;
/// Besides the documents that were asked for, only this many of the latest are given their successors.
const LATEST_COMPARED: usize = 50;

/// What is known of one document once its other versions are counted in.
pub struct Version {
    pub profile: Profile,
    /// The latest version that has taken effect, and the next one after this. A draft is neither.
    pub successors: Vec<DocumentId>,
    pub has_earlier: bool,
}

pub type Versions = HashMap<DocumentId, Version>;

impl Library {
    /// Covers the entries' documents, and the later versions of them.
    pub async fn versions(&self, entries: Vec<&Entry>, audience: &Audience, scope: &Scope) -> Result<Versions> {
        let policy = self.snapshot().policy.clone();
        let profile = |entry: &Entry| policy.profile(&entry.source, &entry.path, &entry.title, &entry.markers);
        let mut known = entries
            .into_iter()
            .unique_by(|entry| entry.document)
            .map(|entry| (entry, profile(entry)))
            .collect_vec();
        let tags = known.iter().flat_map(|(_, profile)| profile.successor_tags()).unique();
        let tags = tags.collect_vec();
        let tagged = if tags.is_empty() {
            vec![]
        } else {
            self.index.tagged(tags, scope.classes.clone()).await?
        };
        let asked_for: HashSet<_> = known.iter().map(|(entry, _)| entry.document).collect();
        let others = tagged.iter().filter(|entry| !asked_for.contains(&entry.document));
        known.extend(others.map(|entry| (&**entry, profile(entry))));
        // The latest first, so that it is the one named as the successor.
        known.sort_by(|(a, first), (b, second)| second.recency().cmp(&first.recency()).then(a.path.cmp(&b.path)));
        let mut comparer = Comparer {
            library: self,
            audience,
            vocabularies: HashMap::new(),
            readable: HashMap::new(),
        };
        let mut successors = Vec::new();
        for (index, earlier) in known.iter().enumerate() {
            // In a long series, comparing every pair would take the square of its length.
            if index >= LATEST_COMPARED && !asked_for.contains(&earlier.0.document) {
                successors.push(vec![]);
                continue;
            }
            let possible = known.iter().filter(|(entry, profile)| {
                entry.document != earlier.0.document
                    && profile.validity.status != Status::Draft
                    && profile.follows(&earlier.1) != Succession::No
            });
            let possible = possible.collect_vec();
            let latest = comparer
                .first_that_follows(
                    possible.iter().copied().filter(|later| has_begun(&later.1)).collect(),
                    earlier,
                )
                .await?;
            let next = comparer
                .first_that_follows(possible.iter().copied().rev().collect(), earlier)
                .await?;
            let later_ones = latest
                .into_iter()
                .chain(next)
                .map(|later| (later.0, has_begun(&later.1)))
                .collect_vec();
            successors.push(later_ones);
        }
        let with_earlier: Vec<_> = successors.iter().flatten().map(|(entry, _)| entry.document).collect();
        let settled = known.into_iter().zip(successors).map(|((entry, profile), later)| {
            (
                entry.document,
                settle(profile, &later, with_earlier.contains(&entry.document)),
            )
        });
        Ok(settled.collect())
    }

    /// One document's status and date for an audience, and why.
    pub async fn profile_for(&self, document: &Document, audience: &Audience) -> Result<Profile> {
        let snapshot = self.snapshot();
        let entry = Entry::without_text(document);
        let own = snapshot
            .policy
            .profile(&entry.source, &entry.path, &entry.title, &entry.markers);
        if !self.has_index().await? {
            return Ok(own);
        }
        let mut versions = self.versions(vec![&entry], audience, &snapshot.scope(audience)).await?;
        Ok(versions.remove(&document.id).map_or(own, |version| version.profile))
    }
}

/// "Travel policy 2030" gives no day on which it takes effect, and doesn't yet supersede anything.
fn has_begun(profile: &Profile) -> bool {
    profile.validity.status != Status::NotYetInForce
        && !profile.validity.date.is_some_and(|date| date.is_after(today()))
}

/// `later` has each later version, and whether it has taken effect.
fn settle(mut profile: Profile, later: &[(&Entry, bool)], has_earlier: bool) -> Version {
    if let Some(date) = profile.validity.date
        && profile.evidence == Evidence::None
        && has_earlier
        && !has_begun(&profile)
    {
        profile.validity.status = Status::NotYetInForce;
        profile.evidence = Evidence::Effective(date);
    }
    if profile.evidence == Evidence::None
        && let Some((successor, _)) = later.iter().find(|(_, has_begun)| *has_begun)
    {
        profile.validity.status = Status::Superseded;
        profile.evidence = Evidence::Successor(successor.path.clone());
    }
    Version {
        profile,
        has_earlier,
        successors: later.iter().map(|(entry, _)| entry.document).collect(),
    }
}

type KnownDocument<'a> = (&'a Entry, Profile);

/// Reads each document from the store at most once.
struct Comparer<'a> {
    library: &'a Library,
    audience: &'a Audience,
    vocabularies: HashMap<DocumentId, Arc<Vocabulary>>,
    readable: HashMap<DocumentId, bool>,
}

impl Comparer<'_> {
    async fn first_that_follows<'k, 'e>(
        &mut self,
        candidates: Vec<&'k KnownDocument<'e>>,
        earlier: &KnownDocument<'_>,
    ) -> Result<Option<&'k KnownDocument<'e>>> {
        for later in candidates {
            if self.follows(later, earlier).await? {
                return Ok(Some(later));
            }
        }
        Ok(None)
    }

    async fn follows(&mut self, later: &KnownDocument<'_>, earlier: &KnownDocument<'_>) -> Result<bool> {
        let follows = match later.1.follows(&earlier.1) {
            Succession::No => false,
            Succession::Yes => true,
            Succession::IfAlike(stems) => {
                let own = self.vocabulary(later.0).await?;
                let others = self.vocabulary(earlier.0).await?;
                stems.iter().all(|stem| own.has(stem) && others.has(stem)) && own.likeness(&others) >= ALIKE
            }
        };
        Ok(follows && self.is_readable(later.0).await?)
    }

    async fn vocabulary(&mut self, entry: &Entry) -> Result<Arc<Vocabulary>> {
        const PASSAGES: usize = 30;
        if let Some(known) = self.vocabularies.get(&entry.document) {
            return Ok(known.clone());
        }
        let passages = self.library.documents.passages(entry.document).await?;
        let opening = passages
            .iter()
            .take(PASSAGES)
            .map(|passage| passage.in_context(None))
            .join(" ");
        Ok(self
            .vocabularies
            .entry(entry.document)
            .or_insert(Arc::new(Vocabulary::of(&opening)))
            .clone())
    }

    /// The index may be behind the store, and a version that is hidden must change nothing.
    async fn is_readable(&mut self, entry: &Entry) -> Result<bool> {
        if let Some(known) = self.readable.get(&entry.document) {
            return Ok(*known);
        }
        let confirmed = self.library.confirm(entry.document, Some(&entry.version)).await?;
        let is_readable = confirmed.is_some_and(|found| decide(&found.protection, self.audience).is_ok());
        self.readable.insert(entry.document, is_readable);
        Ok(is_readable)
    }
}
