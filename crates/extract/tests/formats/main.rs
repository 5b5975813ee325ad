//! Each format reads as a person would see it.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::indexing_slicing,
    reason = "a test fails by panicking"
)]

mod common_formats;
mod exports;
mod fixtures;
mod open_formats;
mod pdf_structure;
mod table_shapes;
mod tables;
mod visible;

use uuid::{Uuid, uuid};

const GENERAL: Uuid = uuid!("1a000000-0000-4000-8000-000000000001");
const FINANCE: Uuid = uuid!("1a000000-0000-4000-8000-000000000003");
const RESTRICTED: Uuid = uuid!("1a000000-0000-4000-8000-000000000004");
