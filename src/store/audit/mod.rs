//! Who asked what, who could see the reply, and what they made of it.

pub mod audience;
pub mod entries;
pub mod erased;
pub mod export;
pub mod feed;
pub mod feedback;
pub mod gaps;
pub mod names;
pub mod purview;
pub mod record;
pub mod usage;
