//! `citewell audit`

use std::io::{self, BufWriter, Write};

use anyhow::Result;
use itertools::Itertools;

use crate::{
    library::Library,
    operator::AuditQuery,
    store::{AuditEntry, Outcome},
    text::{shorten, tidy},
};

#[derive(clap::Args)]
pub struct Audit {
    #[command(flatten)]
    query: AuditQuery,
    /// Print a line of JSON for each delivery, with everyone who could see it
    #[arg(long)]
    json: bool,
    /// Print CSV that is safe to open in Excel
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

impl Audit {
    pub async fn run(self, library: &Library) -> Result<()> {
        let mut filter = self.query.resolve(library).await?;
        let mut out = BufWriter::new(io::stdout());
        if self.csv {
            out.write_all(&AuditEntry::csv(&[], true)?)?;
        } else if !self.json {
            writeln!(
                out,
                "{}",
                row([
                    "Time (UTC)",
                    "Via",
                    "Outcome",
                    "Asker",
                    "Could see it",
                    "Question and documents"
                ]
                .map(String::from))
            )?;
        }
        while let Some(page) = library.store.audit_page(&mut filter).await? {
            if self.csv {
                out.write_all(&AuditEntry::csv(&page, false)?)?;
                continue;
            }
            for entry in &page {
                writeln!(
                    out,
                    "{}",
                    if self.json {
                        serde_json::to_string(entry)?
                    } else {
                        row(cells(entry))
                    }
                )?;
            }
        }
        Ok(out.flush()?)
    }
}

fn cells(entry: &AuditEntry) -> [String; 6] {
    let deeds = entry
        .record
        .reasons
        .iter()
        .filter(|_| matches!(entry.outcome, Outcome::Operator | Outcome::Expert));
    let question = entry
        .question
        .iter()
        .map(|question| format!("\"{}\"", shorten(question, 60)));
    let documents = entry
        .record
        .documents
        .iter()
        .map(|source| format!("{} ({})", source.path, source.label.as_deref().unwrap_or("no label")));
    let amendments = entry
        .record
        .amendments
        .iter()
        .map(|amendment| format!("[{}]", amendment.action));
    [
        entry.at.strftime("%F %T").to_string(),
        entry.record.front.to_string(),
        entry.outcome.to_string(),
        entry.asker.map_or_else(|| "-".into(), |asker| asker.to_string()),
        entry.audience.to_string(),
        tidy(
            &deeds
                .cloned()
                .chain(question)
                .chain(documents)
                .chain(amendments)
                .join(" "),
        ),
    ]
}

fn row([time, front, outcome, asker, audience, rest]: [String; 6]) -> String {
    format!("{time:<19}  {front:<7}  {outcome:<8}  {asker:<36}  {audience:<14}  {rest}")
}
