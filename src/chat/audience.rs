//! Who would see a message: the platform's roster, and what the directory says of each person on it.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result, anyhow};
use citewell_core::access::{Audience, Person, Readers};
use moka::future::Cache;
use parking_lot::Mutex;
use tokio::time::{Instant, timeout};

use super::{
    message::{
        event::{Conversation, Event, Incoming, Sender},
        resolved::Resolved,
    },
    platform::{Platform, Roster},
};
use crate::{
    library::Library,
    microsoft::Detail,
    store::{Rooms, Route},
};

/// A platform limits each call itself. This also ends a long wait for its rate limit, within the time for an answer.
const ROSTER_TIME: Duration = Duration::from_secs(45);
const DIRECTORY_TIME: Duration = Duration::from_secs(30);
/// After a slow failure, look-ups fail at once for this long, so that a queue of questions doesn't wait it out one by one.
const AFTER_A_STALL: Duration = Duration::from_secs(10);
const STALL: Duration = Duration::from_secs(6);

pub struct Audiences {
    library: Arc<Library>,
    platform: Arc<dyn Platform>,
    rooms: Rooms,
    /// By room and by its count of membership events, so that an event voids the roster on every replica.
    rosters: Cache<(String, i64), Arc<Roster>>,
    /// When the directory last failed, and was slow about it.
    directory_stalled: Mutex<Option<Instant>>,
}

impl Audiences {
    pub fn new(library: Arc<Library>, platform: Arc<dyn Platform>, rooms: Rooms) -> Self {
        let trust_for = library.config().microsoft.directory_cache();
        let rosters = Cache::builder().time_to_live(trust_for).max_capacity(20_000).build();
        Self {
            library,
            platform,
            rooms,
            rosters,
            directory_stalled: Mutex::default(),
        }
    }

    /// Of a reply that takes this route.
    pub async fn of(&self, incoming: &Incoming, route: Route) -> Resolved {
        let began = Instant::now();
        let resolved = if route == Route::Room {
            self.whole_room(incoming).await
        } else {
            self.alone(&incoming.sender).await
        };
        metrics::histogram!("citewell_stage_seconds", "stage" => "audience").record(began.elapsed());
        resolved
    }

    async fn alone(&self, sender: &Sender) -> Resolved {
        let roster = Roster {
            people: sender.id.into_iter().collect(),
            has_anonymous: sender.id.is_none(),
            ..Roster::default()
        };
        let (mut people, error) = self.people_or_strangers(&roster).await;
        let audience = Audience::at_address(&sender.address, people.pop().unwrap_or(Person::Unknown(None)));
        Resolved {
            audience,
            is_degraded: error.is_some(),
            problems: error.into_iter().collect(),
            epoch: None,
        }
    }

    async fn whole_room(&self, incoming: &Incoming) -> Resolved {
        let Incoming {
            conversation,
            sender: asker,
            event,
            ..
        } = incoming;
        // Whoever asked for an answer that is posted again may have left since.
        let has_asker = |roster: &Roster| {
            matches!(event, Event::Repost(_)) || asker.id.is_some_and(|id| roster.people.contains(&id))
        };
        let epoch = self.rooms.room_epoch(conversation.membership()).await.ok();
        let began = Instant::now();
        let (roster, roster_problem) = match self.roster(conversation).await {
            Ok(roster) if has_asker(&roster) => (roster, None),
            Ok(roster) => (roster, Some("the roster lacks the asker".to_owned())),
            Err(error) => (
                Arc::default(),
                Some(format!("the roster can't be established: {error:#}")),
            ),
        };
        let is_overloaded = began.elapsed() >= ROSTER_TIME;
        let (mut people, directory_error) = self.people_or_strangers(&roster).await;
        if let Some(problem) = &roster_problem {
            tracing::warn!(problem, "the audience is unknown");
            people.extend([Person::Unknown(asker.id), Person::Unknown(None)]);
        }
        let ceiling = self.library.snapshot().policy.room_ceiling.clone();
        Resolved {
            audience: Audience::room(conversation.room(), people, ceiling),
            is_degraded: is_overloaded || directory_error.is_some(),
            problems: roster_problem.into_iter().chain(directory_error).collect(),
            epoch,
        }
    }

    async fn people_or_strangers(&self, roster: &Roster) -> (Vec<Person>, Option<String>) {
        let snapshot = self.library.snapshot();
        let error = match self.people(roster, snapshot.detail, &snapshot.readers).await {
            Ok(people) => return (people, None),
            Err(error) => format!("{error:#}"),
        };
        tracing::error!(error, "the directory can't be read");
        // People whose groups are unknown may still read what is for all members, so their accounts alone are tried.
        let mut people = None;
        if snapshot.detail == Detail::Groups {
            people = self.people(roster, Detail::Account, &[]).await.ok();
        }
        let strangers = roster.people.iter().map(|&id| Person::Unknown(Some(id)));
        let people = people.unwrap_or_else(|| strangers.chain(unnamed_people(roster)).collect());
        (people, Some(format!("the directory can't be read: {error}")))
    }

    /// In a large room, people are told apart only as far as `readers` need.
    pub async fn people(&self, roster: &Roster, detail: Detail, readers: &[Readers]) -> Result<Vec<Person>> {
        let has_stalled = self
            .directory_stalled
            .lock()
            .is_some_and(|at| at.elapsed() < AFTER_A_STALL);
        // With no time to wait, only people who are in the cache are found.
        let began = Instant::now();
        let patience = if has_stalled { Duration::ZERO } else { DIRECTORY_TIME };
        let directory = &self.library.tenant()?.directory;
        let looked_up = timeout(patience, directory.people(&roster.people, detail, readers)).await;
        // The directory isn't down just because one large room ran out of time, or one look-up was throttled.
        let is_down = looked_up.as_ref().map_or(true, |result| {
            result.as_ref().is_err_and(|error| error.status() != Some(429))
        });
        if is_down && began.elapsed() > STALL && !directory.has_answered_since(began) {
            *self.directory_stalled.lock() = Some(Instant::now());
        }
        Ok(looked_up
            .context("Microsoft Graph takes too long")??
            .into_iter()
            .chain(unnamed_people(roster))
            .collect())
    }

    pub async fn roster(&self, conversation: &Conversation) -> Result<Arc<Roster>> {
        let key = (
            conversation.room().to_owned(),
            self.rooms.room_epoch(conversation.membership()).await?,
        );
        let fetch = async {
            timeout(ROSTER_TIME, self.platform.roster(conversation))
                .await
                .context("it takes too long")?
                .map(Arc::new)
        };
        self.rosters
            .try_get_with(key, fetch)
            .await
            .map_err(|error| anyhow!("{error:#}"))
    }
}

fn unnamed_people(roster: &Roster) -> impl Iterator<Item = Person> {
    let anonymous = roster.has_anonymous.then_some(Person::Unknown(None));
    anonymous
        .into_iter()
        .chain(roster.is_open_to_members.then_some(Person::AnyMember))
}
