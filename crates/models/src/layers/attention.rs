//! Attention among the tokens of one text, a head at a time.

use anyhow::Result;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::SimdOp;
use rten_vecmath::Softmax;

use super::{Layer, Linear, Quantised, Rows};

thread_local! {
    static KERNEL: GemmExecutor = GemmExecutor::new();
}

pub struct Attention {
    query: Linear,
    key: Linear,
    value: Linear,
    /// Multiplies the scores.
    scale: f32,
}

impl Attention {
    pub fn new(query: Layer, key: Layer, value: Layer, heads: usize, scale: f32) -> Self {
        let [query, key, value] = [query, key, value].map(|layer| Linear::by_head(layer, heads));
        Self {
            query,
            key,
            value,
            scale,
        }
    }

    /// What each of the `attending` tokens takes from all the `tokens`. `biases` has a matrix for each head, which is
    /// added to its scores, or is empty.
    pub fn apply(&self, attending: &Quantised, tokens: &Quantised, biases: &[Rows]) -> Result<Rows> {
        self.query.map_blocks(|head| {
            let queries = self.query.apply_block(head, attending)?;
            let keys = self.key.apply_block(head, tokens)?;
            let mut scores = match biases.get(head) {
                Some(bias) => bias.clone(),
                None => Rows::zeros(queries.count(), keys.count()),
            };
            add_product(
                &mut scores,
                self.scale,
                &queries,
                GemmInputB::Unpacked(keys.matrix().transposed()),
            )?;
            softmax(&mut scores);
            product(
                &scores,
                GemmInputB::Unpacked(self.value.apply_block(head, tokens)?.matrix()),
            )
        })
    }
}

/// Tokens that are attended to many times, each as its own key and value.
pub struct Attended {
    keys: PackedBMatrix<f32>,
    values: PackedBMatrix<f32>,
}

impl Attended {
    pub fn new(tokens: &Rows) -> Self {
        KERNEL.with(|kernel| Self {
            keys: kernel.prepack_b(tokens.matrix().transposed()),
            values: kernel.prepack_b(tokens.matrix()),
        })
    }

    /// How much each query attends to each token.
    pub fn attention(&self, queries: &Rows) -> Result<Rows> {
        let mut scores = product(queries, GemmInputB::Packed(&self.keys))?;
        softmax(&mut scores);
        Ok(scores)
    }

    /// For each row of `attention`, the tokens mixed in those shares.
    pub fn mix(&self, attention: &Rows) -> Result<Rows> {
        product(attention, GemmInputB::Packed(&self.values))
    }
}

fn product(left: &Rows, right: GemmInputB<f32>) -> Result<Rows> {
    let mut product = Rows::zeros(left.count(), right.cols());
    add_product(&mut product, 1.0, left, right)?;
    Ok(product)
}

fn add_product(sum: &mut Rows, scale: f32, left: &Rows, right: GemmInputB<f32>) -> Result<()> {
    let options = GemmOptions {
        alpha: scale,
        beta: 1.0,
        ..GemmOptions::default()
    };
    Ok(KERNEL.with(|kernel| kernel.gemm(&mut sum.values, GemmInputA::Unpacked(left.matrix()), right, options))?)
}

fn softmax(rows: &mut Rows) {
    for row in rows.iter_mut() {
        Softmax::new_mut(row).dispatch();
    }
}
