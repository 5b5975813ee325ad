//! The `[[desk]]` tables: the experts to whom a question can be sent.

use citewell_core::id::GroupId;
use serde::Deserialize;

use super::RoomId;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Desk {
    pub name: String,
    pub channel: RoomId,
    pub experts: GroupId,
    /// Of the cards in its channel, such as `de`.
    #[serde(default)]
    pub language: String,
}
