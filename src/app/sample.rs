//! The sample organisation's documents and settings, which are built into the binary.

use std::{fs, path::Path};

use anyhow::Result;
use include_dir::{Dir, include_dir};

pub const CONFIGURATION: &str = include_str!("../../data/citewell.toml");
/// What a language model may see of the sample: the everyday documents.
pub const CEILING: &str = "General";
static DOCUMENTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/data/documents");

/// Writes the files that [`CONFIGURATION`] names.
pub fn unpack(folder: &Path) -> Result<()> {
    fs::create_dir(folder.join("documents"))?;
    DOCUMENTS.extract(folder.join("documents"))?;
    Ok(fs::write(
        folder.join("labels.json"),
        include_bytes!("../../data/labels.json"),
    )?)
}
