//! An answer, or the closest passages in the place of one: its sentences, what each cites, and every document that shaped it.

pub mod report;
pub mod shown;

use citewell_core::{
    access::{Derived, Protection},
    document::{Format, HEADING_SEPARATOR, Kind, Link, Sentence, Status, Validity, Verification},
    id::{DocumentId, Fingerprint},
    label::Label,
};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use self::report::Report;
use crate::{
    config::Source,
    library::{Confirmed, Policy},
    store::SourceRecord,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub voice: Voice,
    /// A language model's sentences, which the quotations in `lines` support.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub wording: Vec<Line>,
    pub lines: Vec<Line>,
    /// Numbered from 1, in order of first use.
    pub citations: Vec<Citation>,
    /// All of them must be cleared, and the most sensitive gives the answer its label.
    pub sources: Vec<CitedDocument>,
    #[serde(default)]
    pub note: Option<Note>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub report: Option<Report>,
}

/// Something that Citewell says about a reply, in its own words.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Note {
    /// The question had two parts, and this answers one.
    PartlyAnswered,
    /// The quotations answer differently, and the question doesn't choose among them.
    Variants,
    /// The same, with more than can be shown.
    SomeVariants,
    /// The fact that was asked for isn't stated, and the quotation is the rule that bears on it.
    NotStated,
    SectionGoesOn,
    EndOfSection,
    /// The document was too long to be read whole for its summary.
    SummaryOfParts,
    /// The documents are files that the asker has just sent.
    FilesRead,
    /// The same, but some pages or parts of them couldn't be read.
    FilesPartlyRead,
    /// The quotations are statements of a file and of a document that are alike and not the same.
    Differences,
}

impl Note {
    /// For one of the parts that "more" goes through, which count from 0.
    pub fn of_part(part: usize, goes_on: bool) -> Option<Self> {
        if goes_on {
            Some(Self::SectionGoesOn)
        } else {
            (part > 0).then_some(Self::EndOfSection)
        }
    }
}

/// How much of a list, or of the rows that fit, is quoted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ItemCount {
    pub shown: usize,
    pub total: usize,
}

/// The lines that are quoted from one passage. There are none for a document that is only pointed to.
pub struct Quotation<'a> {
    /// Its citation's number.
    pub position: usize,
    pub citation: &'a Citation,
    pub source: &'a CitedDocument,
    pub lines: &'a [Line],
}

impl Quotation<'_> {
    /// On one line, after its heading.
    pub fn text(&self) -> String {
        let sentences = self.lines.iter().map(|line| &line.text).join(" ");
        without_markers(&self.heading().iter().chain([&sentences]).join(": "))
    }

    /// What tells it from its variants, and the headings above it.
    pub fn heading(&self) -> Option<String> {
        let Citation { variant, heading, .. } = self.citation;
        let headings = heading.iter().flat_map(|trail| trail.split(HEADING_SEPARATOR));
        let others = headings.filter(|heading| variant.as_deref() != Some(heading));
        Some(variant.as_deref().into_iter().chain(others).join(HEADING_SEPARATOR)).filter(|heading| !heading.is_empty())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Voice {
    /// The documents' own words.
    Quoted,
    /// A language model's summary.
    Phrased,
    /// The documents' own words, which may not answer the question.
    Closest,
    /// A numbered clause that was asked for.
    Clause,
    /// No text: the citations are the documents that were asked for.
    Document,
    /// A document's headings.
    Outline,
    /// No text: the answer is its report.
    Reported,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub kind: Kind,
    pub text: String,
    /// The document's whole row, if `text` has only some of its cells.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub whole: Option<String>,
    #[serde(default)]
    pub links: Vec<Link>,
    /// It is the sentence that answers.
    pub is_key: bool,
    /// Indexes in `citations`.
    pub cites: Vec<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Citation {
    /// An index in `sources`.
    pub source: usize,
    pub page: Option<u32>,
    pub heading: Option<String>,
    pub url: Option<String>,
    /// The sentence that is cited.
    pub excerpt: String,
    /// The passage around it.
    pub context: String,
    /// What tells its document from others of the same title.
    #[serde(default)]
    pub variant: Option<String>,
    /// Present when items are left out.
    #[serde(default)]
    pub items: Option<ItemCount>,
    #[serde(default)]
    pub is_quoted_mail: bool,
    /// Its page was read by OCR.
    #[serde(default)]
    pub is_recognised: bool,
    /// It gives another figure than a quotation before it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub contradicts: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CitedDocument {
    pub document: DocumentId,
    pub version: Fingerprint,
    pub source: String,
    pub path: String,
    pub title: String,
    pub format: Format,
    pub url: Option<String>,
    pub protection: Protection,
    #[serde(default)]
    pub validity: Validity,
    /// It couldn't be read, and only its name fits the question.
    #[serde(default)]
    pub is_unread: bool,
    /// It is an expert's answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verification: Option<Verification>,
}

impl Line {
    /// `cited` is an index in the answer's citations.
    pub fn quoting(sentence: &Sentence, cited: usize) -> Self {
        let Sentence { kind, text, links } = sentence.clone();
        Self {
            kind,
            text,
            whole: None,
            links,
            is_key: false,
            cites: vec![cited],
        }
    }

    /// As it stands in its document.
    pub fn original(&self) -> &str {
        self.whole.as_ref().unwrap_or(&self.text)
    }
}

impl CitedDocument {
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
            validity: Validity::default(),
            is_unread: false,
            verification: document.item.as_ref().and_then(|item| item.verification.clone()),
        }
    }

    pub fn label(&self) -> Option<&Label> {
        self.protection.label.as_ref()
    }

    /// Whether it is a file that the asker sent.
    pub fn is_dropped(&self) -> bool {
        self.source == Source::DROPPED
    }

    pub fn record(&self) -> SourceRecord {
        SourceRecord {
            document: self.document,
            source: self.source.clone(),
            path: self.path.clone(),
            version: self.version.clone(),
            label_id: self.label().map(|label| label.id),
            label: self.label().map(|label| label.name.clone()),
            readers: Some(self.protection.readers.fingerprint()),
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
        Self {
            voice,
            wording: vec![],
            lines: vec![],
            citations: vec![],
            sources: vec![],
            note: None,
            report: None,
        }
    }

    /// Whether its report says all that there is to say, and no passage is quoted.
    pub fn is_only_a_report(&self) -> bool {
        self.report.is_some() && self.lines.is_empty()
    }

    pub fn has_a_silent_side(&self) -> bool {
        matches!(&self.report, Some(Report::Comparison { silent }) if !silent.is_empty())
    }

    /// Whether one more document might change it, as another table or another entry in a list would.
    pub fn rests_on_all_documents(&self) -> bool {
        matches!(self.report, Some(Report::Calculations(_) | Report::List(_))) || self.has_a_silent_side()
    }

    /// Whether it is given as the answer, and not as closest passages.
    pub fn is_sure(&self) -> bool {
        self.voice != Voice::Closest
    }

    /// Whether it is a whole answer from documents in force, which no other document could better.
    pub fn is_settled(&self) -> bool {
        let is_in_force = self
            .sources
            .iter()
            .all(|source| source.validity.status == Status::Current);
        self.is_sure() && is_in_force && self.note != Some(Note::PartlyAnswered)
    }

    /// Whether it asks which is meant, or says that what was asked isn't stated or can't be worked out.
    pub fn asks_or_declines(&self) -> bool {
        matches!(self.note, Some(Note::Variants | Note::SomeVariants | Note::NotStated))
            || matches!(self.report, Some(Report::CannotCalculate(_) | Report::NoOtherVersion))
    }

    /// The same quotations as closest passages.
    pub fn into_closest(mut self) -> Self {
        self.lines.iter_mut().for_each(|line| line.is_key = false);
        Self {
            voice: Voice::Closest,
            wording: vec![],
            note: None,
            ..self
        }
    }

    /// Drops these sentences, unless one is in bold or is all that is quoted from its passage.
    pub fn leave_out(&mut self, sentences: &[String]) {
        let stays = |line: &Line| line.is_key || !sentences.iter().any(|sentence| sentence == line.original());
        let still_cited = self
            .lines
            .iter()
            .filter(|line| stays(line))
            .map(|line| line.cites.clone())
            .collect_vec();
        self.lines
            .retain(|line| stays(line) || !still_cited.contains(&line.cites));
    }

    /// Only what it quotes from its first passage.
    pub fn first_quotation(mut self) -> Self {
        self.lines.retain(|line| line.cites == [0]);
        self.citations.truncate(1);
        self.sources.truncate(1);
        self
    }

    /// With a language model's sentences above the quotations. The first of them is then the one in bold.
    pub fn led_by(mut self, mut wording: Vec<Line>) -> Self {
        self.lines.iter_mut().for_each(|line| line.is_key = false);
        wording.iter_mut().take(1).for_each(|first| first.is_key = true);
        Self { wording, ..self }
    }

    /// Each run of lines that cite the same passage, and then each citation that no line has.
    pub fn quotations(&self) -> impl Iterator<Item = Quotation<'_>> {
        let quoted = self.lines.chunk_by(|a, b| a.cites == b.cites).filter_map(|lines| {
            let (position, citation, source) = self.cited().nth(*lines.first()?.cites.first()?)?;
            Some(Quotation {
                position,
                citation,
                source,
                lines,
            })
        });
        let unquoted = self
            .cited()
            .filter(|(position, ..)| self.lines.iter().all(|line| !line.cites.contains(&(position - 1))));
        quoted.chain(unquoted.map(|(position, citation, source)| Quotation {
            position,
            citation,
            source,
            lines: &[],
        }))
    }

    pub fn label(&self) -> Option<&Label> {
        self.sources.iter().filter_map(CitedDocument::label).max()
    }

    /// Number, citation and its document.
    pub fn cited(&self) -> impl Iterator<Item = (usize, &Citation, &CitedDocument)> {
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

    /// The fingerprints of the text that the answer shows from one source. Nothing for a summary or a report,
    /// which don't show all that they were made from.
    pub fn wording_from(&self, source: &CitedDocument, with_passages: bool) -> Option<Vec<Fingerprint>> {
        let mut pieces = Vec::new();
        for quotation in self
            .quotations()
            .filter(|quotation| quotation.source.document == source.document)
        {
            let Citation {
                heading,
                excerpt,
                context,
                ..
            } = quotation.citation;
            pieces.extend(quotation.lines.iter().map(Line::original));
            pieces.extend(heading.iter().flat_map(|trail| trail.split(HEADING_SEPARATOR)));
            if !context.is_empty() && source.verification.is_none() {
                pieces.push(excerpt);
                pieces.extend(with_passages.then_some(context.as_str()));
            }
        }
        let fingerprints = pieces
            .into_iter()
            .filter(|piece| !piece.is_empty())
            .unique()
            .map(Fingerprint::of);
        (self.voice != Voice::Phrased && !self.is_only_a_report()).then(|| fingerprints.collect())
    }

    pub fn records(&self) -> Vec<SourceRecord> {
        self.sources.iter().map(CitedDocument::record).collect()
    }

    /// Drops the last sentence, the citations that only it used, and any wording, which may have rested on it. False if
    /// there is just one.
    pub fn shorten(&mut self) -> bool {
        let can = self.lines.len() > 1;
        if can {
            self.lines.pop();
            self.wording.clear();
            self.citations.truncate(
                self.lines
                    .iter()
                    .flat_map(|line| &line.cites)
                    .max()
                    .map_or(0, |last| last + 1),
            );
        }
        can
    }

    /// Returns its index.
    pub fn add_source(&mut self, source: CitedDocument) -> usize {
        self.sources
            .iter()
            .position(|known| known.document == source.document)
            .unwrap_or_else(|| {
                self.sources.push(source);
                self.sources.len() - 1
            })
    }

    /// Returns its index. One passage is cited under one number, unless it speaks for two sides.
    pub fn add_citation(&mut self, source: CitedDocument, citation: Citation) -> usize {
        let citation = Citation {
            source: self.add_source(source),
            ..citation
        };
        let is_same = |known: &Citation| {
            (known.source, known.page, &known.context, &known.variant)
                == (citation.source, citation.page, &citation.context, &citation.variant)
        };
        self.citations.iter().position(is_same).unwrap_or_else(|| {
            self.citations.push(citation);
            self.citations.len() - 1
        })
    }

    pub fn cite_whole(&mut self, source: &CitedDocument) {
        self.add_citation(source.clone(), Citation::of_whole(source));
    }

    /// Goes on with another answer's sentences, citations and sources.
    pub fn append(&mut self, other: &Self) {
        for line in &other.lines {
            let cited = line.cites.iter().filter_map(|&index| other.cited().nth(index));
            let cites = cited
                .map(|(_, citation, source)| self.add_citation(source.clone(), citation.clone()))
                .collect();
            self.lines.push(Line { cites, ..line.clone() });
        }
        for source in &other.sources {
            self.add_source(source.clone());
        }
    }
}

impl Citation {
    /// Of a document, and of no passage in it.
    pub fn of_whole(source: &CitedDocument) -> Self {
        Self {
            url: source.url.clone(),
            excerpt: source.title.clone(),
            ..Self::default()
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
