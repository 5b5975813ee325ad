//! `citewell eval --faithfulness`

use std::{collections::BTreeMap, path::Path};

use anyhow::{Result, ensure};
use citewell_core::text::{self, counted};
use indicatif::ProgressIterator;
use itertools::Itertools;

use crate::{
    app::{AppState, eval::Pair},
    config::{Config, ConfigError},
};

pub async fn run(file: &Path, config: Config) -> Result<()> {
    let pairs = pairs_in(file)?;
    let app = AppState::open(config, None).await?;
    let config = app.library.config();
    let endpoint = app.answerer().endpoint(&config)?;
    let endpoint = endpoint.ok_or_else(|| config.error("--faithfulness needs `engine = \"llm\"`"))?;
    let mut groups = BTreeMap::<String, Vec<bool>>::new();
    let mut failures = Vec::new();
    for pair in pairs.iter().progress() {
        let is_right = match pair.is_kept(&endpoint).await {
            Ok(is_kept) => is_kept == pair.is_faithful(),
            Err(cause) => {
                failures.push(cause.to_string());
                continue;
            }
        };
        if !is_right {
            let fate = if pair.is_faithful() { "dropped" } else { "kept" };
            say!("{fate:<9}{}", text::tidy(&pair.sentence));
        }
        let all = if pair.is_faithful() {
            "Faithful, kept"
        } else {
            "Errors, dropped"
        };
        let kind = Some(&pair.kind).filter(|_| !pair.is_faithful());
        let subgroups = kind
            .into_iter()
            .chain(&pair.form)
            .map(|name| format!("{all}: {}", text::tidy(name)));
        for group in subgroups.chain([all.into()]) {
            groups.entry(group).or_default().push(is_right);
        }
    }
    say!("\n{}", counted(pairs.len() - failures.len(), "sentence"));
    for (group, marks) in groups {
        let right = marks.iter().filter(|is_right| **is_right).count();
        say!(
            "  {group:<30}{:>6.3}  ({right} of {})",
            right as f64 / marks.len() as f64,
            marks.len()
        );
    }
    ensure!(
        failures.is_empty(),
        "the model gave no verdict on {} ({}): see `citewell doctor`",
        counted(failures.len(), "sentence"),
        failures.iter().unique().join(", ")
    );
    Ok(())
}

fn pairs_in(file: &Path) -> Result<Vec<Pair>, ConfigError> {
    let text = text::decode(&super::read(file)?);
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let pair = |(number, line): (usize, &str)| {
        serde_json::from_str(line).map_err(|error| ConfigError(format!("{}, line {number}: {error}", file.display())))
    };
    lines.map(pair).collect()
}
