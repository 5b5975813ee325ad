//! Reads a room's members from Teams and from Graph, to see whether Citewell's audience lacks anyone.

use anyhow::Result;
use citewell_core::text::counted;
use serde_json::Value;

use crate::{
    chat::{Conversation, ConversationKind, SendError},
    front::teams::{
        Teams,
        roster::{ChannelKind, members_in},
    },
    http::segment,
    microsoft::{GraphError, Tried},
};

impl Teams {
    /// `name` is what the operator knows the room by.
    pub async fn try_roster(&self, room: &Conversation, name: &str) -> Tried {
        let fix = format!(
            "So {name} gets only documents for anyone. Add the app there again, and check the permissions for channels in docs/permissions.md"
        );
        self.compare_rosters(room, name).await.unwrap_or_else(|error| {
            let status = match error.downcast_ref() {
                Some(SendError::Refused { status, .. }) => Some(*status),
                _ => error.downcast_ref().and_then(GraphError::status),
            };
            let mut tried = Tried::failed("Roster", error, &fix);
            tried.status = status;
            tried
        })
    }

    async fn compare_rosters(&self, room: &Conversation, name: &str) -> Result<Tried> {
        let audience = self.fetch_roster(room).await?.people;
        let (step, path, permission) = if let ConversationKind::Channel { .. } = room.kind {
            let channel = self.describe_channel(room).await?;
            let (step, relation) = match channel.kind {
                ChannelKind::Standard => ("Roster of a standard channel", "members"),
                ChannelKind::Private => ("Roster of a private channel", "members"),
                ChannelKind::Shared => ("Roster of a shared channel", "allMembers"),
            };
            (step, format!("{}/{relation}", channel.path), "ChannelMember.Read.All")
        } else {
            let step = if room.id.starts_with("19:meeting_") {
                "Roster of a meeting"
            } else {
                "Roster of a group chat"
            };
            (
                step,
                format!("/chats/{}/members", segment(room.room())),
                "ChatMember.Read.All",
            )
        };
        let own = match self.paged_members(room, room.room(), &mut vec![]).await {
            Ok(members) => format!("Teams lists {} for its own id", members.len()),
            Err(error) => format!("Teams doesn't list them: {error}"),
        };
        let found = format!("Citewell counts {} in {name}. {own}", counted(audience.len(), "member"));
        let memberships: Vec<Value> = match self.library.tenant()?.graph.list(&path).await {
            Ok(memberships) => memberships,
            Err(error) => {
                let fix = format!(
                    "So there is no second list to compare with. For that, grant {permission} while you run this. {found}"
                );
                return Ok(Tried::failed(step, error, &fix).into_note());
            }
        };
        let listed = members_in(&memberships);
        let tried = match listed
            .iter()
            .flatten()
            .filter(|person| !audience.contains(person))
            .count()
        {
            0 => Tried::good(step, format!("{found}, and Graph lists nobody else")),
            missing => Tried::fault(
                step,
                format!(
                    "{found}, and Graph lists {missing} more, who could see answers that aren't for them. Remove the app from there, and report this"
                ),
            ),
        };
        Ok(tried.showing(&memberships.into()))
    }
}
