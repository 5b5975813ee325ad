//! The members of a chat or a channel, from Teams and Graph.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};
use citewell_core::id::{GroupId, UserId};
use itertools::Itertools;
use serde_json::Value;

use super::{Teams, client::BOT};
use crate::{
    chat::{Conversation, ConversationKind, Roster, SendError},
    http::segment,
};

const MAX_PAGES: usize = 1000;

/// An object id for each member who has one.
pub(super) type Members = HashSet<Option<UserId>>;
/// Ids with their names.
type Names = Vec<(String, String)>;

/// What Teams and Graph say of a channel.
pub(super) struct Channel {
    pub team: String,
    group: GroupId,
    /// Its path in Graph.
    pub path: String,
    pub kind: ChannelKind,
    name: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ChannelKind {
    Standard,
    Private,
    /// Or of a kind that isn't known yet.
    Shared,
}

impl Teams {
    pub(super) async fn fetch_roster(&self, conversation: &Conversation) -> Result<Roster> {
        let mut names = Vec::new();
        let mut is_open_to_members = false;
        let members = match &conversation.kind {
            ConversationKind::Channel { .. } => {
                let channel = self.describe_channel(conversation).await?;
                names.push((conversation.room().to_owned(), channel.name.clone()));
                is_open_to_members = channel.kind == ChannelKind::Standard && self.is_public(channel.group).await?;
                self.channel_members(conversation, &channel, &mut names).await?
            }
            _ => {
                self.paged_members(conversation, conversation.room(), &mut names)
                    .await?
            }
        };
        ensure!(!members.is_empty(), "Teams lists nobody");
        if let Err(error) = self.people.note_names(names).await {
            tracing::warn!(error = format!("{error:#}"), "a room's names can't be noted");
        }
        Ok(Roster {
            has_anonymous: members.contains(&None),
            people: members.into_iter().flatten().sorted().collect(),
            is_open_to_members,
        })
    }

    pub(super) async fn describe_channel(&self, conversation: &Conversation) -> Result<Channel> {
        let ConversationKind::Channel { team: Some(id) } = &conversation.kind else {
            bail!("the channel has no team");
        };
        let team = self
            .client
            .get(conversation, &format!("/teams/{}", segment(id)))
            .await?;
        let group = team.get("aadGroupId").and_then(Value::as_str);
        let group: GroupId = group.context("the team has no group")?.parse()?;
        let path = format!("/teams/{group}/channels/{}", segment(conversation.room()));
        let graph = &self.library.tenant()?.graph;
        let channel: Value = graph.get(&format!("{path}?$select=membershipType,displayName")).await?;
        let names = [team.get("name"), channel.get("displayName")];
        Ok(Channel {
            team: id.clone(),
            group,
            path,
            kind: match lower(&channel, "membershipType").as_str() {
                "standard" => ChannelKind::Standard,
                "private" => ChannelKind::Private,
                _ => ChannelKind::Shared,
            },
            name: names.into_iter().filter_map(|name| name?.as_str()).join(" › "),
        })
    }

    async fn is_public(&self, group: GroupId) -> Result<bool> {
        let graph = &self.library.tenant()?.graph;
        let found = graph.get(&format!("/groups/{group}?$select=visibility")).await?;
        Ok(!matches!(
            lower(&found, "visibility").as_str(),
            "private" | "hiddenmembership"
        ))
    }

    async fn channel_members(
        &self,
        conversation: &Conversation,
        channel: &Channel,
        names: &mut Names,
    ) -> Result<Members> {
        let own = self.paged_members(conversation, conversation.room(), names).await;
        match channel.kind {
            // The channel's own roster may have only those who have been active in it.
            ChannelKind::Standard if channel.team != conversation.room() => {
                Ok(&own? | &self.paged_members(conversation, &channel.team, names).await?)
            }
            ChannelKind::Standard | ChannelKind::Private => own,
            // It has members through other teams, whom Teams leaves out if it gives the roster at all.
            ChannelKind::Shared => {
                let is_refused = |error: &anyhow::Error| {
                    matches!(error.downcast_ref(), Some(SendError::Refused { status: 403, .. }))
                };
                let own = own.or_else(|error| {
                    if is_refused(&error) {
                        Ok(Members::new())
                    } else {
                        Err(error)
                    }
                })?;
                let graph = &self.library.tenant()?.graph;
                let all = members_in(&graph.list(&format!("{}/allMembers", channel.path)).await?);
                let has_all = own.iter().all(|member| member.is_none() || all.contains(member));
                ensure!(has_all, "Graph lists only some of the shared channel's members");
                Ok(&own | &all)
            }
        }
    }

    /// Each name has its team's before it.
    pub(super) async fn fetch_channels(&self, channel: &Conversation) -> Result<Vec<(String, String)>> {
        let path = format!("/teams/{}", segment(channel.membership()));
        let team = self.client.get(channel, &path).await?;
        let listed = self.client.get(channel, &format!("{path}/conversations")).await?;
        let name = |value: &Value| value.get("name").and_then(Value::as_str).map(String::from);
        let named = |channel: &Value| {
            // Teams gives the first channel no name, since each client translates it.
            let own = name(channel).unwrap_or_else(|| "General".into());
            Some((
                channel.get("id")?.as_str()?.to_owned(),
                name(&team).into_iter().chain([own]).join(" › "),
            ))
        };
        Ok(listed
            .get("conversations")
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
            .filter_map(named)
            .collect())
    }

    /// Of the chat, channel or team with the id `room`. Their names go into `names`.
    pub(super) async fn paged_members(
        &self,
        conversation: &Conversation,
        room: &str,
        names: &mut Names,
    ) -> Result<Members> {
        let mut members = Members::new();
        let mut more = String::new();
        for _ in 0..MAX_PAGES {
            let page = self
                .client
                .get(
                    conversation,
                    &format!("/conversations/{}/pagedmembers?pageSize=500{more}", segment(room)),
                )
                .await?;
            let listed = page
                .get("members")
                .and_then(Value::as_array)
                .context("a page of the roster has no members")?;
            let object_id = |member: &Value| {
                ["aadObjectId", "objectId"]
                    .iter()
                    .find_map(|key| member.get(key)?.as_str()?.parse().ok())
            };
            let named = |member: &Value| {
                object_id(member)
                    .map(|id: UserId| id.to_string())
                    .zip(member.get("name")?.as_str().map(String::from))
            };
            names.extend(listed.iter().filter_map(named));
            let is_this_bot = |member: &&Value| {
                member
                    .get("id")
                    .and_then(Value::as_str)
                    .is_some_and(|id| conversation.routing.get(BOT).is_some_and(|bot| bot == id))
            };
            members.extend(
                listed
                    .iter()
                    .filter(|member| !is_this_bot(member))
                    .map(|member| object_id(member).filter(|_| lower(member, "userRole") != "anonymous")),
            );
            match page
                .get("continuationToken")
                .and_then(Value::as_str)
                .filter(|token| !token.is_empty())
            {
                Some(token) => more = format!("&continuationToken={}", segment(token)),
                None => return Ok(members),
            }
        }
        bail!("the roster never ends")
    }
}

/// Of Graph's memberships, which may name a person twice.
pub(super) fn members_in(memberships: &[Value]) -> Members {
    let person = |membership: &Value| membership.get("userId")?.as_str()?.parse().ok();
    memberships.iter().map(person).collect()
}

fn lower(object: &Value, key: &str) -> String {
    object
        .get(key)
        .and_then(Value::as_str)
        .unwrap_or_default()
        .to_lowercase()
}
