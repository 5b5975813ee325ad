//! The group chats and channels that the bot is in, as far as it has heard of them.

use std::{collections::BTreeMap, time::Duration};

use anyhow::Result;
use itertools::Itertools;
use tokio::time::{Instant, timeout_at};

use super::{
    Bot,
    message::event::{Conversation, ConversationKind},
};
use crate::store::StoredRoom;

pub struct NamedRoom {
    pub id: String,
    /// For a channel, its team's id.
    pub team: Option<String>,
    pub name: Option<String>,
}

/// How long the platform may take to give the rooms' names. After that, the names already known are used.
const NAMING_TIME: Duration = Duration::from_secs(8);
const PEOPLE_IN_A_NAME: usize = 4;

impl Bot {
    /// A chat that has no name is called after its members, as Teams does.
    pub async fn named_rooms(&self) -> Result<Vec<NamedRoom>> {
        let deadline = Instant::now() + NAMING_TIME;
        timeout_at(deadline, self.list_channels()).await.unwrap_or(Ok(()))?;
        let mut named = Vec::new();
        for room in self.rooms().await? {
            let mut name = self.store().people.name_of(&room.id).await?;
            if name.is_none()
                && let Ok(Ok(roster)) = timeout_at(deadline, self.audiences.roster(&room)).await
            {
                let people = roster
                    .people
                    .iter()
                    .take(PEOPLE_IN_A_NAME)
                    .map(ToString::to_string)
                    .collect_vec();
                let names = self.store().people.names(people.clone()).await?;
                name = Some(people.iter().filter_map(|id| names.now(id)).join(", ")).filter(|name| !name.is_empty());
            }
            let team = match room.kind {
                ConversationKind::Channel { team } => team,
                ConversationKind::Chat | ConversationKind::Personal => None,
            };
            named.push(NamedRoom {
                id: room.id,
                team,
                name,
            });
        }
        Ok(named)
    }

    /// Notes what it takes to write there unasked.
    pub async fn note_conversation(&self, conversation: &Conversation) -> Result<()> {
        let store = self.store();
        store
            .rooms
            .note_setting(&self.routing_setting(), serde_json::to_string(&conversation.routing)?)
            .await?;
        if conversation.kind == ConversationKind::Personal {
            return Ok(());
        }
        let room = Conversation {
            id: conversation.room().to_owned(),
            ..conversation.clone()
        };
        let stored = StoredRoom {
            membership: room.membership().to_owned(),
            record: serde_json::to_string(&room)?,
            id: room.id,
        };
        store.rooms.note_room(self.front(), stored).await
    }

    fn routing_setting(&self) -> String {
        format!("routing {}", self.front())
    }

    /// A conversation from which any person's 1:1 chat can be opened. There is none until the platform has called.
    pub async fn outside_any_room(&self, id: &str) -> Result<Option<Conversation>> {
        let routing = self.store().settings.setting(&self.routing_setting()).await?;
        let routing: Option<BTreeMap<_, _>> = routing.as_deref().map(serde_json::from_str).transpose()?;
        Ok(routing.map(|routing| Conversation {
            id: id.to_owned(),
            kind: ConversationKind::Chat,
            routing,
        }))
    }

    pub async fn rooms(&self) -> Result<Vec<Conversation>> {
        let rooms = self.store().rooms.rooms(self.front()).await?;
        Ok(rooms
            .iter()
            .filter_map(|room| serde_json::from_str(&room.record).ok())
            .collect())
    }

    /// The bot hears only of the channels in which it is mentioned, so the others are asked for.
    pub(super) async fn channel(&self, id: &str) -> Result<Option<Conversation>> {
        let find = async || anyhow::Ok(self.rooms().await?.into_iter().find(|room| room.id == id));
        if find().await?.is_none() {
            self.list_channels().await?;
        }
        find().await
    }

    /// Notes every channel of the bot's teams, with its name.
    async fn list_channels(&self) -> Result<()> {
        let mut rooms = self.rooms().await?;
        rooms.retain(|room| matches!(room.kind, ConversationKind::Channel { team: Some(_) }));
        for team in rooms
            .into_iter()
            .unique_by(|room| room.membership().to_owned())
            .collect_vec()
        {
            match self.platform.channels(&team).await {
                Ok(channels) => {
                    for (id, _) in &channels {
                        self.note_conversation(&Conversation {
                            id: id.clone(),
                            ..team.clone()
                        })
                        .await?;
                    }
                    self.store().people.note_names(channels).await?;
                }
                Err(error) => tracing::warn!(error = format!("{error:#}"), "a team's channels can't be listed"),
            }
        }
        Ok(())
    }
}
