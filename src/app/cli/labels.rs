//! `citewell labels`

use anyhow::Result;
use citewell_core::text::counted;

use crate::{front::operator, library::Library, store::DocumentCount};

pub async fn run(library: &Library) -> Result<()> {
    let snapshot = library.snapshot();
    let document_counts = library.documents.document_counts().await?;
    let count = |label| {
        DocumentCount::sum(&document_counts, |count_row| {
            count_row.is_indexed() && count_row.label == label
        })
    };
    let labels = snapshot.policy.catalog.labels();
    let width = labels
        .iter()
        .map(|label| label.name.chars().count() + 2)
        .max()
        .unwrap_or(0)
        .max(10);
    say!("{:<width$}  {:<36}  {:>9}  In rooms", "Label", "Id", "Documents");
    say!("{:<width$}  {:<36}  {:>9}  yes", "(no label)", "", count(None));
    for label in labels {
        let name = format!("{}{}", if label.parent.is_some() { "  " } else { "" }, label.name);
        let in_rooms = if snapshot.policy.room_ceiling.allows(Some(label)) {
            "yes"
        } else {
            "no"
        };
        say!("{name:<width$}  {}  {:>9}  {in_rooms}", label.id, count(Some(label.id)));
    }
    let unknown = operator::unknown_labels(library).await?;
    if !unknown.is_empty() {
        say!("\nIn files, but not in the catalogue:");
    }
    for (label, documents) in &unknown {
        say!("  {label}  {}", counted(*documents, "document"));
    }
    if labels.is_empty() || !unknown.is_empty() {
        say!(
            "\n{}, and name that file in `catalog` under [labels].",
            operator::HOW_TO_EXPORT_LABELS
        );
    }
    if library.is_unsynced().await? {
        say!("\nRun `citewell index` to count every source's documents.");
    }
    Ok(())
}
