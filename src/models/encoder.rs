//! One model: text in, a vector or a logit out.

use std::{fs, path::Path, sync::Arc};

use anyhow::{Context, Result, anyhow};
use rten::{ModelOptions, RunOptions, ThreadPool, Value};
use tokenizers::{EncodeOptions, Inputs, Override, Tokenizer, TruncationParams};

use super::{
    DIMENSIONS,
    graph::{self, Shape},
    weights::{Tensor, Weights},
};

const MAX_TOKENS: usize = 320;

pub struct Encoder {
    model: rten::Model,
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
        let heads = [
            ["pooler.dense", "classifier"],
            ["classifier.dense", "classifier.out_proj"],
        ];
        let head = heads
            .into_iter()
            .find(|[_, last]| weights.find::<f32>(&format!("{last}.weight")).is_ok());
        let model = ModelOptions::with_all_ops()
            .prepack_weights(true)
            .load(graph::write(&weights, &shape, head)?)?;

        let mut options = EncodeOptions::default();
        options.encode_special_tokens = true;
        options.padding = Override::Off;
        let mut truncation = TruncationParams::default();
        truncation.max_length = MAX_TOKENS;
        options.truncation = Override::With(truncation);

        let first_position = if shape.model_type.ends_with("roberta") { 2 } else { 0 };
        let mut positions = vec![0.0; MAX_TOKENS * DIMENSIONS];
        weights.read_rows(
            weights.find("embeddings.position_embeddings.weight")?,
            first_position,
            &mut positions,
        )?;
        Ok(Self {
            model,
            tokenizer: tokenizers::from_file(folder.join("tokenizer.json")).map_err(|error| anyhow!(error))?,
            options,
            words: weights.find("embeddings.word_embeddings.weight")?,
            positions,
            token_types: weights.read("embeddings.token_type_embeddings.weight")?.0,
            weights,
        })
    }

    /// The mean of the tokens' states, at unit length.
    pub fn embed(&self, text: &str, pool: Arc<ThreadPool>) -> Result<Vec<f32>> {
        let mut sum = vec![0.0; DIMENSIONS];
        for state in self.run(text, pool)?.chunks(DIMENSIONS) {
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

    pub fn classify(&self, question: &str, passage: &str, pool: Arc<ThreadPool>) -> Result<f32> {
        self.run((question, passage), pool)?
            .first()
            .copied()
            .context("the reranker gave no score")
    }

    /// Whether the vocabulary has the word in one piece.
    pub fn has_word(&self, word: &str) -> bool {
        let length = |text: &str| Some(self.tokenizer.encode(text, &self.options).wait().ok()?.pop()?.len());
        // "a" is one piece in every vocabulary, and has the same special tokens around it.
        length(word) == length("a")
    }

    /// One unpadded sequence a call: no mask is needed, and a score never depends on its neighbours.
    fn run(&self, text: impl Into<Inputs>, pool: Arc<ThreadPool>) -> Result<Vec<f32>> {
        let encoded = self
            .tokenizer
            .encode(text, &self.options)
            .wait()
            .ok()
            .and_then(|mut batch| batch.pop());
        let encoded = encoded.context("the tokenizer failed")?;
        let mut input = vec![0.0; encoded.len() * DIMENSIONS];
        for (place, (row, &id)) in input.chunks_mut(DIMENSIONS).zip(encoded.ids()).enumerate() {
            self.weights.read_rows(self.words, id as usize, row)?;
            let kind = encoded
                .type_ids()
                .and_then(|types| types.get(place))
                .map_or(0, |&kind| kind.into());
            // XLM-R has a single token type.
            add(
                row,
                self.token_types
                    .chunks(DIMENSIONS)
                    .cycle()
                    .nth(kind)
                    .unwrap_or_default(),
            );
        }
        add(&mut input, &self.positions);
        let input = Value::from_shape([1, encoded.len(), DIMENSIONS], input)?;
        let output = self
            .model
            .run_one(input.into(), Some(RunOptions::default().with_thread_pool(Some(pool))))?;
        Ok(output.into_shape_vec::<f32, 3>()?.1)
    }
}

fn add(sum: &mut [f32], values: &[f32]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}
