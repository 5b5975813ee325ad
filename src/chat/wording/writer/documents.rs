//! Writes a list of documents, and who wrote one.

use citewell_core::document::{Format, Status};
use itertools::Itertools;

use super::{Phrase, Writer};
use crate::answer::{
    Answer, CitedDocument,
    report::{DocumentCount, DocumentList, ListEntry},
};

impl Writer<'_> {
    pub(super) fn document_list(&self, list: &DocumentList, answer: &Answer) -> Vec<String> {
        let lead = match list.count {
            DocumentCount::Exactly(count) => self.words.counting(Phrase::DocumentsFound, count, &self.count(count)),
            DocumentCount::AtLeast(count) => self.words.naming(Phrase::AtLeastFound, &self.count(count)),
            DocumentCount::NoneInPeriod => self.words.say(Phrase::NoneInPeriod),
        };
        let entries = list.entries.iter().zip(answer.cited());
        let mut lines = entries.map(|(entry, (position, _, source))| self.list_entry(entry, position, source, answer));
        vec![lead, lines.join("\n")]
    }

    fn list_entry(&self, entry: &ListEntry, position: usize, source: &CitedDocument, answer: &Answer) -> String {
        let kind = match source.format {
            Format::Word => "Word".to_owned(),
            Format::PowerPoint => "PowerPoint".to_owned(),
            Format::Excel => "Excel".to_owned(),
            Format::Pdf => "PDF".to_owned(),
            Format::Csv => "CSV".to_owned(),
            Format::Html => self.words.say(Phrase::WebPage),
            Format::Mail => self.words.say(Phrase::Mail),
            Format::Markdown | Format::Text | Format::Other => self.words.say(Phrase::TextFile),
        };
        // Variants for several countries have one title.
        let has_namesake = answer
            .cited()
            .any(|(other, _, its)| other != position && its.title == source.title);
        let mut details = vec![kind];
        details.extend(has_namesake.then(|| (self.escape)(&source.path)));
        details.extend(self.details(&source.validity, &source.title));
        let is_current_of_several = source.validity.status == Status::Current && !entry.earlier.is_empty();
        details.extend(is_current_of_several.then(|| self.words.say(Phrase::InForce)));
        let saved = entry.saved.filter(|day| source.validity.date != Some(*day));
        details.extend(saved.map(|day| self.words.naming(Phrase::Saved, &day.to_string())));
        details.extend(
            entry
                .author
                .as_deref()
                .map(|author| self.words.naming(Phrase::ByAuthor, &(self.escape)(author))),
        );
        let line = format!(
            "- {} ({}) [{position}]",
            (self.escape)(&source.title),
            details.join(", ")
        );
        let earlier = entry
            .earlier
            .iter()
            .filter_map(|&index| answer.sources.get(index))
            .map(|old| {
                let details = self.details(&old.validity, &old.title);
                let details = Some(format!(" ({})", details.join(", "))).filter(|_| !details.is_empty());
                format!("    - {}{}", (self.escape)(&old.title), details.unwrap_or_default())
            });
        [line].into_iter().chain(earlier).join("\n")
    }

    pub(super) fn author(&self, author: Option<&str>, answer: &Answer) -> Vec<String> {
        let said = match author {
            Some(name) => self.words.naming(Phrase::AuthorIs, &(self.escape)(name)),
            None => self.words.say(Phrase::NoAuthor),
        };
        vec![said, self.source_line(&[self.reference_to(0, answer)])]
    }
}
