//! The group chats and channels that the bot is in, and which sources each is answered from.

use itertools::Itertools;
use maud::{Markup, html};

use super::{
    page::{Page, card, page, table},
    session::Session,
};
use crate::{chat::NamedRoom, config::Config};

pub async fn show(session: Session) -> Page {
    let config = session.library().config();
    let mut rooms = session.console.bot.named_rooms().await?;
    rooms.sort_by(|a, b| a.name.cmp(&b.name));
    let rows = rooms.iter().map(|room| row(room, &config));
    let none = "Citewell hasn't been added to a group chat or a team yet.";
    let content = card(
        "Group chats and channels",
        table(&["Room", "Answered from", "For citewell.toml"], rows, none),
    );
    page(
        &session,
        "Rooms",
        "Rooms",
        "To keep a room to one topic, paste its lines into the configuration and take out the other sources.",
        content,
    )
}

fn row(room: &NamedRoom, config: &Config) -> Markup {
    let limit = config.sources_for([&room.id, room.team.as_ref().unwrap_or(&room.id)]);
    let sources = toml::Value::from(config.all_sources().map(|source| source.name.as_str()).collect_vec());
    let lines = |id: &str| format!("[[room]]\nid = {}\nsources = {sources}", toml::Value::from(id));
    html! {
        td {
            (room.name.as_deref().unwrap_or(&room.id))
            div.muted { @if room.team.is_some() { "Channel" } @else { "Group chat" } }
        }
        td {
            @match limit {
                None => "Every source",
                Some(sources) if sources.is_empty() => "No source",
                Some(sources) => (sources.iter().join(", ")),
            }
        }
        td {
            details {
                summary { "Lines to paste" }
                @if room.team.as_ref() == Some(&room.id) { p.muted { "This channel has its team's id, so these cover the whole team." } }
                pre { (lines(&room.id)) }
                @if let Some(team) = room.team.as_ref().filter(|team| **team != room.id) { p.muted { "For its whole team:" } pre { (lines(team)) } }
            }
        }
    }
}
