//! Where documents come from, and keeping the store and the index in step with them.

mod catalog;
mod embedding;
mod folder;
mod indexing;
mod keeper;
mod library;
mod lock;
mod models;
mod policy;
mod scan;
mod sharepoint;
mod versions;
mod view;
mod watch;

use std::time::Duration;

pub use self::{
    catalog::load_catalog,
    embedding::vector_key,
    keeper::{Keeper, Reach, Report},
    library::{Confirmed, Library},
    lock::StateLock,
    models::{JudgeStatus, judge_size, missing_judge},
    policy::{Explanation, Origin, Policy, today},
    scan::check_folder,
    sharepoint::{check_site, unresolved_principals},
    versions::{Version, Versions},
    view::{Class, Scope, View},
};
use crate::config::Rule;

/// What one look at a source came to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Round {
    pub indexed: u64,
    pub removed: u64,
    /// Work was left for the next round, which should start at once.
    pub unfinished: bool,
}

/// How a round goes about its work.
#[derive(Clone)]
pub struct Pace {
    /// Leaves new files for the next round after this long, so that a large import never delays a revocation.
    slice: Option<Duration>,
    progress: indicatif::ProgressBar,
}

/// A rule that covers nothing is probably a typo or a renamed folder, and what it was to protect lies open.
fn check_rules<'a>(rules: &[Rule], paths: impl Iterator<Item = &'a str> + Clone) -> anyhow::Result<()> {
    match rules.iter().find(|rule| !rule.optional && !paths.clone().any(|path| rule.glob.covers(path))) {
        Some(rule) => anyhow::bail!(
            "the rule with `glob = \"{}\"` matches no file or folder: correct it, or add `optional = true`",
            rule.glob.written
        ),
        None => Ok(()),
    }
}
