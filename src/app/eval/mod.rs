//! Scoring answers against questions whose sources and answers are known.

mod faithfulness;
mod score;

pub use self::{
    faithfulness::Pair,
    score::{Figures, Mark, Run},
};
pub use crate::front::cases::{Case, read_cases};
