//! Throttling, errors, delays, redeliveries, roster changes and kills, all at random and all at once.

use std::{collections::HashMap, sync::Arc, time::Duration};

use futures_util::future::join_all;
use itertools::Itertools;
use parking_lot::Mutex;
use serde_json::Value;

use crate::{
    cloud::{Mishap, teams::Kind},
    sample::*,
    stage::{PERSONAL, Stage},
};

const AT_ONCE: usize = 25;

/// Asks questions, each in a conversation of its own, and checks at the end that each was answered once.
pub struct Crowd {
    random: fastrand::Rng,
    /// The conversation of each question.
    asked: Vec<String>,
    /// Conversations with a send whose outcome the bot couldn't know.
    doubtful: Arc<Mutex<Vec<String>>>,
}

impl Crowd {
    pub fn new(stage: &Stage) -> Self {
        let mut random = fastrand::Rng::with_seed(11);
        let doubtful = Arc::<Mutex<Vec<String>>>::default();
        let noted = doubtful.clone();
        stage.world().traps.push(Box::new(move |call| match random.u8(..100) {
            0..3 => Some(Mishap::Throttled(1)),
            3..5 => Some(Mishap::Status(503)),
            5..10 => Some(Mishap::Stall(Duration::from_millis(random.u64(..300)))),
            10 if call.is_message() => {
                noted
                    .lock()
                    .push(call.body["conversation"]["id"].as_str().unwrap().into());
                Some(Mishap::LostReply(502))
            }
            _ => None,
        }));
        Self {
            random: fastrand::Rng::with_seed(12),
            asked: vec![],
            doubtful,
        }
    }

    async fn question(&mut self, stage: &Stage) -> Value {
        let asker = 1000 + self.asked.len() as Person;
        let document = self.random.choice(DOCUMENTS).unwrap();
        let room = match self
            .random
            .choice([None, Some(Kind::Chat), Some(Kind::Channel)])
            .unwrap()
        {
            Some(kind) => stage.room(kind, &[asker, self.random.u32(ACCOUNTANT..=ANONYMOUS)]),
            None => PERSONAL,
        };
        let activity = stage.activity(asker, room, document.question);
        self.asked.push(activity["conversation"]["id"].as_str().unwrap().into());
        activity
    }

    /// Delivers as Teams does: again after any failure, and sometimes again anyway.
    pub async fn wave(&mut self, stage: &Stage) {
        let mut activities = Vec::new();
        for _ in 0..AT_ONCE {
            let activity = self.question(stage).await;
            let copies = if self.random.u8(..10) == 0 { 2 } else { 1 };
            activities.extend(std::iter::repeat_n(activity, copies));
        }
        let deliver = async |(first, activity): (usize, &Value)| {
            let mut servers = stage
                .servers
                .iter()
                .filter(|server| server.process.id().is_some())
                .cycle()
                .skip(first);
            let mut attempt = async || {
                stage
                    .request(servers.next().unwrap(), activity)
                    .send()
                    .await
                    .is_ok_and(|reply| reply.status() == 200)
            };
            stage.until("an acknowledgement", &mut attempt).await;
        };
        join_all(activities.iter().enumerate().map(deliver)).await;
    }

    /// A guest joins a room whose answer is still to come, while its send is made to wait.
    async fn surprise(&mut self, stage: &Stage) {
        let asker = 1000 + self.asked.len() as Person;
        let room = stage.room(Kind::Chat, &[asker]);
        let path = format!("/19:{room}/activities");
        let is_theirs = move |call: &crate::cloud::Call| call.is_message() && call.path.ends_with(&path);
        let matches = is_theirs.clone();
        let mut is_first = true;
        stage.world().traps.insert(
            0,
            Box::new(move |call| (matches(call) && std::mem::take(&mut is_first)).then_some(Mishap::Throttled(3))),
        );
        self.asked.push(format!("19:{room}"));
        stage.deliver(&stage.activity(asker, room, TRAVEL.question)).await;
        stage
            .until("the first attempt", async || stage.world().calls.iter().any(&is_theirs))
            .await;
        stage.join(GUEST, room).await;
    }

    /// A kill leaves in doubt the sends that were posted and not yet confirmed, which the audit keeps as such.
    pub async fn check(&self, stage: &Stage) {
        stage.settle().await;
        let unconfirmed = stage
            .audit(&[])
            .await
            .into_iter()
            .filter(|entry| entry["confirmed"] == false);
        let unconfirmed = unconfirmed
            .map(|entry| entry["conversation"].as_str().unwrap().to_owned())
            .collect_vec();
        let messages = stage.messages();
        // Where the 1:1 chat won't open, the private answer is a targeted message beside the room's, and no repeat of it.
        let counts: HashMap<_, _> = messages
            .iter()
            .map(|post| (&post.conversation, post.is_private))
            .counts();
        let has = |conversation, is_private| counts.contains_key(&(conversation, is_private));
        let lost = self
            .asked
            .iter()
            .filter(|asked| !has(*asked, false) && !has(*asked, true))
            .collect_vec();
        let targeted = self
            .asked
            .iter()
            .filter(|asked| has(*asked, false) && has(*asked, true))
            .count();
        let repeated = counts.iter().filter(|(_, count)| **count > 1).collect_vec();
        let unexplained = repeated
            .iter()
            .filter(|((conversation, _), count)| **count > 2 || !unconfirmed.contains(conversation))
            .collect_vec();
        let lost_replies = self.doubtful.lock().len();
        let outages = messages
            .iter()
            .filter(|post| post.text().contains("unavailable"))
            .count();
        println!(
            "{} questions, {} lost, {outages} told of an outage, {targeted} fell back to a targeted message, {} repeated",
            self.asked.len(),
            lost.len(),
            repeated.len()
        );
        println!(
            "{} sends in doubt, {lost_replies} of them by a lost reply and the rest by a kill",
            unconfirmed.len()
        );
        assert!(
            lost.is_empty() && unexplained.is_empty(),
            "lost {lost:?}, repeated {unexplained:?}"
        );
    }
}

/// `CHAOS_QUESTIONS=10000` makes it a long run.
#[tokio::test]
async fn no_question_is_lost_leaked_or_repeated_without_cause() {
    let waves = std::env::var("CHAOS_QUESTIONS").map_or(150, |count| count.parse().unwrap()) / AT_ONCE;
    let mut stage = Stage::serving().await;
    let mut crowd = Crowd::new(&stage);
    for wave in 1..=waves {
        crowd.wave(&stage).await;
        if wave % 3 == 0 {
            crowd.surprise(&stage).await;
        }
        // The second half runs in one process, to show whether its memory grows.
        if wave <= waves / 2 && (wave == 2 || crowd.random.u8(..10) == 0) {
            tokio::time::sleep(Duration::from_millis(crowd.random.u64(..200))).await;
            stage.kill().await;
            stage.serve().await;
        }
        if wave > waves / 2 && wave % (waves / 10).max(1) == 0 {
            let status = std::fs::read_to_string(format!("/proc/{}/status", stage.server().process.id().unwrap()))
                .unwrap_or_default();
            println!(
                "after {} questions: {}",
                crowd.asked.len(),
                status
                    .lines()
                    .find(|line| line.starts_with("VmRSS"))
                    .unwrap_or_default()
            );
        }
        stage.world().calls.clear();
    }
    println!("{} kills", stage.servers.len() - 1);
    crowd.check(&stage).await;
}
