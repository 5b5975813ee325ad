//! Teams' REST API for bots. It checks each message as Teams does, and notes who could see it.

use std::collections::HashMap;

use axum::{http::Method, response::Response};
use serde_json::{Value, json};
use uuid::Uuid;

use super::{Call, refusal, reply};
use crate::sample::{ANONYMOUS, DOCUMENTS, Document, ENGINEER, Person, RESTRICTED, object_id};

const ROSTER_PAGE: usize = 300;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    #[default]
    Chat,
    Channel,
    PublicChannel,
    SharedChannel,
    Meeting,
}

#[derive(Clone, Default)]
pub struct Room {
    pub kind: Kind,
    pub members: Vec<Person>,
    /// The room's own roster in Teams leaves them out, and Graph lists them.
    pub indirect: Vec<Person>,
    /// For any channel but General: the room that is its team.
    pub team: Option<u32>,
}

#[derive(Clone, Debug, Default)]
pub struct Post {
    pub conversation: String,
    pub is_private: bool,
    pub viewers: Vec<Person>,
    /// As it stands, after any edit. Nothing is left of one that was deleted.
    pub activity: Value,
    pub as_sent: Value,
    /// A deletion counts as one.
    pub edits: usize,
    pub is_deleted: bool,
}

impl Post {
    pub fn text(&self) -> &str {
        self.activity["text"].as_str().unwrap_or_default()
    }

    pub fn shows(&self, document: Document) -> bool {
        let whole = self.activity.to_string();
        whole.contains(document.marker) || whole.contains(document.title)
    }

    pub fn label(&self) -> Option<Uuid> {
        self.activity["entities"][0]["usageInfo"]["@id"]
            .as_str()
            .map(|id| id.parse().unwrap())
    }

    pub fn citations(&self) -> Vec<&Value> {
        self.activity["entities"][0]["citation"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|claim| &claim["appearance"])
            .collect()
    }

    pub fn is_final(&self) -> bool {
        self.activity["type"] == "message"
    }
}

#[derive(Default)]
pub struct Teams {
    /// By number. A room's conversation is `19:` and its number, which is also its team's group id.
    pub rooms: HashMap<u32, Room>,
    /// A message's id is its place here.
    pub posts: Vec<Post>,
    /// Leaks, and messages that Teams would refuse. Any of these fails the test.
    pub violations: Vec<String>,
}

/// Of a room or a person, from any of its ids.
pub fn number(id: &str) -> u32 {
    if let Ok(object_id) = id.parse::<Uuid>() {
        return object_id.as_u128() as u32;
    }
    id.split([':', ';'])
        .nth(1)
        .unwrap()
        .trim_start_matches("meeting_")
        .parse()
        .unwrap()
}

impl Teams {
    pub fn answer(&mut self, call: &Call, names: &[&str]) -> Response {
        match (&call.method, names) {
            (&Method::GET, ["teams", team]) => reply(
                200,
                json!({ "name": format!("Team {}", number(team)), "aadGroupId": Uuid::from_u128(number(team).into()) }),
            ),
            (&Method::GET, ["conversations", room, "pagedmembers"])
                if self.rooms[&number(room)].kind == Kind::SharedChannel =>
            {
                refusal(403, "Forbidden")
            }
            (&Method::GET, ["conversations", room, "pagedmembers"]) => {
                let start = call
                    .parameters
                    .get("continuationToken")
                    .map_or(0, |token| token.parse().unwrap());
                let members = &self.rooms[&number(room)].members;
                let member = |&person: &Person| json!({ "id": format!("29:{person}"), "name": format!("Person {person}"), "objectId": (person != ANONYMOUS).then(|| object_id(person)) });
                let more = (start + ROSTER_PAGE < members.len()).then(|| (start + ROSTER_PAGE).to_string());
                let bot = (start == 0).then(|| json!({ "id": "28:bot", "role": "bot" }));
                reply(
                    200,
                    json!({ "members": members.iter().skip(start).take(ROSTER_PAGE).map(member).chain(bot).collect::<Vec<_>>(), "continuationToken": more }),
                )
            }
            (&Method::GET, ["teams", team, "conversations"]) => {
                let others = self
                    .rooms
                    .iter()
                    .filter(|(_, room)| ![Kind::Chat, Kind::Meeting].contains(&room.kind));
                let channel =
                    |(number, _)| json!({ "id": format!("19:{number}"), "name": format!("Channel {number}") });
                assert!(self.rooms.contains_key(&number(team)));
                reply(200, json!({ "conversations": others.map(channel).collect::<Vec<_>>() }))
            }
            (&Method::POST, ["conversations"]) if call.body["isGroup"] == true => {
                let channel = call.body["channelData"]["channel"]["id"].as_str().unwrap();
                let id = self.add(channel, call, &call.body["activity"]);
                reply(
                    201,
                    json!({ "id": format!("{channel};messageid={id}"), "activityId": id }),
                )
            }
            (&Method::POST, ["conversations"]) => reply(
                201,
                json!({ "id": format!("a:{}", number(call.body["members"][0]["id"].as_str().unwrap())) }),
            ),
            (&Method::PUT | &Method::DELETE, ["conversations", _, "activities", id])
                if self.posts[id.parse::<usize>().unwrap()].is_deleted =>
            {
                refusal(404, "ActivityNotFoundInConversation")
            }
            (&Method::DELETE, ["conversations", _, "activities", id]) => {
                let post = &mut self.posts[id.parse::<usize>().unwrap()];
                post.activity = json!({ "type": post.activity["type"] });
                post.is_deleted = true;
                post.edits += 1;
                reply(200, Value::Null)
            }
            (&Method::PUT, _) if call.body["suggestedActions"]["actions"] == json!([]) => refusal(400, "BadSyntax"),
            (&Method::POST, ["conversations", conversation, "activities"]) => {
                reply(201, json!({ "id": self.add(conversation, call, &call.body) }))
            }
            (&Method::PUT, ["conversations", _, "activities", id]) => {
                let post = &mut self.posts[id.parse::<usize>().unwrap()];
                // An edit keeps whatever it doesn't mention.
                post.activity
                    .as_object_mut()
                    .unwrap()
                    .extend(call.body.as_object().unwrap().clone());
                post.edits += 1;
                reply(200, json!({ "id": id }))
            }
            _ => refusal(404, "NotFound"),
        }
    }

    /// Gives its id.
    fn add(&mut self, conversation: &str, call: &Call, activity: &Value) -> String {
        let (is_private, viewers) = self.viewers(conversation, call);
        let post = Post {
            conversation: conversation.into(),
            is_private,
            viewers,
            activity: activity.clone(),
            as_sent: activity.clone(),
            edits: 0,
            is_deleted: false,
        };
        self.inspect(&post);
        self.posts.push(post);
        (self.posts.len() - 1).to_string()
    }

    fn viewers(&self, conversation: &str, call: &Call) -> (bool, Vec<Person>) {
        if conversation.starts_with("a:") {
            return (true, vec![number(conversation)]);
        }
        if call.parameters.contains_key("isTargetedActivity") {
            return (true, vec![number(call.body["recipient"]["id"].as_str().unwrap())]);
        }
        let room = &self.rooms[&number(conversation)];
        let joiner = (room.kind == Kind::PublicChannel).then_some(ENGINEER);
        (
            false,
            room.members
                .iter()
                .chain(&room.indirect)
                .copied()
                .chain(joiner)
                .collect(),
        )
    }

    fn inspect(&mut self, post: &Post) {
        let mut require =
            |holds: bool, what: &str| self.violations.extend((!holds).then(|| format!("{what}: {post:?}")));
        for document in DOCUMENTS.into_iter().filter(|document| post.shows(*document)) {
            require(
                post.viewers.iter().all(|&person| document.is_readable_by(person)),
                "shown to someone who may not read it",
            );
            require(
                post.is_private || document.label != Some(RESTRICTED),
                "above the ceiling in a room",
            );
            require(
                document.label.is_none() || post.activity["entities"][0]["usageInfo"]["name"].is_string(),
                "sent without its label",
            );
        }
        let citations = post.citations();
        let is_carried = |label: Uuid| {
            citations
                .iter()
                .any(|citation| citation["usageInfo"]["@id"] == label.to_string())
        };
        require(
            post.label().is_none_or(is_carried),
            "no citation carries the message's label",
        );
        require(
            citations
                .iter()
                .all(|citation| citation["name"].is_string() && citation["abstract"].is_string()),
            "a citation is incomplete",
        );
        require(
            (1..=citations.len()).all(|position| post.text().contains(&format!("[{position}]"))),
            "a citation is not used",
        );
    }
}
