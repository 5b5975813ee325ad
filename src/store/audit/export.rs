//! The audit as CSV that is safe to open in a spreadsheet.

use anyhow::Result;
use citewell_core::id::UserId;
use itertools::Itertools;

use super::{audience::AudienceRecord, entries::AuditEntry, record::Record};

impl AuditEntry {
    const CSV_HEADER: [&str; 19] = [
        "time",
        "front",
        "route",
        "outcome",
        "asker",
        "question",
        "conversation",
        "audience",
        "joined later",
        "documents",
        "labels",
        "reasons",
        "amendments",
        "confirmed",
        "asker name",
        "conversation name",
        "audience names",
        "joins",
        "reply",
    ];

    fn labels(&self) -> String {
        self.record
            .documents
            .iter()
            .filter_map(|source| source.label.as_deref())
            .unique()
            .join("; ")
    }

    /// Cells that a spreadsheet shows as text, whatever people typed.
    fn csv_cells(&self) -> [String; 19] {
        let Record {
            front,
            route,
            documents,
            reasons,
            amendments,
            joins,
        } = &self.record;
        let audience = |audience: &AudienceRecord| {
            let others = [
                audience.unknown.then_some("unknown"),
                audience.all_members.then_some("all-members"),
            ];
            audience
                .people
                .iter()
                .map(UserId::to_string)
                .chain(others.into_iter().flatten().map(String::from))
                .join(" ")
        };
        let named = |audience: &AudienceRecord| {
            audience
                .people
                .iter()
                .map(|id| self.name_of(id).map_or_else(|| id.to_string(), String::from))
                .join("; ")
        };
        let cells = [
            self.at.to_string(),
            front.to_string(),
            route.to_string(),
            self.outcome.to_string(),
            self.asker.iter().join(""),
            self.question.iter().join(""),
            self.conversation.iter().join(""),
            audience(&self.audience),
            self.joined_later.iter().map(audience).join(""),
            documents
                .iter()
                .map(|d| format!("{}:{} ({})", d.source, d.path, d.version.as_str()))
                .join("; "),
            self.labels(),
            reasons.join("; "),
            amendments
                .iter()
                .map(|a| format!("{} {}: {}", a.at, a.action, a.reason))
                .join("; "),
            if self.confirmed { "yes" } else { "no" }.into(),
            self.asker.iter().filter_map(|asker| self.name_of(asker)).join(""),
            self.room_name().unwrap_or_default().into(),
            named(&self.audience),
            joins
                .iter()
                .map(|join| format!("{} {}", join.at, named(&join.who)))
                .join("; "),
            self.reply.iter().join(""),
        ];
        cells.map(as_text_cell)
    }

    /// CSV for these entries. The first page starts with a byte-order mark, for Excel, and the header.
    pub fn csv(entries: &[Self], first_page: bool) -> Result<Vec<u8>> {
        let start = if first_page { "\u{feff}" } else { "" };
        let mut csv = csv::WriterBuilder::new()
            .quote_style(csv::QuoteStyle::Always)
            .from_writer(Vec::from(start));
        if first_page {
            csv.write_record(Self::CSV_HEADER)?;
        }
        entries
            .iter()
            .try_for_each(|entry| csv.write_record(entry.csv_cells()))?;
        Ok(csv.into_inner()?)
    }
}

/// A cell that a spreadsheet doesn't take for a formula.
pub fn as_text_cell(cell: String) -> String {
    if cell.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{cell}")
    } else {
        cell
    }
}
