//! What one file may cost. Past any of these it is held, and the run goes on.

use std::time::Duration;

use citewell_core::document::{Hold, Reason};

const MB: u64 = 1 << 20;

/// Further links in one paragraph or table keep their words, and lose their addresses.
pub const LINKS_IN_A_BLOCK: usize = 200;
pub const FILE_BYTES: u64 = 256 * MB;
pub const UNZIPPED_BYTES: u64 = 1024 * MB;
pub const TEXT_BYTES: u64 = 64 * MB;
pub const MEMORY_BYTES: u64 = 3072 * MB;
pub const NESTING: usize = 200;
pub const TIME: Duration = Duration::from_mins(3);

pub fn file_too_large() -> Hold {
    exceeded("the file", FILE_BYTES)
}

pub(super) fn exceeded(what: &str, bytes: u64) -> Hold {
    Reason::TooLarge.because(format!("{what} is over {} MB", bytes / MB))
}

pub(super) fn too_deep() -> Hold {
    Reason::TooLarge.because(format!("its elements are nested over {NESTING} deep"))
}
