//! A question as the model is given it.

use citewell_core::text;
use itertools::Itertools;
use serde::Serialize;

use crate::answer::question::Question;

const EARLIER_QUESTIONS: usize = 3;
const EARLIER_CHARACTERS: usize = 300;

/// It has no earlier reply and no quoted message, since those may be from documents of any label.
#[derive(Default, Serialize)]
pub struct Asked {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    earlier_questions: Vec<String>,
    pub question: String,
    /// The question standing alone, as the model has restated it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub meaning: Option<String>,
}

impl Asked {
    pub fn new(question: &Question) -> Self {
        let earlier = question.earlier_questions().tail(EARLIER_QUESTIONS);
        Self {
            earlier_questions: earlier
                .map(|earlier| text::shorten(earlier, EARLIER_CHARACTERS))
                .collect(),
            question: question.text.clone(),
            meaning: None,
        }
    }

    pub fn has_earlier_questions(&self) -> bool {
        !self.earlier_questions.is_empty()
    }

    /// All that the asker has typed.
    pub fn own_words(&self) -> String {
        self.earlier_questions.iter().chain([&self.question]).join("\n")
    }
}
