//! Rewrites T5's published weights in 8 bits, a tensor at a time. The result is the same on every machine.

use std::{
    fs::File,
    io::{BufWriter, Write},
    path::Path,
};

use anyhow::Result;
use itertools::Itertools;
use serde_json::{Map, json};

use crate::weights::{Weights, quantise};

pub const WORD_TABLE: &str = "shared.weight";
pub const POSITION_TABLE: &str = "encoder.block.0.layer.0.SelfAttention.relative_attention_bias.weight";

/// Writes a safetensors file in which each layer's matrix `NAME` is bytes, and `NAME.scale` has its rows' scales.
pub fn convert(published: &Path, converted: &Path) -> Result<()> {
    let weights = Weights::open(published)?;
    let names = weights
        .names()
        .into_iter()
        .filter(|name| is_needed(name))
        .sorted()
        .collect_vec();
    let mut file = BufWriter::new(File::create(converted)?);
    let header = header(&weights, &names)?;
    file.write_all(&(header.len() as u64).to_le_bytes())?;
    file.write_all(header.as_bytes())?;
    for name in &names {
        let (values, columns) = weights.read::<f32>(name)?;
        if is_layer(name) {
            let (bytes, scales) = quantise(&values, columns);
            file.write_all(bytemuck::cast_slice(&bytes))?;
            file.write_all(bytemuck::cast_slice(&scales))?;
        } else {
            file.write_all(bytemuck::cast_slice(&values))?;
        }
    }
    Ok(file.into_inner()?.sync_all()?)
}

fn header(weights: &Weights, names: &[String]) -> Result<String> {
    let mut header = Map::new();
    let mut end = 0;
    let mut list = |name: String, kind: &str, bytes_each: usize, shape: [usize; 2]| {
        let start = end;
        end += bytes_each * shape.iter().product::<usize>();
        header.insert(
            name,
            json!({ "dtype": kind, "shape": shape, "data_offsets": [start, end] }),
        );
    };
    for name in names {
        let tensor = weights.find::<f32>(name)?;
        if is_layer(name) {
            list(name.clone(), "I8", 1, [tensor.rows, tensor.columns]);
            list(format!("{name}.scale"), "F32", 4, [1, tensor.rows]);
        } else {
            list(name.clone(), "F32", 4, [tensor.rows, tensor.columns]);
        }
    }
    Ok(serde_json::to_string(&header)?)
}

/// The word table is published three times, and one step of the decoder needs no queries or keys of its own.
fn is_needed(name: &str) -> bool {
    let is_own_attention = name.starts_with("decoder.") && name.contains(".SelfAttention.");
    !name.contains("embed_tokens") && (!is_own_attention || name.ends_with(".v.weight") || name.ends_with(".o.weight"))
}

fn is_layer(name: &str) -> bool {
    !name.contains("layer_norm") && name != WORD_TABLE && name != POSITION_TABLE
}
