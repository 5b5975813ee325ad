//! Sets a file that the asker has sent beside one of the organisation's documents.

use std::collections::{BTreeSet, HashSet};

use citewell_core::{
    access::{Audience, clear},
    document::{Passage, Sentence},
    id::DocumentId,
    text::Language,
    version::{is_document_noun, subject_words},
};
use itertools::Itertools;
use tokio::{task::spawn_blocking, time::Instant};

use crate::answer::{
    answerer::{Answerer, Caveats, Finding},
    error::AskError,
    figures::{Unit, figures},
    pipeline,
    question::{Question, reference::Reference},
    reply::{Answer, Citation, CitedDocument, Line, Note, Voice, shown::Shown},
    reports::{
        compare::{self, together},
        terms::{self, Term, after, phrase_at},
    },
    requests::lookup,
    word_lists::{AGREEING, COMPARING, ON_A_POINT, PRONOUNS},
};

const MOST_PAIRS: usize = 4;
/// A word in more statements than this doesn't say which of them is meant.
const COMMON_WORD: usize = 100;
/// The share of their words that two statements on one subject have in common.
const ALIKE: f32 = 0.4;

pub struct Request {
    /// The words that name the document.
    document: String,
    point: Option<String>,
}

impl Request {
    /// "How does POINT in it compare with DOCUMENT", or "compare it with DOCUMENT on POINT". Unless the message is known
    /// to be about the file, it must say "it" or "this".
    pub fn read(message: &str, is_about_the_file: bool) -> Option<Self> {
        let terms = terms::of_request(message);
        let is_a_verb = |term: &Term| COMPARING.has(&term.word) || AGREEING.has(&term.word);
        let verb = terms.iter().position(is_a_verb)?;
        let is_joining = |term: &Term| {
            ["with", "to", "from", "against", "under", "and", "vs", "versus"].contains(&term.word.as_str())
        };
        let joint = verb + after(&terms, verb).iter().position(is_joining)?;
        let (before, rest) = (terms.get(..joint)?, after(&terms, joint + 1));
        let (document, point) =
            match (0..rest.len()).find_map(|index| Some((index, phrase_at(ON_A_POINT, after(rest, index))?))) {
                Some((index, length)) => (rest.get(..index)?, after(rest, index + length)),
                None => (rest, &[][..]),
            };
        let names_the_file = is_about_the_file || before.iter().any(|term| PRONOUNS.has(&term.word));
        let names_a_document = document.iter().any(|term| is_document_noun(&term.word));
        let is_of_the_point =
            |term: &&Term| !term.is_stop_word() && !is_a_verb(term) && term.word.chars().any(char::is_alphanumeric);
        let point = terms::written(before.iter().chain(point).filter(is_of_the_point));
        (names_the_file && names_a_document).then(|| Self {
            document: terms::written(
                document
                    .iter()
                    .filter(|term| !["our", "company", "s"].contains(&term.word.as_str())),
            ),
            point: Some(point).filter(|point| !point.is_empty()),
        })
    }
}

/// One of the two that are compared.
struct Side {
    source: CitedDocument,
    passages: Vec<Passage>,
}

impl Answerer {
    /// Nothing if no document is found to compare it with.
    pub(super) async fn compare(
        &self,
        request: &Request,
        file: DocumentId,
        in_files: &Self,
        audience: &Audience,
        deadline: Option<Instant>,
    ) -> Result<Option<Finding>, AskError> {
        let Some(own) = in_files.side(file, audience).await? else {
            return Ok(None);
        };
        let context = self.context(self.library.snapshot(), audience, None);
        let id = if subject_words(&request.document).is_empty() {
            // "Our policy" is the one on the point, or on the file's subject. No language model may see the file's title here.
            let subject = Question::new(request.point.as_ref().unwrap_or(&own.source.title), vec![]);
            let found = Box::pin(pipeline::locally(&subject, 0, &context)).await?.answer;
            found.and_then(|answer| answer.documents().next())
        } else {
            lookup::meant(&request.document, &Question::default(), &context).await?
        };
        let Some(id) = id else { return Ok(None) };
        let Some(other) = self.side(id, audience).await? else {
            return Ok(None);
        };
        let answer = match &request.point {
            Some(point) => together(vec![
                in_files.on_point(point, &own.source, audience, deadline).await?,
                self.on_point(point, &other.source, audience, deadline).await?,
            ]),
            None => Some(
                spawn_blocking(move || differences(&own, &other))
                    .await
                    .map_err(anyhow::Error::from)?,
            ),
        };
        Ok(Some(Finding {
            shown: answer.as_ref().map(Shown::of),
            answer: answer
                .map(|answer| clear(answer, audience))
                .transpose()
                .map_err(anyhow::Error::from)?,
            considered: vec![],
            caveats: Caveats::default(),
        }))
    }

    async fn side(&self, id: DocumentId, audience: &Audience) -> anyhow::Result<Option<Side>> {
        let context = self.context(self.library.snapshot(), audience, None);
        let Some((document, passages)) = context.document(id).await? else {
            return Ok(None);
        };
        Ok(Some(Side {
            source: context.cited(&document).await?,
            passages,
        }))
    }

    async fn on_point(
        &self,
        point: &str,
        source: &CitedDocument,
        audience: &Audience,
        deadline: Option<Instant>,
    ) -> Result<(String, Vec<compare::Finding>), AskError> {
        let question = Question::new(
            &format!("What is the {point}? {}", Reference::to_document(source.document)),
            vec![],
        );
        let found = self.ask_library(&question, audience, deadline).await?.answer;
        let found = found
            .map(|answer| Answer::clone(&answer))
            .filter(|answer| answer.documents().eq([source.document]));
        let finding = match found {
            Some(answer) if answer.is_sure() => compare::Finding::Says(answer),
            Some(answer) => compare::Finding::Unclear(answer.first_quotation()),
            None => compare::Finding::Silent,
        };
        Ok((name_of(source), vec![finding]))
    }
}

/// A file and the document that it is a version of have one title.
fn name_of(source: &CitedDocument) -> String {
    if source.is_dropped() {
        source.path.clone()
    } else {
        source.title.clone()
    }
}

struct Statement<'a> {
    passage: &'a Passage,
    sentence: &'a Sentence,
    /// Without its figures.
    stems: BTreeSet<String>,
}

impl Statement<'_> {
    fn figures(&self) -> Vec<(f64, Option<Unit>)> {
        // Any noun may follow a figure, so only time, money and percentages tell equal figures apart.
        let is_known = |unit: &Unit| !matches!(unit, Unit::Other(_));
        let figures = figures(&self.sentence.text, Language::English).into_iter();
        figures
            .map(|figure| (figure.value, figure.unit.filter(is_known)))
            .collect()
    }
}

fn statements(side: &Side) -> Vec<Statement<'_>> {
    let all = side
        .passages
        .iter()
        .flat_map(|passage| passage.sentences.iter().map(move |sentence| (passage, sentence)));
    let stems = |text: &str| {
        let mut stems = terms::stems(text);
        stems.retain(|stem| !stem.starts_with(|c: char| c.is_ascii_digit()));
        stems
    };
    all.map(|(passage, sentence)| Statement {
        passage,
        sentence,
        stems: stems(&sentence.text),
    })
    .collect()
}

/// Each of the file's statements beside the document's that is most like it, if they aren't the same. Figures come first.
fn differences(file: &Side, document: &Side) -> Answer {
    let (own, others) = (statements(file), statements(document));
    let likeness = |a: &Statement, b: &Statement| {
        let shared = a.stems.intersection(&b.stems).count();
        let share = 2.0 * shared as f32 / (a.stems.len() + b.stems.len()).max(1) as f32;
        if shared > 1 { share } else { 0.0 }
    };
    let with_stem = others
        .iter()
        .flat_map(|other| other.stems.iter().map(move |stem| (stem, other)))
        .into_group_map();
    let texts: HashSet<_> = others.iter().map(|other| &other.sentence.text).collect();
    let pairs = own
        .iter()
        .filter(|own| !texts.contains(&own.sentence.text))
        .filter_map(|own| {
            let sharing = own.stems.iter().filter_map(|stem| with_stem.get(stem));
            let sharing = sharing.filter(|sharing| sharing.len() <= COMMON_WORD).flatten();
            let (score, other) = sharing
                .clone()
                .map(|other| (likeness(own, other), *other))
                .max_by(|a, b| a.0.total_cmp(&b.0))
                .filter(|(score, _)| *score >= ALIKE)?;
            let own_figures = own.figures();
            if own_figures.is_empty() {
                return Some((score, own, other));
            }
            let has_them_all = |figures: &[_]| own_figures.iter().all(|figure| figures.contains(figure));
            let other_figures = other.figures();
            // A longer sentence that contains all its words has a lower score, but may agree with it.
            let containing = sharing.filter(|longer| own.stems.is_subset(&longer.stems));
            let mut containing = containing.unique_by(|longer| &longer.sentence.text);
            let agrees = has_them_all(&other_figures) || containing.any(|longer| has_them_all(&longer.figures()));
            (!agrees).then_some((score + f32::from(!other_figures.is_empty()), own, other))
        });
    let best = pairs
        .sorted_by(|a, b| b.0.total_cmp(&a.0))
        .unique_by(|(.., other)| &other.sentence.text)
        .take(MOST_PAIRS);
    let mut answer = Answer {
        note: Some(Note::Differences),
        ..Answer::new(Voice::Quoted)
    };
    for (_, own, other) in best {
        for (side, Statement { passage, sentence, .. }) in [(file, own), (document, other)] {
            let citation = Citation {
                page: passage.page,
                heading: passage.heading.clone(),
                excerpt: sentence.text.clone(),
                context: passage.text(),
                variant: Some(name_of(&side.source)),
                ..Citation::of_whole(&side.source)
            };
            let cited = answer.add_citation(side.source.clone(), citation);
            answer.lines.push(Line::quoting(sentence, cited));
        }
    }
    if answer.lines.is_empty() {
        for Side { source, .. } in [file, document] {
            answer.cite_whole(source);
        }
    }
    answer
}
