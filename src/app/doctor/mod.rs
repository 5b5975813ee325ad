//! Checks everything that a configuration relies on. No check needs an earlier one to have passed.

mod cloud;
pub mod live;
mod llm;

use std::fmt::Display;

use anyhow::{Context, Result, anyhow, ensure};
use citewell_core::text::counted;
use citewell_extract::Tesseract;
use citewell_models::{Bundle, ModelCache};
use itertools::Itertools;

use crate::{
    app::AppState,
    config::{Config, Credential, Engine, Source},
    connector::Connectors,
    front::operator,
    library::{self, Policy, UnresolvedReader},
    microsoft::{Severity, Tenant, Tried},
    purview,
    store::{Front, Store},
};

pub struct Check {
    pub subject: String,
    pub verdict: Severity,
    pub detail: String,
}

impl From<&Tried> for Check {
    fn from(tried: &Tried) -> Self {
        Self {
            subject: tried.step.into(),
            verdict: tried.verdict,
            detail: tried.detail.clone(),
        }
    }
}

/// Hands on each check as it is made, since some wait for the network.
struct Examination<'a>(&'a mut dyn FnMut(Check));

impl Examination<'_> {
    fn check(&mut self, subject: impl Display, result: Result<impl Display>) -> bool {
        let (verdict, detail) = match result {
            Ok(detail) => (Severity::Good, detail.to_string()),
            Err(error) => (Severity::Fault, format!("{error:#}")),
        };
        self.0(Check {
            subject: subject.to_string(),
            verdict,
            detail,
        });
        verdict == Severity::Good
    }

    fn note(&mut self, subject: impl Display, detail: impl Display) {
        self.0(Check {
            subject: subject.to_string(),
            verdict: Severity::Note,
            detail: detail.to_string(),
        });
    }
}

pub async fn examine(config: Config, report: &mut dyn FnMut(Check)) {
    let mut exam = Examination(report);
    exam.check("Configuration", sources_named(&config));
    let tenant = cloud::examine(&config, &mut exam).await;
    if let Some(end) = tenant.as_ref().and_then(|tenant| tenant.tokens.certificate_ending()) {
        let fix = "add a new one to the app registration, replace the file, and restart";
        exam.note(
            "Certificate",
            format!("it ends on {}: {fix}", crate::store::day_of(end)),
        );
    }
    let needs_tenant = || tenant.as_ref().context("it needs working credentials first");
    let has_catalog = exam.check("Label catalogue", catalog(&config, needs_tenant).await);
    let connectors = Connectors::default();
    let store = Store::open(&config).await;
    for source in &config.sources {
        let found = async {
            let store = store.as_ref().ok().context("it needs the database first")?;
            connectors
                .open(&config, source, &store.into(), needs_tenant)?
                .check()
                .await
        };
        let found = found.await;
        let subject = format!("Source {}", source.name);
        let notes = found.as_ref().map(|checked| checked.notes.clone()).unwrap_or_default();
        exam.check(&subject, found.map(|checked| checked.found));
        for note in notes {
            exam.note(&subject, note);
        }
        if source.readers().is_some_and(<[_]>::is_empty) {
            let fix = "Nobody in Teams may read it, since its `readers` are empty. For every employee, write `readers = [\"members\"]`";
            exam.note(&subject, fix);
        }
    }
    if let Ok(store) = &store {
        for notice in operator::settings_notices(&store.replicas, Some(&config))
            .await
            .unwrap_or_default()
        {
            exam.note("While serving", notice);
        }
        examine_rooms_written_to(&config, store, &mut exam).await;
        examine_help_channels(&config, store, &mut exam).await;
    }
    if tenant.is_some() && config.microsoft.cloud.delivers_files() && config.file_origins().is_empty() {
        let fix = "they are refused until `sharepoint_url` under [microsoft] names your SharePoint, such as https://contoso.sharepoint.com";
        exam.note("Files sent in chat", fix);
    }
    if let Some(tenant) = tenant.as_ref().filter(|_| config.purview.enabled) {
        examine_purview(tenant, store.as_ref().ok(), &mut exam).await;
    }
    if let Some(console) = &config.console {
        exam.check(
            "Console",
            Ok(format!(
                "the app registration needs the Web redirect URI {}",
                console.redirect_url()
            )),
        );
    }
    let has_store = exam.check("State", async { state(&config, &store?).await }.await);
    if has_catalog && has_store {
        match AppState::open(config, tenant).await {
            Ok(app) => examine_library(&app, &mut exam).await,
            Err(error) => drop(exam.check("Index", Err::<&str, _>(error))),
        }
    }
}

async fn examine_purview(tenant: &Tenant, store: Option<&Store>, exam: &mut Examination<'_>) {
    for tried in purview::trial::try_each_call(tenant, None).await {
        exam.0(Check {
            subject: format!("Permission {}", tried.step),
            ..Check::from(&tried)
        });
    }
    if let Some(store) = store
        && let Ok((waiting @ 1.., failure)) = store.purview_queue.backlog().await
    {
        let failure = failure.unwrap_or("their turn hasn't come, or Citewell isn't serving".into());
        exam.note(
            "Purview",
            format!("{} can't be sent yet: {failure}", counted(waiting, "record")),
        );
    }
}

async fn examine_rooms_written_to(config: &Config, store: &Store, exam: &mut Examination<'_>) {
    let known = store.rooms.rooms(Front::Teams).await.unwrap_or_default();
    let desks = config
        .desks
        .iter()
        .map(|desk| (format!("Desk {}", desk.name), &desk.channel));
    for (subject, id) in desks.chain(config.alerts.room.iter().map(|room| ("Alerts".into(), room))) {
        if known.iter().all(|room| room.id != id.as_str()) {
            let fix = "Citewell hasn't been seen in its channel: add the app to that team, and @mention it there once";
            exam.note(subject, fix);
        }
    }
}

async fn examine_help_channels(config: &Config, store: &Store, exam: &mut Examination<'_>) {
    let known = store.rooms.rooms(Front::Teams).await.unwrap_or_default();
    for channel in config
        .rooms
        .iter()
        .filter(|room| room.listen)
        .map(|room| room.id.as_str())
    {
        let subject = format!("Help channel {channel}");
        if config.microsoft.credential == Credential::ManagedIdentity {
            let fix = "no post can arrive, since Teams gives ChannelMessage.Read.Group only to an app registration. \
                       Use `credential = \"federated\"` with one, or take `listen` out";
            exam.check(subject, Err::<&str, _>(anyhow::anyhow!(fix)));
        } else if known.iter().all(|room| room.id != channel) {
            let fix = "nothing has arrived from it. Upload a new `citewell package`, have the team's owner add or update the app there, \
                       and post a question without a mention";
            exam.note(subject, fix);
        } else {
            exam.check(
                subject,
                Ok("Citewell is in it. Posts arrive once the team has a package that was made with `listen` set"),
            );
        }
    }
}

fn sources_named(config: &Config) -> Result<String> {
    ensure!(
        !config.sources.is_empty(),
        "there is nothing to answer from: add a [[source]] table"
    );
    Ok(counted(config.sources.len(), "source"))
}

async fn catalog<'a>(config: &Config, tenant: impl FnOnce() -> Result<&'a Tenant>) -> Result<String> {
    let catalog = library::load_catalog(config, tenant)
        .await
        .map_err(|error| cloud::if_forbidden(error, "SensitivityLabel.Read"))?;
    Ok(match Policy::new(config, catalog)?.catalog.labels().len() {
        0 => {
            format!(
                "empty, so no label is sent. {}, then set `catalog` under [labels]",
                operator::HOW_TO_EXPORT_LABELS
            )
        }
        labels => counted(labels, "label"),
    })
}

async fn state(config: &Config, store: &Store) -> Result<String> {
    store.health.check_integrity().await?;
    store
        .health
        .check_writing()
        .await
        .context("it can't be written: check its owner and free space")?;
    let place = if store.replicas.is_shared() {
        "PostgreSQL".into()
    } else {
        config.state_dir.display().to_string()
    };
    Ok(format!(
        "{place}, with {} waiting",
        counted(store.turns.inbox_depth().await?, "question")
    ))
}

async fn examine_library(app: &AppState, exam: &mut Examination<'_>) {
    let documents: u64 = app.library.snapshot().classes.iter().map(|class| class.documents).sum();
    match app.library.has_index().await {
        Ok(false) => exam.note("Index", "not built yet: run `citewell index` or `citewell serve`"),
        built => drop(exam.check("Index", built.map(|_| counted(documents, "document")))),
    }
    if let Err(error) = documents_and_grants(app, exam).await {
        exam.check("Documents", Err::<&str, _>(error));
    }
    let scans = app
        .library
        .documents
        .waiting_for_ocr()
        .await
        .map_or(0, |waiting| waiting.len());
    if scans > 0 && Tesseract::find().await.is_none() {
        exam.note(
            "Scans",
            format!(
                "{} can't be read in full: install the package `tesseract-ocr`, and its data for your languages",
                counted(scans, "document")
            ),
        );
    }
    let verified = app.library.verified.verified_answers().await.unwrap_or_default();
    let departed = crate::library::verified::draft::departed_owners(&app.library, &verified)
        .await
        .unwrap_or_default();
    for answer in verified
        .iter()
        .filter(|answer| answer.owner.id.is_some_and(|owner| departed.contains(&owner)))
    {
        let fix = format!(
            "Its owner has left, so nobody will review it: run `citewell verified edit {} --owner USER`",
            answer.id
        );
        exam.note("Verified answer", fix);
    }
    examine_models(app, exam).await;
    let config = app.library.config();
    if let Some(settings) = config.answers.llm_in_use() {
        exam.check("Language model", llm::try_on_the_sample(settings, &config).await);
        let used = app.store.llm_usage.tokens_today().await.unwrap_or_default();
        if settings.tokens_per_day.is_some_and(|limit| used >= limit) {
            exam.note(
                "Language model",
                "It has used its `tokens_per_day`, so the local engine answers until midnight, UTC",
            );
        }
    } else if config.answers.llm.is_some() {
        exam.note(
            "Language model",
            "It isn't used: set `engine = \"llm\"` under [answers]",
        );
    }
}

async fn examine_models(app: &AppState, exam: &mut Examination<'_>) {
    let engine = app.library.config().answers.engine;
    let cache = ModelCache::new(app.library.config().answers.models_dir.as_deref());
    let pair = Bundle::Pair(app.loader.wanted_pair());
    let found = |bundle: Bundle| Ok(format!("{bundle}, in {}", cache.0.display()));
    match engine {
        Engine::Keyword => return,
        Engine::Llm if !cache.has(pair) => {
            return exam.note(
                "Models",
                "absent: `citewell models fetch` adds search by meaning, and a better fallback",
            );
        }
        _ if cache.is_intact(pair).await => exam.check("Models", found(pair)),
        _ => {
            let fix = format!("run `{}`, or set `engine = \"keyword\"`", pair.command());
            exam.check(
                "Models",
                Err::<&str, _>(anyhow!("{pair} are missing or damaged: {fix}")),
            )
        }
    };
    let Some(size) = app.loader.wanted_judge() else { return };
    if cache.is_intact(Bundle::Judge(size)).await {
        exam.check("Judge", found(Bundle::Judge(size)));
    } else {
        exam.note("Judge", crate::models::missing_judge(size));
    }
}

async fn documents_and_grants(app: &AppState, exam: &mut Examination<'_>) -> Result<()> {
    let mut states = app.library.documents.sources().await?;
    states.retain(|name, state| name != Source::VERIFIED || state.error.is_some());
    for (name, state) in states {
        match (state.error, state.synced_at) {
            (Some(error), _) => exam.note(format!("Last sync of {name}"), format!("withheld, because {error}")),
            (None, Some(at)) => drop(exam.check(format!("Last sync of {name}"), Ok(operator::ago(at)))),
            (None, None) => {
                let progress = state
                    .progress
                    .map(|progress| format!(": {progress}"))
                    .unwrap_or_default();
                exam.note(
                    format!("Last sync of {name}"),
                    format!("the first one hasn't finished{progress}"),
                );
            }
        }
    }
    let held = app
        .library
        .documents
        .document_counts()
        .await?
        .into_iter()
        .filter(|count_row| !count_row.is_indexed());
    for (reason, documents) in held
        .map(|count_row| (count_row.state.name(), count_row.documents))
        .into_grouping_map()
        .sum()
        .into_iter()
        .sorted()
    {
        exam.note(
            "Held",
            format!(
                "{} as {reason}: the console lists them, and so does `citewell index` while nothing is serving",
                counted(documents, "document")
            ),
        );
    }
    for (
        UnresolvedReader {
            source,
            name,
            is_site_group,
        },
        documents,
    ) in app.library.unresolved_readers().await?
    {
        let name = toml::Value::from(name);
        let granted = counted(documents, "document");
        if is_site_group {
            let fix =
                format!("List its members under that source:\n[source.site_groups]\n{name} = [\"group:<object id>\"]");
            exam.check(
                format!("Site group in {source}"),
                Err::<&str, _>(anyhow!("{name} has {granted}, and admits nobody. {fix}")),
            );
        } else {
            exam.note(
                format!("Grant in {source}"),
                format!("{name} has {granted}, and admits nobody: give Read access to an Entra group instead"),
            );
        }
    }
    Ok(())
}
