//! Events are stored before they are acknowledged, then worked off in order within each conversation.

use std::{
    collections::{HashMap, VecDeque},
    panic::AssertUnwindSafe,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
    time::Duration,
};

use anyhow::Result;
use citewell_core::id::Fingerprint;
use futures_util::FutureExt;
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
        platform_outbox::PlatformOutbox,
        repost::repost,
        turn::{Interrupted, Postponed, Turn},
    },
    experts,
    message::{
        envelope::{Envelope, Framing},
        event::{Event, Incoming},
        reply::Body,
    },
    respond::{respond, say},
    wording::phrases::Phrase,
};
use crate::{
    http::quota,
    store::{Part, Queued, Replica, Route, TurnStatus},
};

const MAX_WAITING: usize = 10_000;
/// One person may ask this many at once, and one more each second.
const QUESTION_BURST: u32 = 60;
/// A question waits this long for Citewell to start, and is then told of an outage.
const START: Duration = Duration::from_secs(45);
const AFTER_AN_ERROR: Duration = Duration::from_secs(3);
const HEARTBEAT: Duration = Duration::from_secs(3);
/// On shutdown, how long turns go on as usual, and how long after that a send in flight may take.
const DRAIN: Duration = Duration::from_secs(10);
const LAST_SENDS: Duration = Duration::from_secs(13);

pub struct Inbox {
    pub bot: Arc<Bot>,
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
    /// Some of its sends may have been made already.
    is_resumed: bool,
    not_before: Option<Instant>,
}

pub enum Admission {
    Stored,
    TooMany,
}

impl Inbox {
    /// Takes events at once, and answers them when `ready` is true.
    pub fn new(bot: Bot, ready: watch::Receiver<bool>) -> Arc<Self> {
        Arc::new(Self {
            bot: Arc::new(bot),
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
        let asker = &incoming.sender.address;
        let is_too_fast = kind(&incoming.event) == "message" && self.askers.check_key(asker).is_err();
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

    /// Past the limits on questions. An event with the same id in the same conversation is taken once.
    pub(super) async fn enqueue(self: &Arc<Self>, incoming: Incoming) -> Result<()> {
        let conversation = &incoming.conversation.id;
        let key = Fingerprint::of(format!("{}\n{conversation}\n{}", kind(&incoming.event), incoming.id));
        let queued = Queued::new(&key, conversation, serde_json::to_string(&incoming)?);
        if self
            .bot
            .store()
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
                is_resumed: false,
                not_before: None,
            });
        }
        Ok(())
    }

    /// Says that this replica is alive, and takes over what dead ones left. Call it before any event is admitted.
    pub async fn adopt(self: &Arc<Self>) -> Result<()> {
        let store = self.bot.store();
        if store.is_shared() {
            store.heartbeat(&self.replica, HEARTBEAT * 6).await?;
        }
        // Its own turns come too: one may have been stored by a write that seemed to fail.
        for queued in store.adopt_orphans(self.bot.platform.front(), &self.replica).await? {
            self.dispatch(Job {
                queued,
                is_resumed: true,
                not_before: None,
            });
        }
        Ok(())
    }

    /// Calls [`Self::adopt`] and forgets idle askers, for ever.
    pub async fn heartbeat(self: Arc<Self>) {
        loop {
            sleep(HEARTBEAT).await;
            if self.bot.store().is_shared()
                && let Err(error) = self.adopt().await
            {
                tracing::error!(error = format!("{error:#}"), "the shared inbox can't be reached");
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
        self.bot.store().release_leases(&self.replica).await.ok();
    }

    fn dispatch(self: &Arc<Self>, job: Job) {
        let conversation = job.queued.conversation.clone();
        let mut conversations = self.conversations.lock();
        let is_new = !conversations.contains_key(&conversation);
        let queue = conversations.entry(conversation.clone()).or_default();
        match queue.binary_search_by_key(&job.queued.turn, |waiting| waiting.queued.turn) {
            Ok(known) => queue
                .range_mut(known..=known)
                .for_each(|waiting| waiting.is_resumed |= job.is_resumed),
            Err(place) => {
                self.waiting.fetch_add(1, Ordering::Relaxed);
                queue.insert(place, job);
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
                Err(error) if error.is::<Interrupted>() => return,
                Err(error) if let Some(&Postponed(wait)) = error.downcast_ref() => self.postpone(job, wait).await,
                Err(error) => {
                    span.in_scope(|| tracing::error!(error = format!("{error:#}"), "the turn will be tried again"));
                    self.put_back(
                        Job {
                            is_resumed: true,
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
    async fn work(&self, Job { queued, is_resumed, .. }: &Job) -> Result<bool> {
        let store = self.bot.store();
        if store.is_shared() {
            match store.turn_status(queued, &self.replica).await? {
                TurnStatus::Due => {}
                TurnStatus::Behind => return Ok(false),
                TurnStatus::Gone => return Ok(true),
            }
        }
        match serde_json::from_str::<Incoming>(&queued.payload) {
            Ok(mut incoming) => {
                if matches!(incoming.event, Event::Message(_)) && !*self.ready.borrow() {
                    incoming.event = incoming.event.declined(Phrase::Outage);
                }
                let mut turn = Turn {
                    bot: &self.bot,
                    queued,
                    replica: &self.replica,
                    incoming,
                    is_resumed: *is_resumed,
                    has_sent: AtomicBool::new(false),
                    is_dequeued: AtomicBool::new(false),
                    began: Instant::now(),
                    stopping: &self.stopping,
                };
                match AssertUnwindSafe(run(&turn)).catch_unwind().await {
                    Ok(Err(error)) if store.note_if_unusable(&error) && !has_replied(&turn).await => {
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
                        turn.is_resumed = true;
                        AssertUnwindSafe(Box::pin(run(&turn)))
                            .catch_unwind()
                            .await
                            .unwrap_or(Ok(()))?;
                    }
                }
                if turn.is_dequeued.into_inner() {
                    return Ok(true);
                }
            }
            Err(_) => tracing::error!("a stored event is damaged, and is dropped"),
        }
        if let Err(error) = store.dequeue(queued).await
            && !store.note_if_unusable(&error)
        {
            return Err(error);
        }
        Ok(true)
    }

    /// Moves a turn to a queue of its own.
    async fn postpone(self: &Arc<Self>, job: Job, wait: Duration) {
        match self.bot.store().set_apart(&job.queued).await {
            Ok(queued) => self.dispatch(Job {
                queued,
                is_resumed: true,
                not_before: Some(Instant::now() + wait),
            }),
            Err(_) => {
                self.put_back(
                    Job {
                        is_resumed: true,
                        ..job
                    },
                    AFTER_AN_ERROR,
                )
                .await
            }
        }
    }
}

fn kind(event: &Event) -> &'static str {
    match event {
        Event::Deleted => "deleted",
        Event::Installed => "installed",
        Event::Uninstalled => "uninstalled",
        Event::Repost(_) => "repost",
        Event::Message(_) | Event::Declined { .. } | Event::News(_) => "message",
    }
}

/// Then what is left of the turn is tried again, and nobody is told of an outage.
async fn has_replied(turn: &Turn<'_>) -> bool {
    let sends = turn.bot.store().earlier_sends(turn.queued.turn, Part::Reply).await;
    matches!(turn.incoming.event, Event::Repost(_))
        || sends.is_ok_and(|sends| sends.iter().any(|send| send.is_confirmed))
}

/// For when nothing can be recorded. The phrase has nothing from a document, so it needs no record.
async fn tell_of_outage(turn: &Turn<'_>) -> Result<()> {
    let address = turn.address();
    let framing = Framing {
        locale: turn.incoming.locale,
        ..Framing::default()
    };
    let envelope = Envelope::new(&turn.incoming.conversation, &address, &Body::Outage, framing)?;
    if matches!(turn.incoming.event, Event::Message(_))
        && turn
            .bot
            .platform
            .private_routes(Part::Reply)
            .iter()
            .chain([&Route::Room])
            .any(|route| *route == address.route())
    {
        turn.bot.platform.wait_to_post(address.conversation()).await;
        turn.bot.platform.post(&envelope).await.ok();
    }
    Ok(())
}

async fn run(turn: &Turn<'_>) -> Result<()> {
    let Incoming {
        id,
        conversation,
        sender,
        event,
        ..
    } = &turn.incoming;
    let outbox = PlatformOutbox::new(turn);
    match (event, sender.id) {
        (Event::Message(message), _) => respond(message, &turn.bot.answerer, &outbox).await,
        (Event::Declined { phrase, .. }, _) => say(*phrase, &outbox).await,
        (Event::Installed, _) => {
            turn.bot.store().note_installed(conversation.membership()).await?;
            say(Phrase::Welcome, &outbox).await
        }
        (Event::Repost(answer), _) => repost(answer, turn, &outbox).await,
        (Event::Uninstalled, _) => {
            turn.bot.store().forget_rooms(conversation.membership()).await?;
            turn.bot.store().forget_history(conversation.room()).await
        }
        (Event::News(news), _) => experts::tell(news, turn, &outbox).await,
        (Event::Deleted, Some(author)) => turn.bot.store().withdraw_question(author, id).await,
        (Event::Deleted, None) => Ok(()),
    }
}
