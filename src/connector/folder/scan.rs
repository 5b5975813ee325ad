//! Lists a folder's files, without opening them.

use std::{
    fs::Metadata,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result};
use citewell_core::document::Reason;
use itertools::Itertools;
use walkdir::WalkDir;

use crate::{
    config::{Config, Folder, ProgramFiles, Rule, Source},
    connector::{
        self, ChangedFile,
        paths::{check_rules, is_litter},
    },
};

/// File systems keep times coarsely, so a file this fresh could change again and keep its stamp.
const SETTLES_IN: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Scan {
    pub files: Vec<ChangedFile>,
    /// Paths of the folders that can't be listed.
    pub closed: Vec<String>,
    /// The folder has no files at all, as when a share isn't mounted.
    pub is_bare: bool,
    /// A rule matches nothing.
    pub refusal: Option<anyhow::Error>,
}

pub struct Scanner {
    pub root: PathBuf,
    pub state_dir: PathBuf,
    rules: Vec<Rule>,
    /// Folders inside it that are other sources.
    inner_sources: Vec<PathBuf>,
    own_files: ProgramFiles,
}

impl Scanner {
    pub fn new(config: &Config, source: &Source, folder: &Folder) -> Self {
        // A file belongs to the innermost source that has it, and among equals to the first.
        let position = config.sources.iter().position(|other| other.name == source.name);
        let others = config
            .sources
            .iter()
            .enumerate()
            .filter_map(|(at, other)| Some((at, &other.folder()?.path)));
        let inner = others
            .filter(|(at, path)| path.starts_with(&folder.path) && (**path != folder.path || Some(*at) < position));
        Self {
            root: folder.path.clone(),
            state_dir: config.state_dir.clone(),
            rules: source.rules.clone(),
            inner_sources: inner.map(|(_, path)| path.clone()).collect(),
            own_files: config.own_files(),
        }
    }

    pub fn scan(&self) -> Result<Scan> {
        std::fs::read_dir(&self.root).with_context(|| format!("can't read the folder {}", self.root.display()))?;
        let mut scan = Scan {
            is_bare: !self.root.join(".keep").exists(),
            ..Scan::default()
        };
        let mut other_paths = Vec::new();
        let is_wanted = |entry: &walkdir::DirEntry| {
            !is_litter(&entry.file_name().to_string_lossy()) && !self.own_files.contains(entry.path())
        };
        let walk = WalkDir::new(&self.root).min_depth(1).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(is_wanted) {
            let (on_disk, metadata) = match entry {
                Ok(entry) => (entry.path().to_owned(), entry.path().symlink_metadata()),
                Err(error) => (error.path().unwrap_or(&self.root).to_owned(), Err(error.into())),
            };
            let path = on_disk
                .strip_prefix(&self.root)
                .unwrap_or(&on_disk)
                .iter()
                .map(|name| name.display())
                .join("/");
            let metadata = match metadata {
                Ok(metadata) => metadata,
                Err(error) if on_disk == self.root => return Err(error).context("the folder can't be listed"),
                Err(error) => {
                    if error.kind() != std::io::ErrorKind::NotFound {
                        scan.closed.push(path);
                    }
                    continue;
                }
            };
            scan.is_bare &= metadata.is_dir();
            if metadata.is_dir() || self.inner_sources.iter().any(|inner| on_disk.starts_with(inner)) {
                other_paths.push(path);
            } else {
                scan.files.push(listed(path, on_disk, &metadata));
            }
        }
        scan.refusal = check_rules(
            &self.rules,
            other_paths
                .iter()
                .chain(scan.files.iter().map(|file| &file.path))
                .map(String::as_str),
        )
        .err();
        Ok(scan)
    }
}

fn listed(path: String, on_disk: PathBuf, metadata: &Metadata) -> ChangedFile {
    let is_fresh = changed(metadata).elapsed().is_ok_and(|age| age < SETTLES_IN);
    ChangedFile {
        key: path.clone(),
        path,
        stamp: stamp(&on_disk, metadata) + if is_fresh { " unsettled" } else { "" },
        size: metadata.len(),
        modified_at: metadata.modified().ok().and_then(|at| at.try_into().ok()),
        is_stamp_unreliable: is_fresh,
        hold: (!metadata.is_file())
            .then(|| Reason::Unsupported.because("links aren't followed: make its target a source")),
        on_disk: Some(on_disk),
        ..ChangedFile::default()
    }
}

pub fn stamp(on_disk: &Path, metadata: &Metadata) -> String {
    let nanos = |time: SystemTime| {
        time.duration_since(SystemTime::UNIX_EPOCH)
            .unwrap_or_default()
            .as_nanos()
    };
    let modified = metadata.modified().map(nanos).unwrap_or_default();
    connector::stamp(
        &on_disk.to_string_lossy(),
        &format!("{:x} {modified:x} {:x}", metadata.len(), nanos(changed(metadata))),
    )
}

/// Unlike the modification time, a program can't set this back.
#[cfg(unix)]
fn changed(metadata: &Metadata) -> SystemTime {
    use std::os::unix::fs::MetadataExt;
    SystemTime::UNIX_EPOCH
        + Duration::from_secs(metadata.ctime().unsigned_abs())
        + Duration::from_nanos(metadata.ctime_nsec().unsigned_abs())
}

#[cfg(not(unix))]
fn changed(metadata: &Metadata) -> SystemTime {
    metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH)
}
