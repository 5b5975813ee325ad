//! The `[[room]]` tables: the channels, teams and chats that are answered from some sources only, and the help channels.

use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Room {
    pub id: RoomId,
    /// Absent for no limit.
    pub sources: Option<Vec<String>>,
    /// Whether posts that don't mention the bot are answered there.
    #[serde(default)]
    pub listen: bool,
}

impl Room {
    pub(super) fn check(&self) -> Result<(), String> {
        let id = self.id.as_str();
        if self.listen && (id.ends_with("@thread.v2") || id.starts_with("19:meeting_")) {
            return Err(format!(
                "`listen` works only in a channel, and the [[room]] `{id}` is a chat: take it out"
            ));
        }
        if !self.listen && self.sources.is_none() {
            return Err(format!(
                "the [[room]] `{id}` does nothing: give it `sources`, or `listen = true`"
            ));
        }
        Ok(())
    }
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
