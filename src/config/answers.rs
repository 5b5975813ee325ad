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
    /// By the language of most documents.
    #[default]
    Auto,
    English,
    Small,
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
    /// A label, or [`Self::UNLABELLED`].
    pub ceiling: LabelName,
    #[serde(default)]
    pub auth: LlmAuth,
    /// For all of one question's calls together.
    #[serde(default = "Llm::default_timeout")]
    pub timeout_seconds: u32,
    pub tokens_per_day: Option<u64>,
    /// Sent as it is, since the values differ by server and by model.
    pub reasoning_effort: Option<String>,
}

impl Llm {
    pub const UNLABELLED: &str = "unlabelled";

    pub fn new(url: SecureUrl, model: String, ceiling: &str) -> Self {
        Self {
            url,
            model,
            ceiling: LabelName::new(0..0, ceiling.into()),
            auth: LlmAuth::default(),
            timeout_seconds: Self::default_timeout(),
            tokens_per_day: None,
            reasoning_effort: None,
        }
    }

    /// The most sensitive label that may go to the model. Absent if none may.
    pub fn ceiling_label(&self) -> Option<&LabelName> {
        let is = |word: &str| self.ceiling.get_ref().eq_ignore_ascii_case(word);
        Some(&self.ceiling).filter(|_| !is(Self::UNLABELLED) && !is("unlabeled"))
    }

    fn default_timeout() -> u32 {
        30
    }
}

impl Answers {
    /// The language model, if the engine uses it.
    pub fn llm_in_use(&self) -> Option<&Llm> {
        self.llm.as_ref().filter(|_| self.engine == Engine::Llm)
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
