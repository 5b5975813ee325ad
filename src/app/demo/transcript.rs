//! What was asked in the demo, and what the bot sent.

use std::collections::BTreeMap;

use citewell_core::id::UserId;
use serde::Serialize;
use serde_json::Value;

use super::organisation::PERSONAL;
use crate::store::Route;

#[derive(Default)]
pub struct Transcript {
    pub turns: Vec<Turn>,
    messages: usize,
}

#[derive(Clone, Serialize)]
pub struct Turn {
    pub id: String,
    pub person: UserId,
    pub room: String,
    /// Empty where the bot wrote unasked.
    pub text: String,
    pub done: bool,
    pub why: Option<String>,
    pub messages: Vec<Message>,
    /// The directory takes its time over this one.
    #[serde(skip)]
    pub is_slow: bool,
}

#[derive(Clone, Serialize)]
pub struct Message {
    pub id: String,
    pub route: Route,
    pub edited: bool,
    pub activity: Value,
    /// What it was before it was taken back, until that is posted again.
    #[serde(skip)]
    pub recalled: Option<Value>,
    pub votes: BTreeMap<UserId, Vote>,
}

#[derive(Clone, Default, Serialize)]
pub struct Vote {
    pub reaction: String,
    pub comment: String,
}

impl Transcript {
    /// The turn that is being answered.
    pub fn current(&mut self) -> Option<&mut Turn> {
        self.turns.iter_mut().find(|turn| !turn.done)
    }

    /// Returns the message's id. Each step of a stream replaces the one before it. `person` is whose 1:1 chat it is.
    pub fn post(&mut self, route: Route, room: &str, person: Option<UserId>, activity: Value) -> Option<String> {
        let mut entities = activity.get("entities").and_then(Value::as_array).into_iter().flatten();
        if let Some(stream) = entities
            .find_map(|entity| entity.get("streamId")?.as_str())
            .map(String::from)
        {
            self.message(&stream)?.activity = activity;
            return Some(stream);
        }
        self.messages += 1;
        let id = format!("message-{}", self.messages);
        let is_there = |turn: &Turn| person.map_or(turn.room == room, |person| turn.person == person);
        let is_ticket = route == Route::Room && activity.get("attachments").is_some();
        let current = self.turns.iter().position(|turn| !turn.done);
        let current = current.filter(|&index| self.turns.get(index).is_some_and(is_there));
        let recalled = self.take_recalled(room, &activity).filter(|_| route == Route::Room);
        let message = Message {
            id: id.clone(),
            route,
            edited: false,
            activity,
            recalled: None,
            votes: BTreeMap::new(),
        };
        match recalled
            .or(current)
            .filter(|_| !is_ticket)
            .and_then(|index| self.turns.get_mut(index))
        {
            Some(turn) => turn.messages.push(message),
            None => self.turns.push(Turn {
                id: id.clone(),
                person: person.unwrap_or(UserId(uuid::Uuid::nil())),
                room: room.to_owned(),
                text: String::new(),
                done: true,
                why: None,
                messages: vec![message],
                is_slow: false,
            }),
        }
        Some(id)
    }

    /// The turn of the answer that this message posts again, with a new label.
    fn take_recalled(&mut self, room: &str, activity: &Value) -> Option<usize> {
        let text = activity.get("text")?.as_str()?;
        // A help channel's answer had a line before it.
        let is_same = |earlier: &mut Value| {
            earlier
                .get("text")
                .and_then(Value::as_str)
                .is_some_and(|earlier| earlier.ends_with(text))
        };
        self.turns.iter_mut().position(|turn| {
            turn.room == room
                && turn
                    .messages
                    .iter_mut()
                    .any(|message| message.recalled.take_if(is_same).is_some())
        })
    }

    /// The room that a message is in.
    pub fn room_of(&self, id: &str) -> Option<String> {
        self.turns.iter().find_map(|turn| {
            let message = turn.messages.iter().find(|message| message.id == id)?;
            Some(if message.route == Route::Private {
                PERSONAL.to_owned()
            } else {
                turn.room.clone()
            })
        })
    }

    pub fn message(&mut self, id: &str) -> Option<&mut Message> {
        self.turns
            .iter_mut()
            .flat_map(|turn| &mut turn.messages)
            .find(|message| message.id == id)
    }
}
