//! The product with the AVX-512 of Ice Lake, Zen 4 and later. Unlike rten's, it prefetches the next panel of
//! weights while it multiplies, and needs no pass of its own over the input or the output.

use std::arch::x86_64::{
    __m512i, _MM_HINT_T1, _mm_prefetch, _mm512_dpbusd_epi32, _mm512_mullo_epi32, _mm512_set1_epi32,
};

use anyhow::{Context, Result, ensure};
use fearless_simd::{Avx512, Level, i32x16, prelude::*};
use itertools::{Itertools, izip};
use rten_tensor::{Matrix, prelude::*};

use super::Outputs;
use crate::layers::{Quantised, Rows};

/// The outputs of a panel, which fill two registers.
const OUTPUTS: usize = 32;
/// One instruction multiplies so many inputs for each output.
const INPUTS: usize = 4;
/// So many tokens are multiplied at once, with their sums in registers.
const TOKENS: usize = 8;

/// A sum, or the weights of four inputs, for each output of a panel.
type Pair = [__m512i; 2];

pub struct Panels {
    avx512: Avx512,
    /// Panel after panel, in the order of their use.
    weights: Vec<Pair>,
    /// For each panel, the sum of each output's weights.
    totals: Vec<Pair>,
    inputs: usize,
    panels_in_block: usize,
}

struct Panel<'a> {
    /// The panel's index in its block.
    number: usize,
    weights: &'a [Pair],
    total: Pair,
    scales: &'a [f32; OUTPUTS],
    biases: &'a [f32; OUTPUTS],
    /// How far the next panel has been prefetched. Nothing is read through it, so it may pass the end of the weights.
    prefetch: *const i8,
    /// The bytes to prefetch at each step, so that the next panel is in the cache when this one is done.
    prefetch_stride: usize,
}

struct Token<'a> {
    bytes: &'a [[u8; INPUTS]],
    zero: u8,
    step: f32,
    /// For each panel of the block.
    results: &'a mut [[f32; OUTPUTS]],
}

impl Panels {
    /// None if the processor or the shape doesn't suit.
    pub fn new(matrix: Matrix<i8>, block_size: usize) -> Option<Self> {
        let avx512 = Level::new().as_avx512()?;
        let [outputs, inputs] = matrix.shape();
        if outputs % OUTPUTS != 0 || !block_size.is_multiple_of(OUTPUTS) || inputs % INPUTS != 0 {
            return None;
        }
        let pair = |values: [i32; OUTPUTS]| {
            bytemuck::cast::<_, [[i32; 16]; 2]>(values).map(|half| i32x16::simd_from(avx512, half).into())
        };
        let mut weights = Vec::with_capacity(outputs * inputs / OUTPUTS / INPUTS);
        let mut totals = Vec::new();
        for panel in matrix.data()?.chunks(OUTPUTS * inputs) {
            let mut steps = vec![[0; OUTPUTS]; inputs / INPUTS];
            let mut total = [0; OUTPUTS];
            for (output, (row, total)) in panel.chunks(inputs).zip(&mut total).enumerate() {
                *total = row.iter().map(|&weight| i32::from(weight)).sum();
                for (step, &four) in steps.iter_mut().zip(row.as_chunks::<INPUTS>().0) {
                    *step.get_mut(output)? = bytemuck::cast(four);
                }
            }
            weights.extend(steps.into_iter().map(pair));
            totals.push(pair(total));
        }
        Some(Self {
            avx512,
            weights,
            totals,
            inputs,
            panels_in_block: block_size / OUTPUTS,
        })
    }

    pub fn product(&self, block: usize, input: &Quantised, outputs: Outputs) -> Result<Rows> {
        ensure!(input.width == self.inputs, "a layer's input has the wrong width");
        let totals = self
            .totals
            .chunks(self.panels_in_block)
            .nth(block)
            .context("a layer has too few outputs")?;
        let weights = self
            .weights
            .chunks(self.inputs / INPUTS)
            .skip(block * self.panels_in_block);
        let panels = izip!(
            weights,
            totals,
            outputs.scales.as_chunks().0,
            outputs.biases.as_chunks().0
        );

        let mut rows = Rows::zeros(input.steps.len(), outputs.scales.len());
        let mut tokens = izip!(
            input.bytes.chunks(input.width),
            &input.zeros,
            &input.steps,
            rows.iter_mut()
        )
        .map(|(bytes, &zero, &step, results)| Token {
            bytes: bytes.as_chunks().0,
            zero,
            step,
            results: results.as_chunks_mut().0,
        })
        .collect_vec();
        let (groups, rest) = tokens.as_chunks_mut::<TOKENS>();
        let (fours, rest) = rest.as_chunks_mut::<4>();
        let (twos, rest) = rest.as_chunks_mut::<2>();
        let prefetch_stride = size_of::<Pair>().div_ceil(groups.len().max(1));
        for (number, (weights, &total, scales, biases)) in panels.enumerate() {
            let prefetch = weights.as_ptr_range().end.cast();
            let mut panel = Panel {
                number,
                weights,
                total,
                scales,
                biases,
                prefetch,
                prefetch_stride,
            };
            for group in &mut *groups {
                multiply(self.avx512, &mut panel, group);
            }
            for four in &mut *fours {
                multiply(self.avx512, &mut panel, four);
            }
            for two in &mut *twos {
                multiply(self.avx512, &mut panel, two);
            }
            for token in &mut *rest {
                multiply(self.avx512, &mut panel, std::array::from_mut(token));
            }
        }
        Ok(rows)
    }
}

fearless_simd::kernel!(
    #[allow(
        clippy::indexing_slicing,
        reason = "`product` has checked the width, and gives each token a result for each panel"
    )]
    fn multiply<const N: usize>(avx512: Avx512, panel: &mut Panel<'_>, tokens: &mut [Token<'_>; N]) {
        let mut rows = [&[][..]; N];
        let mut sums = [panel.total; N];
        for (row, sums, token) in izip!(&mut rows, &mut sums, &*tokens) {
            *row = &token.bytes[..panel.weights.len()];
            for sum in sums {
                *sum = _mm512_mullo_epi32(*sum, _mm512_set1_epi32(-i32::from(token.zero)));
            }
        }
        for (step, weights) in panel.weights.iter().enumerate() {
            let ahead = panel.prefetch.wrapping_add(step * panel.prefetch_stride);
            _mm_prefetch::<_MM_HINT_T1>(ahead);
            _mm_prefetch::<_MM_HINT_T1>(ahead.wrapping_add(size_of::<__m512i>()));
            for (row, sums) in rows.iter().zip(&mut sums) {
                let bytes = _mm512_set1_epi32(i32::from_ne_bytes(row[step]));
                for (sum, weights) in sums.iter_mut().zip(weights) {
                    *sum = _mm512_dpbusd_epi32(*sum, bytes, *weights);
                }
            }
        }
        panel.prefetch = panel.prefetch.wrapping_add(panel.weights.len() * panel.prefetch_stride);
        for (token, [low, high]) in tokens.iter_mut().zip(sums) {
            let sums: [i32; OUTPUTS] =
                bytemuck::cast([*i32x16::simd_from(avx512, low), *i32x16::simd_from(avx512, high)]);
            let mut results = [0.0; OUTPUTS];
            for (result, sum, scale, bias) in izip!(&mut results, sums, panel.scales, panel.biases) {
                *result = sum as f32 * token.step * scale + bias;
            }
            token.results[panel.number] = results;
        }
    }
);
