//! An answer, or the closest passages in the place of one: its sentences, what each cites, and every document that shaped it.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::{
    access::{Derived, Protection},
    document::{Format, Kind, Passage},
    id::{DocumentId, Fingerprint},
    label::Label,
    source::{Confirmed, Policy},
    store::SourceRecord,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub voice: Voice,
    pub lines: Vec<Line>,
    /// Numbered from 1, in order of first use.
    pub citations: Vec<Citation>,
    /// All of them must be cleared, and the most sensitive gives the answer its label.
    pub sources: Vec<Source>,
    /// The question had two parts, and this answers one.
    #[serde(default)]
    pub is_partial: bool,
}

/// The lines that are quoted from one passage.
pub struct Quotation<'a> {
    /// Its citation's number.
    pub position: usize,
    pub citation: &'a Citation,
    pub source: &'a Source,
    pub lines: &'a [Line],
}

impl Quotation<'_> {
    /// On one line, after its heading.
    pub fn text(&self) -> String {
        let sentences = self.lines.iter().map(|line| &line.text).join(" ");
        without_markers(&self.citation.heading.iter().chain([&sentences]).join(": "))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Voice {
    /// The documents' own words.
    Quoted,
    /// A language model's.
    Phrased,
    /// The documents' own words, which may not answer the question.
    Closest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub kind: Kind,
    pub text: String,
    /// It is the sentence that answers.
    pub is_key: bool,
    /// Places in `citations`.
    pub cites: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Citation {
    /// A place in `sources`.
    pub source: usize,
    pub page: Option<u32>,
    pub heading: Option<String>,
    pub url: Option<String>,
    /// The sentence that is cited.
    pub excerpt: String,
    /// The passage around it.
    pub context: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub document: DocumentId,
    pub version: Fingerprint,
    pub source: String,
    pub path: String,
    pub title: String,
    pub format: Format,
    pub url: Option<String>,
    pub protection: Protection,
}

impl Source {
    pub fn new(Confirmed { document, protection }: &Confirmed, policy: &Policy) -> Self {
        Self {
            document: document.id,
            version: document.content.version.clone(),
            source: document.source.clone(),
            path: document.path.clone(),
            title: document.title(),
            format: document.content.format,
            url: policy.link(document, None),
            protection: protection.clone(),
        }
    }

    pub fn label(&self) -> Option<&Label> {
        self.protection.label.as_ref()
    }

    pub fn record(&self) -> SourceRecord {
        SourceRecord {
            document: self.document,
            source: self.source.clone(),
            path: self.path.clone(),
            version: self.version.clone(),
            label_id: self.label().map(|label| label.id),
            label: self.label().map(|label| label.name.clone()),
        }
    }
}

impl Derived for Answer {
    fn protections(&self) -> impl Iterator<Item = &Protection> {
        self.sources.iter().map(|source| &source.protection)
    }
}

impl Answer {
    pub fn new(voice: Voice) -> Self {
        Self { voice, lines: vec![], citations: vec![], sources: vec![], is_partial: false }
    }

    /// Whether it is given as the answer, and not as closest passages.
    pub fn is_sure(&self) -> bool {
        self.voice != Voice::Closest
    }

    /// The same quotations as closest passages.
    pub(super) fn into_closest(mut self) -> Self {
        self.lines.iter_mut().for_each(|line| line.is_key = false);
        Self { voice: Voice::Closest, is_partial: false, ..self }
    }

    /// Each run of lines that cite the same passage.
    pub fn quotations(&self) -> impl Iterator<Item = Quotation<'_>> {
        self.lines.chunk_by(|a, b| a.cites == b.cites).filter_map(|lines| {
            let (position, citation, source) = self.cited().nth(*lines.first()?.cites.first()?)?;
            Some(Quotation { position, citation, source, lines })
        })
    }

    pub fn label(&self) -> Option<&Label> {
        self.sources.iter().filter_map(Source::label).max()
    }

    /// Number, citation and its document.
    pub fn cited(&self) -> impl Iterator<Item = (usize, &Citation, &Source)> {
        (1..)
            .zip(&self.citations)
            .filter_map(|(number, citation)| Some((number, citation, self.sources.get(citation.source)?)))
    }

    pub fn documents(&self) -> impl Iterator<Item = DocumentId> {
        self.sources.iter().map(|source| source.document)
    }

    /// Whether it is worth a private message after what the room was shown. It must rest on another document, and
    /// closest passages add nothing to an answer.
    pub fn adds_to(&self, shown: &[DocumentId], room_has_answer: bool) -> bool {
        (self.is_sure() || !room_has_answer) && self.documents().any(|document| !shown.contains(&document))
    }

    pub fn records(&self) -> Vec<SourceRecord> {
        self.sources.iter().map(Source::record).collect()
    }

    /// Drops the last sentence, and the citations that only it used. False if there is just one.
    pub fn shorten(&mut self) -> bool {
        let can = self.lines.len() > 1;
        if can {
            self.lines.pop();
            self.citations.truncate(self.lines.iter().flat_map(|line| &line.cites).max().map_or(0, |last| last + 1));
        }
        can
    }

    /// Returns its place.
    pub(super) fn add_source(&mut self, source: Source) -> usize {
        self.sources.iter().position(|known| known.document == source.document).unwrap_or_else(|| {
            self.sources.push(source);
            self.sources.len() - 1
        })
    }

    /// Returns its place. One passage is cited under one number.
    pub(super) fn add_citation(&mut self, source: Source, citation: Citation) -> usize {
        let citation = Citation { source: self.add_source(source), ..citation };
        let is_same = |known: &Citation| {
            (known.source, known.page, &known.context) == (citation.source, citation.page, &citation.context)
        };
        self.citations.iter().position(is_same).unwrap_or_else(|| {
            self.citations.push(citation);
            self.citations.len() - 1
        })
    }

    pub(super) fn add_passage(&mut self, document: &Confirmed, passage: &Passage, policy: &Policy) -> usize {
        self.add_citation(Source::new(document, policy), Citation::new(document, passage, &passage.text(), policy))
    }

    /// Goes on with another answer's sentences, citations and sources.
    pub(super) fn append(&mut self, other: &Self) {
        for line in &other.lines {
            let cited = line.cites.iter().filter_map(|&place| other.cited().nth(place));
            let cites =
                cited.map(|(_, citation, source)| self.add_citation(source.clone(), citation.clone())).collect();
            self.lines.push(Line { cites, ..line.clone() });
        }
        for source in &other.sources {
            self.add_source(source.clone());
        }
    }
}

impl Citation {
    /// Its `source` is set when it is added to an answer.
    pub(super) fn new(document: &Confirmed, passage: &Passage, excerpt: &str, policy: &Policy) -> Self {
        let (page, heading) = (passage.page, passage.heading.clone());
        Self {
            source: 0,
            page,
            heading,
            url: policy.link(&document.document, page),
            excerpt: excerpt.into(),
            context: passage.text(),
        }
    }
}

/// Rewrites `[7]` as `(7)`, so that a document's own footnote doesn't pass for a citation.
pub fn without_markers(text: &str) -> String {
    let mut pieces = text.split('[');
    let start = pieces.next().unwrap_or_default().to_owned();
    let rest = pieces.map(|piece| match piece.split_once(']') {
        Some((number, rest)) if !number.is_empty() && number.chars().all(char::is_numeric) => {
            format!("({number}){rest}")
        }
        _ => format!("[{piece}"),
    });
    start + &rest.collect_vec().concat()
}
