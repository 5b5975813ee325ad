//! Puts the organisation's own name, icons and examples into the package.

use anyhow::Result;
use citewell_core::text::{shorten, tidy};
use serde_json::{Map, Value, json};

use super::{
    asset, check,
    languages::{KEYS, Languages},
};
use crate::config::{Bot, Config};

const PNG_START: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";

pub fn rename(languages: &mut Languages, bot: &Bot) {
    for (tag, language) in languages {
        let identity = bot.identity(tag);
        rename_in(language, identity.name);
        if let Some(Value::Object(keys)) = language.get_mut(KEYS) {
            rename_in(keys, identity.name);
            keys.extend(
                identity
                    .examples
                    .first()
                    .map(|example| ("starter_ask_text".into(), tidy(example).into())),
            );
        }
    }
}

fn rename_in(strings: &mut Map<String, Value>, name: &str) {
    for (key, value) in strings {
        if let Some(text) = value
            .as_str()
            .filter(|text| name != Bot::DEFAULT_NAME && text.contains(Bot::DEFAULT_NAME))
        {
            let renamed = text.replace(Bot::DEFAULT_NAME, &tidy(name));
            *value = shorten(&renamed, check::limit(key).unwrap_or(usize::MAX)).into();
        }
    }
}

pub fn rename_agent(mut agent: Map<String, Value>, bot: &Bot) -> Map<String, Value> {
    rename_in(&mut agent, bot.identity("en").name);
    agent
}

/// Each example follows `help` in each list of commands. The manifest has as many as English has.
pub fn add_starters(manifest: &mut Map<String, Value>, languages: &mut Languages, bot: &Bot) {
    let english = bot.identity("en");
    let lists = manifest
        .get_mut("bots")
        .and_then(|bots| bots.pointer_mut("/0/commandLists")?.as_array_mut());
    for (list, commands) in lists.into_iter().flatten().enumerate() {
        let Some(Value::Array(commands)) = commands.get_mut("commands") else {
            continue;
        };
        for help in commands.iter_mut().filter_map(Value::as_object_mut) {
            rename_in(help, english.name);
        }
        for (index, example) in english.examples.iter().enumerate() {
            for (tag, language) in languages.iter_mut() {
                let own = tidy(bot.identity(tag).examples.get(index).unwrap_or(example));
                for field in ["title", "description", "prompt"] {
                    let key = format!("bots[0].commandLists[{list}].commands[{}].{field}", commands.len());
                    language.insert(key, own.clone().into());
                }
            }
            let example = tidy(example);
            commands.push(json!({ "title": example, "description": example, "type": "prompt", "prompt": example }));
        }
    }
}

/// Each file's name and bytes.
pub fn icons(config: &Config) -> Result<Vec<(&'static str, Vec<u8>)>> {
    let mut icons = Vec::new();
    for (name, key, own, side) in [
        ("color.png", "color_icon", &config.bot.color_icon, 192u32),
        ("outline.png", "outline_icon", &config.bot.outline_icon, 32),
    ] {
        let Some(file) = own else {
            icons.push((name, asset(name)?.to_vec()));
            continue;
        };
        let refuse = |problem: String| config.error(format!("`{key}` {}: {problem}", file.display()));
        let bytes = std::fs::read(file).map_err(|error| refuse(error.to_string()))?;
        if !bytes.starts_with(&[PNG_START, &side.to_be_bytes(), &side.to_be_bytes()].concat()) {
            Err(refuse(format!("Teams takes only a PNG of {side} by {side} pixels")))?;
        }
        icons.push((name, bytes));
    }
    Ok(icons)
}
