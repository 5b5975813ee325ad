//! Questions, candidates and answers for unit tests, made without an index. Every keyword weighs the same.

use citewell_core::{
    access::{Protection, Reader, Readers},
    document::{Kind, Passage, Sentence},
    id::DocumentId,
    text::Language,
};

use super::{
    question::{
        analysis::Analysis,
        keywords::{self, Keywords},
    },
    reply::{Answer, CitedDocument, Voice},
    search::candidate::Candidate,
};
use crate::library::{
    Scope,
    index::{Entry, Hit},
};

pub fn analysis(question: &str, antecedent: Option<&str>) -> Analysis {
    let scope = Scope {
        languages: [Language::English].into(),
        ..Scope::default()
    };
    let subject = keywords::read(antecedent.unwrap_or_default(), &scope);
    Analysis {
        keywords: Keywords::new(keywords::read(question, &scope), subject),
        wording: question.into(),
        quantity: super::question::quantity::Quantity::asked_by(question),
        ..Analysis::default()
    }
}

/// A line that begins with `- ` is a bullet, with `| ` a row, and with `+ ` goes on with its paragraph.
pub fn candidate(lines: &[&str], analysis: &Analysis) -> Candidate {
    let sentence = |line: &&str| {
        let (kind, text) = match line.split_at(2) {
            ("- ", text) => (Kind::Bullet, text),
            ("| ", text) => (Kind::Row, text),
            ("+ ", text) => (Kind::More, text),
            _ => (Kind::Paragraph, *line),
        };
        Sentence::new(kind, text)
    };
    let entry = Entry {
        document: DocumentId(uuid::Uuid::nil()),
        version: Default::default(),
        source: "drive".into(),
        path: "guide.md".into(),
        title: "Guide".into(),
        markers: Default::default(),
        position: 0,
        language: Language::English,
        passage: Passage {
            sentences: lines.iter().map(sentence).collect(),
            ..Passage::default()
        },
    };
    Candidate::new(
        Hit {
            cosine: None,
            entry: entry.into(),
            score: 0.5,
        },
        &analysis.keywords,
    )
}

/// It has no text, and one source that anyone may read.
pub fn answer() -> Answer {
    let source = CitedDocument {
        document: DocumentId(uuid::Uuid::nil()),
        version: Default::default(),
        source: "drive".into(),
        path: "guide.md".into(),
        title: "Guide".into(),
        format: Default::default(),
        url: None,
        validity: Default::default(),
        is_unread: false,
        verification: None,
        protection: Protection {
            readers: Readers::new([Reader::Anyone]),
            label: None,
        },
    };
    Answer {
        sources: vec![source],
        ..Answer::new(Voice::Quoted)
    }
}
