//! The `[answers]` table.

use std::{collections::BTreeMap, path::PathBuf};

use serde::Deserialize;

use super::{LabelName, SecureUrl};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Answers {
    pub engine: Engine,
    pub models: ModelChoice,
    pub models_dir: Option<PathBuf>,
    pub judge: JudgeChoice,
    /// Looks at twice as many passages, and doesn't stop at the first that surely answers.
    pub thorough: bool,
    /// Acronyms, and what they stand for.
    pub glossary: BTreeMap<String, String>,
    pub llm: Option<Llm>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    Keyword,
    #[default]
    Local,
    Llm,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ModelChoice {
    /// By the languages of the documents.
    #[default]
    Auto,
    English,
    Multilingual,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum JudgeChoice {
    #[default]
    Large,
    Small,
    None,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Llm {
    pub url: SecureUrl,
    pub model: String,
    pub ceiling: LabelName,
    #[serde(default)]
    pub auth: LlmAuth,
    #[serde(default = "Llm::default_timeout")]
    pub timeout_seconds: u64,
}

impl Llm {
    fn default_timeout() -> u64 {
        20
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LlmAuth {
    /// `LLM_API_KEY`, if it is set.
    #[default]
    Key,
    /// A token for Azure OpenAI, got with the bot's own credential.
    Entra,
}
