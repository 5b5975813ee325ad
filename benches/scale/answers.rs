//! What a question costs with the default models, alone and under overload. Linux only.
//!
//! It asks the sample's questions, or `CITEWELL_BENCH_QUESTIONS` of the documents in `CITEWELL_CONFIG`.

use std::{
    path::{Path, PathBuf},
    process::Command,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use citewell::{
    answer::{Answerer, AskError, Question},
    app::AppState,
    config::Config,
};
use citewell_core::access::{Audience, Person};
use futures_util::{StreamExt, TryStreamExt, future::join_all, stream};
use itertools::Itertools;

use crate::{memory, spread};

const QUESTIONS: usize = 50;
const OVERLOAD: Duration = Duration::from_mins(3);
const DEADLINE: Duration = Duration::from_secs(55);

pub async fn run(with_overload: bool) -> Result<()> {
    let sample = Path::new(env!("CARGO_TARGET_TMPDIR")).join("sample");
    let file = std::env::var_os("CITEWELL_CONFIG").map_or_else(|| sample_in(&sample), |file| Ok(file.into()))?;
    let mut index = Command::new(env!("CARGO_BIN_EXE_citewell"));
    ensure!(index.arg("index").env("CITEWELL_CONFIG", &file).status()?.success());
    let questions = questions(QUESTIONS)?;

    let began = Instant::now();
    let app = AppState::open(Config::load(&file)?, None).await?;
    app.loader.load_models().await?;
    app.loader.load_judge().await?;
    println!("Ready in {:.1?}", began.elapsed());
    let answerer = app.answerer();

    let (began, used) = (Instant::now(), processor_time()?);
    for question in &questions {
        ask(&answerer, question).await?;
    }
    let (waited, used) = (began.elapsed(), processor_time()? - used);
    let each = |time: Duration| time / questions.len() as u32;
    println!(
        "A lone question: {:.2?} of waiting, {:.2?} of processor time",
        each(waited),
        each(used)
    );

    let (began, used) = (Instant::now(), processor_time()?);
    let asked = stream::iter(&questions).map(|question| ask(&answerer, question));
    asked
        .buffer_unordered(citewell_models::cores() * 2)
        .try_collect::<()>()
        .await?;
    let capacity = questions.len() as f32 / began.elapsed().as_secs_f32();
    println!(
        "At capacity: {capacity:.2} a second, {:.2?} of processor time",
        each(processor_time()? - used)
    );

    embed(&app).await?;
    if with_overload {
        overload(&answerer, &questions, capacity * 10.0).await;
    }
    println!("Peak memory: {} MB", memory("self", "VmHWM").unwrap_or(0));
    Ok(())
}

fn sample_in(folder: &Path) -> Result<PathBuf> {
    std::fs::create_dir_all(folder)?;
    let documents = concat!(env!("CARGO_MANIFEST_DIR"), "/data/documents");
    let source = format!("[[source]]\nname = 'sample'\nfolder = '{documents}'\nreaders = ['anyone']");
    let labels = concat!(
        "[labels]\ncatalog = '",
        env!("CARGO_MANIFEST_DIR"),
        "/data/labels.json'"
    );
    let file = folder.join("citewell.toml");
    std::fs::write(&file, format!("{labels}\n{source}"))?;
    Ok(file)
}

/// At most `count`, evenly spread, each with its history.
pub fn questions(count: usize) -> Result<Vec<(String, Vec<String>)>> {
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/data/questions.jsonl");
    let lines = std::fs::read_to_string(std::env::var("CITEWELL_BENCH_QUESTIONS").unwrap_or(sample.into()))?;
    let question = |line| {
        let mut case: serde_json::Value = serde_json::from_str(line)?;
        let history = serde_json::from_value(case["history"].take()).unwrap_or_default();
        Ok((serde_json::from_value(case["question"].take())?, history))
    };
    let step = lines.lines().count().div_ceil(count);
    lines.lines().step_by(step).map(question).collect()
}

async fn ask(answerer: &Answerer, (text, history): &(String, Vec<String>)) -> Result<(), AskError> {
    let audience = Audience::alone(Person::Operator);
    answerer
        .ask(&Question::new(text, history.clone()), &audience, None)
        .await
        .map(drop)
}

async fn embed(app: &AppState) -> Result<()> {
    let models = app.loader.models().unwrap();
    let passage =
        "Employees book their train tickets through the agency, and a team lead approves each journey. ".repeat(6);
    let used = processor_time()?;
    for _ in 0..200 {
        models.embed_passage(passage.clone()).await?;
    }
    println!(
        "Embedding a passage of 90 words: {:.1?}",
        (processor_time()? - used) / 200
    );
    Ok(())
}

async fn overload(answerer: &Answerer, questions: &[(String, Vec<String>)], each_second: f32) {
    let offered = (OVERLOAD.as_secs_f32() * each_second) as usize;
    let began = Instant::now();
    let offer = async |(number, question)| {
        tokio::time::sleep(Duration::from_secs_f32(number as f32 / each_second)).await;
        let asked = Instant::now();
        let result = tokio::time::timeout(DEADLINE, ask(answerer, question)).await;
        (
            result.map_err(|late| AskError::Outage(late.into())).flatten(),
            asked.elapsed(),
        )
    };
    let outcomes = join_all(questions.iter().cycle().take(offered).enumerate().map(offer)).await;
    let waits = |is_wanted: fn(&Result<(), AskError>) -> bool| {
        let wanted = outcomes.iter().filter(|(result, _)| is_wanted(result));
        wanted.map(|(_, waited)| *waited).collect_vec()
    };
    let answered = waits(Result::is_ok);
    let refused = waits(|result| {
        result
            .as_ref()
            .is_err_and(|error| matches!(error, AskError::Overloaded(_)))
    });
    let rate = answered.len() as f32 / began.elapsed().as_secs_f32();
    println!(
        "Offered {each_second:.1} a second: {rate:.2} answered a second, {} failed",
        offered - answered.len() - refused.len()
    );
    println!("  answered: {}\n  refused: {}", spread(answered), spread(refused));
}

/// Of all this process's threads. The file counts hundredths of a second.
fn processor_time() -> Result<Duration> {
    let status = std::fs::read_to_string("/proc/self/stat")?;
    let ticks: Vec<u64> = status.split(' ').skip(13).take(2).map(str::parse).try_collect()?;
    Ok(Duration::from_millis(ticks.iter().sum::<u64>() * 10))
}
