//! A safetensors file, read a piece at a time so that the vocabulary's table never has to be in memory.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    marker::PhantomData,
    path::Path,
};

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use safetensors::tensor::{Dtype, Metadata};

/// Seven bits: processors without VNNI add pairs of products in 16 bits, which a full byte would overflow.
const LARGEST_WEIGHT: f32 = 63.0;

pub trait Element: bytemuck::Pod {
    const KIND: Dtype;
}

impl Element for f32 {
    const KIND: Dtype = Dtype::F32;
}

impl Element for i8 {
    const KIND: Dtype = Dtype::I8;
}

pub struct Weights {
    file: Mutex<File>,
    data_start: u64,
    header: Metadata,
}

/// Where a matrix or a vector is in the file.
#[derive(Clone, Copy)]
pub struct Tensor<T> {
    offset: u64,
    pub rows: usize,
    pub columns: usize,
    element: PhantomData<T>,
}

impl Weights {
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = File::open(path)?;
        let mut length = [0; 8];
        file.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length);
        let header = serde_json::from_reader(std::io::BufReader::new((&file).take(length)))?;
        Ok(Self {
            file: Mutex::new(file),
            data_start: 8 + length,
            header,
        })
    }

    pub fn names(&self) -> Vec<String> {
        self.header.tensors().into_keys().collect()
    }

    /// Finds a tensor under whichever prefix the model's family uses.
    pub fn find<T: Element>(&self, name: &str) -> Result<Tensor<T>> {
        let info = ["", "bert.", "roberta."]
            .iter()
            .find_map(|prefix| self.header.info(&format!("{prefix}{name}")));
        let info = info.with_context(|| format!("it has no tensor {name}"))?;
        ensure!(info.dtype == T::KIND, "tensor {name} is not {:?}", T::KIND);
        let columns = info.shape.last().copied().unwrap_or(1).max(1);
        let rows = info.shape.iter().product::<usize>() / columns;
        Ok(Tensor {
            offset: self.data_start + info.data_offsets.0 as u64,
            rows,
            columns,
            element: PhantomData,
        })
    }

    /// Row after row, and how long a row is.
    pub fn read<T: Element>(&self, name: &str) -> Result<(Vec<T>, usize)> {
        let tensor = self.find(name)?;
        let mut values = vec![T::zeroed(); tensor.rows * tensor.columns];
        self.read_rows(tensor, 0, &mut values)?;
        Ok((values, tensor.columns))
    }

    /// Fills `values` with the rows from `first` on.
    pub fn read_rows<T: Element>(&self, tensor: Tensor<T>, first: usize, values: &mut [T]) -> Result<()> {
        ensure!(
            first * tensor.columns + values.len() <= tensor.rows * tensor.columns,
            "a tensor has no row {first}"
        );
        let mut file = self.file.lock();
        file.seek(SeekFrom::Start(
            tensor.offset + (first * tensor.columns * size_of::<T>()) as u64,
        ))?;
        Ok(file.read_exact(bytemuck::cast_slice_mut(values))?)
    }
}

/// A matrix as bytes, and the scale of each of its rows.
pub fn quantise(weights: &[f32], columns: usize) -> (Vec<i8>, Vec<f32>) {
    let mut bytes = Vec::with_capacity(weights.len());
    let mut scales = Vec::new();
    for row in weights.chunks(columns) {
        let scale = row
            .iter()
            .fold(f32::MIN_POSITIVE, |largest, weight| largest.max(weight.abs()))
            / LARGEST_WEIGHT;
        bytes.extend(row.iter().map(|weight| (weight / scale).round() as i8));
        scales.push(scale);
    }
    (bytes, scales)
}
