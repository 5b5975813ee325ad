//! The settings and the access classes at one moment, and which classes an audience may search.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use anyhow::Result;
use citewell_core::{
    access::{Audience, Protection, Reader, Readers, decide},
    document::ClassId,
    label::Ceiling,
    text::{self, Language},
};
use citewell_models::Pair;
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};

use super::{Policy, index::Classes};
use crate::{
    config::{Config, Source},
    microsoft::Detail,
    store::{ClassSize, Documents, Revision, SourceState},
};

/// A file that has failed for longer than this is simply held.
const RETRIES_ARE_AN_OUTAGE: SignedDuration = SignedDuration::from_mins(15);

pub struct Snapshot {
    pub config: Arc<Config>,
    pub policy: Arc<Policy>,
    pub classes: Vec<Class>,
    /// What must be known about people to apply these classes.
    pub detail: Detail,
    pub(super) revision: Revision,
    /// The last revision that the search index had.
    pub(super) indexed: Revision,
    withheld: HashSet<String>,
    incomplete: Vec<IncompleteSource>,
    /// Of documents that will be read again, with when each failed.
    retried: Vec<(Protection, Timestamp)>,
    is_rebuilding: bool,
    /// Each distinct set of readers among the classes, the incomplete sources and the documents to be retried.
    pub readers: Vec<Readers>,
    /// The pair for the language of most documents. Absent while there are none.
    pub fitting_pair: Option<Pair>,
}

/// A source that may have documents which the store lacks.
struct IncompleteSource {
    name: String,
    /// As configured.
    readers: Readers,
    coverage: Coverage,
}

/// Whether all that an audience may read can be searched. The later ones are worse.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Coverage {
    #[default]
    Whole,
    /// A source is being read for the first time.
    BeingRead,
    /// A source that has never been read is failing.
    NeverRead,
    /// Documents that have answered before are out of reach.
    Interrupted,
}

pub struct Class {
    pub id: ClassId,
    pub source: String,
    pub protection: Protection,
    pub documents: u64,
    passages: u64,
    /// How many of the class's documents are in each language.
    languages: BTreeMap<Language, u64>,
}

/// What one audience may search.
#[derive(Default, PartialEq)]
pub struct Scope {
    pub classes: Classes,
    /// Those of the verified answers, which are searched apart.
    pub verified: Classes,
    pub passages: u64,
    pub languages: BTreeSet<Language>,
    pub coverage: Coverage,
}

/// A site with no `readers` answers only once SharePoint has said that this very site has no restricted access policy.
fn is_closed(source: &Source, state: &SourceState) -> bool {
    state.error.is_some() || (source.may_be_restricted() && state.unrestricted != Some(source.root()))
}

impl IncompleteSource {
    fn of(source: &Source, state: &SourceState) -> Option<Self> {
        let coverage = match (state.synced_at, &state.error) {
            (None, None) => Coverage::BeingRead,
            (None, Some(_)) => Coverage::NeverRead,
            (Some(_), _) if is_closed(source, state) => Coverage::Interrupted,
            (Some(_), _) => return None,
        };
        Some(Self {
            name: source.name.clone(),
            readers: Readers::new(source.readers().unwrap_or(&[Reader::Anyone]).iter().copied()),
            coverage,
        })
    }
}

impl Snapshot {
    pub(super) async fn load(documents: &Documents, config: Arc<Config>, policy: Arc<Policy>) -> Result<Self> {
        let revision = documents.revision().await?;
        let sources = documents.sources().await?;
        let indexed = documents.indexed_revision().await?;
        let state = |source: &Source| sources.get(&source.name).cloned().unwrap_or_default();
        let is_closed = |name: &str| {
            config
                .source(name)
                .is_some_and(|source| is_closed(source, &state(source)))
        };
        let withheld = config
            .all_sources()
            .map(|source| source.name.clone())
            .filter(|name| policy.governing(name).any(is_closed))
            .collect();
        let is_configured = |name: &str| policy.governing(name).next().is_some();
        let incomplete = config
            .sources
            .iter()
            .filter_map(|source| IncompleteSource::of(source, &state(source)));
        let incomplete: Vec<_> = incomplete.collect();
        let retried = documents
            .to_be_retried(Timestamp::now() - RETRIES_ARE_AN_OUTAGE)
            .await?
            .into_iter();
        let retried: Vec<_> = retried
            .filter_map(|stored| Some((policy.protection(&stored.document).ok()?, stored.changed_at)))
            .collect();
        let sizes = documents.class_sizes().await?;
        let mut records: HashMap<_, _> = documents.classes().await?.into_iter().collect();
        let mut classes = HashMap::<ClassId, Class>::new();
        let mut all = 0;
        let mut foreign = 0;
        for ClassSize {
            class: id,
            language,
            documents,
            passages,
        } in sizes
        {
            if let Some(record) = records.remove(&id).filter(|record| is_configured(&record.source)) {
                let label = record.label.and_then(|label| policy.catalog.get(label)).cloned();
                if label.is_some() == record.label.is_some() {
                    let protection = Protection {
                        readers: record.readers,
                        label,
                    };
                    classes.insert(
                        id,
                        Class {
                            id,
                            source: record.source,
                            protection,
                            documents: 0,
                            passages: 0,
                            languages: BTreeMap::new(),
                        },
                    );
                }
            }
            let Some(class) = classes.get_mut(&id) else { continue };
            class.documents += documents;
            class.passages += passages;
            class.languages.insert(language, documents);
            if class.source != Source::VERIFIED {
                all += documents;
                foreign += if language == Language::English { 0 } else { documents };
            }
        }
        let fitting_pair = (all > 0).then_some(if foreign * 2 > all {
            Pair::Multilingual
        } else {
            Pair::English
        });
        let readers = classes
            .values()
            .map(|class| &class.protection.readers)
            .chain(incomplete.iter().map(|source| &source.readers))
            .chain(retried.iter().map(|(protection, _)| &protection.readers));
        let readers = readers.unique().cloned().collect_vec();
        Ok(Self {
            config,
            policy,
            classes: classes.into_values().collect(),
            detail: Detail::for_readers(readers.iter()),
            revision,
            indexed,
            withheld,
            incomplete,
            retried,
            is_rebuilding: documents.is_rebuilding().await?,
            readers,
            fitting_pair,
        })
    }

    /// Whether a source answers nothing: its sync or that of a folder around it has failed, or its site may be restricted.
    pub fn is_withheld(&self, source: &str) -> bool {
        self.withheld.contains(source)
    }

    /// Whether a source has yet to be read to its end.
    pub(super) fn is_new(&self, source: &str) -> bool {
        let mut incomplete = self.incomplete.iter();
        incomplete.any(|known| known.name == source && known.coverage < Coverage::Interrupted)
    }

    pub fn has_english(&self) -> bool {
        self.classes
            .iter()
            .any(|class| class.languages.contains_key(&Language::English))
    }

    /// The known languages of a scope's documents within a ceiling, the commonest first.
    pub fn languages(&self, scope: &Scope, ceiling: &Ceiling) -> Vec<Language> {
        let documents = self
            .classes_within(scope, ceiling)
            .flat_map(|class| class.languages.clone())
            .into_grouping_map()
            .sum();
        documents
            .into_iter()
            .filter(|(language, _)| *language != Language::Other)
            .sorted_by_key(|&(language, documents)| (Reverse(documents), language))
            .map(|(language, _)| language)
            .collect()
    }

    pub fn classes_within(&self, scope: &Scope, ceiling: &Ceiling) -> impl Iterator<Item = &Class> {
        self.classes
            .iter()
            .filter(|class| scope.classes.contains(&class.id) && ceiling.allows(class.protection.label.as_ref()))
    }

    /// A scope with its verified answers among its documents.
    pub fn with_verified(&self, scope: &Scope) -> Scope {
        let verified = || self.classes.iter().filter(|class| scope.verified.contains(&class.id));
        Scope {
            classes: Arc::new(&*scope.classes | &*scope.verified),
            verified: scope.verified.clone(),
            passages: scope.passages + verified().map(|class| class.passages).sum::<u64>(),
            languages: verified()
                .flat_map(|class| class.languages.keys())
                .chain(&scope.languages)
                .copied()
                .collect(),
            coverage: scope.coverage,
        }
    }

    pub fn scope(&self, audience: &Audience) -> Scope {
        self.scope_within(audience, None)
    }

    /// The name of a source as the configuration writes it, if the audience may read something in it.
    pub fn readable_source(&self, typed: &str, audience: &Audience) -> Option<&str> {
        let plain = |name: &str| {
            text::tokens(name)
                .into_iter()
                .map(|token| token.text)
                .collect::<Vec<_>>()
        };
        let wanted = plain(typed);
        let mut classes = self.classes.iter().filter(|class| plain(&class.source) == wanted);
        let class = classes.find(|class| decide(&class.protection, audience).is_ok())?;
        Some(&class.source)
    }

    /// `sources` narrows it.
    pub fn scope_within(&self, audience: &Audience, sources: Option<&BTreeSet<String>>) -> Scope {
        let is_included = |source: &String| sources.is_none_or(|sources| sources.contains(source));
        let incomplete = self.incomplete.iter().filter(|source| {
            is_included(&source.name) && audience.people().iter().all(|person| source.readers.admit(person))
        });
        let mut scope = Scope {
            coverage: incomplete.map(|source| source.coverage).max().unwrap_or_default(),
            ..Scope::default()
        };
        let since = Timestamp::now() - RETRIES_ARE_AN_OUTAGE;
        let mut retried = self.retried.iter();
        if self.is_rebuilding || retried.any(|(protection, at)| *at > since && decide(protection, audience).is_ok()) {
            scope.coverage = Coverage::Interrupted;
        }
        let mut ids = HashSet::new();
        let mut verified = HashSet::new();
        for class in self
            .classes
            .iter()
            .filter(|class| is_included(&class.source) && decide(&class.protection, audience).is_ok())
        {
            if self.withheld.contains(&class.source) {
                let coverage = if self.is_new(&class.source) {
                    Coverage::BeingRead
                } else {
                    Coverage::Interrupted
                };
                scope.coverage = scope.coverage.max(coverage);
            } else if class.source == Source::VERIFIED {
                verified.insert(class.id);
            } else {
                ids.insert(class.id);
                scope.passages += class.passages;
                scope.languages.extend(class.languages.keys());
            }
        }
        Scope {
            classes: Arc::new(ids),
            verified: Arc::new(verified),
            ..scope
        }
    }
}
