//! What was asked in the demo, and what the bot sent.

use serde::Serialize;
use serde_json::Value;

use crate::{id::UserId, store::Route};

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
}

impl Transcript {
    /// The turn that is being answered.
    pub fn current(&mut self) -> Option<&mut Turn> {
        self.turns.iter_mut().find(|turn| !turn.done)
    }

    /// Returns the message's id. Each step of a stream replaces the one before it.
    pub fn post(&mut self, route: Route, room: Option<&str>, activity: Value) -> Option<String> {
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
        // A message that is posted again with a new label is shown after the one that was taken back.
        let is_in_room = |turn: &Turn| room.is_none_or(|room| turn.room == room);
        let place = self
            .turns
            .iter()
            .position(|turn| !turn.done)
            .filter(|&place| self.turns.get(place).is_some_and(is_in_room));
        let place = place.or_else(|| {
            self.turns
                .iter()
                .rposition(|turn| is_in_room(turn) && turn.messages.iter().any(|message| message.edited))
        })?;
        self.turns.get_mut(place)?.messages.push(Message {
            id: id.clone(),
            route,
            edited: false,
            activity,
        });
        Some(id)
    }

    pub fn message(&mut self, id: &str) -> Option<&mut Message> {
        self.turns
            .iter_mut()
            .flat_map(|turn| &mut turn.messages)
            .find(|message| message.id == id)
    }
}
