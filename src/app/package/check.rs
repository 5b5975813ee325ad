//! What Microsoft's validator misses, or would refuse with less help.

use citewell_core::text::utf16_len;
use serde_json::Value;

use super::{
    Files,
    languages::{KEYS, Languages},
};
use crate::front::copilot::OPERATIONS;

/// Every string of a language file, and how long it may be where it is used.
const LIMITS: [(&str, usize); 6] = [
    ("name.short", 30),
    ("name.full", 100),
    ("description.short", 80),
    ("description.full", 4000),
    ("bots[0].commandLists[0].commands[0].description", 128),
    ("bots[0].commandLists[1].commands[0].description", 128),
];
const KEY_LIMITS: [(&str, usize); 12] = [
    ("agent_name", 100),
    ("agent_description", 1000),
    ("plugin_name", 20),
    ("plugin_description", 100),
    ("report_title", 4000),
    ("report_body", 4000),
    ("starter_ask_title", 4000),
    ("starter_ask_text", 4000),
    ("starter_find_title", 4000),
    ("starter_find_text", 4000),
    ("starter_report_title", 4000),
    ("starter_report_text", 4000),
];

pub fn limit(key: &str) -> Option<usize> {
    LIMITS
        .iter()
        .chain(&KEY_LIMITS)
        .find(|(known, _)| *known == key)
        .map(|(_, limit)| *limit)
}

pub fn package(files: &Files, languages: &Languages) -> Result<(), String> {
    let everything: String = files.values().map(Value::to_string).collect();
    let mut used = everything
        .split("\"[[")
        .skip(1)
        .filter_map(|rest| Some(rest.split_once("]]\"")?.0));
    if let Some(key) = used.find(|key| !KEY_LIMITS.iter().any(|(known, _)| known == key)) {
        return Err(format!("a template uses [[{key}]], which no language file has"));
    }
    let functions = files
        .get("plugin.json")
        .and_then(|plugin| plugin.get("functions")?.as_array())
        .into_iter()
        .flatten();
    if let Some(name) = functions
        .filter_map(|function| function.get("name"))
        .find(|name| !OPERATIONS.iter().any(|tool| *name == tool.name))
    {
        return Err(format!("the plugin has a function {name}, but there is no such tool"));
    }
    for (tag, language) in languages {
        let own = language
            .iter()
            .filter(|(key, _)| !["$schema", KEYS].contains(&key.as_str()))
            .collect();
        let keys = language
            .get(KEYS)
            .and_then(Value::as_object)
            .into_iter()
            .flatten()
            .collect();
        let checked = strings(own, &LIMITS, true).and_then(|()| strings(keys, &KEY_LIMITS, !files.is_empty()));
        checked.map_err(|problem| format!("`languages`, {tag}.json: {problem}"))?;
    }
    Ok(())
}

fn strings(found: Vec<(&String, &Value)>, limits: &[(&str, usize)], all_needed: bool) -> Result<(), String> {
    for (key, text) in &found {
        let Some((_, limit)) = limits.iter().find(|(known, _)| known == key) else {
            let known: Vec<_> = limits.iter().map(|(key, _)| *key).collect();
            return Err(format!("`{key}` is not a key here: use one of {}", known.join(", ")));
        };
        match text.as_str().map(|text| utf16_len(text.trim())) {
            None | Some(0) => return Err(format!("`{key}` has no text: give it a translation")),
            Some(length) if length > *limit => {
                return Err(format!("`{key}` has {length} characters: shorten it to {limit}"));
            }
            Some(_) => {}
        }
    }
    match limits
        .iter()
        .find(|(key, _)| all_needed && !key.starts_with("bots[") && !found.iter().any(|(present, _)| present == key))
    {
        Some((key, _)) => Err(format!("`{key}` is missing: add its translation")),
        None => Ok(()),
    }
}
