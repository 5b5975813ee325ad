//! The `[[room]]` tables: the channels, teams and chats that are answered from some sources only.

use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Room {
    pub id: RoomId,
    pub sources: Vec<String>,
}

/// The id of a channel, a team or a group chat.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct RoomId(String);

impl RoomId {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for RoomId {
    type Error = String;

    /// Also takes the link that Teams gives for it.
    fn try_from(written: String) -> Result<Self, String> {
        let decoded = percent_encoding::percent_decode_str(written.trim()).decode_utf8_lossy();
        let id = decoded.split(['/', '?', ';']).find(|part| part.starts_with("19:"));
        id.map(|id| Self(id.to_owned())).ok_or_else(|| {
            format!("`{written}` is not the id of a channel or chat: paste its link from Teams, or its id, which starts with 19:")
        })
    }
}
