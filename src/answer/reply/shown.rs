//! What a reply showed, for "more" and "that's not what I meant". It holds no text. This is a stored format.

use citewell_core::id::{DocumentId, Fingerprint};
use serde::{Deserialize, Serialize};

use super::{Answer, Voice};

#[derive(Clone, Debug, Default)]
pub enum LastReply {
    /// The front end keeps no replies, so the earlier questions are asked again.
    #[default]
    Unrecorded,
    Empty,
    Showed(Shown),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shown {
    pub voice: Voice,
    /// Of the last reply that wasn't to "more", in its order.
    pub passages: Vec<ShownPassage>,
    /// That reply's first cited sentence.
    pub key: Fingerprint,
    /// Of that reply, and of each "more" since.
    pub sentences: Vec<Fingerprint>,
    pub mores: usize,
    /// The passages of the earlier replies to this question that the asker turned down.
    pub rejected: Vec<ShownPassage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShownPassage {
    pub document: DocumentId,
    pub text: Fingerprint,
}

impl Shown {
    pub fn of(answer: &Answer) -> Self {
        let passages = answer.cited().map(|(_, citation, source)| ShownPassage {
            document: source.document,
            text: Fingerprint::of(&citation.context),
        });
        let key = answer.citations.first().map_or("", |first| &first.excerpt);
        Self {
            voice: answer.voice,
            passages: passages.collect(),
            key: Fingerprint::of(key),
            sentences: sentences(answer).chain([Fingerprint::of(key)]).collect(),
            mores: 0,
            rejected: vec![],
        }
    }

    pub fn after_more(mut self, answer: &Answer) -> Self {
        self.sentences.extend(sentences(answer));
        self.mores += 1;
        self
    }

    pub fn document(&self) -> Option<DocumentId> {
        self.passages.first().map(|first| first.document)
    }
}

fn sentences(answer: &Answer) -> impl Iterator<Item = Fingerprint> {
    answer.lines.iter().map(|line| Fingerprint::of(line.original()))
}
