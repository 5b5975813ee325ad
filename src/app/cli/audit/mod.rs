//! `citewell audit`

pub mod follow;

use std::{
    io::{self, BufWriter, Write},
    path::PathBuf,
};

use anyhow::Result;
use citewell_core::text::{shorten, tidy};
use itertools::Itertools;

use crate::{
    app::AppState,
    front::operator::AuditQuery,
    store::{AudienceRecord, AuditEntry, AuditFilter, Front, NewEntry, Outcome, Store},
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
    /// Print each person who could see any of them, once
    #[arg(long, conflicts_with_all = ["json", "csv"])]
    people: bool,
    /// Print everything, oldest first, and wait for more. Each line has a `position`
    #[arg(long, requires = "json", conflicts_with = "AuditQuery")]
    follow: bool,
    /// Go on after the line with this position
    #[arg(long, value_name = "POSITION", requires = "follow")]
    after: Option<u32>,
    /// Keep the position in this file, and go on from it
    #[arg(long, value_name = "FILE", requires = "follow", conflicts_with = "after")]
    position_file: Option<PathBuf>,
}

impl Audit {
    pub async fn run(self, app: &AppState) -> Result<()> {
        let store = &app.store;
        if self.follow {
            return self::follow::run(store, &app.library.config(), self.after, self.position_file.as_deref()).await;
        }
        let (mut filter, documents) = self.query.resolve(&app.library, &app.store.audit, |_| true).await?;
        if documents
            .iter()
            .map(|document| (&document.source, &document.path))
            .unique()
            .count()
            > 1
        {
            let names = documents
                .iter()
                .map(|document| format!("{} in {}", tidy(&document.path), document.source));
            eprintln!(
                "This lists {}. To have one alone, give its whole path and --source.",
                names.unique().join(", ")
            );
        }
        let export = NewEntry::of_action(
            Front::Cli,
            Outcome::Operator,
            None,
            format!("exported the audit with {}", self.query.describe()),
        );
        store.audit_log.record(&export).await?;
        if self.people {
            return people(store, &filter).await;
        }
        let mut out = BufWriter::new(io::stdout());
        if self.csv {
            out.write_all(&AuditEntry::csv(&[], true)?)?;
        } else if !self.json {
            let header = [
                "Time (UTC)",
                "Via",
                "Outcome",
                "Asker",
                "Could see it",
                "Question and documents",
            ];
            writeln!(out, "{}", row(header.map(String::from)))?;
        }
        while let Some(mut page) = store.audit.audit_page(&mut filter).await? {
            page.retain(|entry| entry.id != export.id);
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

async fn people(store: &Store, filter: &AuditFilter) -> Result<()> {
    let (viewers, names) = store.audit.audit_viewers(filter).await?;
    for id in &viewers.people {
        say!("{id}  {}", names.get(&id.to_string()).map_or("", String::as_str));
    }
    Ok(say!(
        "In all: {}",
        if viewers == AudienceRecord::default() {
            "nobody".into()
        } else {
            viewers.to_string()
        }
    ))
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
    let documents = entry.record.documents.iter().map(|source| {
        format!(
            "{}:{} ({})",
            source.source,
            source.path,
            source.label.as_deref().unwrap_or("no label")
        )
    });
    let amendments = entry
        .record
        .amendments
        .iter()
        .map(|amendment| format!("[{}]", amendment.action));
    [
        entry.at.strftime("%F %T").to_string(),
        entry.record.front.to_string(),
        entry.outcome.to_string(),
        entry.asker.map_or_else(
            || "-".into(),
            |asker| entry.name_of(asker).map_or_else(|| asker.to_string(), String::from),
        ),
        [entry.audience.to_string()]
            .into_iter()
            .chain(entry.room_name().map(|name| format!("in {name}")))
            .join(" "),
        tidy(
            &deeds
                .cloned()
                .chain(question)
                .chain(documents)
                .chain(amendments)
                .chain((!entry.confirmed).then(|| "[unconfirmed]".into()))
                .join(" "),
        ),
    ]
}

fn row([time, front, outcome, asker, audience, rest]: [String; 6]) -> String {
    format!("{time:<19}  {front:<7}  {outcome:<8}  {asker:<36}  {audience:<14}  {rest}")
}
