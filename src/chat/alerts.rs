//! Tells the operators' room of each fault, once when it begins and once when it ends. Only the leader does this.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result};
use backon::{ExponentialBuilder, Retryable};
use citewell_core::{
    access::{Audience, Person, Reader, clear},
    label::Ceiling,
};
use tokio::time::{Instant, sleep};

use super::{
    Bot,
    message::{
        card::{Card, CardPart, RoomCard},
        envelope::{Address, Envelope, Framing},
        event::{Conversation, ConversationKind},
        reply::Body,
    },
    platform::SendError,
};
use crate::store::{Fault, FaultNews};

const CHECK_EVERY: Duration = Duration::from_secs(1);
const AFTER_A_FAILURE: Duration = Duration::from_secs(10);
/// After a restart, a fault seems to have ended until it has been seen again.
const SETTLE_AFTER_START: Duration = Duration::from_secs(15);
const WAIT_FOR_RENEWAL: Duration = Duration::from_secs(3);
/// Six tries in eleven minutes.
const UNCONFIRMED_PAUSES: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_secs(2))
    .with_factor(4.0)
    .without_max_delay()
    .with_max_times(5);

impl Bot {
    /// Runs for ever.
    pub async fn keep_alerting(self: Arc<Self>) {
        let began = Instant::now();
        let mut has_failed = false;
        loop {
            let result = Box::pin(self.give_news(began.elapsed() > SETTLE_AFTER_START)).await;
            if let (Err(error), false) = (&result, has_failed) {
                tracing::warn!(error = format!("{error:#}"), "an alert can't be posted yet");
            }
            has_failed = result.is_err();
            sleep(if has_failed { AFTER_A_FAILURE } else { CHECK_EVERY }).await;
        }
    }

    async fn give_news(&self, reports_ends: bool) -> Result<()> {
        let Some(id) = self.library().config().alerts.room.clone() else {
            return Ok(());
        };
        let mut untold = self.store().faults.fault_news().await?;
        // A fault also seems to have ended while the store stalls, since nobody can renew it.
        if reports_ends && untold.iter().any(|news| matches!(news, FaultNews::Ended(_))) {
            self.store().health.check_writing().await?;
            sleep(WAIT_FOR_RENEWAL).await;
            untold = self.store().faults.fault_news().await?;
        }
        for news in untold {
            if reports_ends || matches!(news, FaultNews::Began(_)) {
                let room = match self.channel(id.as_str()).await? {
                    Some(known) => Some(known),
                    None => self.outside_any_room(id.as_str()).await?,
                };
                let room = room.context("Teams has yet to call Citewell: add the app to the room under [alerts]")?;
                self.alert(&room, &news).await?;
            }
        }
        Ok(())
    }

    /// It is noted before it is sent, so that a crash can't repeat it.
    async fn alert(&self, room: &Conversation, news: &FaultNews) -> Result<()> {
        let anyone = Audience::room(room.room(), vec![Person::Unknown(None)], Ceiling::Unlimited);
        let body = Body::RoomCard(clear(RoomCard::new(card(news), Reader::Anyone), &anyone)?);
        let address = Address::Room {
            conversation: room.id.clone(),
        };
        let envelope = Envelope::new(room, &address, &body, Framing::default())?;
        self.platform.wait_to_post(&room.id).await;
        self.store().faults.set_told(news, true).await?;
        let send = async || match room.kind {
            ConversationKind::Channel { .. } => self.platform.start_thread(&envelope).await.map(drop),
            _ => self.platform.post(&envelope).await.map(drop),
        };
        // An alert that is posted twice does less harm than one that is lost.
        let is_unconfirmed = |error: &SendError| matches!(error, SendError::Unknown { .. });
        let sent = send.retry(UNCONFIRMED_PAUSES).when(is_unconfirmed).await;
        if let Err(SendError::Later { .. } | SendError::Refused { .. }) = sent {
            self.store().faults.set_told(news, false).await?;
        }
        Ok(sent?)
    }
}

/// In English, like the console and the log.
fn card(news: &FaultNews) -> Card {
    let parts = match news {
        FaultNews::Began(fault) => vec![
            CardPart::Title(format!("Fault: {}", summary(fault))),
            CardPart::Text(advice(fault).into()),
        ],
        FaultNews::Ended(fault) => vec![
            CardPart::Title("A fault has ended".into()),
            CardPart::Text(format!("No longer so: {}.", summary(fault))),
        ],
    };
    Card { parts, buttons: vec![] }
}

fn summary(fault: &Fault) -> String {
    match fault {
        Fault::SourceWithheld { source } => format!("the source \"{source}\" is withheld"),
        Fault::RecallFailing => "a recall is failing".into(),
        Fault::ConfigurationRefused => "the changed configuration is refused".into(),
        Fault::CredentialRefused => "Microsoft Entra refuses Citewell's credential".into(),
        Fault::CertificateEnding { on } => format!("Citewell's certificate ends on {on}"),
        Fault::LanguageModelFailing => "the language model is failing".into(),
        Fault::DiskNearlyFull => "the disk is nearly full".into(),
    }
}

fn advice(fault: &Fault) -> &'static str {
    match fault {
        Fault::SourceWithheld { .. } => {
            "Nothing is answered from it. The console's overview and citewell doctor give the cause."
        }
        Fault::RecallFailing => {
            "An answer that should have been taken back still stands. Citewell keeps trying, and the console's overview says which."
        }
        Fault::ConfigurationRefused => {
            "The last good one stays in force, and a restart would fail. citewell doctor gives the cause."
        }
        Fault::CredentialRefused => {
            "Citewell will stop answering within the hour. Renew the secret or certificate, and restart it."
        }
        Fault::CertificateEnding { .. } => {
            "Add a new one to the app registration, replace the file, and restart Citewell."
        }
        Fault::LanguageModelFailing => "The local engine answers in its place. citewell doctor tries the model.",
        Fault::DiskNearlyFull => "Once it is full, no question can be taken. Free some space where state_dir is.",
    }
}
