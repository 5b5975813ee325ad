//! `doctor --live`: the calls that only a real tenant can settle. It changes nothing but one person's own chat.

use anyhow::{Context, Result};
use citewell_core::id::UserId;
use futures_util::{StreamExt, stream};
use itertools::Itertools;
use tokio_util::sync::CancellationToken;

use crate::{
    app::AppState,
    chat::Bot,
    connector::Connectors,
    front::{
        operator,
        teams::{Teams, trial::TrialChat},
    },
    microsoft::{Severity, Tried},
    purview,
};

/// More would take longer than five minutes, and show nothing new.
const MOST_ROOMS: usize = 50;
const ROOMS_AT_ONCE: usize = 5;

/// Whoever runs the trial.
pub(crate) trait Watcher {
    fn result(&mut self, tried: Tried);

    /// Says what comes next or what to look at, and gives a person at a terminal the time for it.
    async fn pause(&mut self, text: &str);
}

/// After `stop`, it only deletes what it has sent.
pub(crate) async fn run(
    app: &AppState,
    user: &str,
    watcher: &mut impl Watcher,
    stop: &CancellationToken,
) -> Result<()> {
    let person = operator::user(&app.library, user).await?;
    let config = app.library.config();
    let mut plan = format!(
        "This sends three made-up messages to the personal chat of {user}: a cited and labelled one, one with two labels, and a streamed \
         one.\nIt then edits, recalls and deletes them. It reads the members of the bot's rooms, and one file and one page of each site."
    );
    if config.purview.enabled {
        plan += "\nPurview gets a made-up question and answer in that person's name, and keeps them.";
    }
    if stop.run_until_cancelled(watcher.pause(&plan)).await.is_none() {
        return Ok(());
    }
    let teams = Teams::new(app.library.clone(), app.store.people.clone())?;
    let bot = app
        .bots(&app.answerer())?
        .into_iter()
        .next()
        .context("there is no chat platform")?;
    let routing = bot.outside_any_room("").await?.map(|conversation| conversation.routing);
    match TrialChat::open(teams.clone(), person, routing).await? {
        Ok(chat) => try_messages(chat, watcher, stop).await?,
        Err(refused) => watcher.result(refused),
    }
    let reading = async {
        try_rosters(&teams, &bot, watcher).await?;
        try_services(app, person, watcher).await
    };
    stop.run_until_cancelled(reading).await.transpose()?;
    watcher.result(Tried::note(
        "Outsiders",
        "beyond a probe. Have someone from another organisation mention the bot in a shared channel. If the log then says \
         \"it is from another tenant\", Teams names their own tenant, and such people get no reply",
    ));
    Ok(())
}

async fn try_messages(mut chat: TrialChat, watcher: &mut impl Watcher, stop: &CancellationToken) -> Result<()> {
    let result = async {
        chat.send_each()
            .await?
            .into_iter()
            .for_each(|tried| watcher.result(tried));
        let look = format!(
            "No probe can see how Teams shows them, so look at the chat. Each should have a citation, the second the labels {}, \
             and the text\n\"a_b_c, *d*, [e](f), <g> and 2 # 3\", with no backslash.",
            chat.label_names().iter().join(" and ")
        );
        if chat.is_empty() || stop.run_until_cancelled(watcher.pause(&look)).await.is_none() {
            return Ok(());
        }
        let (edited, recalled) = (chat.edit_text().await, chat.edit().await?);
        let is_recalled = recalled.as_ref().is_some_and(|tried| tried.verdict == Severity::Good);
        edited
            .into_iter()
            .chain(recalled)
            .for_each(|tried| watcher.result(tried));
        if is_recalled {
            let look = "The first message should now say that the answer is no longer available. If no citation or label is left on it, on \
                        the desktop and on a phone,\nyou may set `recall = \"edit\"` under [teams].";
            stop.run_until_cancelled(watcher.pause(look)).await;
        }
        anyhow::Ok(())
    };
    let result = result.await;
    chat.delete_all()
        .await
        .into_iter()
        .for_each(|tried| watcher.result(tried));
    result
}

async fn try_rosters(teams: &Teams, bot: &Bot, watcher: &mut impl Watcher) -> Result<()> {
    let mut rooms = bot.rooms().await?;
    if !rooms.iter().any(|room| room.id.starts_with("19:meeting_")) {
        let fix = "not tried. Mention the bot in the chat of a meeting, and of each kind of channel that you use, and run this again";
        watcher.result(Tried::note("Roster of a meeting", fix));
    }
    if rooms.len() > MOST_ROOMS {
        watcher.result(Tried::note(
            "Roster",
            format!("{MOST_ROOMS} of the {} rooms are tried", rooms.len()),
        ));
        // One room of each team or chat comes before a second of any.
        let mut seen = std::collections::HashSet::new();
        rooms.sort_by_cached_key(|room| !seen.insert(room.membership().to_owned()));
    }
    let tries = stream::iter(rooms.iter().take(MOST_ROOMS)).map(async |room| {
        let name = bot.store().people.name_of(&room.id).await.ok().flatten();
        teams.try_roster(room, name.as_ref().unwrap_or(&room.id)).await
    });
    let mut tries = tries.buffered(ROOMS_AT_ONCE);
    while let Some(tried) = tries.next().await {
        watcher.result(tried);
    }
    Ok(())
}

async fn try_services(app: &AppState, person: UserId, watcher: &mut impl Watcher) -> Result<()> {
    let config = app.library.config();
    let connectors = Connectors::default();
    for source in &config.sources {
        let connector = connectors.open(&config, source, &(&app.store).into(), || app.library.tenant())?;
        for mut tried in connector.trial().await {
            tried.detail = format!("in {}, {}", source.name, tried.detail);
            watcher.result(tried);
        }
    }
    if config.purview.enabled {
        let all = purview::trial::try_each_call(app.library.tenant()?, Some(person)).await;
        all.into_iter().for_each(|tried| watcher.result(tried));
    }
    Ok(())
}
