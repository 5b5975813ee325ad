//! A site's pages and news. Their library is listed, and their permissions are read, like any other's.
//! Only their text comes another way: from Graph's API for pages, which knows them by ids of its own.

mod canvas;

use std::{collections::HashMap, sync::Arc, time::Duration};

use anyhow::{Result, anyhow, ensure};
use citewell_core::document::{Document, Edition, Reason};
use jiff::Timestamp;
use moka::future::Cache;
use percent_encoding::percent_decode_str;
use serde::Deserialize;

use self::canvas::Page;
use super::{
    SharePoint,
    address::{self, PAGES_LIBRARY, Target},
    budget::Cost,
    split_key,
};
use crate::{
    connector::{Fetched, Purpose},
    http::segment,
    microsoft::Graph,
};

/// Each page's id, by its path in lower case.
type PageIds = HashMap<String, String>;

pub struct PageCache {
    /// By the address of a source.
    libraries: Cache<String, Option<Target>>,
    /// By site, with the time of the listing.
    ids: Cache<String, Arc<(Timestamp, PageIds)>>,
}

impl Default for PageCache {
    fn default() -> Self {
        let lifetime = Duration::from_hours(1);
        Self {
            libraries: Cache::builder().time_to_live(lifetime).build(),
            ids: Cache::builder().time_to_live(lifetime).build(),
        }
    }
}

impl SharePoint {
    /// The id of its site, if the document is a page. Its path alone won't do, since a folder can have that name too.
    pub(super) async fn site_of_page(&self, document: &Document) -> Result<Option<String>> {
        if !document.path.starts_with(PAGES_LIBRARY) || !document.path.to_lowercase().ends_with(".aspx") {
            return Ok(None);
        }
        let find = async {
            let Some(site) = address::resolve(&self.graph, &self.site.url).await?.whole_site else {
                return Ok(None);
            };
            anyhow::Ok(address::pages_library(&self.graph, &site).await?)
        };
        let library = self
            .client
            .pages
            .libraries
            .try_get_with(self.site.url.to_string(), find)
            .await;
        let library = library.map_err(|error| anyhow!("{error:#}"))?;
        Ok(library
            .filter(|library| library.drive == split_key(&document.key).0)
            .map(|library| library.site))
    }

    pub(super) async fn page(
        &self,
        site: &str,
        document: &Document,
        edition: &Edition,
        changed_at: Timestamp,
    ) -> Result<Fetched> {
        let path = document.path.to_lowercase();
        let Some(id) = self.page_id(site, &path, changed_at).await? else {
            return Ok(Fetched::Held(
                Reason::Unsupported.because("it is a classic page or a link, which Graph gives no text for"),
            ));
        };
        let address = format!(
            "/sites/{site}/pages/{}/microsoft.graph.sitePage?$expand=canvasLayout",
            segment(&id)
        );
        let page: Page = match self.graph_for(Purpose::Sync, Cost::List).await.get(&address).await {
            Err(error) if error.status() == Some(400) => {
                return Ok(Fetched::Held(
                    Reason::Unreadable.because("Graph can't read its web parts: edit it, and publish it again"),
                ));
            }
            Err(error) => {
                self.client.pages.ids.invalidate(site).await;
                return Err(error.into());
            }
            Ok(page) => page,
        };
        if path_of(&page.web_url).as_ref() != Some(&path) {
            self.client.pages.ids.invalidate(site).await;
            return Ok(Fetched::Changing);
        }
        let Some(version) = page.published_version() else {
            return Ok(Fetched::Held(Reason::Unreadable.because(
                "Graph gives only the draft that has followed it: publish or discard that",
            )));
        };
        ensure!(
            !matches!(edition, Edition::Published(expected) if !version.is_empty() && expected != version),
            "it changed while it was read"
        );
        Ok(Fetched::Bytes(page.html().into_bytes()))
    }

    /// Lists the site's pages again only if the cached list lacks this page and is older than `changed_at`.
    async fn page_id(&self, site: &str, path: &str, changed_at: Timestamp) -> Result<Option<String>> {
        let cache = &self.client.pages.ids;
        let is_outdated = |known: Arc<(Timestamp, PageIds)>| known.0 < changed_at && !known.1.contains_key(path);
        if cache.get(site).await.is_some_and(is_outdated) {
            cache.invalidate(site).await;
        }
        let list = async {
            let graph = self.graph_for(Purpose::Sync, Cost::List).await;
            anyhow::Ok(Arc::new((Timestamp::now(), list(graph, site).await?)))
        };
        let listed = cache.try_get_with_by_ref(site, list).await;
        Ok(listed.map_err(|error| anyhow!("{error:#}"))?.1.get(path).cloned())
    }
}

/// Without their content, since one damaged page would fail the whole list.
pub async fn list(graph: &Graph, site: &str) -> Result<PageIds> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Listed {
        id: String,
        web_url: Option<String>,
    }
    let listed: Vec<Listed> = graph
        .list(&format!(
            "/sites/{site}/pages/microsoft.graph.sitePage?$select=id,webUrl"
        ))
        .await?;
    Ok(listed
        .into_iter()
        .filter_map(|page| Some((path_of(&page.web_url?)?, page.id)))
        .collect())
}

/// From the library's name on, in lower case. Graph gives an address whole or from the site.
fn path_of(address: &str) -> Option<String> {
    let address = format!("/{}", percent_decode_str(address).decode_utf8_lossy().to_lowercase());
    let library = PAGES_LIBRARY.to_lowercase();
    Some(format!("{library}/{}", address.rsplit_once(&format!("/{library}/"))?.1))
}
