//! T5's encoder and the first step of its decoder.
//!
//! It calls rten's kernels directly, and is no ONNX graph: a graph either repacks 300 MB of weights on every run or
//! keeps them in memory twice.

use anyhow::{Context, Result};
use rayon::prelude::*;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::{Matrix, prelude::*};
use rten_vecmath::{ApproxGelu, Softmax, SumSquare};
use serde::Deserialize;

use super::linear::{Linear, Packed, Plain, Quantised, Rows};
use crate::models::weights::{Tensor, Weights};

pub const WORD_TABLE: &str = "shared.weight";
pub const POSITION_TABLE: &str = "encoder.block.0.layer.0.SelfAttention.relative_attention_bias.weight";
/// The distances between two tokens at which a new row of the position table begins.
const DISTANCE_BUCKETS: [usize; 15] = [1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 23, 32, 46, 64, 91];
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
    heads: usize,
    /// Stays open, since the word table is read from it a row at a time.
    weights: Weights,
    words: Tensor<f32>,
    positions: Vec<f32>,
    encoder: Vec<EncoderLayer>,
    encoder_norm: Norm,
    decoder: Vec<DecoderLayer>,
    decoder_norm: Norm,
    vocabulary: Plain,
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
            .map(|number| EncoderLayer::load(&weights, number));
        let decoder = (0..shape.num_decoder_layers)
            .into_par_iter()
            .map(|number| DecoderLayer::load(&weights, number));
        Ok(Self {
            heads: shape.num_heads,
            words: weights.find(WORD_TABLE)?,
            positions: weights.read(POSITION_TABLE)?.0,
            encoder: encoder.collect::<Result<_>>()?,
            encoder_norm: Norm::load(&weights, "encoder.final_layer_norm")?,
            decoder: decoder.collect::<Result<_>>()?,
            decoder_norm: Norm::load(&weights, "decoder.final_layer_norm")?,
            vocabulary: Plain::load(&weights, "lm_head")?,
            weights,
        })
    }

    pub fn first_step(&self, tokens: &[u32]) -> Result<FirstStep> {
        let biases = (0..self.heads)
            .map(|head| self.position_bias(head, tokens.len()))
            .collect::<Result<Vec<_>>>()?;
        let mut state = self.embed(tokens)?;
        for layer in &self.encoder {
            layer.apply(&mut state, &biases)?;
        }
        let encoded = self.encoder_norm.apply(&state);

        let mut state = self.embed(&[DECODER_START])?;
        let mut attention = Vec::new();
        for layer in &self.decoder {
            attention.push(layer.apply(&mut state, &encoded, self.heads)?);
        }
        Ok(FirstStep {
            logits: self.vocabulary.apply(&self.decoder_norm.quantised(&state))?.values,
            attention,
        })
    }

    fn embed(&self, tokens: &[u32]) -> Result<Rows> {
        let mut rows = Rows {
            values: vec![0.0; tokens.len() * self.words.columns],
            width: self.words.columns,
        };
        for (row, &token) in rows.iter_mut().zip(tokens) {
            self.weights.read_rows(self.words, token as usize, row)?;
        }
        Ok(rows)
    }

    /// What one head adds to the score of each pair of tokens, for their distance and order.
    fn position_bias(&self, head: usize, length: usize) -> Result<Vec<f32>> {
        let bias = |distance: usize, is_ahead: bool| {
            let bucket = DISTANCE_BUCKETS.partition_point(|&start| start <= distance);
            let row = bucket + if is_ahead { DISTANCE_BUCKETS.len() + 1 } else { 0 };
            self.positions
                .get(row * self.heads + head)
                .copied()
                .context("the position table is too short")
        };
        // From the farthest token behind to the farthest ahead. Each token's row is a window on this.
        let behind = (0..length).rev().map(|distance| bias(distance, false));
        let ahead = (1..length).map(|distance| bias(distance, true));
        let by_offset = behind.chain(ahead).collect::<Result<Vec<_>>>()?;
        Ok(by_offset.windows(length).rev().flatten().copied().collect())
    }
}

struct EncoderLayer {
    attention: Attention<Packed>,
    feed_forward: FeedForward<Packed>,
}

impl EncoderLayer {
    fn load(weights: &Weights, number: usize) -> Result<Self> {
        let name = format!("encoder.block.{number}.layer");
        Ok(Self {
            attention: Attention::load(weights, &format!("{name}.0"), "SelfAttention")?,
            feed_forward: FeedForward::load(weights, &format!("{name}.1"))?,
        })
    }

    /// `biases` has one matrix for each head.
    fn apply(&self, state: &mut Rows, biases: &[Vec<f32>]) -> Result<()> {
        let input = self.attention.norm.quantised(state);
        let Attention { query, key, value, .. } = &self.attention;
        let (queries, keys) = rayon::join(|| query.apply(&input), || key.apply(&input));
        let (queries, keys, values) = (queries?, keys?, value.apply(&input)?);
        let size = queries.width / biases.len();
        let mut attended = Rows {
            values: vec![0.0; queries.values.len()],
            width: queries.width,
        };
        let attend = |(head, bias): (usize, &Vec<f32>)| {
            let columns = (.., head * size..(head + 1) * size);
            let query = queries.matrix().slice(columns.clone());
            let key = keys.matrix().slice(columns.clone());
            let scores = softmax(product(query, key.transposed(), Some(bias))?);
            product(scores.matrix(), values.matrix().slice(columns), None)
        };
        let by_head: Vec<_> = biases.par_iter().enumerate().map(attend).collect::<Result<_>>()?;
        for (head, mixed) in by_head.iter().enumerate() {
            for (place, row) in attended
                .values
                .chunks_mut(size)
                .skip(head)
                .step_by(biases.len())
                .zip(mixed.iter())
            {
                place.copy_from_slice(row);
            }
        }
        state.add(&self.attention.output.apply(&Quantised::of(&attended))?);
        self.feed_forward.apply(state)
    }
}

struct DecoderLayer {
    own_norm: Norm,
    own_value: Plain,
    own_output: Plain,
    cross: Attention<Plain>,
    feed_forward: FeedForward<Plain>,
}

impl DecoderLayer {
    fn load(weights: &Weights, number: usize) -> Result<Self> {
        let name = format!("decoder.block.{number}.layer");
        Ok(Self {
            own_norm: Norm::load(weights, &format!("{name}.0.layer_norm"))?,
            own_value: Plain::load(weights, &format!("{name}.0.SelfAttention.v"))?,
            own_output: Plain::load(weights, &format!("{name}.0.SelfAttention.o"))?,
            cross: Attention::load(weights, &format!("{name}.1"), "EncDecAttention")?,
            feed_forward: FeedForward::load(weights, &format!("{name}.2"))?,
        })
    }

    /// Returns each head's attention to the encoded tokens.
    fn apply(&self, state: &mut Rows, encoded: &Rows, heads: usize) -> Result<Rows> {
        // A lone token attends only to itself, so it needs no query and no key.
        let own = self.own_value.apply(&self.own_norm.quantised(state))?;
        state.add(&self.own_output.apply(&Quantised::of(&own))?);

        // With one query it is cheaper to project that, and the mixed tokens, than a key and a value for every token.
        let query = self.cross.query.apply(&self.cross.norm.quantised(state))?;
        let queries = self.cross.key.transpose_by_head(query, heads)?;
        let attention = softmax(product(queries.matrix(), encoded.matrix().transposed(), None)?);
        let attended = self
            .cross
            .value
            .apply_by_head(&product(attention.matrix(), encoded.matrix(), None)?)?;
        state.add(&self.cross.output.apply(&Quantised::of(&attended))?);

        self.feed_forward.apply(state)?;
        Ok(attention)
    }
}

struct Attention<L> {
    norm: Norm,
    query: L,
    key: L,
    value: L,
    output: L,
}

impl<L: Linear> Attention<L> {
    fn load(weights: &Weights, name: &str, kind: &str) -> Result<Self> {
        let part = |part: &str| L::load(weights, &format!("{name}.{kind}.{part}"));
        let norm = Norm::load(weights, &format!("{name}.layer_norm"))?;
        Ok(Self {
            norm,
            query: part("q")?,
            key: part("k")?,
            value: part("v")?,
            output: part("o")?,
        })
    }
}

struct FeedForward<L> {
    norm: Norm,
    gate: L,
    input: L,
    output: L,
}

impl<L: Linear> FeedForward<L> {
    fn load(weights: &Weights, name: &str) -> Result<Self> {
        let part = |part: &str| L::load(weights, &format!("{name}.DenseReluDense.{part}"));
        let norm = Norm::load(weights, &format!("{name}.layer_norm"))?;
        Ok(Self {
            norm,
            gate: part("wi_0")?,
            input: part("wi_1")?,
            output: part("wo")?,
        })
    }

    fn apply(&self, state: &mut Rows) -> Result<()> {
        let normal = self.norm.quantised(state);
        let gates = || {
            let mut gates = self.gate.apply(&normal)?;
            ApproxGelu {}.map_mut(&mut gates.values);
            anyhow::Ok(gates)
        };
        let (hidden, inputs) = rayon::join(gates, || self.input.apply(&normal));
        let mut hidden = hidden?;
        for (gate, value) in hidden.values.iter_mut().zip(&inputs?.values) {
            *gate *= value;
        }
        state.add(&self.output.apply(&Quantised::of(&hidden))?);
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
        let mut values = Vec::with_capacity(rows.values.len());
        for row in rows.iter() {
            let factor = (SumSquare::new(row).dispatch() / rows.width as f32 + NORM_EPSILON)
                .sqrt()
                .recip();
            values.extend(row.iter().zip(&self.0).map(|(value, scale)| value * factor * scale));
        }
        Rows {
            values,
            width: rows.width,
        }
    }

    fn quantised(&self, rows: &Rows) -> Quantised {
        Quantised::of(&self.apply(rows))
    }
}

/// `left · right + bias`
fn product(left: Matrix, right: Matrix, bias: Option<&[f32]>) -> Result<Rows> {
    let width = right.size(1);
    let mut values = bias.map_or_else(|| vec![0.0; left.size(0) * width], <[f32]>::to_vec);
    let options = GemmOptions {
        beta: 1.0,
        ..GemmOptions::default()
    };
    GemmExecutor::new().gemm(
        &mut values,
        GemmInputA::Unpacked(left),
        GemmInputB::Unpacked(right),
        options,
    )?;
    Ok(Rows { values, width })
}

fn softmax(mut rows: Rows) -> Rows {
    for row in rows.iter_mut() {
        Softmax::new_mut(row).dispatch();
    }
    rows
}
