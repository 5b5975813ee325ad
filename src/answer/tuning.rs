//! Every number that was fitted to questions, with what it was fitted on. `docs/quality.md` describes the sets.
//!
//! Logits and verdicts belong to one model and one prompt: measure again after changing either.

use super::Confidence;
use crate::models::{JudgeSize, Pair};

/// The weights in the search of the last, the second last and the third last question. Fitted on `mtrag`.
pub const HISTORY_WEIGHTS: [f32; 3] = [0.25, 0.125, 0.0625];
/// The further weight in the search of the question that a follow-up refers to. Fitted on `mtrag`.
pub const SUBJECT_WEIGHT: f32 = 0.6;
/// The weight of a keyword in the title, the heading or the sentence before, against one in the sentence itself.
pub const CONTEXT_WEIGHT: f32 = 0.7;
/// Turns sentence scores into shares: a lead of 0.25 makes a sentence e times as likely.
pub const SHARPNESS: f32 = 4.0;
/// Below this logit of the reranker's, the judge isn't asked.
pub const WORTH_JUDGING: f32 = -100.0;

/// How many passages a question gets. On `workplace`, ranking 32 or judging 4 finds almost nothing more.
#[derive(Clone, Copy)]
pub struct Effort {
    pub ranked: usize,
    pub judged: usize,
    pub stops_when_sure: bool,
}

impl Effort {
    pub const USUAL: Self = Self { ranked: 16, judged: 3, stops_when_sure: true };
    pub const THOROUGH: Self = Self { ranked: 32, judged: 6, stops_when_sure: false };
    pub const UNDER_LOAD: Self = Self { ranked: 4, judged: 1, stops_when_sure: true };
}

#[derive(Clone, Copy)]
pub struct Thresholds {
    pub sure: f32,
    pub close: f32,
}

impl Thresholds {
    pub fn confidence(self, score: f32) -> Confidence {
        if score >= self.sure {
            Confidence::Sure
        } else if score >= self.close {
            Confidence::Close
        } else {
            Confidence::Unrelated
        }
    }
}

/// For passages ranked and judged by their words alone. Fitted on `workplace`, with the `keyword` engine.
pub struct Words {
    /// The weight in the rank of the best sentence's score, against the search score.
    pub sentence_weight: f32,
    /// The weight of the keywords of a follow-up's subject, against the question's own.
    pub subject_weight: f32,
    /// Multiplies the score of a sentence that has a figure, when the question asks for one.
    pub figure_factor: f32,
    /// The share of the keywords that a passage needs to be shown.
    pub relevant: f32,
    /// With more keywords than this, that share falls.
    pub short_question: f32,
    /// The share of the keywords that one sentence needs to be the answer.
    pub sure: f32,
}

pub const WORDS: Words = Words {
    sentence_weight: 0.5,
    subject_weight: 0.3,
    figure_factor: 1.8,
    relevant: 0.5,
    short_question: 4.0,
    sure: 0.8,
};

/// For passages ranked by the reranker, and judged by it where there is no judge. All but the first are in its logits.
pub struct Reranker {
    /// The weight of meaning in the search score. Words have the rest.
    pub meaning_share: f32,
    /// The weight in the rank of the search score.
    pub search_weight: f32,
    /// The weight of the share of the keywords that the best sentence has.
    pub overlap_weight: f32,
    /// What a passage needs to be shown.
    pub relevant: f32,
    /// What a passage needs to be the answer.
    pub sure: f32,
    /// The weight of a sentence's logit against its keywords, in choosing the sentence.
    pub sentence_weight: f32,
}

pub fn reranker(pair: Pair) -> Reranker {
    match pair {
        // Fitted on `workplace`.
        Pair::English => Reranker {
            meaning_share: 0.7,
            search_weight: 5.0,
            overlap_weight: 0.0,
            relevant: -4.0,
            sure: 4.0,
            sentence_weight: 0.1,
        },
        // Fitted on `xquad`.
        Pair::Multilingual => Reranker {
            meaning_share: 0.5,
            search_weight: 3.0,
            overlap_weight: 4.5,
            relevant: -2.0,
            sure: 3.0,
            sentence_weight: 0.1,
        },
    }
}

/// For passages that the judge has read. Fitted on `workplace`, and checked on `squad2` and `mtrag`.
pub struct Judge {
    /// The weight of the rank against the verdict, in choosing among the judged passages.
    pub rank_weight: f32,
    /// The weight of the reranker's logit against the verdict, in the score that `thresholds` apply to.
    pub relevance_weight: f32,
    pub thresholds: Thresholds,
}

pub fn judge(size: JudgeSize) -> Judge {
    let sure = match size {
        JudgeSize::Large => 3.0,
        JudgeSize::Small => 3.5,
    };
    Judge { rank_weight: 0.5, relevance_weight: 0.25, thresholds: Thresholds { sure, close: -2.0 } }
}

/// How much of a passage is quoted. Fitted on `workplace`.
#[derive(Clone, Copy)]
pub struct Length {
    /// Sentences are added, the likeliest first, until their shares add up to this.
    pub cover: f32,
    /// The most words for that.
    pub words: usize,
    /// The most words once what the key sentence needs is added: its list, or the sentence that it refers to.
    pub words_with_context: usize,
}

pub const ANSWER_LENGTH: Length = Length { cover: 0.7, words: 45, words_with_context: 60 };
pub const CLOSEST_LENGTH: Length = Length { cover: 0.9, words: 50, words_with_context: 50 };
/// The most words of all the closest passages together, headings included.
pub const CLOSEST_WORDS: usize = 140;
pub const CLOSEST_PASSAGES: usize = 3;
