//! The sample company's people and rooms, and the activities that Teams would send for them.

use citewell_core::id::{GroupId, UserId};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// Stands in the place of a room's id for a person's 1:1 chat.
pub const PERSONAL: &str = "personal";
const BOT: &str = "28:citewell";

#[derive(Clone, Deserialize)]
pub struct Organisation {
    pub company: String,
    pub people: Vec<Employee>,
    pub groups: Vec<Group>,
    /// They are in the directory, and not on the page.
    #[serde(skip)]
    pub playground_people: Vec<Employee>,
    pub rooms: Vec<Room>,
    pub suggestions: Vec<Value>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Employee {
    pub id: UserId,
    pub name: String,
    pub role: String,
    pub upn: String,
    pub guest: bool,
    pub groups: Vec<GroupId>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Room {
    pub id: String,
    pub name: String,
    /// Teams' `conversationType`.
    pub kind: String,
    pub members: Vec<UserId>,
}

#[derive(Clone, Deserialize)]
pub struct Group {
    pub id: GroupId,
    pub name: String,
}

impl Organisation {
    pub fn sample() -> serde_json::Result<Self> {
        serde_json::from_str(include_str!("../../../data/organisation.json"))
    }

    /// By object id or user principal name.
    pub fn person(&self, name: &str) -> Option<&Employee> {
        self.people
            .iter()
            .chain(&self.playground_people)
            .find(|person| name.parse().is_ok_and(|id| person.id == id) || person.upn.eq_ignore_ascii_case(name))
    }

    pub fn room(&self, id: &str) -> Option<&Room> {
        self.rooms.iter().find(|room| room.id == id)
    }

    /// `fields` with what every activity from that person in that place has. Nothing if there is no such place.
    pub fn activity(&self, address: &str, person: UserId, room: &str, mut fields: Value) -> Option<Value> {
        let (conversation, kind) = match room {
            PERSONAL => (personal_chat(&person.to_string()), PERSONAL),
            _ => (room.to_owned(), self.room(room)?.kind.as_str()),
        };
        let envelope = json!({
            "channelId": "msteams",
            "serviceUrl": format!("{address}/cloud/teams"),
            "from": { "id": person, "aadObjectId": person, "name": self.person(&person.to_string()).map(|person| &person.name) },
            "recipient": { "id": BOT },
            "conversation": { "id": conversation, "conversationType": kind, "name": self.room(room).map(|room| &room.name) },
            "channelData": { "team": { "id": room } },
            "entities": [{ "type": "mention", "text": "<at>Citewell</at>", "mentioned": { "id": BOT } }],
        });
        fields.as_object_mut()?.extend(envelope.as_object()?.clone());
        Some(fields)
    }
}

pub fn personal_chat(person: &str) -> String {
    format!("a:{person}")
}
