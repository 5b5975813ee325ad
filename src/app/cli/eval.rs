//! `citewell eval`

use std::{path::PathBuf, time::Instant};

use anyhow::{Context, Result, ensure};
use citewell_core::text;
use indicatif::ProgressIterator;
use itertools::Itertools;

use super::ask::{Asker, cases_in};
use crate::{
    app::eval::{Case, Figures, Mark, Run},
    config::{Config, ConfigError},
    front::operator,
    library::Library,
    store::{DocumentState, StoredDocument},
};

#[derive(clap::Args)]
pub struct Eval {
    /// JSON lines or CSV with `question`, and any of `sources`, `answers`, `history` and `answerable`
    file: PathBuf,
    /// Keep this run, to compare a later one with
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Show the change since a saved run
    #[arg(long, value_name = "FILE")]
    compare: Option<PathBuf>,
    /// Print the run as JSON
    #[arg(long, conflicts_with = "compare")]
    json: bool,
    /// Measure the language model's check: FILE has JSON lines with `passage`, `sentence` and `kind`
    #[arg(long, conflicts_with_all = ["save", "compare", "json"])]
    faithfulness: bool,
}

impl Eval {
    pub async fn run(self, config: Config) -> Result<()> {
        if self.faithfulness {
            return super::faithfulness::run(&self.file, config).await;
        }
        let cases = cases_in(&self.file)?;
        let saved = |file: &PathBuf| {
            let run = serde_json::from_str::<Run>(&text::decode(&super::read(file)?));
            run.map_err(|_| ConfigError(format!("{} is not a run that `eval --save` wrote", file.display())))
        };
        let before = self.compare.as_ref().map(saved).transpose()?;
        // Nothing but an earlier run is overwritten: least of all the questions.
        self.save.as_ref().filter(|file| file.exists()).map(saved).transpose()?;
        let asker = Asker::new(config, None).await?;
        check_sources(&cases, asker.library()).await?;
        let mut marks = Vec::new();
        for case in cases.iter().progress() {
            let began = Instant::now();
            let answer = asker.ask(case).await?.answer;
            marks.push(Mark::new(case, answer.as_deref(), began.elapsed()));
        }
        let run = Run::new(marks);
        if let Some(file) = &self.save {
            std::fs::write(file, serde_json::to_vec_pretty(&run)?)
                .with_context(|| format!("can't write {}", file.display()))?;
        }
        if self.json {
            Ok(say!("{}", serde_json::to_string(&run)?))
        } else {
            report(&run, before.as_ref())
        }
    }
}

/// Refuses an expected source that no document has, since a mistyped path would be scored as a wrong answer.
async fn check_sources(cases: &[Case], library: &Library) -> Result<()> {
    for source in cases.iter().flat_map(|case| &case.sources).unique() {
        let path = operator::stored_path(source);
        let is_it = |stored: &StoredDocument| {
            stored.state != DocumentState::Gone && text::fold(&stored.document.path) == text::fold(&path)
        };
        ensure!(
            library.documents.documents_ever_like(&path).await?.iter().any(is_it),
            ConfigError(format!(
                "no document has the path `{source}`, which is among the `sources`: give it as it is inside its source"
            ))
        );
    }
    Ok(())
}

fn report(run: &Run, before: Option<&Run>) -> Result<()> {
    for mark in &run.marks {
        let missed_before = before
            .and_then(|before| before.mark_for(mark))
            .map(|mark| mark.miss().is_some());
        match (mark.miss(), missed_before) {
            (Some(miss), Some(false)) => say!("new miss  {}\n          {miss}", mark.question),
            (Some(miss), _) => say!("miss      {}\n          {miss}", mark.question),
            (None, Some(true)) => say!("fixed     {}", mark.question),
            (None, _) => {}
        }
    }
    say!("\n{}", text::counted(run.marks.len(), "question"));
    type Figure = fn(&Figures) -> Option<f64>;
    let rows: [(&str, usize, Figure); 8] = [
        ("Answers that are right", 2, |figures| figures.answers_right),
        ("Answer shown, even in doubt", 2, |figures| figures.answer_shown),
        ("Right source cited first", 2, |figures| figures.right_source),
        ("Answer given as the answer", 2, |figures| figures.answer_found),
        ("Abstained when it should", 2, |figures| figures.abstained),
        ("Abstained wrongly", 2, |figures| figures.wrongly_abstained),
        ("Words in a reply", 0, |figures| figures.mean_words),
        ("Milliseconds a question", 0, |figures| figures.mean_milliseconds),
    ];
    for (name, decimals, figure) in rows {
        let Some(now) = figure(&run.figures) else { continue };
        let change = before
            .and_then(|before| figure(&before.figures))
            .map(|then| format!("  ({:+.decimals$})", now - then));
        say!("  {name:<28}{now:>6.decimals$}{}", change.unwrap_or_default());
    }
    Ok(())
}
