//! `citewell init`

use std::{
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};

use crate::config::ConfigError;

const TEMPLATE: &str = include_str!("init.toml");

#[derive(clap::Args)]
pub struct Init {
    /// A folder of documents that every member of your organisation may read [default: a new folder, documents]
    folder: Option<PathBuf>,
}

impl Init {
    pub fn run(self, file: &Path) -> Result<()> {
        if file.exists() {
            bail!("{} exists already: edit it, or move it away first", file.display());
        }
        let folder = self.folder.clone().unwrap_or_else(|| "documents".into());
        match self.folder {
            None => fs::create_dir_all(&folder)?,
            Some(_) if !folder.is_dir() => bail!(ConfigError(format!("{} is not a folder", folder.display()))),
            Some(_) => {}
        }
        // Relative paths in the file start at the file.
        let is_beside = file.parent().is_none_or(|parent| parent.as_os_str().is_empty());
        let written = if is_beside {
            folder.clone()
        } else {
            std::path::absolute(&folder)?
        };
        let text = TEMPLATE.replace(
            "\"FOLDER\"",
            &toml::Value::from(written.to_string_lossy().as_ref()).to_string(),
        );
        let write = File::create_new(file).and_then(|mut new| new.write_all(text.as_bytes()));
        write.with_context(|| format!("can't write {}", file.display()))?;
        say!(
            "Wrote {}, with {} as a source for every member of your organisation.",
            file.display(),
            folder.display()
        );
        say!("Next: citewell index, then citewell ask \"your question\"");
        Ok(())
    }
}
