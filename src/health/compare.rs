//! Finds the statements in other documents that contradict one document's.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use anyhow::Result;
use citewell_core::{
    access::{Audience, Person},
    document::{ClassId, Document, Passage},
    id::{DocumentId, Fingerprint},
};
use citewell_models::Models;
use itertools::Itertools;
use tokio::{sync::OnceCell, task::spawn_blocking};

use super::{
    likeness::{Likeness, Resemblance, Sameness},
    statement::{Relation, Statement},
    variants::{Subject, are_of_different_years},
};
use crate::{
    library::{
        Library,
        index::{Classes, Hit, Query},
    },
    store::{Contradiction, Side},
};

/// A longer document's later statements are still found from the other document's side.
const MOST_STATEMENTS: usize = 400;
const PASSAGES_SEARCHED: usize = 20;
const MOST_WEIGHED: usize = 5;
/// Of the statements that contradict one, those that fit this much worse than the best are about something else.
const MARGIN: f32 = 0.02;
/// The share of its words that a statement has in common with its twin in a variant.
const MUCH_THE_SAME: f32 = 0.75;
/// What it adds to the fit when a statement's words are in the other's title, as "fleet" is in "Fleet cards".
const TITLE_WEIGHT: f32 = 0.4;

/// A document in force, as far as it is compared.
struct Compared {
    document: Document,
    class: ClassId,
    subject: Subject,
    passages: Arc<[Passage]>,
    /// Read when first needed, since most documents that a search finds are dismissed by one passage.
    statements: OnceCell<Vec<Statement>>,
}

/// A statement in another document.
#[derive(Clone)]
struct Counterpart {
    document: Arc<Compared>,
    statement: Statement,
}

/// What the other documents have to do with one statement.
struct Surroundings {
    /// Those about the same thing and with other figures, each with how well it fits.
    counterparts: Vec<(Resemblance, Counterpart)>,
    /// If its document has variants that say much the same: the stems that tell it from them.
    qualifiers: BTreeSet<String>,
}

impl Surroundings {
    /// Only a document with the same readers can displace another, so that a hidden one changes nothing.
    fn has_nothing_better_than(&self, fit: f32, class: ClassId) -> bool {
        let mut rivals = self
            .counterparts
            .iter()
            .filter(|(_, rival)| rival.document.class == class);
        rivals.all(|(own, _)| own.score - fit <= MARGIN)
    }

    /// What one supplier's contract says is contradicted only by a statement about that supplier.
    fn may_be_contradicted_by(&self, statement: &Statement, document: &Compared) -> bool {
        let is_named = |stem| statement.stems.contains(stem) || document.subject.stems.contains(stem);
        self.qualifiers.is_empty() || self.qualifiers.iter().any(is_named)
    }
}

/// Reads each document, and searches for each statement, at most once.
pub struct Comparer<'a> {
    library: &'a Library,
    classes: Classes,
    likeness: Likeness,
    documents: HashMap<DocumentId, Option<Arc<Compared>>>,
    /// The statements of each passage that a search has found, by its document, version and position.
    passages: HashMap<(DocumentId, Fingerprint, usize), Vec<Statement>>,
    surroundings: HashMap<(DocumentId, String), Arc<Surroundings>>,
}

impl<'a> Comparer<'a> {
    pub fn new(library: &'a Library, models: Option<Arc<Models>>) -> Self {
        Self {
            classes: library.snapshot().scope(&Audience::alone(Person::Operator)).classes,
            library,
            likeness: Likeness::new(models),
            documents: HashMap::new(),
            passages: HashMap::new(),
            surroundings: HashMap::new(),
        }
    }

    /// Two statements contradict each other if each is the other's best match.
    pub async fn contradictions_of(&mut self, id: DocumentId) -> Result<Vec<Contradiction>> {
        let Some(own) = self.document(id).await? else {
            return Ok(vec![]);
        };
        let mut found = Vec::new();
        for statement in own.statements().await?.iter().take(MOST_STATEMENTS) {
            let ours = self.surroundings(statement, &own).await?;
            for (fit, other) in &ours.counterparts {
                if !ours.has_nothing_better_than(fit.score, other.document.class) {
                    continue;
                }
                let theirs = self.surroundings(&other.statement, &other.document).await?;
                if theirs.has_nothing_better_than(fit.score, own.class)
                    && theirs.may_be_contradicted_by(statement, &own)
                {
                    let sides = [own.side(statement), other.document.side(&other.statement)];
                    found.push(Contradiction::new(sides, fit.sameness == Sameness::Perhaps));
                }
            }
        }
        Ok(found)
    }

    async fn surroundings(&mut self, statement: &Statement, own: &Compared) -> Result<Arc<Surroundings>> {
        let key = (own.document.id, statement.sentence.clone());
        if let Some(known) = self.surroundings.get(&key) {
            return Ok(known.clone());
        }
        let mut surroundings = Surroundings {
            counterparts: vec![],
            qualifiers: BTreeSet::new(),
        };
        let mut differing = Vec::new();
        for other in self.search(statement, own).await? {
            let subject = &other.document.subject;
            if !own.subject.is_variant_of(subject) {
                differing.extend(own.may_contradict(statement, &other).then_some(other));
            } else if other.document.class == own.class && statement.share_in(&other.statement.stems) >= MUCH_THE_SAME {
                surroundings
                    .qualifiers
                    .extend(own.subject.stems_that_tell_it_from(subject));
            }
        }
        differing.retain(|other| surroundings.may_be_contradicted_by(&other.statement, &other.document));
        let mut weighed = HashMap::<ClassId, usize>::new();
        for other in differing {
            if *weighed
                .entry(other.document.class)
                .and_modify(|count| *count += 1)
                .or_default()
                >= MOST_WEIGHED
            {
                continue;
            }
            if let Some(fit) = self.fit(statement, own, &other).await? {
                surroundings.counterparts.push((fit, other));
            }
        }
        Ok(self.surroundings.entry(key).or_insert(Arc::new(surroundings)).clone())
    }

    /// Other documents' statements that measure the same kind of thing, the likeliest first.
    async fn search(&mut self, statement: &Statement, own: &Compared) -> Result<Vec<Counterpart>> {
        let meaning = self.likeness.meaning(statement).await?;
        let query = Query {
            terms: statement.stems.iter().map(|stem| (stem.clone(), 1.0)).collect(),
            meaning_share: if meaning.is_some() { 0.5 } else { 0.0 },
            meaning: Vec::from_iter(meaning),
            classes: self.classes.clone(),
            documents: vec![],
            limit: PASSAGES_SEARCHED,
        };
        let mut found = Vec::new();
        for Hit { entry, score, .. } in self.library.index.search(query).await? {
            if entry.document == own.document.id {
                continue;
            }
            let statements = self
                .passages
                .entry((entry.document, entry.version.clone(), entry.position))
                .or_insert_with(|| Statement::all_in(&entry.passage, entry.language).collect());
            let related = statements
                .iter()
                .filter(|theirs| statement.relation_to(theirs) != Relation::Unrelated)
                .cloned()
                .collect_vec();
            if related.is_empty() {
                continue;
            }
            let document = self.document(entry.document).await?;
            let Some(document) = document.filter(|other| other.document.content.version == entry.version) else {
                continue;
            };
            for theirs in related {
                let rank = score + statement.share_in(&theirs.stems);
                found.push((
                    rank,
                    Counterpart {
                        document: document.clone(),
                        statement: theirs,
                    },
                ));
            }
        }
        found.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        Ok(found.into_iter().map(|(_, other)| other).collect())
    }

    /// Nothing unless they are about the same thing, and neither document has a closer match that agrees.
    async fn fit(&mut self, statement: &Statement, own: &Compared, other: &Counterpart) -> Result<Option<Resemblance>> {
        let likeness = self.likeness.of(statement, &other.statement).await?;
        if likeness.sameness == Sameness::No {
            return Ok(None);
        }
        for (one, document) in [(statement, &*other.document), (&other.statement, own)] {
            for agreeing in document.agreeing_with(one).await? {
                if self.likeness.of(one, agreeing).await?.score >= likeness.score {
                    return Ok(None);
                }
            }
        }
        let in_title =
            |one: &Statement, another: &Statement, its: &Compared| one.share_in(&(&its.subject.stems - &another.stems));
        let titles =
            in_title(statement, &other.statement, &other.document) + in_title(&other.statement, statement, own);
        Ok(Some(Resemblance {
            score: likeness.score + TITLE_WEIGHT * titles,
            ..likeness
        }))
    }

    /// Nothing unless it is one that can contradict another.
    async fn document(&mut self, id: DocumentId) -> Result<Option<Arc<Compared>>> {
        if let Some(known) = self.documents.get(&id) {
            return Ok(known.clone());
        }
        let compared = self.read(id).await?.map(Arc::new);
        self.documents.insert(id, compared.clone());
        Ok(compared)
    }

    async fn read(&self, id: DocumentId) -> Result<Option<Compared>> {
        let store = &self.library.documents;
        let is_comparable = store
            .condition(id)
            .await?
            .is_some_and(|condition| condition.is_comparable);
        let stored = store.document(id).await?.filter(|_| is_comparable);
        let Some((class, document)) = stored.and_then(|stored| Some((stored.class?, stored.document))) else {
            return Ok(None);
        };
        let passages = store.passages_of_version(id, &document.content.version).await?;
        let policy = self.library.snapshot().policy.clone();
        let read = move || {
            let content = &document.content;
            let profile = policy.profile(&document.source, &document.path, &document.title(), &content.markers);
            Compared {
                subject: Subject::new(&document, profile, &passages),
                passages: passages.into(),
                statements: OnceCell::new(),
                class,
                document,
            }
        };
        Ok(Some(spawn_blocking(read).await?))
    }
}

impl Compared {
    async fn statements(&self) -> Result<&[Statement]> {
        let (passages, language) = (self.passages.clone(), self.document.content.language);
        let read = move || {
            let all = passages.iter().flat_map(|passage| Statement::all_in(passage, language));
            all.unique_by(|statement| statement.sentence.clone()).collect()
        };
        Ok(self.statements.get_or_try_init(|| spawn_blocking(read)).await?)
    }

    /// Their figures differ, and nothing says that they are for different places or years.
    fn may_contradict(&self, own: &Statement, other: &Counterpart) -> bool {
        let (theirs, subject) = (&other.statement, &other.document.subject);
        own.relation_to(theirs) == Relation::Differ
            && !are_of_different_years(own, theirs)
            && !self.subject.limits_to_a_place_unknown_to(own, subject)
            && !subject.limits_to_a_place_unknown_to(theirs, &self.subject)
    }

    /// Its statements whose figures agree with the other's, those with the most shared words first.
    async fn agreeing_with(&self, other: &Statement) -> Result<Vec<&Statement>> {
        let agreeing = self
            .statements()
            .await?
            .iter()
            .filter(|own| own.relation_to(other) == Relation::Agree);
        let share = |own: &Statement| other.share_in(&own.stems);
        Ok(agreeing
            .k_largest_by(MOST_WEIGHED, |a, b| share(a).total_cmp(&share(b)))
            .collect())
    }

    fn side(&self, statement: &Statement) -> Side {
        Side {
            document: self.document.id,
            version: self.document.content.version.clone(),
            sentence: statement.sentence.clone(),
            heading: statement.heading.clone(),
            page: statement.page,
        }
    }
}
