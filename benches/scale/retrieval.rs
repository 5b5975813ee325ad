//! Search by words and vectors at 100,000 and 1,000,000 passages, in 10,000 access classes.

use std::{path::Path, process::Command, time::Instant};

use anyhow::{Result, ensure};
use citewell::{answer::Question, app::AppState, ingest::StateLock, library::index::Query};
use citewell_core::{
    access::{Audience, Person},
    id::UserId,
    text::{self, Language},
};
use citewell_models::Pair;
use itertools::Itertools;

use crate::{memory, spread, synthetic};

/// Measuring has a process of its own, whose memory is that of serving and not of building.
pub const MEASURE: &str = "measure";
const QUERIES: usize = 300;

/// The indexes stay under `target/`, so a second run only measures.
pub async fn run() -> Result<()> {
    for passages in [100_000, 1_000_000] {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("retrieval-{passages}"));
        let config = synthetic::config(&folder)?;
        let lock = StateLock::take(&config)?.unwrap();
        let app = AppState::open(config, None).await?;
        if app.library.snapshot().classes.is_empty() {
            synthetic::fill(&app, synthetic::CLASSES, passages / synthetic::CLASSES, true).await?;
        } else {
            synthetic::mark_synced(&app).await?;
        }
        let began = Instant::now();
        app.indexer(lock).prepare().await?;
        app.library.index.settle().await?;
        println!(
            "{passages} passages (index brought up to date in {:.0?})",
            began.elapsed()
        );
        ensure!(
            Command::new(std::env::current_exe()?)
                .arg(MEASURE)
                .arg(&folder)
                .status()?
                .success()
        );
    }
    Ok(())
}

pub async fn measure(folder: &Path) -> Result<()> {
    let began = Instant::now();
    let app = AppState::open(synthetic::config(folder)?, None).await?;
    app.loader.load_models().await?;
    println!("  opened, with the models, in {:.1?}", began.elapsed());
    let random = &mut fastrand::Rng::with_seed(2);
    let answerer = app.answerer();
    for one_in in [1, 10, 100] {
        let groups = (0..synthetic::CLASSES).step_by(one_in).map(synthetic::group).collect();
        let audience = Audience::alone(Person::Account {
            id: UserId(uuid::Uuid::nil()),
            is_member: true,
            groups,
        });
        let mut retrievals = Vec::new();
        let mut answers = Vec::new();
        for number in 0..QUERIES {
            let question = synthetic::sentence(random).split(' ').take(6).join(" ");
            let stems = text::tokens(&question)
                .iter()
                .skip(1)
                .map(|token| Language::English.stem(&token.text).into_owned())
                .collect_vec();
            let meaning = vec![(Pair::English, synthetic::vector(random))];
            let began = Instant::now();
            let classes = app.library.snapshot().scope(&audience).classes;
            app.library.index.frequencies(stems.clone(), classes.clone()).await?;
            let hits = app
                .library
                .index
                .search(Query {
                    terms: stems.into_iter().map(|stem| (stem, 1.0)).collect(),
                    meaning,
                    meaning_share: 0.7,
                    classes,
                    documents: vec![],
                    limit: 8,
                })
                .await?;
            retrievals.push(began.elapsed());
            ensure!(hits.len() == 8);
            if number % 15 == 0 {
                let began = Instant::now();
                answerer.ask(&Question::new(&question, vec![]), &audience, None).await?;
                answers.push(began.elapsed());
            }
        }
        println!(
            "  1 in {one_in} readable: retrieval {}; whole answer {}",
            spread(retrievals),
            spread(answers)
        );
    }
    let [peak, own] = ["VmHWM", "RssAnon"].map(|figure| memory("self", figure).unwrap_or(0));
    println!("  memory: peak {peak} MB with mapped files, {own} MB of its own");
    Ok(())
}
