//! Scoring answers against questions whose sources and answers are known.

mod cases;
mod score;

pub use self::{
    cases::{Case, read_cases},
    score::{Figures, Mark, Run},
};
