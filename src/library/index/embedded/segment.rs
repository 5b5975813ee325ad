//! What is kept in memory for one segment: each passage's class, and the sketch of its vector.

use std::collections::{BinaryHeap, HashMap};

use anyhow::Result;
use citewell_core::document::ClassId;
use citewell_models::{Sketch, Vector};
use multiversion::multiversion;
use tantivy::{DocId, SegmentReader, columnar::Column};

use super::schema;
use crate::library::index::Classes;

pub struct Segment {
    classes: Vec<ClassId>,
    /// For each passage, the index of its class in `classes`.
    class_indexes: Vec<u32>,
    models: Vec<u8>,
    sketches: Vec<Sketch>,
    vectors: Option<Column<u64>>,
}

/// Which of a segment's passages one search may see.
pub struct Filter<'a> {
    pub reader: &'a SegmentReader,
    pub segment: &'a Segment,
    allowed: Vec<bool>,
}

/// The passages whose sketches are nearest so far: distance, segment and passage, farthest on top.
pub type Shortlist = BinaryHeap<(u32, u32, DocId)>;

impl Segment {
    pub fn load(reader: &SegmentReader) -> Result<Self> {
        let columns = reader.fast_fields();
        let passages = 0..reader.max_doc();
        let class = columns.i64(schema::CLASS)?;
        let model = columns.u64(schema::MODEL)?;
        let mut classes = Vec::new();
        let mut known = HashMap::new();
        let class_index = |passage| {
            *known.entry(class.first(passage)).or_insert_with_key(|id| {
                classes.push(ClassId(id.unwrap_or(-1)));
                classes.len() as u32 - 1
            })
        };
        let class_indexes = passages.clone().map(class_index).collect();
        let models: Vec<u8> = passages
            .clone()
            .map(|passage| model.first(passage).unwrap_or(0) as u8)
            .collect();
        let sketch = columns
            .column_opt::<u64>(schema::SKETCH)?
            .filter(|_| models.iter().any(|&model| model != 0));
        let sketches = sketch
            .map(|column| passages.map(|passage| sketch_of(&column, passage)).collect())
            .unwrap_or_default();
        Ok(Self {
            classes,
            class_indexes,
            models,
            sketches,
            vectors: columns.column_opt(schema::VECTOR)?,
        })
    }

    pub fn filter<'a>(&'a self, reader: &'a SegmentReader, classes: &Classes) -> Filter<'a> {
        Filter {
            reader,
            segment: self,
            allowed: self.classes.iter().map(|class| classes.contains(class)).collect(),
        }
    }

    pub fn cosine(&self, passage: DocId, query: &Vector) -> Option<f32> {
        let packed = self.vectors.as_ref()?.values_for_doc(passage);
        let bytes: Vec<_> = packed.flat_map(u64::to_le_bytes).collect();
        Some(cosine(&Vector::from_bytes(&bytes), query))
    }
}

fn sketch_of(column: &Column<u64>, passage: DocId) -> Sketch {
    let mut words = Sketch::default();
    words
        .iter_mut()
        .zip(column.values_for_doc(passage))
        .for_each(|(word, value)| *word = value);
    words
}

impl Filter<'_> {
    pub fn is_empty(&self) -> bool {
        !self.allowed.contains(&true)
    }

    #[inline(always)]
    pub fn admits(&self, passage: DocId) -> bool {
        let class_index = self.segment.class_indexes.get(passage as usize);
        class_index.and_then(|&class_index| self.allowed.get(class_index as usize)) == Some(&true)
            && !self.reader.is_deleted(passage)
    }
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
fn cosine(a: &Vector, b: &Vector) -> f32 {
    a.cosine(b)
}

/// Adds a segment's passages to a shortlist of at most `size`.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512vpopcntdq+popcnt", "x86_64+popcnt"))]
pub fn shortlist(filter: &Filter<'_>, number: u32, model: u8, query: &Sketch, size: usize, nearest: &mut Shortlist) {
    let farthest = |nearest: &Shortlist| {
        nearest
            .peek()
            .filter(|_| nearest.len() >= size)
            .map_or(u32::MAX, |entry| entry.0)
    };
    let mut bound = farthest(nearest);
    for (passage, sketch) in (0..).zip(&filter.segment.sketches) {
        let mut distance = 0;
        for (a, b) in sketch.iter().zip(query) {
            distance += (a ^ b).count_ones();
        }
        // The distance is cheaper to work out than the filter, and soon rules out nearly all.
        if distance < bound && filter.admits(passage) && filter.segment.models.get(passage as usize) == Some(&model) {
            if nearest.len() >= size {
                nearest.pop();
            }
            nearest.push((distance, number, passage));
            bound = farthest(nearest);
        }
    }
}
