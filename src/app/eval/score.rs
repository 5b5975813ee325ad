//! How each reply did, and the figures for a whole run.

use std::time::Duration;

use citewell_core::text;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Case;
use crate::{
    answer::Answer,
    chat::{Phrases, Writer},
    front::operator::stored_path,
};

/// A longer expected answer is a paraphrase, so most of its words will do.
const EXACT_WORDS: usize = 10;
const SHARE_OF_A_PARAPHRASE: f64 = 0.6;

#[derive(Debug, Serialize, Deserialize)]
pub struct Mark {
    pub question: String,
    pub history: Vec<String>,
    pub answerable: bool,
    /// The path of the first citation. Absent when it abstained.
    pub cited: Option<String>,
    /// Absent where the case doesn't say.
    pub right_source: Option<bool>,
    pub answer_found: Option<bool>,
    /// It abstained, and offered closest passages.
    #[serde(default)]
    pub has_closest: bool,
    /// The answer is in the reply, even if only among the closest passages. Absent where the case gives no answer.
    #[serde(default)]
    pub answer_shown: Option<bool>,
    pub words: usize,
    pub milliseconds: f64,
}

/// Each is absent when the file has no question of its kind.
#[derive(Debug, Serialize, Deserialize)]
pub struct Figures {
    /// Of the replies given as answers, those with nothing wrong.
    pub answers_right: Option<f64>,
    pub answer_shown: Option<f64>,
    pub right_source: Option<f64>,
    pub answer_found: Option<f64>,
    pub abstained: Option<f64>,
    pub wrongly_abstained: Option<f64>,
    pub mean_words: Option<f64>,
    pub mean_milliseconds: Option<f64>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Run {
    pub figures: Figures,
    pub marks: Vec<Mark>,
}

impl Mark {
    pub fn new(case: &Case, shown: Option<&Answer>, took: Duration) -> Self {
        let reply = match shown {
            Some(shown) if shown.report.is_some() => Writer::plain(&Phrases::english()).reply(shown),
            Some(shown) => shown.quotations().map(|quotation| quotation.text()).join(" "),
            None => String::new(),
        };
        let has = |phrase: &String| contains(&reply, phrase);
        let has_answer = (case.answers.is_empty() || case.answers.iter().any(has))
            && case.required.iter().all(has)
            && !case.forbidden.iter().any(has);
        let phrases = [&case.answers[..], &case.required, &case.forbidden].concat();
        let answer = shown.filter(|shown| shown.is_sure());
        let cited = answer
            .and_then(|answer| answer.cited().next())
            .map(|(.., source)| source.path.clone());
        let is_cited = |source: &String| {
            cited
                .as_ref()
                .is_some_and(|cited| text::fold(cited) == text::fold(&stored_path(source)))
        };
        let judged = |expected: &[String]| case.is_answerable() && !expected.is_empty();
        Self {
            question: text::tidy(&case.question),
            history: case.history.clone(),
            answerable: case.is_answerable(),
            right_source: if case.wrong_sources.iter().any(is_cited) {
                Some(false)
            } else {
                judged(&case.sources).then(|| case.sources.iter().any(is_cited))
            },
            answer_found: judged(&phrases).then_some(has_answer && answer.is_some()),
            has_closest: shown.is_some() && answer.is_none(),
            answer_shown: judged(&phrases).then_some(has_answer),
            words: text::word_count(&reply),
            milliseconds: took.as_secs_f64() * 1000.0,
            cited,
        }
    }

    /// What went wrong, if anything did.
    pub fn miss(&self) -> Option<String> {
        match (self.cited.as_deref().map(text::tidy), self.answerable) {
            (None, true) if self.answer_shown == Some(true) => {
                Some("not sure, with the answer among the closest".into())
            }
            (None, true) if self.has_closest => Some("not sure".into()),
            (None, true) => Some("no answer".into()),
            (Some(cited), false) => Some(format!("answered from {cited}, and should have abstained")),
            (Some(cited), true) if self.right_source == Some(false) => Some(format!("wrong source: {cited}")),
            (Some(cited), true) if self.answer_found == Some(false) => Some(format!(
                "the reply from {cited} lacks the answer, or has what is forbidden"
            )),
            _ => None,
        }
    }
}

impl Run {
    pub fn new(marks: Vec<Mark>) -> Self {
        let mean = |value: &dyn Fn(&Mark) -> Option<f64>| {
            let values = marks.iter().filter_map(value).collect_vec();
            (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
        };
        let figures = Figures {
            answers_right: mean(&|mark| mark.cited.as_ref().map(|_| mark.miss().is_none().into())),
            answer_shown: mean(&|mark| mark.answer_shown.map(f64::from)),
            right_source: mean(&|mark| mark.right_source.map(f64::from)),
            answer_found: mean(&|mark| mark.answer_found.map(f64::from)),
            abstained: mean(&|mark| (!mark.answerable).then(|| mark.cited.is_none().into())),
            wrongly_abstained: mean(&|mark| mark.answerable.then(|| mark.cited.is_none().into())),
            mean_words: mean(&|mark| mark.cited.as_ref().map(|_| mark.words as f64)),
            mean_milliseconds: mean(&|mark| Some(mark.milliseconds)),
        };
        Self { figures, marks }
    }

    /// The same question in this run.
    pub fn mark_for(&self, other: &Mark) -> Option<&Mark> {
        self.marks
            .iter()
            .find(|mark| (&mark.question, &mark.history) == (&other.question, &other.history))
    }
}

fn contains(reply: &str, expected: &str) -> bool {
    let words = |text: &str| text::tokens(text).into_iter().map(|token| token.text).collect_vec();
    let have = words(reply);
    let want = words(expected);
    if text::word_count(expected) > EXACT_WORDS {
        want.iter().filter(|word| have.contains(word)).count() as f64 >= SHARE_OF_A_PARAPHRASE * want.len() as f64
    } else {
        !want.is_empty() && have.windows(want.len()).any(|run| run == want)
    }
}
