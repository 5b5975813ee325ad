//! A matrix with a row for each token, and the arithmetic on its single values.

use multiversion::multiversion;
use rten_tensor::Matrix;

#[derive(Clone)]
pub struct Rows {
    pub values: Vec<f32>,
    pub width: usize,
}

impl Rows {
    pub fn zeros(count: usize, width: usize) -> Self {
        Self {
            values: vec![0.0; count * width],
            width,
        }
    }

    /// Takes blocks with the same number of rows.
    pub fn side_by_side(blocks: &[Self]) -> Self {
        let count = blocks.first().map_or(0, Self::count);
        let width = blocks.iter().map(|block| block.width).sum();
        let mut values = Vec::with_capacity(count * width);
        let mut sources: Vec<_> = blocks.iter().map(Self::iter).collect();
        for _ in 0..count {
            for part in sources.iter_mut().filter_map(Iterator::next) {
                values.extend_from_slice(part);
            }
        }
        Self { values, width }
    }

    pub fn count(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn first(&self) -> Self {
        Self {
            values: self.iter().next().unwrap_or_default().to_vec(),
            width: self.width,
        }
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
        add(&mut self.values, &other.values);
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub fn add(sums: &mut [f32], values: &[f32]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += value;
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub fn multiply(products: &mut [f32], factors: &[f32]) {
    for (product, factor) in products.iter_mut().zip(factors) {
        *product *= factor;
    }
}
