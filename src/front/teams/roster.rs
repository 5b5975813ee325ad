//! The members of a chat or a channel, from Teams and Graph.

use anyhow::{Context, Result, bail, ensure};
use citewell_core::id::{GroupId, UserId};
use itertools::Itertools;
use serde_json::Value;

use super::{Teams, client::BOT};
use crate::{
    chat::{Conversation, ConversationKind, Roster},
    http::segment,
};

const MAX_PAGES: usize = 1000;

impl Teams {
    pub(super) async fn fetch_roster(&self, conversation: &Conversation) -> Result<Roster> {
        let mut names = Vec::new();
        let mut members = self.paged_members(conversation, &mut names).await?;
        let mut is_open_to_members = false;
        ensure!(!members.is_empty(), "Teams lists nobody");
        if let ConversationKind::Channel { team } = &conversation.kind {
            let graph = &self.library.tenant()?.graph;
            let team = self
                .client
                .get(
                    conversation,
                    &format!(
                        "/teams/{}",
                        segment(team.as_deref().context("the channel has no team")?)
                    ),
                )
                .await?;
            let group: GroupId = team
                .get("aadGroupId")
                .and_then(Value::as_str)
                .context("the team has no group")?
                .parse()?;
            let path = format!("/teams/{group}/channels/{}", segment(conversation.room()));
            let channel: Value = graph.get(&format!("{path}?$select=membershipType,displayName")).await?;
            let name = [team.get("name"), channel.get("displayName")]
                .into_iter()
                .filter_map(|name| name?.as_str());
            names.push((conversation.room().to_owned(), name.collect_vec().join(" › ")));
            match lower(&channel, "membershipType").as_str() {
                "private" => {}
                "standard" => {
                    let visibility = lower(
                        &graph.get(&format!("/groups/{group}?$select=visibility")).await?,
                        "visibility",
                    );
                    is_open_to_members = !matches!(visibility.as_str(), "private" | "hiddenmembership");
                }
                // A shared channel has members through other teams, whom the roster may leave out.
                _ => {
                    let all: Vec<Value> = graph.list(&format!("{path}/allMembers")).await?;
                    ensure!(
                        all.len() >= members.len(),
                        "Graph lists only some of the shared channel's members"
                    );
                    members.extend(
                        all.iter()
                            .map(|member| member.get("userId").and_then(|id| id.as_str()?.parse().ok())),
                    );
                }
            }
        }
        if let Err(error) = self.people.note_names(names).await {
            tracing::warn!(error = format!("{error:#}"), "a room's names can't be noted");
        }
        let has_anonymous = members.contains(&None);
        Ok(Roster {
            people: members.into_iter().flatten().unique().collect(),
            has_anonymous,
            is_open_to_members,
        })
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

    /// The object id of each member who has one. Their names go into `names`.
    async fn paged_members(
        &self,
        conversation: &Conversation,
        names: &mut Vec<(String, String)>,
    ) -> Result<Vec<Option<UserId>>> {
        let mut members = Vec::new();
        let mut more = String::new();
        for _ in 0..MAX_PAGES {
            let page = self
                .client
                .get(
                    conversation,
                    &format!(
                        "/conversations/{}/pagedmembers?pageSize=500{more}",
                        segment(conversation.room())
                    ),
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

fn lower(object: &Value, key: &str) -> String {
    object
        .get(key)
        .and_then(Value::as_str)
        .unwrap_or_default()
        .to_lowercase()
}
