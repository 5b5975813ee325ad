//! Layers with 8-bit weights. Each token is quantised by itself, so that one token's outliers don't flatten the others.

use anyhow::{Context, Result};
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmUninitOptions, PackedBMatrix, QuantParams};
use rten_simd::SimdOp;
use rten_tensor::{Matrix, NdTensor, prelude::*};
use rten_vecmath::{MinMax, Quantize};

use crate::models::weights::Weights;

/// A row of values for each token.
#[derive(Clone)]
pub struct Rows {
    pub values: Vec<f32>,
    pub width: usize,
}

impl Rows {
    pub fn count(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn matrix(&self) -> Matrix<'_> {
        Matrix::from_data([self.count(), self.width], self.values.as_slice())
    }

    pub fn iter(&self) -> impl Iterator<Item = &[f32]> {
        self.values.chunks(self.width)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut [f32]> {
        self.values.chunks_mut(self.width)
    }

    pub fn add(&mut self, other: &Self) {
        for (sum, value) in self.values.iter_mut().zip(&other.values) {
            *sum += value;
        }
    }

    /// Multiplies each column by its factor.
    pub fn scaled(mut self, factors: &[f32]) -> Self {
        for row in self.iter_mut() {
            for (value, factor) in row.iter_mut().zip(factors) {
                *value *= factor;
            }
        }
        self
    }
}

/// Rows as bytes, each with its own step and zero.
pub struct Quantised {
    bytes: NdTensor<u8, 2>,
    steps: Vec<f32>,
    zeros: Vec<u8>,
}

impl Quantised {
    pub fn new(values: &[f32], width: usize) -> Self {
        let mut bytes = Vec::with_capacity(values.len());
        let mut buffer = Box::new_uninit_slice(width);
        let mut steps = Vec::new();
        let mut zeros = Vec::new();
        for row in values.chunks(width) {
            let (least, most) = MinMax::new(row).dispatch();
            let step = (most.max(0.0) - least.min(0.0)).max(f32::EPSILON) / 255.0;
            let zero = (-least.min(0.0) / step).round() as u8;
            bytes.extend_from_slice(Quantize::new(row, &mut buffer, 1.0 / step, zero).dispatch());
            steps.push(step);
            zeros.push(zero);
        }
        Self {
            bytes: NdTensor::from_data([steps.len(), width], bytes),
            steps,
            zeros,
        }
    }

    pub fn of(rows: &Rows) -> Self {
        Self::new(&rows.values, rows.width)
    }

    /// `scales` has one for each column of the result.
    fn times(&self, weights: GemmInputB<i8>, scales: &[f32]) -> Result<Rows> {
        let width = weights.cols();
        let mut sums = Box::new_uninit_slice(self.steps.len() * width);
        let options = GemmUninitOptions {
            a_quant: Some(QuantParams {
                zero_point: &self.zeros,
            }),
            ..GemmUninitOptions::default()
        };
        let sums: &[i32] =
            GemmExecutor::new().gemm_uninit(&mut sums, GemmInputA::Unpacked(self.bytes.view()), weights, options)?;
        let mut values = Vec::with_capacity(sums.len());
        for (row, step) in sums.chunks(width).zip(&self.steps) {
            values.extend(row.iter().zip(scales).map(|(&sum, scale)| sum as f32 * step * scale));
        }
        Ok(Rows { values, width })
    }
}

pub trait Linear: Sized + Sync {
    fn load(weights: &Weights, name: &str) -> Result<Self>;
    fn apply(&self, input: &Quantised) -> Result<Rows>;
}

/// A row of weights for each output, as stored. That is the fastest layout for one token.
pub struct Plain {
    weights: NdTensor<i8, 2>,
    scales: Vec<f32>,
}

impl Linear for Plain {
    fn load(weights: &Weights, name: &str) -> Result<Self> {
        let (bytes, inputs) = weights.read(&format!("{name}.weight"))?;
        let (scales, outputs) = weights.read(&format!("{name}.weight.scale"))?;
        Ok(Self {
            weights: NdTensor::try_from_data([outputs, inputs], bytes)?,
            scales,
        })
    }

    fn apply(&self, input: &Quantised) -> Result<Rows> {
        input.times(GemmInputB::Unpacked(self.weights.transposed()), &self.scales)
    }
}

impl Plain {
    /// Each attention head's outputs, from that head's own row of `inputs`. They come as one row.
    pub fn apply_by_head(&self, inputs: &Rows) -> Result<Rows> {
        let size = self.scales.len() / inputs.count();
        let layers = self.weights.axis_chunks(0, size).zip(self.scales.chunks(size));
        let mut values = Vec::with_capacity(self.scales.len());
        for (input, (weights, scales)) in inputs.iter().zip(layers) {
            let input = Quantised::new(input, inputs.width);
            values.extend(input.times(GemmInputB::Unpacked(weights.transposed()), scales)?.values);
        }
        Ok(Rows {
            width: values.len(),
            values,
        })
    }

    /// The transposed layer, applied to each head's part of the one row in `outputs`. Gives a row for each head.
    pub fn transpose_by_head(&self, outputs: Rows, heads: usize) -> Result<Rows> {
        let size = outputs
            .width
            .checked_div(heads)
            .context("the model has no attention heads")?;
        let unscaled = vec![1.0; self.weights.size(1)];
        let mut values = Vec::new();
        for (output, weights) in outputs
            .scaled(&self.scales)
            .values
            .chunks(size)
            .zip(self.weights.axis_chunks(0, size))
        {
            values.extend(
                Quantised::new(output, size)
                    .times(GemmInputB::Unpacked(weights), &unscaled)?
                    .values,
            );
        }
        Ok(Rows {
            values,
            width: self.weights.size(1),
        })
    }
}

/// In the order that the processor's matrix kernel reads. That is the fastest layout for many tokens.
pub struct Packed {
    weights: PackedBMatrix<i8>,
    scales: Vec<f32>,
}

impl Linear for Packed {
    fn load(weights: &Weights, name: &str) -> Result<Self> {
        let Plain { weights, scales } = Plain::load(weights, name)?;
        Ok(Self {
            weights: GemmExecutor::<u8, i8, i32>::new().prepack_b(weights.transposed()),
            scales,
        })
    }

    fn apply(&self, input: &Quantised) -> Result<Rows> {
        input.times(GemmInputB::Packed(&self.weights), &self.scales)
    }
}
