//! Every number that was fitted to questions, with what it was fitted on. `docs/quality.md` describes the sets.
//!
//! Logits and verdicts belong to one model, one prompt and one way of rounding: measure again after changing any.

use citewell_models::{JudgeSize, Pair};

use super::confidence::Confidence;

/// The weight in the search of the question that a follow-up refers to. Fitted on `mtrag`.
pub const SUBJECT_WEIGHT: f32 = 0.6;
/// The weight of a keyword in the title, the heading or the sentence before, against one in the sentence itself.
pub const CONTEXT_WEIGHT: f32 = 0.7;

/// The share of their words that sentences of two documents have in common when they are variants. Set by hand.
pub const PARALLEL: f32 = 0.5;
/// The same within one document, where like wording is usual. Set by hand, and checked on `workplace`.
pub const PARALLEL_IN_ONE_DOCUMENT: f32 = 0.8;
/// How many passages are judged, after the answer, to see whether they contradict it.
pub const RIVALS_JUDGED: usize = 2;
/// A passage in force comes before a surer one that isn't, if its search score is this share of the other's. Set by hand.
pub const COMPARABLE_SEARCH_SCORE: f32 = 0.6;

/// How many passages a question gets. Fitted on the odd lines of `drive`, `handbook` and `workplace`, where ranking
/// or judging more finds almost nothing more, and judging only three loses closest passages.
#[derive(Clone, Copy)]
pub struct Effort {
    pub ranked: usize,
    pub judged: usize,
    /// The judge doesn't read a passage that ranks further than this below the first one that it read.
    pub widest_gap: f32,
    pub stops_when_sure: bool,
    /// Too few are judged to conclude anything from finding no answer.
    pub is_reduced: bool,
}

impl Effort {
    pub const USUAL: Self = Self {
        ranked: 12,
        judged: 4,
        widest_gap: 8.0,
        stops_when_sure: true,
        is_reduced: false,
    };
    pub const THOROUGH: Self = Self {
        ranked: 32,
        judged: 8,
        widest_gap: f32::INFINITY,
        stops_when_sure: false,
        is_reduced: false,
    };
    /// Ranks as many passages as usual, so an answer in bold is one that would have been given anyway.
    pub const UNDER_LOAD: Self = Self {
        judged: 1,
        is_reduced: true,
        ..Self::USUAL
    };
}

/// `sure` applies to one score, and the other two to another: what shows that a passage is the answer is not what
/// shows that it is on the subject.
#[derive(Clone, Copy)]
pub struct Thresholds {
    pub sure: f32,
    pub close: f32,
    pub distant: f32,
}

impl Thresholds {
    pub fn confidence(self, sureness: f32, closeness: f32) -> Confidence {
        if sureness >= self.sure {
            Confidence::Sure
        } else if closeness >= self.close {
            Confidence::Close
        } else if closeness >= self.distant {
            Confidence::Distant
        } else {
            Confidence::Unrelated
        }
    }
}

/// A passage that ranks this far above every other is no surer for ranking further above them.
pub const GREATEST_LEAD: f32 = 4.0;
/// A passage that may contradict the answer ranks below it, and is judged as if it had this lead. Set by hand.
pub const LEAD_OF_A_RIVAL: f32 = 1.0;
/// Stands in for a passage's cosine until there are vectors.
pub const USUAL_COSINE: f32 = 0.4;

/// Multiplies sentence scores before the softmax that makes shares of them.
pub const SHARPNESS: f32 = 2.0;

/// For passages ranked and judged by their words alone. Fitted on `workplace`, with the `keyword` engine.
pub struct KeywordTuning {
    /// The weight in the rank of the best sentence's score, against the search score.
    pub sentence_weight: f32,
    /// Multiplies the score of a sentence that has a figure, when the question asks for one.
    pub figure_factor: f32,
    /// The share of the keywords that a passage needs to be shown.
    pub relevant: f32,
    /// The share of the keywords that one sentence needs to be the answer, wherever there is no judge.
    pub sure: f32,
    /// How far the answer's rank must be above the next passage's.
    pub lead: f32,
}

pub const WORDS: KeywordTuning = KeywordTuning {
    sentence_weight: 0.5,
    figure_factor: 1.8,
    relevant: 0.4,
    sure: 0.8,
    lead: 0.35,
};

/// For passages ranked by the reranker, and judged by it where there is no judge.
pub struct RerankerTuning {
    /// The weight of meaning in the search score. Words have the rest.
    pub meaning_share: f32,
    /// The weight of the search score in the rank, against the logit.
    pub search_weight: f32,
    /// The weight of the share of the keywords that the best sentence has, against the logit.
    pub overlap_weight: f32,
    /// The weight of the cosine against the logit. Among paraphrases, to which the reranker gives its lowest scores, it decides.
    pub cosine_weight: f32,
    /// The weight of the lead against the logit, in being sure.
    pub lead_weight: f32,
    pub thresholds: Thresholds,
    /// The weight of a sentence's logit against its keywords, in choosing the sentence.
    pub sentence_weight: f32,
    pub lengths: Lengths,
}

pub fn reranker(pair: Pair) -> RerankerTuning {
    match pair {
        // Fitted on the odd lines of `drive`, `handbook` and `workplace`.
        Pair::English | Pair::Small => RerankerTuning {
            meaning_share: 0.7,
            search_weight: 3.0,
            overlap_weight: 0.0,
            cosine_weight: 16.0,
            lead_weight: 0.5,
            thresholds: Thresholds {
                sure: 5.5,
                close: -1.5,
                distant: -4.0,
            },
            sentence_weight: 0.1,
            lengths: SHORT,
        },
        // Fitted on `xquad`.
        Pair::Multilingual => RerankerTuning {
            meaning_share: 0.5,
            search_weight: 3.0,
            overlap_weight: 8.0,
            cosine_weight: 0.0,
            lead_weight: 0.0,
            thresholds: Thresholds {
                sure: 4.0,
                close: -3.0,
                distant: -4.0,
            },
            sentence_weight: 0.1,
            lengths: LONG,
        },
    }
}

/// For passages that the judge has read. Fitted on the odd lines of `drive`, `handbook` and `workplace`.
pub struct JudgeTuning {
    /// A passage with a lower rank isn't judged.
    pub least_rank: f32,
    /// The weight of the rank against the verdict, in ordering the judged passages and in being close.
    pub rank_weight: f32,
    /// The weight of the rank against the verdict, in being sure.
    pub sure_rank_weight: f32,
    /// The weight of the lead against the verdict, in being sure.
    pub lead_weight: f32,
    /// No rank makes an answer of a passage with a lower verdict. This alone was fitted on the even lines too.
    pub least_verdict: f32,
    /// Lowers the verdict on whether something is so, where the key sentence lacks a word of the question.
    pub unmentioned_penalty: f32,
    /// From this verdict on, a short text that was judged by itself answers.
    pub answers: f32,
    pub thresholds: Thresholds,
    pub lengths: Lengths,
}

pub fn judge(size: JudgeSize) -> JudgeTuning {
    let caution = match size {
        JudgeSize::Large => 0.0,
        JudgeSize::Small => 0.5,
    };
    JudgeTuning {
        least_rank: -4.0,
        rank_weight: 0.5,
        sure_rank_weight: 0.1,
        lead_weight: 0.35,
        least_verdict: 2.0 + caution,
        unmentioned_penalty: 4.0,
        answers: 3.0 + caution,
        thresholds: Thresholds {
            sure: 4.0 + caution,
            close: -2.0,
            distant: -4.0,
        },
        lengths: SHORT,
    }
}

/// How much of a passage is quoted.
#[derive(Clone, Copy, Debug)]
pub struct Length {
    /// Sentences are added, the likeliest first, until their shares add up to this.
    pub cover: f32,
    /// The most words for that.
    pub words: usize,
    /// The most words once what the key sentence needs is added, such as the sentence that it refers to.
    pub words_with_context: usize,
    /// The most words with the rest of the key sentence's paragraph.
    pub words_with_paragraph: usize,
    /// The most words with a list or with rows.
    pub words_with_list: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Lengths {
    pub answer: Length,
    pub closest: Length,
}

/// Fitted on `workplace`.
pub const SHORT: Lengths = Lengths {
    answer: Length {
        cover: 0.7,
        words: 45,
        words_with_context: 60,
        words_with_paragraph: 70,
        words_with_list: LIST_WORDS,
    },
    closest: Length {
        cover: 0.9,
        words: 50,
        words_with_context: 50,
        words_with_paragraph: 45,
        words_with_list: 50,
    },
};
/// Fitted on `xquad`, where the right sentence is harder to tell.
const LONG: Lengths = Lengths {
    answer: Length {
        cover: 0.95,
        words: 100,
        words_with_context: 100,
        words_with_paragraph: 70,
        words_with_list: 100,
    },
    closest: Length {
        cover: 0.95,
        words: 70,
        words_with_context: 70,
        words_with_paragraph: 45,
        words_with_list: 70,
    },
};
/// The most words of all the closest passages together, headings included.
pub const CLOSEST_WORDS: usize = 140;
pub const CLOSEST_PASSAGES: usize = 3;
/// The most words of a list or of a table's rows in an answer, and of each reply to "more".
pub const LIST_WORDS: usize = 90;
/// A row with more cells is cut to those that were asked for.
pub const CELLS_OF_A_NARROW_ROW: usize = 4;
/// Items of this many words on average are read as a whole. Longer ones are statements that each stand alone.
pub const SHORT_ITEM_WORDS: usize = 12;

/// A change is on a subject from this fit on: its cosine with the subject, and half of the share of the subject's words
/// that it has. Set by hand, like the next.
pub const CHANGE_FITS: f32 = 0.4;
/// It also needs this share of the best change's fit.
pub const SHARE_OF_THE_BEST_CHANGE: f32 = 0.65;

/// How alike a question and a verified answer's question must be.
pub struct VerifiedTuning {
    /// The cosine of their vectors.
    pub near: f32,
    pub same: f32,
    pub same_if_judged: f32,
    /// With no models, the share of the verified question's words that was asked.
    pub words_near: f32,
}

/// Fitted on `tests/data/verified-answers.jsonl`, so that none of its other questions counts as the same.
pub const VERIFIED: VerifiedTuning = VerifiedTuning {
    near: 0.6,
    same: 0.85,
    same_if_judged: 0.7,
    words_near: 0.5,
};
