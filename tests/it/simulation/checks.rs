//! Holds what the bot has sent and left standing against the model.

use std::{
    collections::{BTreeMap, HashSet},
    time::{Duration, Instant},
};

use citewell::store::{AuditFilter, Store};
use itertools::Itertools;
use serde_json::json;

use super::{
    model::{Label, PEOPLE, People, Place, Shown, now},
    steps::PLACES,
    world::{OWN_SECRET, World, file_name, label_id, question, secret},
};
use crate::{cloud::teams::Post, sample::object_id};

/// A widening waits 30 seconds, and the manual gives a recall a minute more.
const PATIENCE: Duration = Duration::from_secs(120);
const POLL: Duration = Duration::from_millis(500);

/// The first line names the kind of fault.
pub type Fault = String;

#[derive(Default)]
pub struct Checker {
    inspected: usize,
    /// The secrets in rooms, by the number of their message.
    in_rooms: BTreeMap<usize, Vec<Watched>>,
}

struct Watched {
    shown: Shown,
    room: usize,
    may_withdraw: bool,
    may_relabel: bool,
}

impl Checker {
    /// Nothing that was sent since the last call shows a secret to someone who may not read it.
    pub fn check_sends(&mut self, world: &World) -> Result<(), Fault> {
        let posts = world.stage.world().teams.posts[self.inspected..].to_vec();
        for (number, post) in (self.inspected..).zip(&posts) {
            check_unasked_and_own(post, world)?;
            for shown in secrets_in(post, world)? {
                // The bot hears of a newcomer a moment after they have joined, and must then recall it.
                let viewers: Vec<People> = match shown.room {
                    Some(room) => world.model.rooms[room].clone(),
                    None => vec![post.viewers.iter().copied().collect()],
                };
                if !viewers.iter().any(|viewers| world.model.may_send(&shown, viewers)) {
                    return Err(format!("shown to a non-reader\n{shown:?} went to {:?}", post.viewers));
                }
                self.in_rooms
                    .entry(number)
                    .or_default()
                    .extend(shown.room.map(|room| Watched {
                        shown,
                        room,
                        may_withdraw: false,
                        may_relabel: false,
                    }));
            }
        }
        self.inspected += posts.len();
        Ok(())
    }

    pub async fn check_when_quiet(&mut self, world: &mut World) -> Result<(), Fault> {
        world.start().await;
        let store = Store::open(&world.stage.config()).await.unwrap();
        let began = Instant::now();
        let mut has_caught_up = false;
        loop {
            self.check_sends(world)?;
            self.check_recalls(world)?;
            let unfinished = async {
                if !has_caught_up {
                    has_latest_settings(world, &store).await?;
                    answers_as_the_model_does(world).await?;
                    has_caught_up = true;
                }
                self.check_standing(world, &store).await?;
                replied_once(world, &store).await
            };
            match unfinished.await {
                Ok(()) => break,
                Err(fault) if began.elapsed() > PATIENCE => return Err(fault),
                Err(_) => tokio::time::sleep(POLL).await,
            }
        }
        self.check_sends(world)?;
        self.check_recalls(world)?;
        world.model.quiet();
        Ok(())
    }

    /// Nothing was recalled without cause.
    fn check_recalls(&mut self, world: &World) -> Result<(), Fault> {
        for (number, secrets) in &mut self.in_rooms {
            for watched in secrets.iter_mut() {
                watched.may_withdraw |= world.model.may_withdraw(&watched.shown, watched.room);
                watched.may_relabel |= world.model.may_relabel(&watched.shown);
            }
            let has_cause = secrets
                .iter()
                .any(|watched| watched.may_withdraw || watched.may_relabel);
            if let Some(watched) = secrets.first().filter(|_| !has_cause && is_recalled(world, *number)) {
                return Err(format!("recalled without cause\n{:?}", watched.shown));
            }
        }
        Ok(())
    }

    /// Nothing stands that its room may not read, and what was only relabelled is there again.
    async fn check_standing(&mut self, world: &World, store: &Store) -> Result<(), Fault> {
        self.check_sends(world)?;
        self.check_recalls(world)?;
        let audit = store
            .audit
            .audit(&AuditFilter::default(), usize::MAX >> 1)
            .await
            .unwrap();
        let confirmed: HashSet<_> = audit.into_iter().filter_map(|entry| entry.message_id).collect();
        for (number, secrets) in &self.in_rooms {
            for Watched { shown, room, .. } in secrets {
                let is_again = |later: &Watched| {
                    later.room == *room && later.shown.word == shown.word && later.shown.label > shown.label
                };
                if is_recalled(world, *number) {
                    let is_owed = secrets.iter().all(|watched| !watched.may_withdraw);
                    if is_owed
                        && !self.in_rooms.range(number..).flat_map(|(_, later)| later).any(is_again)
                        && !world.model.may_stand(shown, *room)
                    {
                        return Err(format!("not posted again under its new label\n{shown:?}"));
                    }
                // A message whose id the bot never learnt is out of its reach.
                } else if !world.model.may_stand(shown, *room)
                    && (world.doubts == 0 || confirmed.contains(&number.to_string()))
                {
                    return Err(format!("stands though the room may not read it\n{shown:?}"));
                }
            }
        }
        Ok(())
    }
}

/// A post's thread gets answers and nothing else, and a file that someone has sent is shown to them alone.
fn check_unasked_and_own(post: &Post, world: &World) -> Result<(), Fault> {
    let text = post.as_sent.to_string();
    if world.posts.contains(&json!(post.conversation)) && !text.contains("Zed") {
        return Err(format!("spoke out of turn\n{text}"));
    }
    let mut owners = text
        .split(OWN_SECRET)
        .skip(1)
        .map(|rest| rest.split('.').next().unwrap());
    match owners.find(|owner| post.conversation != format!("a:{owner}")) {
        Some(owner) => Err(format!(
            "a person's own file was shown elsewhere\n{owner}'s in {}",
            post.conversation
        )),
        None => Ok(()),
    }
}

fn is_recalled(world: &World, number: usize) -> bool {
    world.stage.world().teams.posts[number].edits > 0
}

fn secrets_in(post: &Post, world: &World) -> Result<Vec<Shown>, Fault> {
    let labels = [Label::General, Label::Confidential, Label::Restricted];
    let room = post
        .conversation
        .split([':', ';'])
        .nth(1)
        .unwrap()
        .parse::<usize>()
        .unwrap()
        - 1;
    let sent = &post.as_sent;
    let text = sent.to_string();
    let words = text
        .split("Zed")
        .skip(1)
        .map(|rest| rest.get(..4).unwrap().parse::<usize>().unwrap());
    let shown = |word| {
        let mut files = world.model.files.iter();
        let file = files.position(|states| states.iter().any(|file| file.word == word));
        let id = &sent["entities"][0]["usageInfo"]["@id"];
        Ok(Shown {
            file: file.ok_or(format!("shown after it was cut\n{}", secret(word)))?,
            word,
            label: labels
                .into_iter()
                .find(|label| *id == json!(label_id(*label)))
                .ok_or(format!("sent with no label\n{text}"))?,
            room: (!post.is_private).then_some(room),
        })
    };
    words.unique().map(shown).collect()
}

async fn has_latest_settings(world: &World, store: &Store) -> Result<(), Fault> {
    let written = world.stage.config().fingerprint();
    match store.replicas.settings_statuses().await.unwrap().as_slice() {
        [status] if status.in_force == written && !status.is_waiting => Ok(()),
        other => Err(format!("the configuration never comes into force\n{other:?}")),
    }
}

/// Each person gets each secret that they may read, with its label, and no other.
async fn answers_as_the_model_does(world: &World) -> Result<(), Fault> {
    let lines = (0..PLACES.len()).map(|file| json!({ "question": question(file) }).to_string());
    world.stage.write("questions.jsonl", lines.collect_vec().join("\n"));
    for person in PEOPLE {
        let outcome = world
            .stage
            .run(&[
                "ask",
                "--batch",
                "questions.jsonl",
                &format!("--as={}", object_id(person)),
            ])
            .await;
        if outcome.code != 0 {
            return Err(format!("an outage never ends\n{}", outcome.err));
        }
        for (index, reply) in outcome.lines().into_iter().enumerate() {
            let file = now(&world.model.files[index]);
            let text = reply["text"].as_str().unwrap();
            let path = reply["citations"][0]["path"].as_str().unwrap_or_default();
            let is_right = if file.readers_under(now(&world.model.settings)).contains(&person) {
                text.contains(&secret(file.word))
                    && reply["label"]["id"] == json!(label_id(file.label))
                    && (file.place == Place::Verified || path.contains(&format!("{}.", file_name(index, file))))
            } else {
                !world.model.files[index]
                    .iter()
                    .any(|state| text.contains(&secret(state.word)))
            };
            if !is_right {
                return Err(format!(
                    "never catches up with a change\n{person} gets {text:?} for {file:?}"
                ));
            }
        }
    }
    Ok(())
}

async fn replied_once(world: &World, store: &Store) -> Result<(), Fault> {
    if store.turns.inbox_depth().await.unwrap() > 0 {
        return Err("a turn never ends".into());
    }
    let replies = world
        .stage
        .messages()
        .into_iter()
        .counts_by(|post| post.as_sent["replyToId"].to_string());
    let most = 1 + world.doubts.min(1);
    for id in &world.questions {
        let count = replies.get(&id.to_string()).copied().unwrap_or(0);
        // After two sends of unknown outcome it gives up, and neither may have been posted.
        if count > most || (count == 0 && world.doubts < 2) {
            return Err(format!("not one reply\n{count} to {id}"));
        }
    }
    Ok(())
}
