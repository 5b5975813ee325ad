//! The `[bot]` table: what the bot is called, and what it says of itself.

use std::path::PathBuf;

use citewell_core::text::utf16_len;
use serde::Deserialize;

/// These are Teams' limits. One of its twelve commands is `help`.
const LONGEST_NAME: usize = 30;
const MAX_EXAMPLES: usize = 11;
const LONGEST_EXAMPLE: usize = 128;
const LONGEST_TEXT: usize = 2000;

/// All of its text is plain.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Bot {
    name: Option<String>,
    welcome: Option<String>,
    examples: Vec<String>,
    contact: Option<String>,
    pub color_icon: Option<PathBuf>,
    pub outline_icon: Option<PathBuf>,
    en: Translation,
    es: Translation,
    fr: Translation,
    de: Translation,
}

/// Whatever it lacks comes from `[bot]` itself.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Translation {
    name: Option<String>,
    welcome: Option<String>,
    examples: Option<Vec<String>>,
    contact: Option<String>,
}

/// The bot in one language.
#[derive(Clone, Copy)]
pub struct Identity<'a> {
    pub name: &'a str,
    pub welcome: Option<&'a str>,
    pub examples: &'a [String],
    /// Whom to ask when there is no answer.
    pub contact: Option<&'a str>,
}

impl Default for Identity<'_> {
    fn default() -> Self {
        Self {
            name: Bot::DEFAULT_NAME,
            welcome: None,
            examples: &[],
            contact: None,
        }
    }
}

impl Bot {
    pub const DEFAULT_NAME: &str = "Citewell";

    /// Takes a language's tag, such as `de` or `es-MX`.
    pub fn identity(&self, tag: &str) -> Identity<'_> {
        let own = match tag.split('-').next() {
            Some("es") => &self.es,
            Some("fr") => &self.fr,
            Some("de") => &self.de,
            _ => &self.en,
        };
        Identity {
            name: own
                .name
                .as_deref()
                .or(self.name.as_deref())
                .unwrap_or(Self::DEFAULT_NAME),
            welcome: own.welcome.as_deref().or(self.welcome.as_deref()),
            examples: own.examples.as_ref().unwrap_or(&self.examples),
            contact: own.contact.as_deref().or(self.contact.as_deref()),
        }
    }

    pub(super) fn check(&self) -> Result<(), String> {
        for identity in ["en", "es", "fr", "de"].map(|tag| self.identity(tag)) {
            if identity.examples.len() > MAX_EXAMPLES {
                return Err(format!("the bot has too many `examples`: keep at most {MAX_EXAMPLES}"));
            }
            let mut texts = vec![("name", identity.name, LONGEST_NAME)];
            texts.extend(identity.welcome.map(|text| ("welcome", text, LONGEST_TEXT)));
            texts.extend(identity.contact.map(|text| ("contact", text, LONGEST_TEXT)));
            texts.extend(
                identity
                    .examples
                    .iter()
                    .map(|text| ("examples", text.as_str(), LONGEST_EXAMPLE)),
            );
            for (key, text, limit) in texts {
                if text.trim().is_empty() || utf16_len(text) > limit {
                    return Err(format!("a text in the bot's `{key}` must have 1 to {limit} characters"));
                }
            }
        }
        Ok(())
    }
}
