//! An encoder of the BERT family, from the weights as they are published.

use anyhow::{Context, Result};
use rayon::prelude::*;
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Sum, SumSquareSub};
use serde::Deserialize;

use crate::{
    layers::{Attention, Layer, Linear, Quantised, RelativePositions, Rows},
    weights::Weights,
};

/// The names of a classifier's two layers, in BERT and in XLM-R.
const CLASSIFIERS: [[&str; 2]; 2] = [
    ["pooler.dense", "classifier"],
    ["classifier.dense", "classifier.out_proj"],
];

/// The model's `config.json`.
#[derive(Deserialize)]
pub struct Shape {
    #[serde(rename = "model_type")]
    pub family: Family,
    pub hidden_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    layer_norm_eps: f32,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Family {
    Bert,
    XlmRoberta,
    Mpnet,
}

impl Family {
    /// The names of the query, key, value and output layers of the attention, and of the norm after it.
    fn attention_names(self) -> [&'static str; 5] {
        match self {
            Self::Bert | Self::XlmRoberta => [
                "self.query",
                "self.key",
                "self.value",
                "output.dense",
                "output.LayerNorm",
            ],
            Self::Mpnet => ["attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"],
        }
    }

    /// A few of MPNet's tokens have values so large that one step for all would flatten the others.
    fn quantise(self, rows: &Rows) -> Quantised {
        match self {
            Self::Bert | Self::XlmRoberta => Quantised::per_tensor(rows),
            Self::Mpnet => Quantised::per_token(rows),
        }
    }
}

pub struct Bert {
    family: Family,
    positions: Option<RelativePositions>,
    input_norm: Norm,
    layers: Vec<EncoderLayer>,
    classifier: Option<[ExactLinear; 2]>,
}

impl Bert {
    pub fn load(weights: &Weights, shape: &Shape) -> Result<Self> {
        let layers = (0..shape.num_hidden_layers)
            .into_par_iter()
            .map(|number| EncoderLayer::load(weights, shape, number));
        let classifier = CLASSIFIERS
            .into_iter()
            .find(|[_, last]| weights.find::<f32>(&format!("{last}.weight")).is_ok())
            .map(|[first, last]| anyhow::Ok([ExactLinear::load(weights, first)?, ExactLinear::load(weights, last)?]));
        let positions = (shape.family == Family::Mpnet)
            .then(|| RelativePositions::load(weights, "encoder.relative_attention_bias.weight"));
        Ok(Self {
            family: shape.family,
            positions: positions.transpose()?,
            input_norm: Norm::load(weights, shape, "embeddings.LayerNorm")?,
            layers: layers.collect::<Result<_>>()?,
            classifier: classifier.transpose()?,
        })
    }

    /// Each token's state, from its summed embeddings.
    pub fn states(&self, embeddings: Rows) -> Result<Rows> {
        self.through(&self.layers, embeddings)
    }

    pub fn logit(&self, embeddings: Rows) -> Result<f32> {
        let [pool, classify] = self.classifier.as_ref().context("the model has no classifier")?;
        let (last, earlier) = self.layers.split_last().context("the model has no layers")?;
        let state = self.through(earlier, embeddings)?;
        // The classifier reads the first token alone, so the last layer need not work out the others.
        let first = state.first();
        let attended = last
            .attention
            .apply(&self.family.quantise(&first), &self.family.quantise(&state), &[])?;
        let first = last.finish(&first, &attended)?;
        let pooled: Vec<_> = pool.apply(&first.values).map(f32::tanh).collect();
        classify.apply(&pooled).next().context("the classifier has no output")
    }

    fn through(&self, layers: &[EncoderLayer], embeddings: Rows) -> Result<Rows> {
        let biases = match &self.positions {
            Some(positions) => positions.biases(embeddings.count())?,
            None => vec![],
        };
        let mut state = self.input_norm.apply(embeddings);
        for layer in layers {
            let tokens = self.family.quantise(&state);
            state = layer.finish(&state, &layer.attention.apply(&tokens, &tokens, &biases)?)?;
        }
        Ok(state)
    }
}

struct EncoderLayer {
    family: Family,
    attention: Attention,
    after_attention: Output,
    intermediate: Linear,
    output: Output,
}

impl EncoderLayer {
    fn load(weights: &Weights, shape: &Shape, number: usize) -> Result<Self> {
        let name = format!("encoder.layer.{number}");
        let layer = |part: &str| Layer::published(weights, &format!("{name}.{part}"));
        let head_size = shape.hidden_size / shape.num_attention_heads;
        let norm = |part: &str| Norm::load(weights, shape, &format!("{name}.{part}"));
        let [query, key, value, projection, attention_norm] =
            shape.family.attention_names().map(|part| format!("attention.{part}"));
        Ok(Self {
            family: shape.family,
            attention: Attention::new(
                layer(&query)?,
                layer(&key)?,
                layer(&value)?,
                shape.num_attention_heads,
                (head_size as f32).sqrt().recip(),
            ),
            after_attention: Output {
                linear: Linear::new(layer(&projection)?),
                norm: norm(&attention_norm)?,
            },
            intermediate: Linear::new(layer("intermediate.dense")?),
            output: Output {
                linear: Linear::new(layer("output.dense")?),
                norm: norm("output.LayerNorm")?,
            },
        })
    }

    /// All that follows the attention.
    fn finish(&self, state: &Rows, attended: &Rows) -> Result<Rows> {
        let state = self.after_attention.apply(&self.family.quantise(attended), state)?;
        let input = self.family.quantise(&state);
        let hidden = self.intermediate.map_blocks(|block| {
            let mut hidden = self.intermediate.apply_block(block, &input)?;
            Gelu {}.map_mut(&mut hidden.values);
            Ok(hidden)
        })?;
        self.output.apply(&self.family.quantise(&hidden), &state)
    }
}

/// Projects an update, adds it to the state and normalises.
struct Output {
    linear: Linear,
    norm: Norm,
}

impl Output {
    fn apply(&self, update: &Quantised, state: &Rows) -> Result<Rows> {
        let mut sum = self.linear.apply(update)?;
        sum.add(state);
        Ok(self.norm.apply(sum))
    }
}

/// Gives each row a mean of 0 and a variance of 1, then scales and shifts each column.
struct Norm {
    scales: Vec<f32>,
    biases: Vec<f32>,
    epsilon: f32,
}

impl Norm {
    fn load(weights: &Weights, shape: &Shape, name: &str) -> Result<Self> {
        Ok(Self {
            scales: weights.read(&format!("{name}.weight"))?.0,
            biases: weights.read(&format!("{name}.bias"))?.0,
            epsilon: shape.layer_norm_eps,
        })
    }

    fn apply(&self, mut rows: Rows) -> Rows {
        let width = rows.width as f32;
        for row in rows.iter_mut() {
            let mean = Sum::new(row).dispatch() / width;
            let variance = SumSquareSub::new(row, mean).dispatch() / width;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scales),
                element_bias: Some(&self.biases),
                ..NormalizeOptions::default()
            };
            Normalize::new_mut(row, options).dispatch();
        }
        rows
    }
}

/// A layer that keeps its floats, for one token.
struct ExactLinear {
    weights: Rows,
    biases: Vec<f32>,
}

impl ExactLinear {
    fn load(weights: &Weights, name: &str) -> Result<Self> {
        let (values, width) = weights.read(&format!("{name}.weight"))?;
        Ok(Self {
            weights: Rows { values, width },
            biases: weights.read(&format!("{name}.bias"))?.0,
        })
    }

    fn apply(&self, input: &[f32]) -> impl Iterator<Item = f32> {
        let dot = move |row: &[f32]| row.iter().zip(input).map(|(weight, value)| weight * value).sum::<f32>();
        self.weights
            .iter()
            .zip(&self.biases)
            .map(move |(row, bias)| dot(row) + bias)
    }
}
