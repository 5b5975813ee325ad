//! The `[[source]]` tables and their rules.

use std::{
    collections::BTreeMap,
    num::NonZeroU16,
    path::{Path, PathBuf},
    time::Duration,
};

use citewell_core::{
    access::Reader,
    document::{Root, Status},
};
use globset::{GlobBuilder, GlobMatcher};
use serde::{Deserialize, Serialize, Serializer};
use unicode_normalization::UnicodeNormalization;
use url::Url;

use super::{LabelName, SecureUrl};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "WrittenSource")]
pub struct Source {
    pub name: String,
    pub location: Location,
    pub default_label: Option<LabelName>,
    pub rules: Vec<Rule>,
    /// Files that are neither read nor stored.
    pub exclude: Vec<Glob>,
    #[serde(skip)]
    pub sync_every: Duration,
}

#[derive(Clone, Debug, Serialize)]
pub enum Location {
    Folder(Folder),
    SharePoint(Site),
    /// Items that another system sends, which are in the store.
    Push(Push),
    /// The answers that experts have given, which are in the store.
    Verified,
}

#[derive(Clone, Debug, Serialize)]
pub struct Folder {
    #[serde(serialize_with = "as_text")]
    pub path: PathBuf,
    pub readers: Vec<Reader>,
    pub url_base: Option<Url>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Site {
    pub url: SecureUrl,
    /// Narrows what SharePoint grants.
    pub readers: Option<Vec<Reader>>,
    /// By name in lower case.
    pub site_groups: BTreeMap<String, Vec<Reader>>,
    /// Whether a whole site's pages and news are read with its files.
    pub pages: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Push {
    /// Narrows each item's own list.
    pub readers: Vec<Reader>,
    /// An item that isn't sent again within this time is removed.
    pub lifetime: Duration,
}

impl Source {
    pub const VERIFIED: &str = "verified";
    pub const DROPPED: &str = "dropped file";

    /// It has no readers of its own, since each person's files are in a library that only they are answered from.
    pub(super) fn dropped() -> Self {
        let folder = Folder {
            path: PathBuf::new(),
            readers: vec![Reader::Anyone],
            url_base: None,
        };
        Self {
            name: Self::DROPPED.into(),
            location: Location::Folder(folder),
            ..Self::verified()
        }
    }

    pub(super) fn verified() -> Self {
        Self {
            name: Self::VERIFIED.into(),
            location: Location::Verified,
            default_label: None,
            rules: vec![],
            exclude: vec![],
            sync_every: Duration::from_secs(30),
        }
    }

    pub fn root(&self) -> Root {
        match &self.location {
            Location::Folder(folder) => Root::Folder(folder.path.display().to_string()),
            Location::SharePoint(site) => Root::Site(Url::clone(&site.url)),
            Location::Push(_) | Location::Verified => Root::Store,
        }
    }

    /// Whether only SharePoint can say that its site has no restricted access policy.
    pub fn may_be_restricted(&self) -> bool {
        matches!(&self.location, Location::SharePoint(site) if site.readers.is_none())
    }

    /// Whether listing it is quick, since that takes no call to another service.
    pub fn is_local(&self) -> bool {
        !matches!(self.location, Location::SharePoint(_))
    }

    pub fn excludes(&self, path: &str) -> bool {
        self.exclude.iter().any(|glob| glob.covers(path))
    }

    /// The list that the configuration gives for all of its documents.
    pub fn readers(&self) -> Option<&[Reader]> {
        match &self.location {
            Location::Folder(folder) => Some(&folder.readers),
            Location::SharePoint(site) => site.readers.as_deref(),
            Location::Push(push) => Some(&push.readers),
            Location::Verified => None,
        }
    }

    /// The name of the system that says who may read each document, unless the configuration alone does.
    pub fn permission_system(&self) -> Option<&'static str> {
        match &self.location {
            Location::Folder(_) => None,
            Location::SharePoint(_) => Some("SharePoint"),
            Location::Push(_) => Some("the system that sent it"),
            Location::Verified => Some("the expert"),
        }
    }

    /// The groups of that system whose members the configuration lists, by name in lower case.
    pub fn listed_groups(&self) -> Option<&BTreeMap<String, Vec<Reader>>> {
        match &self.location {
            Location::SharePoint(site) => Some(&site.site_groups),
            _ => None,
        }
    }

    pub fn members_of(&self, group: &str) -> Option<&Vec<Reader>> {
        self.listed_groups()?.get(&group.to_lowercase())
    }

    pub fn push(&self) -> Option<&Push> {
        match &self.location {
            Location::Push(push) => Some(push),
            _ => None,
        }
    }

    pub fn folder(&self) -> Option<&Folder> {
        match &self.location {
            Location::Folder(folder) => Some(folder),
            _ => None,
        }
    }
}

/// Serde's own way fails on a path that isn't UTF-8.
fn as_text<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenSource {
    name: String,
    folder: Option<PathBuf>,
    sharepoint: Option<SecureUrl>,
    pages: Option<bool>,
    #[serde(default)]
    push: bool,
    expire_hours: Option<NonZeroU16>,
    readers: Option<Vec<Reader>>,
    url_base: Option<Url>,
    default_label: Option<LabelName>,
    sync_seconds: Option<u32>,
    #[serde(default)]
    site_groups: BTreeMap<String, Vec<Reader>>,
    #[serde(default)]
    rule: Vec<Rule>,
    #[serde(default)]
    exclude: Vec<Glob>,
}

impl TryFrom<WrittenSource> for Source {
    type Error = String;

    fn try_from(written: WrittenSource) -> Result<Self, String> {
        let WrittenSource {
            name,
            readers,
            url_base,
            site_groups,
            ..
        } = written;
        let refuse = |problem: &str| Err(format!("source `{name}` {problem}"));
        let location = match (written.folder, written.sharepoint, readers) {
            _ if url_base
                .as_ref()
                .is_some_and(|url| !matches!(url.scheme(), "https" | "http")) =>
            {
                return refuse("has a `url_base` that isn't a web address: start it with https://");
            }
            (_, None, _) if written.pages.is_some() => return refuse("is no SharePoint site: remove `pages`"),
            _ if written.expire_hours.is_some() && !written.push => {
                return refuse("has no `push = true`: remove `expire_hours`");
            }
            (None, None, Some(readers)) if written.push && url_base.is_none() && site_groups.is_empty() => {
                let hours = written.expire_hours.map_or(7 * 24, NonZeroU16::get);
                Location::Push(Push {
                    readers,
                    lifetime: Duration::from_hours(hours.into()),
                })
            }
            _ if written.push => {
                return refuse(
                    "has `push = true`, so it needs `readers`, and can't have `folder`, `sharepoint`, `url_base` or `site_groups`",
                );
            }
            (Some(_), None, None) => return refuse("must say who may read it: add `readers = [\"members\"]`, for one"),
            (Some(_), None, _) if !site_groups.is_empty() => return refuse("is a folder: remove `site_groups`"),
            (Some(path), None, Some(readers)) => Location::Folder(Folder {
                path,
                readers,
                url_base,
            }),
            (None, Some(_), _) if url_base.is_some() => {
                return refuse("gets its links from SharePoint: remove `url_base`");
            }
            (None, Some(url), readers) => {
                let site_groups = site_groups
                    .into_iter()
                    .map(|(group, readers)| (group.to_lowercase(), readers));
                Location::SharePoint(Site {
                    url,
                    readers,
                    site_groups: site_groups.collect(),
                    pages: written.pages.unwrap_or(true),
                })
            }
            _ => return refuse("needs exactly one of `folder`, `sharepoint` and `push = true`"),
        };
        let sync_every = Duration::from_secs(written.sync_seconds.unwrap_or(30).max(1).into());
        Ok(Self {
            name,
            location,
            default_label: written.default_label,
            rules: written.rule,
            exclude: written.exclude,
            sync_every,
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub glob: Glob,
    pub readers: Option<Vec<Reader>>,
    pub label: Option<LabelName>,
    /// Overrides what Citewell infers.
    pub status: Option<Status>,
    #[serde(default)]
    pub optional: bool,
}

/// Matches in any letter case, and covers all that is inside a folder that it matches.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Glob {
    pub written: String,
    #[serde(skip)]
    matcher: GlobMatcher,
}

impl Glob {
    pub fn covers(&self, path: &str) -> bool {
        let path = comparable(path);
        std::path::Path::new(&path)
            .ancestors()
            .any(|part| self.matcher.is_match(part))
    }
}

impl TryFrom<String> for Glob {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let pattern = comparable(written.trim()).replace('\\', "/");
        let pattern = pattern
            .trim_start_matches("./")
            .trim_matches('/')
            .trim_end_matches("/**");
        // As in .gitignore, `*.xlsx` means such files at any depth.
        let anywhere = if pattern.starts_with('*') && !pattern.contains('/') {
            "**/"
        } else {
            ""
        };
        let glob = GlobBuilder::new(&format!("{anywhere}{pattern}"))
            .literal_separator(true)
            .build();
        Ok(Self {
            matcher: glob.map_err(|error| error.to_string())?.compile_matcher(),
            written,
        })
    }
}

/// Some file systems store accents as separate characters.
fn comparable(path: &str) -> String {
    path.to_lowercase().nfc().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_name_a_folder_covers_its_files() {
        for written in [
            "Comptabilité",
            "comptabilité/",
            "COMPTABILITÉ/**",
            "./comptabilité/*",
            "comptabilité\\**",
            "*.xlsx",
        ] {
            let glob = Glob::try_from(written.to_owned()).unwrap();
            assert!(glob.covers("Comptabilite\u{301}/2026/plan.XLSX"), "{written}");
            assert!(!glob.covers("comptabilité-publique/plan.md"), "{written}");
        }
    }
}
