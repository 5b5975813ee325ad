//! Finds the later versions of some documents, among those that an audience may read.

use std::collections::HashMap;

use anyhow::Result;
use itertools::Itertools;

use super::{Library, Scope, policy::today};
use crate::{
    access::{Audience, decide},
    document::{Document, Passage, Status},
    id::DocumentId,
    index::{DEPTH, Entry, Query},
    text::{self, Language},
    version::{Evidence, Profile, Succession, likeness},
};

/// The share of their words that two versions have in common, at least. Set by hand.
const ALIKE: f32 = 0.35;

/// What is known of one document once its other versions are counted in.
pub struct Version {
    pub profile: Profile,
    /// The later versions, in force or not, but for drafts.
    pub successors: Vec<DocumentId>,
    pub has_earlier: bool,
}

pub type Versions = HashMap<DocumentId, Version>;

impl Library {
    /// Covers the entries' documents, and the later versions of them.
    pub async fn versions(&self, entries: Vec<&Entry>, audience: &Audience, scope: &Scope) -> Result<Versions> {
        let policy = self.view().policy.clone();
        let profile = |entry: &Entry| policy.profile(&entry.source, &entry.path, &entry.title, &entry.markers);
        let mut known =
            entries.into_iter().unique_by(|entry| entry.document).map(|entry| (entry, profile(entry))).collect_vec();
        let tags = known.iter().flat_map(|(_, profile)| profile.successor_tags()).unique();
        let query = Query {
            terms: tags.map(|tag| (tag, 1.0)).collect(),
            meaning: None,
            meaning_share: 0.0,
            classes: scope.classes.clone(),
            limit: DEPTH,
        };
        let tagged = if query.terms.is_empty() { vec![] } else { self.index.search(query).await? };
        for hit in &tagged {
            if known.iter().all(|(entry, _)| entry.document != hit.entry.document) {
                known.push((&hit.entry, profile(&hit.entry)));
            }
        }
        // The latest first, so that it is the one named as the successor.
        known.sort_by(|(a, first), (b, second)| {
            let order = |profile: &Profile| (profile.validity.date, profile.validity.version.clone());
            order(second).cmp(&order(first)).then(a.path.cmp(&b.path))
        });

        let mut comparer = Comparer { library: self, audience, texts: HashMap::new(), readable: HashMap::new() };
        let mut successors = Vec::new();
        for earlier in &known {
            let mut later_ones = Vec::new();
            for later in known.iter().filter(|(entry, _)| entry.document != earlier.0.document) {
                if later.1.validity.status != Status::Draft && comparer.follows(later, earlier).await? {
                    later_ones.push((later.0, has_begun(&later.1)));
                }
            }
            successors.push(later_ones);
        }
        let with_earlier: Vec<_> = successors.iter().flatten().map(|(entry, _)| entry.document).collect();
        let settled = known.into_iter().zip(successors).map(|((entry, profile), later)| {
            (entry.document, settle(profile, &later, with_earlier.contains(&entry.document)))
        });
        Ok(settled.collect())
    }

    /// One document's status and date for an audience, and why.
    pub async fn profile_for(&self, document: &Document, audience: &Audience) -> Result<Profile> {
        let view = self.view();
        let entry = Entry::new(document, 0, Passage::default());
        let own = view.policy.profile(&entry.source, &entry.path, &entry.title, &entry.markers);
        if !self.has_index().await? {
            return Ok(own);
        }
        let mut versions = self.versions(vec![&entry], audience, &view.scope(audience)).await?;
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
    Version { profile, has_earlier, successors: later.iter().map(|(entry, _)| entry.document).collect() }
}

/// Reads each document from the store at most once.
struct Comparer<'a> {
    library: &'a Library,
    audience: &'a Audience,
    texts: HashMap<DocumentId, String>,
    readable: HashMap<DocumentId, bool>,
}

impl Comparer<'_> {
    async fn follows(&mut self, later: &(&Entry, Profile), earlier: &(&Entry, Profile)) -> Result<bool> {
        let follows = match later.1.follows(&earlier.1) {
            Succession::No => false,
            Succession::Yes => true,
            Succession::IfAlike(stems) => {
                let texts = [self.text(later.0).await?, self.text(earlier.0).await?];
                let has_stems = |text: &String| {
                    let tokens = text::tokens(text);
                    stems.iter().all(|stem| tokens.iter().any(|token| Language::English.stem(&token.text) == *stem))
                };
                let [a, b] = &texts;
                likeness(a, b) >= ALIKE && texts.iter().all(has_stems)
            }
        };
        Ok(follows && self.is_readable(later.0).await?)
    }

    /// Its opening, which is enough to compare.
    async fn text(&mut self, entry: &Entry) -> Result<String> {
        const PASSAGES: usize = 30;
        if let Some(text) = self.texts.get(&entry.document) {
            return Ok(text.clone());
        }
        let passages = self.library.store.passages(entry.document).await?;
        let text = passages.iter().take(PASSAGES).map(|passage| passage.in_context(None)).join(" ");
        self.texts.insert(entry.document, text.clone());
        Ok(text)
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
