//! Which version of a file its readers see. Graph gives an app the latest, even a draft that is hidden from them.

use citewell_core::document::{Document, Edition};
use serde::Deserialize;
use serde_json::Value;

use super::{Client, delta::content_tag};
use crate::{
    connector,
    microsoft::{Graph, GraphError},
};

/// A file, or one of its versions.
#[derive(Deserialize)]
struct Versioned {
    id: String,
    /// Absent where a library keeps no drafts.
    publication: Option<Publication>,
    #[serde(flatten)]
    rest: Value,
}

/// A file as it is now.
pub struct Version {
    pub edition: Edition,
    content_tag: Option<String>,
}

impl Version {
    /// The stamp that a listing would give the document now, if Graph has said.
    pub fn stamp_of(&self, document: &Document) -> Option<String> {
        Some(connector::stamp(&document.path, self.content_tag.as_ref()?))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Publication {
    level: Option<String>,
    version_id: Option<String>,
}

impl Publication {
    fn is_published(&self) -> bool {
        self.level.as_deref().is_none_or(|level| level == "published")
            && self.version_id.as_deref().is_none_or(is_major)
    }
}

/// 2.0 is published, and 2.1 a draft on top of it.
fn is_major(version: &str) -> bool {
    version.split_once('.').is_none_or(|(_, minor)| minor == "0")
}

impl Client {
    pub async fn version(&self, graph: &Graph, drive: &str, item: &str, is_page: bool) -> Result<Version, GraphError> {
        let address = format!("/drives/{drive}/items/{item}");
        let file: Versioned = graph
            .get(&format!("{address}?$select=id,publication,file,cTag"))
            .await?;
        Ok(Version {
            content_tag: content_tag(&file.rest),
            edition: edition(graph, &address, file.publication, is_page).await?,
        })
    }
}

async fn edition(
    graph: &Graph,
    address: &str,
    latest: Option<Publication>,
    is_page: bool,
) -> Result<Edition, GraphError> {
    let draft = match latest {
        Some(draft) if !draft.is_published() => draft,
        Some(Publication {
            version_id: Some(id), ..
        }) if is_page => return Ok(Edition::Published(id)),
        _ => return Ok(Edition::Latest),
    };
    let newest_first: Vec<Versioned> = graph.list(&format!("{address}/versions")).await?;
    let draft = draft
        .version_id
        .or_else(|| newest_first.first().map(|version| version.id.clone()));
    let is_published = |version: &Versioned| {
        Some(&version.id) != draft.as_ref()
            && is_major(&version.id)
            && version.publication.as_ref().is_none_or(Publication::is_published)
    };
    let published = newest_first.into_iter().find(is_published);
    Ok(published.map_or(Edition::Unpublished, |version| {
        if is_page {
            Edition::Published(version.id)
        } else {
            Edition::Earlier(version.id)
        }
    }))
}
