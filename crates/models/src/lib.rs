//! The local models: an embedder for search by meaning, a reranker that orders passages, and a judge of whether one
//! answers.

mod bert;
mod cache;
mod convert;
mod cores;
mod download;
mod encoder;
mod judge;
mod layers;
mod pair;
mod published;
mod vector;
mod weights;

pub use crate::{
    cache::ModelCache,
    cores::{cores, is_answering},
    download::{Announce, Download},
    judge::{Judge, Reading},
    pair::Models,
    published::{Bundle, JudgeSize, Pair},
    vector::{MAX_DIMENSIONS, Sketch, Vector, cosine},
};
