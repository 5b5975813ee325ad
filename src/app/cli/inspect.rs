//! `citewell inspect`

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use citewell_core::{document::Reason, text::tidy};
use citewell_extract::{Extraction, Recognised, Tesseract, Workers, limits};
use itertools::Itertools;
use serde_json::{Value, json};

#[derive(clap::Args)]
pub struct Inspect {
    /// Print a line of JSON for each file
    #[arg(long)]
    json: bool,
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl Inspect {
    pub async fn run(self) -> Result<()> {
        let workers = Workers::new(1);
        let mut all_opened = true;
        for file in &self.files {
            let name = file.to_string_lossy();
            let mut found = match contents(file) {
                Ok(Some(bytes)) => extract(&name, &bytes, &workers).await?,
                Ok(None) => Extraction::held(&name, limits::file_too_large()),
                Err(error) => {
                    all_opened = false;
                    Extraction::held(
                        &name,
                        Reason::Unreadable.because(format_args!("it can't be opened ({error})")),
                    )
                }
            };
            found.labels = found.labels.into_iter().unique_by(|label| label.tenant_id).collect();
            if self.json {
                say!("{}", as_json(&name, &found))
            } else {
                describe(&name, &found)?
            }
        }
        ensure!(all_opened, "not every file could be opened");
        Ok(())
    }
}

/// With OCR, if it has scanned pages and Tesseract is installed.
async fn extract(name: &str, bytes: &[u8], workers: &Workers) -> Result<Extraction> {
    let found = workers.extract(name, bytes).await?;
    let tesseract = if found.scans.waiting.is_empty() {
        None
    } else {
        Tesseract::find().await
    };
    let Some(tesseract) = tesseract else { return Ok(found) };
    let mut recognised = Recognised::new();
    for page in found.scans.waiting {
        recognised.insert(page, workers.recognise(bytes, page, &tesseract).await?);
    }
    Ok(workers.extract_with(name, bytes, recognised).await?)
}

/// Nothing for a file that is over the limit.
fn contents(file: &Path) -> Result<Option<Vec<u8>>> {
    let metadata = fs::metadata(file)?;
    ensure!(metadata.is_file(), "it is not a file");
    Ok((metadata.len() <= limits::FILE_BYTES)
        .then(|| fs::read(file))
        .transpose()?)
}

fn as_json(name: &str, found: &Extraction) -> Value {
    let sections = found
        .sections
        .iter()
        .map(|section| json!({ "page": section.page, "heading": section.heading, "text": section.text() }));
    let error = found.hold.as_ref();
    let is_encrypted = found.hold.as_ref().is_some_and(|hold| hold.reason == Reason::Encrypted);
    json!({
        "file": name, "title": found.title, "encrypted": is_encrypted, "labels": found.labels, "label_name": found.label_name,
        "sections": sections.collect_vec(), "unread": found.unread, "held": error.map(|hold| hold.reason),
        "error": error.filter(|_| !is_encrypted).map(ToString::to_string),
    })
}

fn describe(name: &str, found: &Extraction) -> Result<()> {
    say!("== {}", tidy(name));
    if let Some(title) = &found.title {
        say!("Title: {title}");
    }
    for label in &found.labels {
        say!(
            "Label: {}{}",
            label.label_id,
            label
                .tenant_id
                .map(|tenant| format!(" of tenant {tenant}"))
                .unwrap_or_default()
        );
    }
    if let Some(name) = &found.label_name {
        say!("Label: {}", tidy(name));
    }
    if let Some(hold) = &found.hold {
        say!("Held as {}: {hold}. {}", hold.reason.name(), hold.reason.remedy());
    }
    if !found.unread.is_empty() {
        say!("Not read: {}", found.unread.join(", "));
    }
    for section in &found.sections {
        let place = section
            .page
            .map(|page| format!("page {page}"))
            .into_iter()
            .chain(section.heading.clone())
            .join(", ");
        say!("\n-- {place}\n{}", section.text());
    }
    Ok(say!(""))
}
