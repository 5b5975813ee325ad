//! Purview sensitivity labels: the tenant's catalogue, their order, and ceilings.

mod catalog;
mod export;

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

pub use self::catalog::Catalog;
use crate::id::{LabelId, TenantId};

/// A label as a file carries it: not yet known to be ours, or to be in the catalogue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FileLabel {
    /// Absent where the format has no place for it, as in Markdown.
    pub tenant_id: Option<TenantId>,
    pub label_id: LabelId,
}

impl FileLabel {
    /// For a label that names no tenant.
    pub fn ours(label_id: LabelId) -> Self {
        Self {
            tenant_id: None,
            label_id,
        }
    }
}

/// A label of the catalogue. Greater is more sensitive.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Label {
    pub id: LabelId,
    /// `Parent \ Child` for a sublabel, since sublabels of different parents share names.
    pub name: String,
    pub description: String,
    pub parent: Option<LabelId>,
    rank: Rank,
    #[serde(default)]
    excludes_files: bool,
}

/// A sublabel comes just above its parent, whatever its own number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Rank {
    top: i32,
    sub: Option<i32>,
}

impl Label {
    /// Purview's own number for it.
    pub fn priority(&self) -> i32 {
        self.rank.sub.unwrap_or(self.rank.top)
    }
}

impl Ord for Label {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.rank, self.id).cmp(&(other.rank, other.id))
    }
}

impl PartialOrd for Label {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The most sensitive content that may go somewhere.
#[derive(Clone, Debug, PartialEq)]
pub enum Ceiling {
    Unlimited,
    /// This label, its sublabels and all that is less sensitive.
    UpTo(Label),
    Below(Label),
    /// Only what has no label.
    Unlabelled,
}

impl Ceiling {
    pub fn allows(&self, label: Option<&Label>) -> bool {
        match (self, label) {
            (Self::Unlimited, _) | (_, None) => true,
            (Self::UpTo(top), Some(label)) => {
                label.rank < top.rank || label.id == top.id || label.parent == Some(top.id)
            }
            (Self::Below(top), Some(label)) => label.rank < top.rank,
            (Self::Unlabelled, Some(_)) => false,
        }
    }
}
