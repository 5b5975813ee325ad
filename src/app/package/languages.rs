//! The package's languages: those built in, and the operator's own files on top of them.

use std::{collections::BTreeMap, fs};

use anyhow::Result;
use citewell_core::text;
use serde_json::{Map, Value};

use super::TEMPLATES;
use crate::config::Config;

pub const KEYS: &str = "localizationKeys";

/// Each language's file, by tag.
pub type Languages = BTreeMap<String, Map<String, Value>>;

/// A file for a built-in language needs only the strings that it changes.
pub fn load(config: &Config) -> Result<Languages> {
    let mut languages = Languages::new();
    for file in TEMPLATES
        .get_dir("languages")
        .into_iter()
        .flat_map(|folder| folder.files())
    {
        languages.insert(
            file.path().file_stem().unwrap_or_default().to_string_lossy().into(),
            serde_json::from_slice(file.contents())?,
        );
    }
    let Some(folder) = &config.package.languages else {
        return Ok(languages);
    };
    let schema = languages.get("en").and_then(|english| english.get("$schema")).cloned();
    for entry in
        fs::read_dir(folder).map_err(|error| config.error(format!("`languages` {}: {error}", folder.display())))?
    {
        let path = entry?.path();
        if !path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
        {
            continue;
        }
        let refuse =
            |problem: &dyn std::fmt::Display| config.error(format!("`languages` {}: {problem}", path.display()));
        let tag = path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .parse::<unic_langid::LanguageIdentifier>();
        let tag = tag
            .ok()
            .filter(|tag| tag.language.as_str().len() <= 3)
            .ok_or_else(|| refuse(&"name it after its language, such as pt-BR.json"))?;
        let own: Map<String, Value> =
            serde_json::from_str(&text::decode(&fs::read(&path)?)).map_err(|error| refuse(&error))?;
        let language = languages.entry(tag.to_string()).or_default();
        for (key, value) in own {
            match (language.get_mut(&key), value) {
                (Some(Value::Object(known)), Value::Object(changed)) => known.extend(changed),
                (_, value) => drop(language.insert(key, value)),
            }
        }
        language.extend(schema.clone().map(|schema| ("$schema".to_owned(), schema)));
    }
    Ok(languages)
}

/// The manifest's own name and description are the English ones.
pub fn word_manifest(manifest: &mut Map<String, Value>, languages: &Languages) {
    for (key, text) in languages.get("en").into_iter().flatten() {
        if let Some(field) = key
            .split_once('.')
            .and_then(|(group, field)| manifest.get_mut(group)?.get_mut(field))
        {
            *field = text.clone();
        }
    }
}
