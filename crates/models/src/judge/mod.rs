//! The judge: one pass of Flan-T5, which generates nothing, says whether a passage answers and which sentence does.

mod t5;

use std::{fs, path::Path, sync::Arc};

use anyhow::{Context, Result, anyhow};
use tokenizers::{EncodeOptions, Override, Tokenizer};

use self::t5::T5;
use crate::{
    JudgeSize, ModelCache,
    cores::{self, Work},
    published::CONVERTED,
    weights::Weights,
};

/// The thresholds in `answer::tuning` belong to this wording. Shorter wordings are faster, but give more wrong answers.
const PROMPT: &str = r#"Read this and answer the question. If the question is unanswerable, say "unanswerable"."#;
/// The token with which "unanswerable" begins.
const UNANSWERABLE: usize = 73;
const END_OF_TEXT: u32 = 1;
/// Of the prompt and the passage together. The question comes after them, and is never crowded out.
const MAX_PASSAGE_TOKENS: usize = 400;
const MAX_QUESTION_TOKENS: usize = 100;

pub struct Judge {
    size: JudgeSize,
    model: T5,
    tokenizer: Tokenizer,
    options: EncodeOptions,
}

#[derive(Clone, Debug)]
pub struct Reading {
    /// The log-odds that the model's reply would be an answer, and not "unanswerable".
    pub verdict: f32,
    /// Each sentence's share of the model's attention. They add up to 1.
    pub shares: Vec<f32>,
}

impl Judge {
    pub async fn load(cache: &ModelCache, size: JudgeSize) -> Result<Arc<Self>> {
        let folder = cache.folder(size.model());
        tokio::task::spawn_blocking(move || Self::open(&folder, size).map(Arc::new)).await?
    }

    fn open(folder: &Path, size: JudgeSize) -> Result<Self> {
        let shape = serde_json::from_slice(&fs::read(folder.join("config.json"))?)?;
        let tokenizer = tokenizers::from_file(folder.join("tokenizer.json")).map_err(|error| anyhow!(error))?;
        let mut options = EncodeOptions::default();
        options.add_special_tokens = false;
        // A document's `</s>` is text.
        options.encode_special_tokens = true;
        options.padding = Override::Off;
        options.truncation = Override::Off;
        Ok(Self {
            size,
            model: T5::load(Weights::open(&folder.join(CONVERTED))?, &shape)?,
            tokenizer,
            options,
        })
    }

    pub fn size(&self) -> JudgeSize {
        self.size
    }

    /// `context` says where the sentences stand: the document's title and their heading.
    pub async fn read(self: &Arc<Self>, question: String, context: String, sentences: Vec<String>) -> Result<Reading> {
        let judge = self.clone();
        cores::run(Work::Long, move || judge.read_now(&question, &context, &sentences)).await
    }

    fn read_now(&self, question: &str, context: &str, sentences: &[String]) -> Result<Reading> {
        // Tokenised piece by piece, which tells which tokens are which sentence.
        let mut tokens = Vec::new();
        let mut append = |text: &str| {
            let start = tokens.len();
            tokens.extend(self.tokenise(text)?);
            tokens.truncate(MAX_PASSAGE_TOKENS);
            anyhow::Ok(start..tokens.len())
        };
        append(&format!("{PROMPT} {context}:"))?;
        let spans = sentences
            .iter()
            .map(|sentence| append(sentence))
            .collect::<Result<Vec<_>>>()?;
        let asked = self.tokenise(&format!("{}?", question.trim_end_matches(['?', '.', ' '])))?;
        tokens.extend(asked.iter().skip(asked.len().saturating_sub(MAX_QUESTION_TOKENS)));
        tokens.push(END_OF_TEXT);

        let step = self.model.first_step(&tokens)?;
        let mut shares = vec![0.0; spans.len()];
        for head in step
            .attention
            .iter()
            .rev()
            .take(self.pointing_layers())
            .flat_map(|layer| layer.iter())
        {
            for (share, span) in shares.iter_mut().zip(&spans) {
                *share += head.get(span.clone()).unwrap_or_default().iter().sum::<f32>();
            }
        }
        let total = shares.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        Ok(Reading {
            verdict: verdict(step.logits)?,
            shares: shares.iter().map(|share| share / total).collect(),
        })
    }

    /// Only the decoder's last layers attend to the answer.
    fn pointing_layers(&self) -> usize {
        match self.size {
            JudgeSize::Large => 4,
            JudgeSize::Small => 3,
        }
    }

    fn tokenise(&self, text: &str) -> Result<Vec<u32>> {
        let encoded = self
            .tokenizer
            .encode(text, &self.options)
            .wait()
            .ok()
            .and_then(|mut batch| batch.pop());
        Ok(encoded.context("the tokenizer failed")?.ids().to_vec())
    }
}

fn verdict(mut logits: Vec<f32>) -> Result<f32> {
    let refusal = logits.get_mut(UNANSWERABLE).context("the vocabulary is too small")?;
    let refusal = std::mem::replace(refusal, f32::NEG_INFINITY);
    let highest = logits.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    Ok(highest + logits.iter().map(|logit| (logit - highest).exp()).sum::<f32>().ln() - refusal)
}
