//! Microsoft Purview: its policies may block a question, and it is told of each question and of each answer's sources.
//!
//! An answer is queued with its audit entry. `sending` empties the queue.

mod api;
mod policy;
mod sending;
pub mod trial;

use std::{sync::Arc, time::Duration};

use anyhow::{Result, anyhow, ensure};
use citewell_core::id::UserId;
use jiff::Timestamp;
use moka::future::Cache;
use strum::{EnumIter, IntoEnumIterator, IntoStaticStr};

use self::{
    api::{Api, Processed},
    policy::{Evaluation, Restriction, Scopes},
};
use crate::{
    library::Library,
    store::{Activity, ActivityKind, PurviewQueue},
};

/// As in Microsoft's own SDK.
const SCOPES_GOOD_FOR: Duration = Duration::from_mins(30);

#[derive(Clone)]
pub struct Purview {
    library: Arc<Library>,
    queue: PurviewQueue,
    scopes: Cache<UserId, Arc<Scopes>>,
}

pub struct Asked<'a> {
    /// The same if the question is screened again.
    pub id: String,
    pub thread: &'a str,
    pub person: Option<UserId>,
    pub text: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Screening {
    Allowed,
    /// It is allowed, and its asker is to be warned.
    Warned,
    Blocked,
    /// Its asker has no account that a policy could apply to.
    NoAccount,
    /// Purview couldn't say.
    Failed,
}

impl Screening {
    /// Otherwise the question is not searched, passed on or kept.
    pub fn lets_through(self) -> bool {
        matches!(self, Self::Allowed | Self::Warned)
    }

    /// The one that an audit entry with these reasons was written under.
    pub fn among(reasons: &[String]) -> Self {
        let is_given = |reason| reasons.iter().any(|given| given == reason);
        Self::iter()
            .find(|screening| screening.reason().is_some_and(is_given))
            .unwrap_or(Self::Allowed)
    }

    /// For the audit.
    pub fn reason(self) -> Option<&'static str> {
        match self {
            Self::Allowed => None,
            Self::Warned => Some("a policy in Purview warned of the question"),
            Self::Blocked => Some("a policy in Purview blocked the question, so it isn't kept"),
            Self::NoAccount => Some("the asker has no account that Purview's policies could apply to"),
            Self::Failed => Some("Purview couldn't check the question, so it isn't kept"),
        }
    }
}

impl Purview {
    pub fn new(library: Arc<Library>, queue: PurviewQueue) -> Self {
        let scopes = Cache::builder()
            .time_to_live(SCOPES_GOOD_FOR)
            .max_capacity(200_000)
            .build();
        Self { library, queue, scopes }
    }

    pub fn is_enabled(&self) -> bool {
        self.library.config().purview.enabled
    }

    /// Once a person's scopes are known, this waits for one call at most.
    pub async fn screen(&self, asked: Asked<'_>) -> Screening {
        if !self.is_enabled() {
            return Screening::Allowed;
        }
        let screening = match asked.person {
            None => Screening::NoAccount,
            Some(person) => match self.restriction(person, asked).await {
                Ok(Restriction::None) => Screening::Allowed,
                Ok(Restriction::Warn) => Screening::Warned,
                Ok(Restriction::Block) => Screening::Blocked,
                Err(error) => {
                    tracing::error!(
                        error = format!("{error:#}"),
                        "Purview can't check a question: see `citewell doctor`"
                    );
                    Screening::Failed
                }
            },
        };
        metrics::counter!("citewell_purview_checks_total", "result" => <&str>::from(screening)).increment(1);
        screening
    }

    async fn restriction(&self, person: UserId, asked: Asked<'_>) -> Result<Restriction> {
        let scopes = self.scopes_of(person).await?;
        let activity = Activity {
            id: asked.id,
            person,
            thread: asked.thread.to_owned(),
            at: Timestamp::now(),
            kind: ActivityKind::Question,
        };
        if scopes.evaluation != Evaluation::Inline {
            let is_collected = scopes.evaluation == Evaluation::Offline && scopes.restriction != Restriction::Block;
            let text = is_collected.then(|| asked.text.to_owned());
            self.queue.add(activity, text).await?;
            return Ok(scopes.restriction);
        }
        let processed = self.process(&activity, asked.text, &scopes, true).await?;
        let restriction = Restriction::strictest(processed.actions()).max(scopes.restriction);
        ensure!(
            processed.is_complete() || restriction == Restriction::Block,
            "it gave no verdict"
        );
        Ok(restriction)
    }

    async fn scopes_of(&self, person: UserId) -> Result<Arc<Scopes>> {
        let api = Api::new(self.library.tenant()?);
        let compute = async { api.scopes(person).await.map(Arc::new) };
        self.scopes
            .try_get_with(person, compute)
            .await
            .map_err(|error| anyhow!("{error}"))
    }

    async fn process(&self, activity: &Activity, text: &str, scopes: &Scopes, is_inline: bool) -> Result<Processed> {
        let api = Api::new(self.library.tenant()?);
        let processed = api.process(activity, text, scopes.tag.as_deref(), is_inline).await?;
        if processed.has_other_scopes() {
            let (purview, person) = (self.clone(), activity.person);
            self.scopes.invalidate(&person).await;
            // After a failure, the person's next question asks again.
            tokio::spawn(async move { purview.scopes_of(person).await.ok() });
        }
        Ok(processed)
    }
}
