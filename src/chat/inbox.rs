//! Events are stored before they are acknowledged, then worked off in order within each conversation.

use std::{
    collections::{HashMap, VecDeque},
    panic::AssertUnwindSafe,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use anyhow::Result;
use citewell_core::id::Fingerprint;
use futures_util::{FutureExt, future::BoxFuture};
use governor::DefaultKeyedRateLimiter;
use parking_lot::Mutex;
use tokio::{
    sync::watch,
    time::{Instant, sleep, sleep_until, timeout},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tracing::Instrument;

use super::{
    Bot,
    delivery::{
        outage::{has_replied, tell_of_outage},
        turn::{Turn, TurnError, TurnState},
    },
    message::event::{Conversation, Event, Incoming},
    wording::phrases::Phrase,
};
use crate::{
    http::quota,
    store::{Queued, Replica, TurnStatus},
};

const MAX_WAITING: usize = 10_000;
/// Past this, a help channel's posts are dropped, so that they never take a question's place.
const MAX_WAITING_FOR_A_POST: usize = 1000;
/// One person may ask this many at once, and one more each second.
const QUESTION_BURST: u32 = 60;
/// A question waits this long for Citewell to start, and is then told of an outage.
const START: Duration = Duration::from_secs(45);
const AFTER_AN_ERROR: Duration = Duration::from_secs(3);
const HEARTBEAT: Duration = Duration::from_secs(3);
/// On shutdown, how long turns go on as usual, and how long after that a send in flight may take.
const DRAIN: Duration = Duration::from_secs(10);
const LAST_SENDS: Duration = Duration::from_secs(13);

/// Works off one event.
type Handler = for<'a> fn(&'a Turn<'a>) -> BoxFuture<'a, Result<(), TurnError>>;

pub struct Inbox {
    pub bot: Arc<Bot>,
    handler: Handler,
    replica: Replica,
    /// A conversation is here for as long as a task is working on it.
    conversations: Mutex<HashMap<String, VecDeque<Job>>>,
    waiting: AtomicUsize,
    askers: DefaultKeyedRateLimiter<String>,
    refusals: DefaultKeyedRateLimiter<String>,
    ready: watch::Receiver<bool>,
    tasks: TaskTracker,
    stopping: CancellationToken,
}

struct Job {
    queued: Queued,
    state: TurnState,
    not_before: Option<Instant>,
}

pub enum Admission {
    Stored,
    TooMany,
}

impl Inbox {
    pub(super) fn new(bot: Bot, handler: Handler, ready: watch::Receiver<bool>) -> Arc<Self> {
        Arc::new(Self {
            bot: Arc::new(bot),
            handler,
            replica: Replica::start(),
            conversations: Mutex::default(),
            waiting: AtomicUsize::new(0),
            askers: DefaultKeyedRateLimiter::keyed(quota(1.0, QUESTION_BURST)),
            refusals: DefaultKeyedRateLimiter::keyed(quota(0.1, 1)),
            ready,
            tasks: TaskTracker::new(),
            stopping: CancellationToken::new(),
        })
    }

    pub fn is_idle(&self) -> bool {
        self.waiting.load(Ordering::Relaxed) == 0
    }

    /// Returns once the event is on disk.
    pub async fn admit(self: &Arc<Self>, mut incoming: Incoming) -> Result<Admission> {
        if matches!(incoming.event, Event::Post(_)) && self.waiting.load(Ordering::Relaxed) >= MAX_WAITING_FOR_A_POST {
            metrics::counter!("citewell_posts_total", "outcome" => "overloaded").increment(1);
            return Ok(Admission::Stored);
        }
        let asker = &incoming.sender.address;
        let is_too_fast = kind(&incoming.event) == MESSAGE && self.askers.check_key(asker).is_err();
        if self.waiting.load(Ordering::Relaxed) >= MAX_WAITING
            || (is_too_fast && self.refusals.check_key(asker).is_err())
        {
            metrics::counter!("citewell_turns_total", "outcome" => "refused").increment(1);
            return Ok(Admission::TooMany);
        }
        if is_too_fast {
            incoming.event = incoming.event.declined(Phrase::TooFast);
        }
        self.enqueue(incoming).await.map(|()| Admission::Stored)
    }

    /// Whether a message with this id has been admitted in the last day.
    pub async fn has_admitted(&self, conversation: &Conversation, id: &str) -> Result<bool> {
        self.bot
            .store()
            .turns
            .has_seen(&key(MESSAGE, &conversation.id, id))
            .await
    }

    /// Stores an event without applying the limits on questions. An id is taken only once in each conversation.
    pub(super) async fn enqueue(self: &Arc<Self>, incoming: Incoming) -> Result<()> {
        let conversation = &incoming.conversation.id;
        let key = key(kind(&incoming.event), conversation, &incoming.id);
        let queued = Queued::new(&key, conversation, serde_json::to_string(&incoming)?);
        if self
            .bot
            .store()
            .turns
            .enqueue(
                &queued,
                incoming.sender.id.filter(|_| incoming.event.has_words()),
                self.bot.platform.front(),
                &self.replica,
            )
            .await?
        {
            self.dispatch(Job {
                queued,
                state: TurnState::Fresh,
                not_before: None,
            });
        }
        Ok(())
    }

    /// Says that this replica is alive, and takes over what dead ones left. Call it before any event is admitted.
    pub async fn adopt(self: &Arc<Self>) -> Result<()> {
        let store = self.bot.store();
        if store.replicas.is_shared() {
            store.replicas.heartbeat(&self.replica, HEARTBEAT * 6).await?;
        }
        // This replica's own turns are listed too, since a write that seemed to fail may have stored one.
        for queued in store
            .turns
            .adopt_orphans(self.bot.platform.front(), &self.replica)
            .await?
        {
            self.dispatch(Job {
                queued,
                state: TurnState::MayHaveSent,
                not_before: None,
            });
        }
        Ok(())
    }

    /// Calls [`Self::adopt`] and forgets idle askers and expired files, for ever.
    pub async fn heartbeat(self: Arc<Self>) {
        loop {
            sleep(HEARTBEAT).await;
            if self.bot.store().replicas.is_shared()
                && let Err(error) = self.adopt().await
            {
                tracing::error!(error = format!("{error:#}"), "the shared inbox can't be reached");
            }
            if let Err(error) = self.bot.files.forget_expired().await {
                tracing::error!(error = format!("{error:#}"), "expired files can't be deleted");
            }
            self.askers.retain_recent();
            self.refusals.retain_recent();
        }
    }

    /// Finishes what it can. The rest stays stored, for the next start or another replica.
    pub async fn drain(&self) {
        self.tasks.close();
        if *self.ready.borrow() {
            timeout(DRAIN, self.tasks.wait()).await.ok();
        }
        self.stopping.cancel();
        timeout(LAST_SENDS, self.tasks.wait()).await.ok();
        self.bot.store().replicas.release_leases(&self.replica).await.ok();
    }

    fn dispatch(self: &Arc<Self>, job: Job) {
        let conversation = job.queued.conversation.clone();
        let mut conversations = self.conversations.lock();
        let is_new = !conversations.contains_key(&conversation);
        let queue = conversations.entry(conversation.clone()).or_default();
        match queue.binary_search_by_key(&job.queued.turn, |waiting| waiting.queued.turn) {
            Ok(known) => queue
                .range_mut(known..=known)
                .for_each(|waiting| waiting.state = waiting.state.max(job.state)),
            Err(index) => {
                self.waiting.fetch_add(1, Ordering::Relaxed);
                queue.insert(index, job);
            }
        }
        if is_new {
            self.tasks.spawn(self.clone().work_through(conversation));
        }
    }

    async fn work_through(self: Arc<Self>, conversation: String) {
        let mut ready = self.ready.clone();
        self.stopping
            .run_until_cancelled(async { timeout(START, ready.wait_for(|ready| *ready)).await.is_ok() })
            .await;
        while let Some(job) = self.next_in(&conversation) {
            if let Some(time) = job.not_before
                && self.stopping.run_until_cancelled(sleep_until(time)).await.is_none()
            {
                return;
            }
            let span = tracing::info_span!("turn", id = %job.queued.turn);
            match Box::pin(self.work(&job)).instrument(span.clone()).await {
                Ok(true) => {}
                Ok(false) => self.put_back(job, Duration::from_millis(200)).await,
                Err(TurnError::Interrupted) => return,
                Err(TurnError::Postponed(wait)) => self.postpone(job, wait).await,
                Err(TurnError::Failed(error)) => {
                    span.in_scope(|| tracing::error!(error = format!("{error:#}"), "the turn will be tried again"));
                    self.put_back(
                        Job {
                            state: TurnState::MayHaveSent,
                            ..job
                        },
                        AFTER_AN_ERROR,
                    )
                    .await;
                }
            }
            self.waiting.fetch_sub(1, Ordering::Relaxed);
        }
    }

    fn next_in(&self, conversation: &str) -> Option<Job> {
        let mut conversations = self.conversations.lock();
        let next = conversations
            .get_mut(conversation)?
            .pop_front()
            .filter(|_| !self.stopping.is_cancelled());
        if next.is_none() {
            conversations.remove(conversation);
        }
        next
    }

    async fn put_back(self: &Arc<Self>, job: Job, pause: Duration) {
        self.dispatch(job);
        self.stopping.run_until_cancelled(sleep(pause)).await;
    }

    /// False if it isn't this turn's time yet.
    async fn work(&self, Job { queued, state, .. }: &Job) -> Result<bool, TurnError> {
        let store = self.bot.store();
        if store.replicas.is_shared() {
            match store.turns.turn_status(queued, &self.replica).await? {
                TurnStatus::Due => {}
                TurnStatus::Behind => return Ok(false),
                TurnStatus::Gone => return Ok(true),
            }
        }
        match serde_json::from_str::<Incoming>(&queued.payload) {
            Ok(mut incoming) => {
                if matches!(incoming.event, Event::Message(_) | Event::Post(_)) && !*self.ready.borrow() {
                    incoming.event = incoming.event.declined(Phrase::Outage);
                }
                let mut turn = Turn {
                    bot: &self.bot,
                    queued,
                    replica: &self.replica,
                    incoming,
                    state: Mutex::new(*state),
                    began: Instant::now(),
                    stopping: &self.stopping,
                };
                match AssertUnwindSafe((self.handler)(&turn)).catch_unwind().await {
                    Ok(Err(TurnError::Failed(error)))
                        if store.health.note_if_unusable(&error) && !has_replied(&turn).await =>
                    {
                        tracing::error!(
                            error = format!("{error:#}"),
                            "the database is damaged or its disk is full: run `citewell doctor`"
                        );
                        Box::pin(tell_of_outage(&turn)).await?;
                    }
                    Ok(result) => result?,
                    Err(_) => {
                        // Asking again would only panic again.
                        turn.incoming.event = turn.incoming.event.declined(Phrase::Outage);
                        turn.advance(TurnState::MayHaveSent);
                        AssertUnwindSafe((self.handler)(&turn))
                            .catch_unwind()
                            .await
                            .unwrap_or(Ok(()))?;
                    }
                }
                if turn.state() == TurnState::Dequeued {
                    return Ok(true);
                }
            }
            Err(_) => tracing::error!("a stored event is damaged, and is dropped"),
        }
        if let Err(error) = store.turns.dequeue(queued).await
            && !store.health.note_if_unusable(&error)
        {
            return Err(error.into());
        }
        Ok(true)
    }

    /// Moves a turn to a queue of its own.
    async fn postpone(self: &Arc<Self>, job: Job, wait: Duration) {
        match self.bot.store().turns.set_apart(&job.queued).await {
            Ok(queued) => self.dispatch(Job {
                queued,
                state: TurnState::MayHaveSent,
                not_before: Some(Instant::now() + wait),
            }),
            Err(_) => {
                self.put_back(
                    Job {
                        state: TurnState::MayHaveSent,
                        ..job
                    },
                    AFTER_AN_ERROR,
                )
                .await
            }
        }
    }
}

const MESSAGE: &str = "message";

fn key(kind: &str, conversation: &str, id: &str) -> Fingerprint {
    Fingerprint::of(format!("{kind}\n{conversation}\n{id}"))
}

fn kind(event: &Event) -> &'static str {
    match event {
        Event::Deleted => "deleted",
        Event::Installed => "installed",
        Event::Uninstalled => "uninstalled",
        Event::Repost(_) => "repost",
        Event::Message(_) | Event::Post(_) | Event::Passed | Event::Declined { .. } | Event::News(_) => MESSAGE,
    }
}
