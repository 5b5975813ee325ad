//! One model: text in, a vector or a logit out.

use std::{fs, path::Path};

use anyhow::{Context, Result, anyhow};
use tokenizers::{EncodeOptions, Inputs, Override, Tokenizer, TruncationParams};

use crate::{
    bert::{Bert, Family, Shape},
    layers::{Rows, add},
    weights::{Tensor, Weights},
};

const MAX_TOKENS: usize = 320;

pub struct Encoder {
    model: Bert,
    tokenizer: Tokenizer,
    options: EncodeOptions,
    weights: Weights,
    words: Tensor<f32>,
    positions: Vec<f32>,
    token_types: Vec<f32>,
}

impl Encoder {
    pub fn load(folder: &Path) -> Result<Self> {
        let shape: Shape = serde_json::from_slice(&fs::read(folder.join("config.json"))?)?;
        let weights = Weights::open(&folder.join("model.safetensors"))?;
        let mut options = EncodeOptions::default();
        options.encode_special_tokens = true;
        options.padding = Override::Off;
        let mut truncation = TruncationParams::default();
        truncation.max_length = MAX_TOKENS;
        options.truncation = Override::With(truncation);

        let first_position = if shape.family == Family::Bert { 0 } else { 2 };
        let mut positions = vec![0.0; MAX_TOKENS * shape.hidden_size];
        weights.read_rows(
            weights.find("embeddings.position_embeddings.weight")?,
            first_position,
            &mut positions,
        )?;
        let token_types = match shape.family {
            Family::Bert | Family::XlmRoberta => weights.read("embeddings.token_type_embeddings.weight")?.0,
            Family::Mpnet => vec![],
        };
        Ok(Self {
            model: Bert::load(&weights, &shape)?,
            tokenizer: tokenizers::from_file(folder.join("tokenizer.json")).map_err(|error| anyhow!(error))?,
            options,
            words: weights.find("embeddings.word_embeddings.weight")?,
            positions,
            token_types,
            weights,
        })
    }

    /// The mean of the tokens' states, at unit length.
    pub fn embed(&self, text: &str) -> Result<Vec<f32>> {
        let mut sum = vec![0.0; self.words.columns];
        for state in self.model.states(self.embeddings(text)?)?.iter() {
            add(&mut sum, state);
        }
        let length = sum
            .iter()
            .map(|value| value * value)
            .sum::<f32>()
            .sqrt()
            .max(f32::EPSILON);
        Ok(sum.into_iter().map(|value| value / length).collect())
    }

    pub fn classify(&self, question: &str, passage: &str) -> Result<f32> {
        self.model.logit(self.embeddings((question, passage))?)
    }

    /// Whether the vocabulary has the word in one piece.
    pub fn has_word(&self, word: &str) -> bool {
        let length = |text: &str| Some(self.tokenizer.encode(text, &self.options).wait().ok()?.pop()?.len());
        // "a" is one piece in every vocabulary, and has the same special tokens around it.
        length(word) == length("a")
    }

    /// Each token's word, type and position embeddings, summed.
    ///
    /// One unpadded sequence a call: no mask is needed, and a score never depends on its neighbours.
    fn embeddings(&self, text: impl Into<Inputs>) -> Result<Rows> {
        let encoded = self
            .tokenizer
            .encode(text, &self.options)
            .wait()
            .ok()
            .and_then(|mut batch| batch.pop());
        let encoded = encoded.context("the tokenizer failed")?;
        let mut input = Rows::zeros(encoded.len(), self.words.columns);
        for (index, (row, &id)) in input.iter_mut().zip(encoded.ids()).enumerate() {
            self.weights.read_rows(self.words, id as usize, row)?;
            let kind = encoded
                .type_ids()
                .and_then(|types| types.get(index))
                .map_or(0, |&kind| kind.into());
            // XLM-R has a single token type, and MPNet none.
            add(
                row,
                self.token_types
                    .chunks(self.words.columns)
                    .cycle()
                    .nth(kind)
                    .unwrap_or_default(),
            );
        }
        add(&mut input.values, &self.positions);
        Ok(input)
    }
}
