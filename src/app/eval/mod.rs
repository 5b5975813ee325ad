//! Scoring answers against questions whose sources and answers are known.

mod score;

pub use self::score::{Figures, Mark, Run};
pub use crate::front::cases::{Case, read_cases};
