//! Whether a question is the one that a verified answer was given for.

use std::sync::Arc;

use anyhow::Result;
use citewell_core::text::Language;
use citewell_models::{Judge, Models};

use crate::{
    answer::{
        context::Context,
        question::{
            analysis::Analysis,
            keywords::{self, Keyword, Keywords},
            words,
        },
        search::candidate::Candidate,
        tuning::{self, VERIFIED},
        word_lists::{FILLER_WORDS, QUALIFIERS},
    },
    library::{Scope, index::Entry},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Other,
    /// It is worth showing as a closest passage.
    Near,
    Same,
}

/// Compares one question with several verified answers' questions.
pub struct Comparer<'a> {
    analysis: &'a Analysis,
    scope: &'a Scope,
    models: Option<Arc<Models>>,
    judge: Option<Arc<Judge>>,
    /// The question's embedding, computed on first use.
    vector: Option<Vec<f32>>,
}

impl<'a> Comparer<'a> {
    pub fn new(analysis: &'a Analysis, scope: &'a Scope, context: &Context<'_>) -> Self {
        Self {
            analysis,
            scope,
            models: context.models.clone(),
            judge: context.judge.clone().filter(|_| analysis.is_english),
            vector: None,
        }
    }

    /// With a score by which equally alike questions are ordered.
    pub async fn compare(&mut self, candidate: &Candidate) -> Result<(Likeness, f32)> {
        let overlap = Overlap::of(candidate, self.analysis, self.scope);
        if overlap.matches_theirs() && overlap.in_question >= 1.0 {
            return Ok((Likeness::Same, f32::MAX));
        }
        match self.models.clone() {
            Some(models) => self.by_meaning(&candidate.entry, &overlap, &models).await,
            None => Ok((overlap.likeness(), overlap.covers_theirs + overlap.in_question)),
        }
    }

    async fn by_meaning(&mut self, entry: &Entry, overlap: &Overlap, models: &Arc<Models>) -> Result<(Likeness, f32)> {
        let own = match &mut self.vector {
            Some(vector) => vector,
            empty => empty.insert(models.embed(self.analysis.for_models()).await?),
        };
        let other = models.embed(entry.title.clone()).await?;
        let cosine = citewell_models::cosine(own, &other);
        if cosine < VERIFIED.near {
            return Ok((Likeness::Other, cosine));
        }
        let (is_same, is_near) = match self.judge.as_ref().filter(|_| entry.language == Language::English) {
            Some(judge) => {
                let sentences = entry.passage.sentences.iter().map(|sentence| sentence.text.clone());
                let input = (self.analysis.for_models(), entry.title.clone(), sentences.collect());
                let reading = self.analysis.readings.get(judge, input).await?;
                let answers = reading.verdict >= tuning::judge(judge.size()).answers;
                (answers && cosine >= VERIFIED.same_if_judged, reading.verdict > 0.0)
            }
            None => (overlap.asks_the_same && cosine >= VERIFIED.same, true),
        };
        let likeness = if is_same && overlap.is_compatible {
            Likeness::Same
        } else if is_near {
            Likeness::Near
        } else {
            Likeness::Other
        };
        Ok((likeness, cosine))
    }
}

/// What the words of the two questions say about them. The shares are from 0 to 1.
struct Overlap {
    /// The share of the verified question's words that was asked.
    covers_theirs: f32,
    /// The share of the asked words that the verified question has.
    in_question: f32,
    /// The share of the asked words that the verified question or its answer has.
    in_either: f32,
    /// Nothing in their words shows them to be different questions.
    is_compatible: bool,
    /// Both questions ask for the same kind of thing, such as who or when. If not, only the judge can tell whether the
    /// answer to "are there sabbaticals?" also answers "how long is a sabbatical?"
    asks_the_same: bool,
}

impl Overlap {
    fn of(candidate: &Candidate, analysis: &Analysis, scope: &Scope) -> Self {
        let title = &candidate.entry.title;
        let asked = &analysis.keywords;
        let is_content_word = |keyword: &Keyword| !FILLER_WORDS.has(&keyword.word);
        let all = (asked.own | asked.subject) & asked.mask(is_content_word);
        let theirs = Keywords::new(keywords::read(title, scope), vec![]);
        let is_asked = |keyword: &Keyword| {
            asked
                .list
                .iter()
                .any(|own| own.stems.iter().any(|stem| keyword.stems.contains(stem)))
        };
        let covers_theirs = theirs.share(theirs.mask(is_asked), theirs.mask(is_content_word));
        let in_question = asked.share(candidate.context, all);
        // "What is the notice period?" isn't answered by the one for interns.
        let is_broader = in_question >= 1.0 && covers_theirs < 1.0;
        // With one word swapped, as "visitors" for "contractors", the models still find two questions much alike.
        let own_left = all & !candidate.keywords();
        let theirs_left = theirs.mask(is_content_word) & !theirs.mask(is_asked);
        let is_swap = own_left.count_ones() == 1 && theirs_left.count_ones() == 1;
        let [own_sought, their_sought] = [&analysis.wording, title].map(|question| sought(question));
        Self {
            covers_theirs,
            in_question,
            in_either: asked.share(candidate.keywords(), all),
            is_compatible: !is_broader && !is_swap && asks_alike(candidate, analysis),
            asks_the_same: own_sought == their_sought,
        }
    }

    /// It asks for the same kind of thing, with all of the verified question's words, and nothing sets the two apart.
    fn matches_theirs(&self) -> bool {
        self.is_compatible && self.asks_the_same && self.covers_theirs >= 1.0
    }

    /// With no model to ask.
    fn likeness(&self) -> Likeness {
        if self.matches_theirs() && self.in_either >= 1.0 {
            Likeness::Same
        } else if self.covers_theirs.min(self.in_either) >= VERIFIED.words_near {
            Likeness::Near
        } else {
            Likeness::Other
        }
    }
}

/// Whether two questions may ask for the same kind of thing, with the same qualifiers, names and figures.
pub fn asks_alike(verified: &Candidate, analysis: &Analysis) -> bool {
    let (own, theirs) = (&analysis.wording, &verified.entry.title);
    sought(own).may_be(sought(theirs)) && qualifiers(own) == qualifiers(theirs) && names_alike(verified, analysis)
}

/// What a question's first words ask for.
#[derive(Clone, Copy, PartialEq)]
enum Sought {
    Person,
    Place,
    Time,
    Amount,
    Reason,
    Way,
    Thing,
    YesOrNo,
}

impl Sought {
    /// False if one asks who and the other when, say. "What" and "is there" could be asking for anything.
    fn may_be(self, other: Self) -> bool {
        self == other
            || [self, other]
                .iter()
                .any(|sought| matches!(sought, Self::Thing | Self::YesOrNo))
    }
}

fn sought(question: &str) -> Sought {
    let words = words(question);
    if !keywords::measures(&words).is_empty() {
        return Sought::Amount;
    }
    let named = words.iter().take(3).find_map(|word| match word.as_str() {
        "who" | "whom" | "wer" | "quien" | "qui" => Some(Sought::Person),
        "where" | "wo" | "donde" => Some(Sought::Place),
        "when" | "wann" | "cuando" | "quand" => Some(Sought::Time),
        "why" | "warum" | "pourquoi" => Some(Sought::Reason),
        "how" | "wie" | "como" | "comment" => Some(Sought::Way),
        "what" | "which" | "welche" | "cual" | "quel" | "quelle" => Some(Sought::Thing),
        _ => None,
    });
    named.unwrap_or(Sought::YesOrNo)
}

/// For each group of [`QUALIFIERS`], whether the question has one.
fn qualifiers(question: &str) -> [bool; 5] {
    let words = words(question);
    QUALIFIERS.map(|group| group.has_any(&words))
}

/// A place, a name or a figure in either question must be in the other's text.
fn names_alike(candidate: &Candidate, analysis: &Analysis) -> bool {
    let figures = analysis
        .keywords
        .mask(|keyword| keyword.word.contains(|c: char| c.is_ascii_digit()));
    let asked = words(&analysis.for_models());
    let is_name = |piece: &&str| piece.len() > 2 && piece.starts_with(|c: char| c.is_uppercase() || c.is_ascii_digit());
    let mut theirs = candidate.entry.title.split(' ').skip(1).filter(is_name).flat_map(words);
    // German writes every noun with a capital.
    let has_names = candidate.entry.language != Language::German;
    let own = if has_names { analysis.names | figures } else { figures };
    own & !candidate.keywords() == 0 && (!has_names || theirs.all(|name| asked.contains(&name)))
}
