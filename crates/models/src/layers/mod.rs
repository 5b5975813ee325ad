//! The parts of a transformer that all the models share.
//!
//! They call matrix kernels directly, not through an ONNX graph. That keeps the weights in memory once, and lets each
//! block of a layer be finished while it is in the processor's cache.

mod attention;
mod kernel;
mod linear;
mod positions;
mod quantised;
mod rows;

pub use self::{
    attention::{Attended, Attention},
    linear::{Layer, Linear},
    positions::RelativePositions,
    quantised::Quantised,
    rows::{Rows, add, multiply},
};
