//! What T5 and MPNet add to the attention between two tokens, for their distance and order.

use anyhow::{Context, Result};

use super::Rows;
use crate::weights::Weights;

/// The distances between two tokens at which a new row of the table begins.
const DISTANCE_BUCKETS: [usize; 15] = [1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 23, 32, 46, 64, 91];

pub struct RelativePositions {
    table: Vec<f32>,
    heads: usize,
}

impl RelativePositions {
    pub fn load(weights: &Weights, name: &str) -> Result<Self> {
        let (table, heads) = weights.read(name)?;
        Ok(Self { table, heads })
    }

    /// For each head, what it adds to the score of each pair among `length` tokens.
    pub fn biases(&self, length: usize) -> Result<Vec<Rows>> {
        (0..self.heads).map(|head| self.bias(head, length)).collect()
    }

    fn bias(&self, head: usize, length: usize) -> Result<Rows> {
        let bias = |distance: usize, is_ahead: bool| {
            let bucket = DISTANCE_BUCKETS.partition_point(|&start| start <= distance);
            let row = bucket + if is_ahead { DISTANCE_BUCKETS.len() + 1 } else { 0 };
            self.table
                .get(row * self.heads + head)
                .copied()
                .context("the position table is too short")
        };
        // From the farthest token behind to the farthest ahead. Each token's row is a window on this.
        let behind = (0..length).rev().map(|distance| bias(distance, false));
        let ahead = (1..length).map(|distance| bias(distance, true));
        let by_offset = behind.chain(ahead).collect::<Result<Vec<_>>>()?;
        let rows: Vec<_> = by_offset.windows(length).rev().collect();
        Ok(Rows {
            values: rows.concat(),
            width: length,
        })
    }
}
