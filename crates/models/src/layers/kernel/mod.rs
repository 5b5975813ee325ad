//! Products of 8-bit matrices. Every kernel gives exactly the same result.

#[cfg(target_arch = "x86_64")]
mod avx512;

use anyhow::{Context, Result};
use multiversion::multiversion;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmUninitOptions, PackedBMatrix, QuantParams};
use rten_tensor::Matrix;

use super::{Quantised, Rows};

thread_local! {
    /// Kept, since making one asks the processor for its features, which is slow in a virtual machine.
    static RTEN: GemmExecutor<u8, i8, i32> = GemmExecutor::new();
}

/// Weights in the order that a kernel reads them, in blocks of outputs.
pub enum Packed {
    /// rten has a kernel for every kind of processor.
    Rten(Vec<PackedBMatrix<i8>>),
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Panels),
}

/// For each output of a block, what its sum is multiplied by, and what is then added.
#[derive(Clone, Copy)]
pub struct Outputs<'a> {
    pub scales: &'a [f32],
    pub biases: &'a [f32],
}

impl Packed {
    /// `weights` has a row for each output.
    pub fn new(weights: Matrix<i8>, block_size: usize) -> Self {
        // In a debug build only rten is optimised, and our own kernel would be many times slower.
        if cfg!(debug_assertions) {
            Self::for_rten(weights, block_size)
        } else {
            Self::for_this_processor(weights, block_size)
        }
    }

    fn for_this_processor(weights: Matrix<i8>, block_size: usize) -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(panels) = avx512::Panels::new(weights, block_size) {
            return Self::Avx512(panels);
        }
        Self::for_rten(weights, block_size)
    }

    fn for_rten(weights: Matrix<i8>, block_size: usize) -> Self {
        let pack = |block: Matrix<i8>| RTEN.with(|rten| rten.prepack_b(block.transposed()));
        Self::Rten(weights.axis_chunks(0, block_size).map(pack).collect())
    }

    /// For each row of `input`, the outputs of one block.
    pub fn product(&self, block: usize, input: &Quantised, outputs: Outputs) -> Result<Rows> {
        match self {
            Self::Rten(blocks) => {
                let weights = blocks.get(block).context("a layer has too few outputs")?;
                RTEN.with(|rten| product_by_rten(rten, weights, input, outputs))
            }
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(panels) => panels.product(block, input, outputs),
        }
    }
}

fn product_by_rten(
    rten: &GemmExecutor<u8, i8, i32>,
    weights: &PackedBMatrix<i8>,
    input: &Quantised,
    outputs: Outputs,
) -> Result<Rows> {
    let packed = match input.packed.get() {
        Some(packed) => packed,
        None => {
            let bytes = Matrix::from_data([input.zeros.len(), input.width], input.bytes.as_slice());
            let packed = rten.prepack_a_quantized(
                bytes,
                QuantParams {
                    zero_point: &input.zeros,
                },
            )?;
            input.packed.get_or_init(|| packed)
        }
    };
    let weights = GemmInputB::Packed(weights);
    let mut sums = Box::new_uninit_slice(input.zeros.len() * weights.cols());
    let sums = rten.gemm_uninit(
        &mut sums,
        GemmInputA::Packed(packed),
        weights,
        GemmUninitOptions::default(),
    )?;
    let mut rows = Rows::zeros(input.steps.len(), outputs.scales.len());
    to_floats(&mut rows.values, sums, &input.steps, outputs.scales, outputs.biases);
    Ok(rows)
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn to_floats(values: &mut [f32], sums: &[i32], steps: &[f32], scales: &[f32], biases: &[f32]) {
    let width = scales.len();
    for ((row, sums), step) in values.chunks_mut(width).zip(sums.chunks(width)).zip(steps) {
        for (((value, &sum), scale), bias) in row.iter_mut().zip(sums).zip(scales).zip(biases) {
            *value = sum as f32 * step * scale + bias;
        }
    }
}

#[cfg(test)]
mod tests {
    use itertools::izip;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn each_kernel_gives_the_result_of_the_definition(
            seed: u64,
            tokens in 1..20usize,
            inputs in prop_oneof![1..20usize, Just(64), Just(1028)],
            outputs in prop_oneof![1..70usize, Just(32), Just(96)],
            block_size in prop_oneof![Just(32), Just(64), Just(40)],
        ) {
            let mut random = fastrand::Rng::with_seed(seed);
            let weights: Vec<_> = (0..outputs * inputs).map(|_| random.i8(-63..=63)).collect();
            let values: Vec<_> = (0..tokens * inputs).map(|_| random.f32() - 0.3).collect();
            let input = Quantised::per_row(&values, inputs);
            let matrix = Matrix::from_data([outputs, inputs], weights.as_slice());
            let kernels = [Packed::for_this_processor(matrix, block_size), Packed::for_rten(matrix, block_size)];
            for (number, block) in weights.chunks(block_size * inputs).enumerate() {
                let mut floats = || (0..block.len() / inputs).map(|_| random.f32()).collect::<Vec<_>>();
                let (scales, biases) = (floats(), floats());
                let mut expected = Vec::new();
                for (token, &zero, step) in izip!(input.bytes.chunks(inputs), &input.zeros, &input.steps) {
                    let term = |(&byte, &weight)| (i32::from(byte) - i32::from(zero)) * i32::from(weight);
                    for (row, scale, bias) in izip!(block.chunks(inputs), &scales, &biases) {
                        expected.push(token.iter().zip(row).map(term).sum::<i32>() as f32 * step * scale + bias);
                    }
                }
                for kernel in &kernels {
                    let outputs = Outputs { scales: &scales, biases: &biases };
                    prop_assert_eq!(&kernel.product(number, &input, outputs).unwrap().values, &expected);
                }
            }
        }
    }
}
