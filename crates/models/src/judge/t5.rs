//! T5's encoder and the first step of its decoder.

use anyhow::Result;
use rayon::prelude::*;
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{ApproxGelu, Normalize, NormalizeOptions, SumSquare};
use serde::Deserialize;

use crate::{
    convert::{POSITION_TABLE, WORD_TABLE},
    layers::{Attended, Attention, Layer, Linear, Quantised, RelativePositions, Rows, multiply},
    weights::{Tensor, Weights},
};

const DECODER_START: u32 = 0;
const NORM_EPSILON: f32 = 1e-6;

/// The model's `config.json`.
#[derive(Deserialize)]
pub struct Shape {
    num_layers: usize,
    num_decoder_layers: usize,
    num_heads: usize,
}

pub struct T5 {
    /// Stays open, since the word table is read from it a row at a time.
    weights: Weights,
    words: Tensor<f32>,
    positions: RelativePositions,
    encoder: Vec<EncoderLayer>,
    encoder_norm: Norm,
    decoder: Vec<DecoderLayer>,
    decoder_norm: Norm,
    vocabulary: Linear,
}

pub struct FirstStep {
    /// For each token of the vocabulary.
    pub logits: Vec<f32>,
    /// For each decoder layer, how much each head attends to each input token.
    pub attention: Vec<Rows>,
}

impl T5 {
    pub fn load(weights: Weights, shape: &Shape) -> Result<Self> {
        let encoder = (0..shape.num_layers)
            .into_par_iter()
            .map(|number| EncoderLayer::load(&weights, number, shape.num_heads));
        let decoder = (0..shape.num_decoder_layers)
            .into_par_iter()
            .map(|number| DecoderLayer::load(&weights, number, shape.num_heads));
        Ok(Self {
            words: weights.find(WORD_TABLE)?,
            positions: RelativePositions::load(&weights, POSITION_TABLE)?,
            encoder: encoder.collect::<Result<_>>()?,
            encoder_norm: Norm::load(&weights, "encoder.final_layer_norm")?,
            decoder: decoder.collect::<Result<_>>()?,
            decoder_norm: Norm::load(&weights, "decoder.final_layer_norm")?,
            vocabulary: linear(&weights, "lm_head")?,
            weights,
        })
    }

    pub fn first_step(&self, tokens: &[u32]) -> Result<FirstStep> {
        let biases = self.positions.biases(tokens.len())?;
        let mut state = self.embed(tokens)?;
        for layer in &self.encoder {
            layer.apply(&mut state, &biases)?;
        }
        let encoded = Attended::new(&self.encoder_norm.apply(&state));

        let mut state = self.embed(&[DECODER_START])?;
        let mut attention = Vec::new();
        for layer in &self.decoder {
            attention.push(layer.apply(&mut state, &encoded)?);
        }
        Ok(FirstStep {
            logits: self.vocabulary.apply(&self.decoder_norm.quantised(&state))?.values,
            attention,
        })
    }

    fn embed(&self, tokens: &[u32]) -> Result<Rows> {
        let mut rows = Rows::zeros(tokens.len(), self.words.columns);
        for (row, &token) in rows.iter_mut().zip(tokens) {
            self.weights.read_rows(self.words, token as usize, row)?;
        }
        Ok(rows)
    }
}

struct EncoderLayer {
    norm: Norm,
    attention: Attention,
    output: Linear,
    feed_forward: FeedForward,
}

impl EncoderLayer {
    fn load(weights: &Weights, number: usize, heads: usize) -> Result<Self> {
        let name = format!("encoder.block.{number}.layer");
        let part = |part: &str| Layer::converted(weights, &format!("{name}.0.SelfAttention.{part}"));
        Ok(Self {
            norm: Norm::load(weights, &format!("{name}.0.layer_norm"))?,
            attention: Attention::new(part("q")?, part("k")?, part("v")?, heads, 1.0),
            output: Linear::new(part("o")?),
            feed_forward: FeedForward::load(weights, &format!("{name}.1"))?,
        })
    }

    /// `biases` has one matrix for each head.
    fn apply(&self, state: &mut Rows, biases: &[Rows]) -> Result<()> {
        let tokens = self.norm.quantised(state);
        let attended = self.attention.apply(&tokens, &tokens, biases)?;
        state.add(&self.output.apply(&Quantised::per_token(&attended))?);
        self.feed_forward.apply(state)
    }
}

struct DecoderLayer {
    own_norm: Norm,
    own_value: Linear,
    own_output: Linear,
    cross: CrossAttention,
    feed_forward: FeedForward,
}

impl DecoderLayer {
    fn load(weights: &Weights, number: usize, heads: usize) -> Result<Self> {
        let name = format!("decoder.block.{number}.layer");
        Ok(Self {
            own_norm: Norm::load(weights, &format!("{name}.0.layer_norm"))?,
            own_value: linear(weights, &format!("{name}.0.SelfAttention.v"))?,
            own_output: linear(weights, &format!("{name}.0.SelfAttention.o"))?,
            cross: CrossAttention::load(weights, &format!("{name}.1"), heads)?,
            feed_forward: FeedForward::load(weights, &format!("{name}.2"))?,
        })
    }

    /// Returns each head's attention to the encoded tokens.
    fn apply(&self, state: &mut Rows, encoded: &Attended) -> Result<Rows> {
        // A lone token attends only to itself, so it needs no query and no key.
        let own = self.own_value.apply(&self.own_norm.quantised(state))?;
        state.add(&self.own_output.apply(&Quantised::per_token(&own))?);
        let attention = self.cross.apply(state, encoded)?;
        self.feed_forward.apply(state)?;
        Ok(attention)
    }
}

/// With one query it is cheaper to project that, and the mixed tokens, than a key and a value for every token.
struct CrossAttention {
    norm: Norm,
    query: Linear,
    key_scales: Vec<f32>,
    /// The key weights, transposed, which project each head's query into the space of the encoded tokens.
    keys: Linear,
    /// For each head, from its mix of the tokens to its value.
    values: Linear,
    output: Linear,
}

impl CrossAttention {
    fn load(weights: &Weights, name: &str, heads: usize) -> Result<Self> {
        let part = |part: &str| Layer::converted(weights, &format!("{name}.EncDecAttention.{part}"));
        let key = part("k")?;
        Ok(Self {
            norm: Norm::load(weights, &format!("{name}.layer_norm"))?,
            query: Linear::new(part("q")?),
            keys: Linear::by_head(key.transposed_by_head(heads), heads),
            key_scales: key.scales,
            values: Linear::by_head(part("v")?, heads),
            output: Linear::new(part("o")?),
        })
    }

    /// Returns each head's attention to the encoded tokens.
    fn apply(&self, state: &mut Rows, encoded: &Attended) -> Result<Rows> {
        let mut query = self.query.apply(&self.norm.quantised(state))?;
        multiply(&mut query.values, &self.key_scales);
        let queries = Rows {
            values: apply_by_head(&self.keys, &query.values)?.values,
            width: state.width,
        };
        let attention = encoded.attention(&queries)?;
        let attended = apply_by_head(&self.values, &encoded.mix(&attention)?.values)?;
        state.add(&self.output.apply(&Quantised::per_token(&attended))?);
        Ok(attention)
    }
}

/// Applies each head's block to that head's part of `inputs`. The outputs come as one row.
fn apply_by_head(layer: &Linear, inputs: &[f32]) -> Result<Rows> {
    let size = inputs.len() / layer.blocks();
    layer.map_blocks(|head| {
        let part = inputs.chunks(size).nth(head).unwrap_or_default();
        layer.apply_block(head, &Quantised::per_row(part, size))
    })
}

struct FeedForward {
    norm: Norm,
    gates: Linear,
    inputs: Linear,
    output: Linear,
}

impl FeedForward {
    fn load(weights: &Weights, name: &str) -> Result<Self> {
        let part = |part: &str| Layer::converted(weights, &format!("{name}.DenseReluDense.{part}"));
        Ok(Self {
            norm: Norm::load(weights, &format!("{name}.layer_norm"))?,
            gates: Linear::new(part("wi_0")?),
            inputs: Linear::new(part("wi_1")?),
            output: Linear::new(part("wo")?),
        })
    }

    fn apply(&self, state: &mut Rows) -> Result<()> {
        let normal = self.norm.quantised(state);
        let hidden = self.gates.map_blocks(|block| {
            let mut hidden = self.gates.apply_block(block, &normal)?;
            ApproxGelu {}.map_mut(&mut hidden.values);
            multiply(&mut hidden.values, &self.inputs.apply_block(block, &normal)?.values);
            Ok(hidden)
        })?;
        state.add(&self.output.apply(&Quantised::per_token(&hidden))?);
        Ok(())
    }
}

/// Divides each row by its root mean square, then scales each column.
struct Norm(Vec<f32>);

impl Norm {
    fn load(weights: &Weights, name: &str) -> Result<Self> {
        Ok(Self(weights.read(&format!("{name}.weight"))?.0))
    }

    fn apply(&self, rows: &Rows) -> Rows {
        let mut normal = rows.clone();
        for row in normal.iter_mut() {
            let mean_square = SumSquare::new(row).dispatch() / rows.width as f32;
            let options = NormalizeOptions {
                scale: (mean_square + NORM_EPSILON).sqrt().recip(),
                ..NormalizeOptions::default()
            };
            multiply(Normalize::new_mut(row, options).dispatch(), &self.0);
        }
        normal
    }

    fn quantised(&self, rows: &Rows) -> Quantised {
        Quantised::per_token(&self.apply(rows))
    }
}

fn linear(weights: &Weights, name: &str) -> Result<Linear> {
    Ok(Linear::new(Layer::converted(weights, name)?))
}
