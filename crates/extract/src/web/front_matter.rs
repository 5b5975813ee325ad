//! The settings at the top of a Markdown file, in YAML or TOML.

use yaml_rust2::{Yaml, YamlLoader};

/// What stands between the opening fences, and what follows them.
pub fn split(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start();
    let fence = ["---", "+++"]
        .into_iter()
        .find(|fence| text.lines().next().is_some_and(|line| line.trim_end() == *fence))?;
    let (front, body) = text.strip_prefix(fence)?.split_once(&format!("\n{fence}"))?;
    let first = front
        .lines()
        .map(str::trim)
        .find(|line| !line.is_empty() && !line.starts_with('#'))?;
    first
        .split_once([':', '='])
        .filter(|(key, _)| key.split_whitespace().count() <= 2)
        .map(|_| (front, body))
}

/// Each key with its value as text. Every entry is parsed apart, so that a slip in one costs no other its meaning.
pub fn settings<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<(String, String)> {
    let mut entries: Vec<(&str, String)> = Vec::new();
    for line in lines {
        if let Some((_, value)) = entries.last_mut().filter(|_| line.starts_with([' ', '\t', '-'])) {
            value.push('\n');
            value.push_str(&line.replace('\t', " "));
        } else if let Some((key, value)) = line.split_once([':', '=']) {
            entries.push((key.trim(), value.to_owned()));
        }
    }
    entries
        .into_iter()
        .filter_map(|(key, value)| Some((key.to_owned(), text_of(&value)?)))
        .collect()
}

/// A value that isn't valid YAML, such as `Leave: the rules`, is taken as it is written.
fn text_of(written: &str) -> Option<String> {
    let parsed = YamlLoader::load_from_str(&format!("value: {written}")).unwrap_or_default();
    let value = parsed.first().and_then(|entry| entry.as_hash()?.values().next());
    let text = match value.map(|value| value.as_vec().and_then(|list| list.first()).unwrap_or(value)) {
        Some(Yaml::String(text) | Yaml::Real(text)) => text.as_str(),
        Some(Yaml::Null) => "",
        _ => written
            .lines()
            .find(|line| !line.trim().is_empty())?
            .split(" #")
            .next()?,
    };
    let text = text.trim().trim_matches(['"', '\'', '“', '”', '‘', '’']);
    (!text.is_empty()).then(|| text.to_owned())
}

pub fn find(settings: &[(String, String)], key: &str) -> Option<String> {
    settings
        .iter()
        .find(|(name, _)| plain(name) == plain(key))
        .map(|(_, value)| value.clone())
}

pub fn has_key(line: &str, key: &str) -> bool {
    line.split_once([':', '='])
        .is_some_and(|(name, _)| plain(name) == plain(key))
}

/// Letter case, hyphens and underscores in a key don't matter.
fn plain(key: &str) -> String {
    key.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}
