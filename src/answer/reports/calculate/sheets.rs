//! Finds the workbooks and CSV files that a question may be about, among those that the audience may read.

use std::{cmp::Reverse, sync::Arc};

use anyhow::Result;
use citewell_core::table::Table;
use itertools::Itertools;

use crate::{
    answer::{
        context::Context,
        reply::{Citation, CitedDocument},
        reports::terms::{self, Term},
    },
    library::Confirmed,
};

const MOST_FILES: usize = 8;

/// One table of a file.
#[derive(Clone)]
pub struct Sheet {
    pub document: Confirmed,
    tables: Arc<[Table]>,
    index: usize,
}

impl Sheet {
    pub fn table(&self) -> &Table {
        #[expect(clippy::indexing_slicing, reason = "a sheet is made only for an index that exists")]
        &self.tables[self.index]
    }

    /// What a button tells it from the file's other tables by.
    pub fn outline(&self) -> String {
        let table = self.table();
        let columns = table.columns.iter().map(|column| &column.name).join(", ");
        table.name.iter().chain([&columns]).join(": ")
    }

    pub async fn cited(&self, context: &Context<'_>) -> Result<(CitedDocument, Citation)> {
        let source = context.cited(&self.document).await?;
        let table = self.table();
        let citation = Citation {
            page: table.page,
            heading: table.name.clone().filter(|_| self.tables.len() > 1),
            excerpt: self.outline(),
            context: self.outline(),
            ..Citation::of_whole(&source)
        };
        Ok((source, citation))
    }
}

/// Those whose names, headers and kinds of rows have the most of the words come first.
pub async fn about(words: &[Term], context: &Context<'_>) -> Result<Vec<Sheet>> {
    let wanted = words
        .iter()
        .filter(|term| !term.is_stop_word() && term.word.len() > 1)
        .unique_by(|term| &term.stem);
    let roots = |term: &Term| term.stems_alike().iter().map(|stem| terms::root(stem)).collect_vec();
    let wanted = wanted.map(roots).collect_vec();
    let ids = match &context.choice {
        Some(choice) if !choice.is_follow_up => vec![choice.document.document.id],
        _ if wanted.is_empty() => vec![],
        _ => {
            let mut found = context.library.documents.with_tables_about(&wanted.concat()).await?;
            found.retain(|file| context.scope.classes.contains(&file.class));
            let shared = |text: &str| {
                let has = |root: &String| {
                    text.split(|c: char| !c.is_alphanumeric())
                        .any(|word| word.starts_with(root))
                };
                wanted.iter().filter(|alike| alike.iter().any(has)).count()
            };
            let scored = found
                .into_iter()
                .map(|file| (Reverse(shared(&file.text)), file.path, file.id))
                .sorted()
                .collect_vec();
            let best = scored.first().map_or(0, |(shared, ..)| shared.0);
            let close = scored
                .into_iter()
                .take_while(|(shared, ..)| shared.0 > 0 && shared.0 * 2 >= best);
            close.take(MOST_FILES).map(|(.., id)| id).collect()
        }
    };
    let mut sheets = Vec::new();
    for id in ids {
        let Some(document) = context.confirm(id).await else {
            continue;
        };
        let tables = context.library.tables(&document.document).await?;
        sheets.extend((0..tables.len()).map(|index| Sheet {
            document: document.clone(),
            tables: tables.clone(),
            index,
        }));
    }
    if let Some(choice) = &context.choice {
        choice.narrow_to_passage(&mut sheets, Sheet::outline);
    }
    Ok(sheets)
}
