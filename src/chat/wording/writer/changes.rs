//! Writes what changed between two versions, with the words that differ in bold.

use itertools::Itertools;

use super::{Phrase, Writer};
use crate::answer::{
    Answer,
    report::{Change, ChangeList, Edit, Run},
};

impl Writer<'_> {
    pub(super) fn changes(&self, list: &ChangeList, answer: &Answer) -> Vec<String> {
        let versions = self.words.relating(
            Phrase::FromTo,
            &self.reference_to(0, answer),
            &self.reference_to(1, answer),
        );
        let counts = [
            (Phrase::CountChanged, list.changed),
            (Phrase::CountAdded, list.added),
            (Phrase::CountRemoved, list.removed),
        ];
        let mut counts = counts
            .into_iter()
            .filter(|(_, count)| *count > 0)
            .map(|(phrase, count)| self.words.counting(phrase, count, ""));
        let summary = match (counts.join(", "), list.is_narrowed) {
            (none, _) if none.is_empty() && !list.changes.is_empty() => String::new(),
            (none, true) if none.is_empty() => self.words.say(Phrase::NoChangeOnThat),
            (none, false) if none.is_empty() => self.words.say(Phrase::NoChange),
            (counts, true) => self.words.naming(Phrase::StatementsOnThat, &counts),
            (counts, false) => self.words.naming(Phrase::Statements, &counts),
        };
        let mut paragraphs = vec![format!("{versions} {summary}").trim_end().to_owned()];
        for section in list.changes.chunk_by(|a, b| a.heading == b.heading) {
            let heading = section.first().and_then(|first| first.heading.as_deref());
            paragraphs.extend(heading.map(|heading| format!("*{}*", (self.escape)(heading))));
            paragraphs.push(
                section
                    .iter()
                    .map(|change| format!("- {}", self.change(change)))
                    .join("\n"),
            );
        }
        paragraphs
    }

    fn change(&self, change: &Change) -> String {
        let alone = |phrase, text: &str| self.words.naming(phrase, &(self.escape)(text));
        match &change.edit {
            Edit::Changed { before, after } => {
                self.words
                    .relating(Phrase::WasNow, &self.runs(before), &self.runs(after))
            }
            Edit::Unchanged(text) => alone(Phrase::Unchanged, text),
            Edit::Added(text) => alone(Phrase::Added, text),
            Edit::Removed(text) => alone(Phrase::Removed, text),
            Edit::SectionAdded(heading) => alone(Phrase::SectionAdded, heading),
            Edit::SectionRemoved(heading) => alone(Phrase::SectionRemoved, heading),
        }
    }

    fn runs(&self, runs: &[Run]) -> String {
        let run = |run: &Run| {
            let bold = if run.differs { "**" } else { "" };
            format!("{bold}{}{bold}", (self.escape)(&run.text))
        };
        runs.iter().map(run).join(" ")
    }
}
