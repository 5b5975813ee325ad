//! An activity as Teams sends it. Whatever isn't understood is ignored.

use citewell_core::{
    id::{DocumentId, UserId},
    text,
};
use serde::Deserialize;
use serde_json::Value;

use super::{
    card::PressKind,
    client::{BOT, SERVICE_URL},
};
use crate::{
    chat::{Conversation, ConversationKind, Event, Locale, Message, Overheard, Press, Sender},
    config::SecureUrl,
    http::is_loopback,
    store::{MOST_FILES, NewFile},
};

const FILE: &str = "application/vnd.microsoft.teams.file.download.info";
const CHARACTERS_OF_A_NAME: usize = 255;

/// An activity that is known to come from Teams, for this tenant.
pub struct Authenticated {
    pub(super) id: String,
    pub(super) conversation: Conversation,
    pub(super) sender: Sender,
    pub(super) locale: Locale,
    pub(super) request: Request,
    /// Ids with the names that the activity gives them.
    pub(super) names: Vec<(String, String)>,
    pub(super) files: Vec<NewFile>,
    /// It is within a channel's thread, and doesn't start it.
    pub(super) is_in_a_thread: bool,
}

impl Authenticated {
    /// For the demo alone: takes an activity with no token, as long as its replies stay on this machine.
    pub(crate) fn unsigned_on_loopback(json: Value) -> Option<Self> {
        let activity: Activity = serde_json::from_value(json).ok()?;
        let service_url = SecureUrl::try_from(activity.service_url.clone())
            .ok()
            .filter(|url| is_loopback(url))?;
        Some(activity.into_authenticated(&service_url))
    }
}

/// What an activity asks of the bot.
pub enum Request {
    /// It goes into the inbox.
    Turn(Event),
    Overheard(Overheard),
    RoomChanged,
    FeedbackForm(Reaction),
    Feedback {
        reaction: Reaction,
        comment: String,
        asks_expert: bool,
        message: String,
    },
    Press(Press, PressKind),
    UnknownInvoke,
    Ignored,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reaction {
    Like,
    Dislike,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Activity {
    #[serde(rename = "type")]
    kind: String,
    pub service_url: String,
    pub channel_id: String,
    conversation: ConversationAccount,
    #[serde(flatten)]
    rest: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ConversationAccount {
    id: String,
    conversation_type: Option<String>,
    tenant_id: Option<String>,
    name: Option<String>,
}

fn text_at<'a>(value: &'a Value, pointer: &str) -> Option<&'a str> {
    value.pointer(pointer)?.as_str()
}

impl Activity {
    fn text(&self, pointer: &str) -> Option<&str> {
        text_at(&self.rest, pointer)
    }

    fn list(&self, name: &str) -> impl Iterator<Item = &Value> {
        self.rest.get(name).and_then(Value::as_array).into_iter().flatten()
    }

    fn entities(&self, kind: &'static str) -> impl Iterator<Item = &Value> {
        self.list("entities")
            .filter(move |entity| text_at(entity, "/type") == Some(kind))
    }

    /// Every tenant id that it names.
    pub fn tenants(&self) -> Vec<&str> {
        [
            self.text("/channelData/tenant/id"),
            self.conversation.tenant_id.as_deref(),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    /// Only for an activity whose origin has been established.
    pub(super) fn into_authenticated(self, service_url: &SecureUrl) -> Authenticated {
        let owned = |pointer| self.text(pointer).map(String::from);
        let room = match self.conversation.conversation_type.as_deref() {
            Some("personal") => ConversationKind::Personal,
            Some("channel") => ConversationKind::Channel {
                team: owned("/channelData/team/id"),
            },
            // A conversation of any other type may have other people in it, so it counts as a room.
            _ if self.conversation.id.contains(";messageid=") => ConversationKind::Channel {
                team: owned("/channelData/team/id"),
            },
            _ => ConversationKind::Chat,
        };
        let locale = self
            .text("/locale")
            .or_else(|| self.entities("clientInfo").find_map(|info| text_at(info, "/locale")));
        let person = self.text("/from/aadObjectId").and_then(|id| id.parse::<UserId>().ok());
        let chat_name = self
            .conversation
            .name
            .clone()
            .filter(|_| room == ConversationKind::Chat);
        let names = [
            person.map(|id| id.to_string()).zip(owned("/from/name")),
            chat_name.map(|name| (self.conversation.id.clone(), name)),
        ];
        Authenticated {
            names: names.into_iter().flatten().collect(),
            id: owned("/id")
                .or(owned("/timestamp"))
                .unwrap_or_else(|| uuid::Uuid::new_v4().to_string()),
            files: self.files(room == ConversationKind::Personal),
            is_in_a_thread: self.is_in_a_thread(),
            request: self.request(room == ConversationKind::Personal),
            sender: Sender {
                address: owned("/from/id").unwrap_or_default(),
                id: person,
            },
            locale: locale.map(Locale::of).unwrap_or_default(),
            conversation: Conversation {
                routing: [
                    (SERVICE_URL.into(), service_url.to_string()),
                    (BOT.into(), owned("/recipient/id").unwrap_or_default()),
                ]
                .into(),
                id: self.conversation.id,
                kind: room,
            },
        }
    }

    fn press(&self) -> Option<Request> {
        let (data, kind) = match (self.kind.as_str(), self.text("/name")) {
            ("invoke", Some("adaptiveCard/action")) => ("/value/action/data", PressKind::Execute),
            ("invoke", Some("task/fetch" | "task/submit")) => ("/value/data", PressKind::Dialog),
            ("message", _) => ("/value", PressKind::Message),
            _ => return None,
        };
        Some(Request::Press(super::card::press(self.rest.pointer(data)?)?, kind))
    }

    fn request(&self, is_personal: bool) -> Request {
        if let Some(press) = self.press() {
            return press;
        }
        match (self.kind.as_str(), self.text("/action"), self.text("/name")) {
            ("message", ..) => match self.message(is_personal) {
                Some(message) => Request::Turn(Event::Message(message)),
                None => self.overheard().map_or(Request::Ignored, Request::Overheard),
            },
            ("messageDelete", ..) => Request::Turn(Event::Deleted),
            ("installationUpdate", Some("add"), _) => Request::Turn(Event::Installed),
            ("installationUpdate", Some("remove"), _) => Request::Turn(Event::Uninstalled),
            ("conversationUpdate", ..) => Request::RoomChanged,
            ("invoke", _, Some("message/fetchTask")) => self
                .feedback()
                .map_or(Request::UnknownInvoke, |(reaction, _)| Request::FeedbackForm(reaction)),
            ("invoke", _, Some("message/submitAction")) => match self.feedback() {
                Some((reaction, form)) => Request::Feedback {
                    reaction,
                    comment: text::shorten(&text::tidy(text_at(&form, "/feedbackText").unwrap_or_default()), 2000),
                    asks_expert: text_at(&form, "/askExpert") == Some("true"),
                    message: self.text("/replyToId").unwrap_or_default().into(),
                },
                None => Request::UnknownInvoke,
            },
            ("invoke", ..) => Request::UnknownInvoke,
            _ => Request::Ignored,
        }
    }

    fn feedback(&self) -> Option<(Reaction, Value)> {
        let action = self
            .rest
            .pointer("/value/data/actionValue")
            .or(self.rest.pointer("/value/actionValue"))?;
        let reaction = serde_json::from_value(action.get("reaction")?.clone()).ok()?;
        // The form's fields are JSON inside a string.
        let form: Value = text_at(action, "/feedback")
            .and_then(|form| serde_json::from_str(form).ok())
            .unwrap_or_default();
        Some((reaction, form))
    }

    fn is_in_a_thread(&self) -> bool {
        let root = self.conversation.id.split_once(";messageid=").map(|(_, root)| root);
        root.is_some() && root != self.text("/id")
    }

    /// Nothing outside a channel, and for a post that is an announcement or is put to a person.
    fn overheard(&self) -> Option<Overheard> {
        let mentions: Vec<_> = self.entities("mention").collect();
        let text = question(self.text("/text").unwrap_or_default(), &mentions);
        if self.is_in_a_thread() {
            return Some(Overheard::Reply(text));
        }
        // A channel, a team or a tag may be mentioned too.
        let names_a_person = mentions
            .iter()
            .any(|mention| text_at(mention, "/mentioned/id").is_some_and(|id| id.starts_with("29:")));
        let mut attachments = self
            .list("attachments")
            .filter_map(|attachment| text_at(attachment, "/contentType"));
        let is_announcement = attachments.any(|kind| kind.contains("announcementBanner"));
        let is_a_post = self.conversation.id.contains(";messageid=") && !names_a_person && !is_announcement;
        is_a_post.then_some(Overheard::Post(text))
    }

    /// Teams gives a file's address only in a personal chat.
    fn files(&self, is_personal: bool) -> Vec<NewFile> {
        let file = |(index, attachment): (usize, &Value)| {
            let place = format!("{} {} {index}", self.conversation.id, self.text("/id")?);
            let name = text::tidy(text_at(attachment, "/name")?).replace(['/', '\\'], " ");
            // A long name is cut at its start, to keep the extension.
            let excess = name.chars().count().saturating_sub(CHARACTERS_OF_A_NAME);
            Some(NewFile {
                id: DocumentId(uuid::Uuid::new_v5(&uuid::Uuid::NAMESPACE_URL, place.as_bytes())),
                name: name.chars().skip(excess).collect(),
                address: text_at(attachment, "/content/downloadUrl")?.into(),
            })
        };
        let attachments = self
            .list("attachments")
            .filter(|attachment| is_personal && text_at(attachment, "/contentType") == Some(FILE));
        attachments.enumerate().filter_map(file).take(MOST_FILES).collect()
    }

    /// Nothing for a message in a room that is not for the bot, or for a card's button.
    fn message(&self, is_personal: bool) -> Option<Message> {
        let is_for_bot = |mention: &&Value| text_at(mention, "/mentioned/id") == self.text("/recipient/id");
        let mentions: Vec<_> = self.entities("mention").filter(is_for_bot).collect();
        let is_targeted = !is_personal && self.rest.pointer("/recipient/isTargeted") == Some(&Value::Bool(true));
        let is_button = self.text("/text").is_none() && self.rest.get("value").is_some_and(|value| !value.is_null());
        if is_button || !(is_personal || is_targeted || !mentions.is_empty()) {
            return None;
        }
        let text = question(self.text("/text").unwrap_or_default(), &mentions);
        // HTML only mirrors the message, a card is the preview of a link, and a picture among words may be an emoji.
        let is_file = |kind: &str| {
            kind != "text/html"
                && !kind.starts_with("application/vnd.microsoft.card")
                && (text.is_empty() || !kind.starts_with("image/"))
        };
        let (quoted, author) = self
            .entities("quotedReply")
            .find_map(|quote| {
                Some((
                    text_at(quote, "/quotedReply/preview")?,
                    text_at(quote, "/quotedReply/senderId"),
                ))
            })
            .unzip();
        Some(Message {
            quoted: quoted.map(|preview| text::shorten(&text::tidy(preview), 300)),
            // The bot's id may come without its prefix.
            quotes_a_person: author
                .flatten()
                .is_some_and(|author| !self.text("/recipient/id").is_some_and(|bot| bot.ends_with(author))),
            is_targeted,
            files: self.files(is_personal).iter().map(|file| file.id).collect(),
            has_file: self
                .list("attachments")
                .filter_map(|attachment| text_at(attachment, "/contentType"))
                .any(is_file),
            text,
        })
    }
}

/// What the person typed, without the mentions of the bot and the markup that Teams adds.
fn question(raw: &str, mentions: &[&Value]) -> String {
    let plain = |text: &str| text::tidy(&html_escape::decode_html_entities(text));
    let tagged = mentions
        .iter()
        .filter_map(|mention| text_at(mention, "/text"))
        .map(|text| text.replace("<at>", "").replace("</at>", ""));
    let named = mentions
        .iter()
        .filter_map(|mention| text_at(mention, "/mentioned/name"))
        .map(String::from);
    let own_names: Vec<_> = tagged.chain(named).take(8).map(|name| plain(&name)).collect();
    // An entity with neither text nor name leaves only the position to go by.
    let mut unnamed = own_names.is_empty() && !mentions.is_empty();
    let mut kept = String::new();
    let mut rest = raw;
    while let Some((before, tag)) = rest.split_once('<') {
        kept.push_str(before);
        let closed = |name: &str| {
            tag.strip_prefix(name)
                .filter(|tag| tag.starts_with(['>', ' ']))
                .and_then(|tag| tag.split_once('>'))
                .map(|(_, inside)| inside)
        };
        rest = if let Some(inside) = closed("at") {
            let (name, after) = inside.split_once("</at>").unwrap_or((inside, ""));
            if !own_names.contains(&plain(name)) && !std::mem::take(&mut unnamed) {
                kept.push_str(name);
            }
            after
        } else if let Some(inside) = closed("blockquote") {
            inside.split_once("</blockquote>").unwrap_or_default().1
        } else if let Some(after) = closed("quoted") {
            after
        } else {
            kept.push('<');
            tag
        };
        // A question this long is refused anyway.
        if kept.len() > 50_000 {
            break;
        }
    }
    text::shorten(&plain(&(kept + rest)), crate::answer::Question::MAX_CHARACTERS * 3)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_bots_own_mention_is_removed() {
        let cases = [
            (
                "<at>Citewell (test)</at>",
                json!({ "text": "<at>Citewell (test)</at>" }),
            ),
            ("<at>R&amp;D Desk</at>", json!({ "text": "<at>R&D Desk</at>" })),
            ("<at id=\"0\">Desk</at>", json!({ "mentioned": { "name": "Desk" } })),
            ("<at>Desk</at>", json!({})),
        ];
        for (tag, mention) in cases {
            let raw = format!("<quoted messageId=\"1\"/>{tag}&nbsp;is <at>Kim</at> &lt; 3 &amp;amp; 2 <5?");
            assert_eq!(question(&raw, &[&mention]), "is Kim < 3 &amp; 2 <5?");
        }
    }
}
