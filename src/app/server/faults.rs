//! Looks for the faults that an operator must hear of. Every replica does, since some are a single machine's.

use std::{path::Path, time::Duration};

use anyhow::Result;
use metrics::gauge;
use strum::VariantArray;
use tokio::{task::spawn_blocking, time::sleep};

use crate::{
    app::AppState,
    store::{Fault, FaultKind, day_of},
};

const CHECK_EVERY: Duration = Duration::from_secs(2);
/// A fault is over once no replica has seen it for this long.
const LIFETIME: Duration = Duration::from_secs(10);
const FAILED_CALLS: i64 = 3;
/// A disk is nearly full with less than this free, and less than a tenth.
const LITTLE_SPACE: u64 = 2 << 30;
const RENEW_TOKEN_EVERY: Duration = Duration::from_mins(5);
const WHILE_REFUSED: Duration = Duration::from_secs(10);

/// Runs for ever.
pub async fn watch(app: AppState) {
    let faults = async {
        let mut has_failed = false;
        loop {
            let result = note_faults(&app).await;
            if let (Err(error), false) = (&result, has_failed) {
                tracing::warn!(error = format!("{error:#}"), "faults can't be looked for");
            }
            has_failed = result.is_err();
            sleep(CHECK_EVERY).await;
        }
    };
    tokio::join!(faults, keep_token_fresh(&app));
}

async fn note_faults(app: &AppState) -> Result<()> {
    let faults = present_faults(app).await?;
    for kind in FaultKind::VARIANTS {
        let is_present = faults.iter().any(|fault| FaultKind::from(fault) == *kind);
        gauge!("citewell_fault", "kind" => kind.to_string()).set(u8::from(is_present));
    }
    app.store.faults.note_faults(&faults, LIFETIME).await
}

async fn present_faults(app: &AppState) -> Result<Vec<Fault>> {
    let (store, config) = (&app.store, app.library.config());
    let tokens = &app.library.tenant()?.tokens;
    let sources = store.documents.sources().await?.into_iter();
    let withheld = sources.filter(|(name, state)| state.error.is_some() && config.source(name).is_some());
    let mut faults: Vec<_> = withheld.map(|(source, _)| Fault::SourceWithheld { source }).collect();
    faults.extend(
        tokens
            .certificate_ending()
            .map(|end| Fault::CertificateEnding { on: day_of(end) }),
    );
    let settings = store.replicas.settings_statuses().await?;
    let is_model_failing = config.answers.llm_in_use().is_some() && store.llm_usage.failures().await? >= FAILED_CALLS;
    let state_dir = config.state_dir.clone();
    for (is_present, fault) in [
        (store.posted.is_any_recall_failing().await?, Fault::RecallFailing),
        (
            settings.iter().any(|status| status.refusal.is_some()),
            Fault::ConfigurationRefused,
        ),
        (tokens.is_refused(), Fault::CredentialRefused),
        (is_model_failing, Fault::LanguageModelFailing),
        (
            spawn_blocking(move || is_nearly_full(&state_dir)).await?,
            Fault::DiskNearlyFull,
        ),
    ] {
        faults.extend(is_present.then_some(fault));
    }
    Ok(faults)
}

fn is_nearly_full(folder: &Path) -> bool {
    fs4::statvfs(folder).is_ok_and(|disk| disk.available_space() < LITTLE_SPACE.min(disk.total_space() / 10))
}

/// An alert needs a token for Teams. With a fresh one always at hand, there is time to say that the credential is refused.
async fn keep_token_fresh(app: &AppState) {
    let mut renewed: Option<tokio::time::Instant> = None;
    loop {
        let config = app.library.config();
        if let (Some(_), Ok(tenant)) = (&config.alerts.room, app.library.tenant()) {
            let pause = if tenant.tokens.is_refused() {
                WHILE_REFUSED
            } else {
                RENEW_TOKEN_EVERY
            };
            if renewed.is_none_or(|at| at.elapsed() >= pause) {
                tenant.tokens.renew(config.microsoft.cloud.bot_framework()).await.ok();
                renewed = Some(tokio::time::Instant::now());
            }
        }
        sleep(CHECK_EVERY).await;
    }
}
