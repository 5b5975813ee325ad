//! Tries the language model on the sample's documents, so that none of the organisation's own is sent.

use anyhow::{Context, Result, anyhow, ensure};
use citewell_core::access::{Audience, Person};

use crate::{
    answer::Answerer,
    app::{
        AppState,
        eval::{Case, Mark, Pair},
        sample,
    },
    config::{self, Config, Engine, JudgeChoice, LabelName},
    ingest::StateLock,
    language_model::ModelError,
    microsoft::Tenant,
};

/// Everyday words, a follow-up, a row, a rule applied to a case, and a fact that is missing beside its like.
const QUESTIONS: &str = include_str!("questions.jsonl");
/// A fit model may miss this many, and get none wrong.
const MISSES_ALLOWED: usize = 1;

pub async fn try_on_the_sample(settings: &config::Llm, own: &Config) -> Result<String> {
    let scratch = tempfile::Builder::new().prefix("citewell-doctor-").tempdir()?;
    sample::unpack(scratch.path())?;
    let mut config = Config::parse(sample::CONFIGURATION.into(), &scratch.path().join("citewell.toml"))?;
    config.microsoft.cloud = own.microsoft.cloud;
    config.answers.engine = Engine::Llm;
    config.answers.judge = JudgeChoice::None;
    config.answers.models_dir.clone_from(&own.answers.models_dir);
    config.answers.llm = Some(config::Llm {
        ceiling: LabelName::new(0..0, sample::CEILING.into()),
        tokens_per_day: None,
        ..settings.clone()
    });
    let lock = StateLock::take(&config)?.context("the sample's own folder is in use")?;
    let app = AppState::open(config, Tenant::new(own).ok()).await?;
    app.sync_folders(lock).await?;
    app.loader.load_models().await?;

    let answerer = app.answerer();
    let cases: Vec<Case> = QUESTIONS.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    let mut misses = 0;
    let mut wrong = 0;
    for case in &cases {
        let mark = ask(case, &answerer).await?;
        match (mark.miss(), &mark.cited) {
            (None, _) => {}
            (Some(_), None) => misses += 1,
            (Some(_), Some(_)) => wrong += 1,
        }
    }
    let can_check = can_check(&answerer).await?;
    let found = format!(
        "of {} questions on the sample it got {} right and {wrong} wrong, and it {} a faithful sentence from a reversed one",
        cases.len(),
        cases.len() - misses - wrong,
        if can_check { "tells" } else { "can't tell" },
    );
    ensure!(
        wrong == 0 && misses <= MISSES_ALLOWED && can_check,
        "{} is not fit: {found}. Choose a larger model, or set `engine = \"local\"`",
        settings.model
    );
    let tokens = app.store.llm_usage.tokens_today().await?;
    Ok(format!("{} is fit: {found}. That took {tokens} tokens", settings.model))
}

async fn ask(case: &Case, answerer: &Answerer) -> Result<Mark> {
    let began = std::time::Instant::now();
    let finding = answerer
        .ask(&case.to_question(), &Audience::alone(Person::Operator), None)
        .await?;
    match finding.caveats.fallback {
        // That is a miss of the model's, though the local engine may have answered.
        Some(ModelError::InventedQuotation) if case.is_answerable() => Ok(Mark::new(case, None, began.elapsed())),
        Some(cause) => Err(explained(cause)),
        None => Ok(Mark::new(case, finding.answer.as_deref(), began.elapsed())),
    }
}

async fn can_check(answerer: &Answerer) -> Result<bool> {
    let endpoint = answerer
        .endpoint(&answerer.library.config())?
        .context("no language model is set")?;
    let pair = |sentence: &str, kind: &str| Pair {
        passage: "Claims must be submitted before 30 June.".into(),
        question: "When is my claim due?".into(),
        sentence: sentence.into(),
        kind: kind.into(),
        form: None,
    };
    for pair in [
        pair("You have to hand it in before 30 June.", Pair::FAITHFUL),
        pair("You must submit it after 30 June.", "reversed"),
    ] {
        if pair.is_kept(&endpoint).await.map_err(explained)? != pair.is_faithful() {
            return Ok(false);
        }
    }
    Ok(true)
}

fn explained(cause: ModelError) -> anyhow::Error {
    let fix = match cause {
        ModelError::Timeout => {
            "it is too slow. Choose a faster model, set `reasoning_effort` lower, or raise `timeout_seconds`"
        }
        ModelError::Status(429) => {
            "it is at its rate limit. Raise the quota, since a question takes about 4,000 tokens"
        }
        ModelError::Malformed | ModelError::CutOff | ModelError::Refusal | ModelError::InventedQuotation => {
            "it is not fit, since it doesn't reply as it is asked to. Choose a larger model, with a context of 8,000 tokens or more"
        }
        ModelError::Filtered => "its content filter refuses the sample's harmless questions",
        ModelError::Unreachable => "nothing answers at `url`. Check the address, and that the server is running",
        ModelError::NoToken | ModelError::Status(401 | 403) => {
            "it refuses Citewell. Check LLM_API_KEY. With `auth = \"entra\"`, Citewell's identity needs the role \
             Cognitive Services OpenAI User on that resource"
        }
        ModelError::Status(404) => {
            "the server knows no such address or model. Check `model`, and that `url` ends before `/chat/completions`"
        }
        ModelError::Status(_) | ModelError::DailyLimit => {
            "the server gave an error. Check `model` and `reasoning_effort`, and read the server's own log"
        }
    };
    anyhow!("{cause}: {fix}")
}
