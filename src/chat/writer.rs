//! Writes a reply as Markdown: each quotation under its heading and above its source.

use itertools::Itertools;

use super::{Phrase, Words};
use crate::{
    answer::{Answer, Line, Quotation, Voice, without_markers},
    document::Kind,
};

pub struct Writer<'a> {
    words: &'a Words<'a>,
    /// Makes a document's text safe for the front end.
    escape: fn(&str) -> String,
}

impl<'a> Writer<'a> {
    pub fn new(words: &'a Words<'a>, escape: fn(&str) -> String) -> Self {
        Self { words, escape }
    }

    /// For a terminal or an API, where nothing is rendered.
    pub fn plain(words: &'a Words<'a>) -> Self {
        Self::new(words, without_markers)
    }

    pub fn reply(&self, answer: &Answer) -> String {
        let mut paragraphs = Vec::new();
        if answer.voice == Voice::Closest {
            paragraphs.push(self.words.numbered(Phrase::NotSure, answer.citations.len() as u32));
        }
        if answer.voice == Voice::Phrased {
            paragraphs.push(self.phrased(answer));
            let sources = answer.cited().map(|(position, _, source)| self.titled(&source.title, position));
            paragraphs.push(self.source_line(&sources.collect_vec()));
        } else {
            paragraphs.extend(answer.quotations().map(|quotation| self.quotation(&quotation)));
        }
        if answer.is_partial {
            paragraphs.push(self.words.say(Phrase::PartlyAnswered));
        }
        paragraphs.join("\n\n")
    }

    /// A language model's sentences, each with its marks. The whole reply begins with this, as a stream requires.
    pub fn phrased(&self, answer: &Answer) -> String {
        self.lines(&answer.lines, |line| line.cites.iter().map(|place| format!(" [{}]", place + 1)).collect())
    }

    fn quotation(&self, quotation: &Quotation) -> String {
        let heading = quotation.citation.heading.as_deref().map(self.escape).filter(|heading| !heading.is_empty());
        let text = self.lines(quotation.lines, |_| String::new());
        let source = self.source_line(&[self.titled(&quotation.source.title, quotation.position)]);
        heading.map(|heading| format!("*{heading}*")).into_iter().chain([text, source]).join("\n\n")
    }

    fn titled(&self, title: &str, position: usize) -> String {
        format!("{} [{position}]", (self.escape)(title))
    }

    fn source_line(&self, sources: &[String]) -> String {
        format!("{} {}", self.words.numbered(Phrase::Source, sources.len() as u32), sources.join(", "))
    }

    fn lines(&self, lines: &[Line], marks: impl Fn(&Line) -> String) -> String {
        let mut text = String::new();
        let mut in_list = false;
        for line in lines {
            let gap = if in_list && line.kind.is_list_item() { "\n" } else { "\n\n" };
            match line.kind {
                Kind::More => text.push(' '),
                Kind::Paragraph | Kind::Row => text.push_str(gap),
                Kind::Bullet => text.extend([gap, "- "]),
                Kind::Step(number) => text.push_str(&format!("{gap}{number}. ")),
            }
            in_list = line.kind.is_list_item() || (in_list && line.kind == Kind::More);
            let bold = if line.is_key { "**" } else { "" };
            text.extend([bold, &(self.escape)(&line.text), bold, &marks(line)]);
        }
        text.trim_start().to_owned()
    }
}
