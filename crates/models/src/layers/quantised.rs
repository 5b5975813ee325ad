//! A layer's input in 8 bits.

use std::sync::OnceLock;

use multiversion::multiversion;
use rten_gemm::PackedAMatrix;

use super::Rows;

/// `value = (byte - zero) * step * common_step`, with a zero and a step for each row.
pub struct Quantised {
    pub(super) bytes: Vec<u8>,
    pub(super) width: usize,
    pub(super) steps: Vec<f32>,
    /// Multiplied into the weights' scales and not into `steps`, since the thresholds were fitted with that rounding.
    pub(super) common_step: f32,
    pub(super) zeros: Vec<u8>,
    /// The bytes in the order that rten's kernel reads them. Filled when that kernel first needs them.
    pub(super) packed: OnceLock<PackedAMatrix<u8>>,
}

impl Quantised {
    /// With a step for each row, so that one token's outliers don't flatten the others.
    pub fn per_row(values: &[f32], width: usize) -> Self {
        let mut bytes = vec![0; values.len()];
        let rows = values.chunks(width).zip(bytes.chunks_mut(width));
        let (steps, zeros) = rows.map(|(row, bytes)| quantise(row, bytes)).unzip();
        Self {
            bytes,
            width,
            steps,
            common_step: 1.0,
            zeros,
            packed: OnceLock::new(),
        }
    }

    pub fn per_token(rows: &Rows) -> Self {
        Self::per_row(&rows.values, rows.width)
    }

    /// With one step for all the tokens.
    pub fn per_tensor(rows: &Rows) -> Self {
        let mut bytes = vec![0; rows.values.len()];
        let (common_step, zero) = quantise(&rows.values, &mut bytes);
        Self {
            bytes,
            width: rows.width,
            steps: vec![1.0; rows.count()],
            common_step,
            zeros: vec![zero; rows.count()],
            packed: OnceLock::new(),
        }
    }
}

/// Fills `bytes`, and gives their step and their zero.
fn quantise(values: &[f32], bytes: &mut [u8]) -> (f32, u8) {
    let (least, most) = range_with_zero(values);
    let step = (most - least).max(f32::EPSILON) / 255.0;
    let zero = (-least / step).round() as u8;
    to_bytes(bytes, values, step, zero);
    (step, zero)
}

#[multiversion(targets("x86_64+avx512f+avx512bw", "x86_64+avx2"))]
fn to_bytes(bytes: &mut [u8], values: &[f32], step: f32, zero: u8) {
    // A float of this size has no fraction, so adding it rounds, and leaves the integer in the lowest bits. A cast
    // isn't vectorised.
    const ROUNDER: f32 = 12_582_912.0;
    let factor = step.recip();
    let offset = i32::from(zero) - ROUNDER.to_bits().cast_signed();
    for (byte, value) in bytes.iter_mut().zip(values) {
        let rounded = (value * factor + ROUNDER).to_bits().cast_signed();
        *byte = rounded.wrapping_add(offset).clamp(0, 255) as u8;
    }
}

/// The least and the greatest of the values and zero.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn range_with_zero(values: &[f32]) -> (f32, f32) {
    // The bits are compared as integers, since the compiler vectorises that. The largest signed integer is the largest
    // positive float, and the largest unsigned one is the most negative float.
    let mut signed = 0;
    let mut unsigned = (-0.0f32).to_bits();
    for value in values {
        signed = signed.max(value.to_bits().cast_signed());
        unsigned = unsigned.max(value.to_bits());
    }
    (f32::from_bits(unsigned), f32::from_bits(signed.cast_unsigned()))
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    use super::*;

    proptest! {
        #[test]
        fn a_value_is_kept_to_half_a_step_and_its_rows_range_takes_the_whole_byte(
            values in vec(prop_oneof![-1e4f32..1e4, -1f32..1.0, Just(0.0), Just(-0.0)], 1..80),
            width in 1..40usize,
        ) {
            let Quantised { bytes, steps, zeros, .. } = Quantised::per_row(&values, width);
            for (row, bytes, step, zero) in itertools::izip!(values.chunks(width), bytes.chunks(width), steps, zeros) {
                let range = row.iter().copied().fold(0.0, f32::max) - row.iter().copied().fold(0.0, f32::min);
                prop_assert_eq!(step, range.max(f32::EPSILON) / 255.0);
                for (value, &byte) in row.iter().zip(bytes) {
                    let kept = (f32::from(byte) - f32::from(zero)) * step;
                    prop_assert!((kept - value).abs() <= step * 0.501, "{kept} for {value}");
                }
            }
        }
    }
}
