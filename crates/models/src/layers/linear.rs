//! Layers with 8-bit weights.

use anyhow::Result;
use rayon::prelude::*;
use rten_tensor::{NdTensor, prelude::*};

use super::{
    Quantised, Rows,
    kernel::{Outputs, Packed},
};
use crate::weights::{Weights, quantise};

/// So many outputs fit the processor's cache together with their weights and their input.
const BLOCK: usize = 128;

/// A layer as it is stored, with a row of weights and a scale for each output.
pub struct Layer {
    weights: NdTensor<i8, 2>,
    pub scales: Vec<f32>,
    biases: Vec<f32>,
}

impl Layer {
    /// From weights that are stored in 8 bits, with no biases.
    pub fn converted(weights: &Weights, name: &str) -> Result<Self> {
        let (bytes, inputs) = weights.read(&format!("{name}.weight"))?;
        let (scales, outputs) = weights.read(&format!("{name}.weight.scale"))?;
        Ok(Self {
            weights: NdTensor::try_from_data([outputs, inputs], bytes)?,
            scales,
            biases: vec![0.0; outputs],
        })
    }

    /// From weights and biases that are stored as floats.
    pub fn published(weights: &Weights, name: &str) -> Result<Self> {
        let (values, inputs) = weights.read(&format!("{name}.weight"))?;
        let (bytes, scales) = quantise(&values, inputs);
        Ok(Self {
            weights: NdTensor::try_from_data([scales.len(), inputs], bytes)?,
            scales,
            biases: weights.read(&format!("{name}.bias"))?.0,
        })
    }

    /// For each head in turn, a layer from that head's outputs back to the inputs. The caller first multiplies by `scales`.
    pub fn transposed_by_head(&self, heads: usize) -> Self {
        let [outputs, inputs] = self.weights.shape();
        let by_head = self.weights.reshaped([heads, outputs / heads, inputs]);
        Self {
            weights: by_head
                .permuted([0, 2, 1])
                .to_tensor()
                .into_shape([heads * inputs, outputs / heads]),
            scales: vec![1.0; heads * inputs],
            biases: vec![0.0; heads * inputs],
        }
    }
}

/// A layer that is ready to run, in blocks of outputs. One core works on one block.
pub struct Linear {
    weights: Packed,
    block_size: usize,
    scales: Vec<f32>,
    biases: Vec<f32>,
}

impl Linear {
    pub fn new(layer: Layer) -> Self {
        Self::in_blocks_of(BLOCK, layer)
    }

    /// With a block for each head.
    pub fn by_head(layer: Layer, heads: usize) -> Self {
        Self::in_blocks_of(layer.scales.len() / heads, layer)
    }

    fn in_blocks_of(
        block_size: usize,
        Layer {
            weights,
            scales,
            biases,
        }: Layer,
    ) -> Self {
        Self {
            weights: Packed::new(weights.view(), block_size),
            block_size,
            scales,
            biases,
        }
    }

    pub fn blocks(&self) -> usize {
        self.scales.len().div_ceil(self.block_size)
    }

    pub fn apply(&self, input: &Quantised) -> Result<Rows> {
        self.map_blocks(|number| self.apply_block(number, input))
    }

    /// Calls `work` with each block's number, on any free core, and puts the results side by side.
    pub fn map_blocks(&self, work: impl Fn(usize) -> Result<Rows> + Send + Sync) -> Result<Rows> {
        let blocks: Vec<_> = (0..self.blocks()).into_par_iter().map(work).collect::<Result<_>>()?;
        Ok(Rows::side_by_side(&blocks))
    }

    pub fn apply_block(&self, number: usize, input: &Quantised) -> Result<Rows> {
        let [scales, biases] =
            [&self.scales, &self.biases].map(|all| all.chunks(self.block_size).nth(number).unwrap_or_default());
        let scales: Vec<_> = scales.iter().map(|scale| scale * input.common_step).collect();
        self.weights.product(
            number,
            input,
            Outputs {
                scales: &scales,
                biases,
            },
        )
    }
}
