//! Whether a room could still be given what an answer says. A recall takes proof: an outage recalls nothing.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use citewell_core::access::{Audience, Person, Readers, Refusal};
use itertools::Itertools;
use tokio::time::timeout;

use super::source::{Inquiry, Standing};
use crate::{
    chat::{
        Bot,
        delivery::posted::{Posted, PostedSource},
    },
    library::Recheck,
    microsoft::Detail,
    store::{AudienceRecord, PostedAnswer},
};

/// How many reviews wait for the sync when only the permissions in `until_synced` shut someone in the room out.
const REVIEWS_FOR_A_SYNC: u32 = 20;
/// How many reviews wait when the source or the directory fails to confirm that someone is shut out.
const REVIEWS_FOR_A_FAILURE: u32 = 2;
/// Before a recall, this many of the people who may not read the answer are looked up afresh.
const PEOPLE_RECHECKED: usize = 5;
const RECHECK_TIME: Duration = Duration::from_secs(10);

pub enum Verdict {
    /// With what to keep of its sources from now on.
    Keep(Vec<PostedSource>),
    /// Whether to recall the answer isn't clear yet.
    Wait,
    Recall(String),
    /// The room may have it only under a higher label.
    Relabel {
        label: String,
        sources: Vec<PostedSource>,
    },
}

pub async fn review(bot: &Bot, due: &PostedAnswer, posted: &Posted) -> Result<Verdict> {
    let usual = Review {
        bot,
        due,
        posted,
        recheck: Recheck::Review,
    };
    match usual.verdict().await? {
        // What is remembered of permissions and people may be a minute old.
        Verdict::Recall(_) => {
            Review {
                recheck: Recheck::BeforeRecall,
                ..usual
            }
            .verdict()
            .await
        }
        verdict => Ok(verdict),
    }
}

struct Review<'a> {
    bot: &'a Bot,
    due: &'a PostedAnswer,
    posted: &'a Posted,
    recheck: Recheck,
}

impl Review<'_> {
    async fn verdict(&self) -> Result<Verdict> {
        let library = self.bot.library();
        let policy = library.snapshot().policy.clone();
        let inquiry = Inquiry {
            library,
            policy: &policy,
            posted_at: self.posted.at,
            recheck: self.recheck,
        };
        let mut standings = Vec::new();
        let (mut on_message, mut highest) = (None, None);
        for source in &self.posted.sources {
            let standing = match inquiry.about(source).await? {
                Ok(standing) => standing,
                Err(reason) => return Ok(Verdict::Recall(reason)),
            };
            let own = source.last_protection(&policy).label;
            let now = standing.protections.iter().map(|now| now.label.clone()).max().flatten();
            if [&own, &now]
                .iter()
                .any(|label| !policy.proven_room_ceiling.allows(label.as_ref()))
            {
                return Ok(Verdict::Recall(Refusal::AboveCeiling.to_string()));
            }
            highest = highest.max(now.clone().filter(|_| now > own));
            on_message = on_message.max(own);
            standings.push(standing);
        }
        let sources = standings.iter().map(|standing| standing.source.clone()).collect();
        if let Some(raised) = highest {
            let label = on_message.filter(|label| *label > raised).unwrap_or(raised).name;
            return Ok(Verdict::Relabel { label, sources });
        }
        Ok(self.by_readers(&standings).await?.unwrap_or(Verdict::Keep(sources)))
    }

    /// Nothing if all of the room may read it.
    async fn by_readers(&self, standings: &[Standing]) -> Result<Option<Verdict>> {
        let certain = standings.iter().flat_map(|standing| &standing.protections);
        let certain = certain
            .map(|protection| protection.readers.clone())
            .unique()
            .collect_vec();
        let pending = standings.iter().flat_map(|standing| &standing.until_synced);
        let pending = pending.map(|protection| protection.readers.clone());
        let all = certain.iter().cloned().chain(pending).unique().collect_vec();
        let is_settled = standings.iter().all(|standing| standing.is_settled);
        let people = match self.people(&all).await {
            Err(_) if !is_settled => return Ok(Some(Verdict::Wait)),
            people => people?,
        };
        let may_wait = |reviews| self.due.setbacks.waits < reviews;
        let is_unconfirmed = standings.iter().any(|standing| standing.is_unconfirmed);
        let recall = Verdict::Recall(Refusal::NotAReader.to_string());
        Ok(match self.shuts_out(&certain, &people).await {
            Some(true) if is_unconfirmed && may_wait(REVIEWS_FOR_A_FAILURE) => Some(Verdict::Wait),
            None if may_wait(REVIEWS_FOR_A_FAILURE) => Some(Verdict::Wait),
            Some(true) | None => Some(recall),
            Some(false) if all != certain && self.shuts_out(&all, &people).await != Some(false) => {
                Some(if may_wait(REVIEWS_FOR_A_SYNC) {
                    Verdict::Wait
                } else {
                    recall
                })
            }
            Some(false) => (!is_settled).then_some(Verdict::Wait),
        })
    }

    /// Everyone in the room. Those who have joined go into the audit.
    async fn people(&self, readers: &[Readers]) -> Result<Vec<Person>> {
        let Self { bot, due, posted, .. } = self;
        let is_as_before = |readers: &Readers| {
            posted
                .sources
                .iter()
                .any(|source| source.protection.readers == *readers)
        };
        let roster = match bot.audiences.roster(&posted.conversation).await {
            Ok(roster) => roster,
            Err(error) if readers.iter().all(is_as_before) => return Err(error),
            // A document has changed, so whoever saw the answer at first is enough to judge by.
            Err(error) => Arc::new(bot.store().posted.first_audience(due).await?.ok_or(error)?.into()),
        };
        let people = bot
            .audiences
            .people(&roster, Detail::for_readers(readers.iter()), readers)
            .await?;
        let audience = Audience::room(
            posted.conversation.room(),
            people,
            citewell_core::label::Ceiling::Unlimited,
        );
        bot.store()
            .posted
            .note_joiners(due, &AudienceRecord::of(&audience))
            .await?;
        Ok(audience.people().to_vec())
    }

    /// Whether `readers` shut out any of the people. Nothing if they seem to, but the directory doesn't confirm it.
    async fn shuts_out(&self, readers: &[Readers], people: &[Person]) -> Option<bool> {
        let is_refused = |person: &&Person| readers.iter().any(|readers| !readers.admit(person));
        let refused = people.iter().filter(is_refused).map(Person::id).collect_vec();
        if refused.is_empty() || refused.contains(&None) || self.recheck != Recheck::BeforeRecall {
            return Some(!refused.is_empty());
        }
        let few = refused.iter().flatten().take(PEOPLE_RECHECKED).copied().collect_vec();
        let directory = &self.bot.library().tenant().ok()?.directory;
        let afresh = directory.afresh(&few, Detail::for_readers(readers.iter()));
        let is_confirmed = timeout(RECHECK_TIME, afresh)
            .await
            .ok()?
            .ok()?
            .iter()
            .any(|person| is_refused(&person));
        (is_confirmed || few.len() == refused.len()).then_some(is_confirmed)
    }
}
