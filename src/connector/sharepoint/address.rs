//! From an address as copied from the browser to the libraries and folder that it means.

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{
    http::segment,
    microsoft::{Graph, GraphError},
};

/// Where a retention policy keeps what people have deleted. Only its address marks it.
const PRESERVATION_HOLD: &str = "PreservationHoldLibrary";
pub const PAGES_LIBRARY: &str = "SitePages";

/// A library, or a folder in one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Target {
    #[serde(default)]
    pub site: String,
    pub drive: String,
    /// The names that lead from the library's root to the folder.
    pub folder: Vec<String>,
    /// Comes before each path: the library's name, when the source is a site and this isn't its main library.
    pub prefix: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Resource {
    id: String,
    web_url: Url,
}

impl Target {
    pub fn holds_pages(&self) -> bool {
        self.prefix
            .as_deref()
            .is_some_and(|name| name.eq_ignore_ascii_case(PAGES_LIBRARY))
    }
}

/// How Graph names the site collection that an address is in.
pub fn site_path(url: &Url) -> Result<String> {
    let names = names(url)?;
    let host = url.host_str().unwrap_or_default();
    Ok(match names.as_slice() {
        [kind, name, ..] if is_collection(&names) => format!("/sites/{host}:/{}/{}:", segment(kind), segment(name)),
        _ => format!("/sites/{host}"),
    })
}

/// The library of a site's pages, which Graph lists only among the system's own.
pub async fn pages_library(graph: &Graph, site: &str) -> Result<Option<Target>, GraphError> {
    let drives: Vec<Resource> = graph
        .list(&format!("/sites/{site}/drives?$select=id,webUrl,system"))
        .await?;
    Ok(drives
        .into_iter()
        .find(|drive| is_named(&drive.web_url, PAGES_LIBRARY))
        .map(|drive| Target {
            site: site.to_owned(),
            drive: drive.id,
            folder: vec![],
            prefix: Some(PAGES_LIBRARY.into()),
        }))
}

pub struct Resolved {
    /// Without the library of pages.
    pub libraries: Vec<Target>,
    /// The site's id, if the address means all of it.
    pub whole_site: Option<String>,
}

pub async fn resolve(graph: &Graph, url: &Url) -> Result<Resolved> {
    let names = names(url)?;
    let host = url.host_str().unwrap_or_default();
    // What follows a site is a library or a subsite, and only asking tells which.
    for depth in if is_collection(&names) { 2 } else { 0 }..=names.len() {
        let path = names.iter().take(depth).map(|name| segment(name)).join("/");
        let site = graph
            .get::<Resource>(&if depth == 0 {
                format!("/sites/{host}")
            } else {
                format!("/sites/{host}:/{path}")
            })
            .await;
        let site = site.with_context(|| format!("can't find a site or library at {host}/{path}"))?;
        let mut drives: Vec<Resource> = graph.list(&format!("/sites/{}/drives", site.id)).await?;
        drives.retain(|drive| {
            ![PRESERVATION_HOLD, PAGES_LIBRARY]
                .iter()
                .any(|name| is_named(&drive.web_url, name))
        });
        if depth == names.len() {
            let main: Resource = graph.get(&format!("/sites/{}/drive", site.id)).await?;
            let prefix = |drive: &Resource| decoded(drive.web_url.path()).pop().filter(|_| drive.id != main.id);
            let target = |drive: &Resource| Target {
                site: site.id.clone(),
                drive: drive.id.clone(),
                folder: vec![],
                prefix: prefix(drive),
            };
            return Ok(Resolved {
                libraries: drives.iter().map(target).collect(),
                whole_site: Some(site.id),
            });
        }
        for drive in drives {
            let library = decoded(drive.web_url.path());
            if let Some(folder) = strip_names(&names, &library) {
                let target = Target {
                    site: site.id,
                    drive: drive.id,
                    folder: folder.to_vec(),
                    prefix: None,
                };
                return Ok(Resolved {
                    libraries: vec![target],
                    whole_site: None,
                });
            }
        }
    }
    bail!("`sharepoint` must be the address of a site, a library or a folder")
}

fn is_named(library: &Url, name: &str) -> bool {
    decoded(library.path())
        .pop()
        .is_some_and(|own| own.eq_ignore_ascii_case(name))
}

/// A host's own site doesn't contain the site collections under it.
pub fn contains(outer: &Url, inner: &Url) -> bool {
    let (Ok(above), Ok(below)) = (names(outer), names(inner)) else {
        return false;
    };
    outer.host() == inner.host()
        && strip_names(&below, &above).is_some()
        && is_collection(&above) == is_collection(&below)
}

fn is_collection(names: &[String]) -> bool {
    names
        .first()
        .is_some_and(|first| ["sites", "teams", "personal"].contains(&first.to_lowercase().as_str()))
}

/// What follows `start`, which is matched in any letter case.
pub fn strip_names<'a>(names: &'a [String], start: &[String]) -> Option<&'a [String]> {
    let (head, rest) = names.split_at_checked(start.len())?;
    head.iter()
        .zip(start)
        .all(|(a, b)| a.to_lowercase() == b.to_lowercase())
        .then_some(rest)
}

fn decoded(path: &str) -> Vec<String> {
    path.split('/')
        .filter(|name| !name.is_empty())
        .map(|name| percent_decode_str(name).decode_utf8_lossy().into_owned())
        .collect()
}

/// The path of the place itself, without the page that the browser showed it on.
fn names(url: &Url) -> Result<Vec<String>> {
    let shown = url
        .query_pairs()
        .find(|(key, path)| matches!(&**key, "id" | "RootFolder") && path.starts_with('/'));
    if let Some((_, path)) = shown {
        return Ok(path
            .split('/')
            .filter(|name| !name.is_empty())
            .map(String::from)
            .collect());
    }
    let mut names = decoded(url.path());
    if names.first().is_some_and(|first| first.starts_with(':')) {
        if names.get(1).is_none_or(|kind| kind != "r") {
            bail!("`sharepoint` is a sharing link: open it, and copy the address from the browser's address bar");
        }
        names.drain(..2);
    }
    if names.last().is_some_and(|last| last.to_lowercase().ends_with(".aspx")) {
        let furniture = names
            .iter()
            .rposition(|name| ["forms", "sitepages", "pages", "_layouts"].contains(&name.to_lowercase().as_str()));
        names.truncate(furniture.unwrap_or(names.len() - 1));
    }
    Ok(names)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_from_the_browser_name_the_place_itself() {
        let path = |rest: &str| {
            names(&format!("https://example.sharepoint.com{rest}").parse().unwrap()).map(|names| names.join("/"))
        };
        for site in [
            "/sites/hr/",
            "/sites/hr/SitePages/Home.aspx",
            "/sites/hr/_layouts/15/viewlsts.aspx?view=14",
        ] {
            assert_eq!(path(site).unwrap(), "sites/hr");
        }
        assert_eq!(
            path("/sites/hr/Shared%20Documents/Forms/AllItems.aspx").unwrap(),
            "sites/hr/Shared Documents"
        );
        for folder in [
            "/sites/hr/Docs/Forms/AllItems.aspx?id=%2Fsites%2Fhr%2FDocs%2FForms&viewid=1",
            "/:f:/r/sites/hr/Docs/Forms?csf=1",
        ] {
            assert_eq!(path(folder).unwrap(), "sites/hr/Docs/Forms");
        }
        assert!(
            path("/:f:/s/hr/Eabc?e=1")
                .unwrap_err()
                .to_string()
                .contains("sharing link")
        );
    }
}
