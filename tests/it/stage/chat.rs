//! Being people in Teams.

use serde_json::{Value, json};

use super::Stage;
use crate::{
    cloud::teams::{Kind, Post, Room},
    sample::{ADDRESS_SECRET, ANONYMOUS, Person, TENANT, object_id},
};

/// In the place of a room's number, the asker's 1:1 chat.
pub const PERSONAL: u32 = 0;

#[track_caller]
pub fn only(posts: Vec<Post>) -> Post {
    <[Post; 1]>::try_from(posts)
        .unwrap_or_else(|posts| panic!("expected one message: {posts:#?}"))
        .into_iter()
        .next()
        .unwrap()
}

impl Stage {
    pub fn room(&self, kind: Kind, members: &[Person]) -> u32 {
        let rooms = &mut self.world().teams.rooms;
        let number = rooms.len() as u32 + 1;
        rooms.insert(
            number,
            Room {
                kind,
                members: members.into(),
                ..Room::default()
            },
        );
        number
    }

    pub fn activity(&self, person: Person, room: u32, text: &str) -> Value {
        let known = self.world().teams.rooms.get(&room).cloned();
        let team = known.as_ref().and_then(|known| known.team).unwrap_or(room);
        let (conversation, kind, team) = match known.map(|room| room.kind) {
            None => (format!("a:{person}"), "personal", None),
            Some(Kind::Chat) => (format!("19:{room}"), "groupChat", None),
            Some(Kind::Meeting) => (format!("19:meeting_{room}"), "groupChat", None),
            Some(_) => (
                format!("19:{room};messageid=7"),
                "channel",
                Some(json!({ "id": format!("19:{team}") })),
            ),
        };
        json!({
            "type": "message", "id": uuid::Uuid::new_v4(), "channelId": "msteams", "serviceUrl": format!("{}/teams/", self.url),
            "from": { "id": format!("29:{person}"), "name": format!("Person {person}"), "aadObjectId": (person != ANONYMOUS).then(|| object_id(person)) },
            "recipient": { "id": "28:bot" },
            "conversation": { "id": conversation, "conversationType": kind, "tenantId": TENANT },
            "channelData": { "tenant": { "id": TENANT }, "team": team },
            "text": format!("<at>Desk</at> {text}"),
            "entities": [{ "type": "mention", "text": "<at>Desk</at>", "mentioned": { "id": "28:bot" } }],
        })
    }

    /// It starts a thread in a channel, and mentions nobody.
    pub fn post(&self, person: Person, room: u32, text: &str) -> Value {
        let mut post = self.activity(person, room, "");
        let id = uuid::Uuid::new_v4().as_u64_pair().1.to_string();
        post["conversation"]["id"] = format!("19:{room};messageid={id}").into();
        (post["id"], post["text"], post["entities"]) = (id.into(), text.into(), json!([]));
        post
    }

    /// A message with a file, in the person's own chat.
    pub fn with_file(&self, person: Person, text: &str, name: &str, bytes: impl Into<Vec<u8>>) -> Value {
        let secret = format!("{ADDRESS_SECRET}{}", uuid::Uuid::new_v4());
        let address = format!("{}/personal/download.aspx?tempauth={secret}", self.url);
        self.world().one_drive.insert(secret, bytes.into());
        let mut message = self.activity(person, PERSONAL, text);
        message["attachments"] = json!([{
            "contentType": "application/vnd.microsoft.teams.file.download.info", "name": name,
            "contentUrl": format!("{}/personal/{name}", self.url), "content": { "downloadUrl": address },
        }]);
        message
    }

    /// Whether the audit or any file in the state's folder has the text.
    pub async fn has_stored(&self, text: &str) -> bool {
        let files = walkdir::WalkDir::new(self.path("state")).into_iter().flatten();
        let mut contents = files.filter_map(|file| std::fs::read(file.path()).ok());
        contents.any(|bytes| String::from_utf8_lossy(&bytes).contains(text))
            || json!(self.audit(&[]).await).to_string().contains(text)
    }

    pub fn request(&self, server: &super::Server, activity: &Value) -> reqwest::RequestBuilder {
        self.http
            .post(format!("{}/api/messages", server.url))
            .bearer_auth(&self.token)
            .json(activity)
    }

    pub async fn deliver(&self, activity: &Value) {
        assert_eq!(
            self.request(self.server(), activity).send().await.unwrap().status(),
            200
        );
    }

    /// Waits until every turn is over.
    pub async fn settle(&self) {
        self.until("an empty inbox", async || {
            self.metrics().await.contains("citewell_inbox_depth 0\n")
        })
        .await;
    }

    pub fn messages(&self) -> Vec<Post> {
        self.world()
            .teams
            .posts
            .iter()
            .filter(|post| post.is_final())
            .cloned()
            .collect()
    }

    /// The messages that an activity brings.
    pub async fn send(&self, activity: &Value) -> Vec<Post> {
        let before = self.messages().len();
        self.deliver(activity).await;
        self.settle().await;
        self.messages().split_off(before)
    }

    pub async fn ask(&self, person: Person, room: u32, text: &str) -> Vec<Post> {
        self.send(&self.activity(person, room, text)).await
    }

    /// A thumb on the latest message, which is in that person's own chat.
    pub async fn vote(&self, person: Person, reaction: &str) {
        let mut vote = self.activity(person, PERSONAL, "");
        vote["replyToId"] = (self.world().teams.posts.len() - 1).to_string().into();
        (vote["type"], vote["name"]) = ("invoke".into(), "message/submitAction".into());
        vote["value"] = json!({ "actionValue": { "reaction": reaction, "feedback": "{}" } });
        self.send(&vote).await;
    }

    /// Adds someone to a room, and tells the bot.
    pub async fn join(&self, person: Person, room: u32) {
        self.world().teams.rooms.get_mut(&room).unwrap().members.push(person);
        let mut event = self.activity(person, room, "");
        event["type"] = "conversationUpdate".into();
        self.deliver(&event).await;
    }
}
