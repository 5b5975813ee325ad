//! The calls about one file: its bytes, its label and its grants.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result, anyhow};
use backon::Retryable;
use citewell_core::{
    document::{Format, Grants},
    id::TenantId,
    label::FileLabel,
};
use citewell_extract::limits;
use moka::future::Cache;
use reqwest::{Method, Response, header::LOCATION};
use serde_json::Value;

use super::{
    budget::{Budget, Cost},
    grants::{Permission, Principal},
    groups::{Groups, Listing},
    pages::PageCache,
};
use crate::{
    config::{Microsoft, SecureUrl},
    http,
    microsoft::{Graph, GraphError, Tenant, Tokens},
};

const DOWNLOAD_TIME: Duration = Duration::from_mins(5);

/// How long a folder's grants are cached, unless Graph reports a change sooner. A citation never relies on them.
const INHERITED_GOOD_FOR: Duration = Duration::from_mins(10);

#[derive(Debug, thiserror::Error)]
#[error("SharePoint is throttling Citewell")]
struct Throttled;

fn download_failed(error: reqwest::Error) -> anyhow::Error {
    anyhow!("the download failed: {}", http::describe(error))
}

pub struct Client {
    http: reqwest::Client,
    pub tokens: Arc<Tokens>,
    pub tenant: TenantId,
    endpoint: Option<SecureUrl>,
    budget: Budget,
    /// SharePoint blocks an app that goes on calling while it is told to wait.
    pub throttle: http::Throttle,
    pub groups: Groups,
    pub watches_groups_every: Duration,
    sites: Cache<String, SecureUrl>,
    /// The grants of the folders that files inherit from, by drive and folder.
    pub inherited: Cache<(String, String), Grants>,
    pub pages: PageCache,
}

#[derive(Debug, thiserror::Error)]
#[error("the site's settings can't be read")]
pub struct SettingsUnreachable;

impl Client {
    pub fn new(tenant: &Tenant, settings: &Microsoft) -> Self {
        Self {
            http: tenant.http.clone(),
            tokens: tenant.tokens.clone(),
            tenant: tenant.id,
            endpoint: settings.endpoints.sharepoint.clone(),
            budget: Budget::new(settings.sharepoint_units_per_minute),
            inherited: Cache::builder().time_to_live(INHERITED_GOOD_FOR).build(),
            pages: PageCache::default(),
            throttle: http::Throttle::default(),
            groups: Groups::default(),
            watches_groups_every: settings.directory_cache() * 2,
            sites: Cache::builder().time_to_live(Duration::from_hours(1)).build(),
        }
    }

    /// Waits until the sync's budget allows a call. Checks before citing don't wait: the rest of Graph's limit is theirs.
    pub async fn spend(&self, cost: Cost) {
        self.budget.spend(cost, &self.throttle).await;
    }

    /// Nothing if the file is over the size limit.
    pub async fn download(
        &self,
        graph: &Graph,
        drive: &str,
        item: &str,
        version: Option<&str>,
    ) -> Result<Option<Vec<u8>>> {
        let version = version
            .map(|id| format!("/versions/{}", http::segment(id)))
            .unwrap_or_default();
        let path = format!("/drives/{drive}/items/{item}{version}/content");
        let start = || self.start_download(graph, &path);
        let response = start
            .retry(http::backoff(3))
            .when(anyhow::Error::is::<Throttled>)
            .await?;
        anyhow::ensure!(
            response.status().is_success(),
            "the download failed with {}",
            response.status()
        );
        http::body_within(response, limits::FILE_BYTES.try_into()?)
            .await
            .map_err(download_failed)
    }

    async fn start_download(&self, graph: &Graph, path: &str) -> Result<Response> {
        let mut response = graph
            .send(Method::GET, path, |request| request.timeout(DOWNLOAD_TIME))
            .await?;
        for _ in 0..3 {
            let Some(location) = response
                .headers()
                .get(LOCATION)
                .filter(|_| response.status().is_redirection())
            else {
                break;
            };
            // The download address carries its own authorisation, so no token is sent with it.
            let url = SecureUrl::try_from(location.to_str()?.to_owned()).map_err(anyhow::Error::msg)?;
            response = self
                .http
                .get(url.as_str())
                .timeout(DOWNLOAD_TIME)
                .send()
                .await
                .map_err(download_failed)?;
        }
        Ok(self.unless_throttled(response)?)
    }

    /// Pauses the whole sync if SharePoint asks for that.
    fn unless_throttled(&self, response: Response) -> Result<Response, Throttled> {
        match http::retry_after(&response) {
            Some(wait) if matches!(response.status().as_u16(), 429 | 503) => {
                self.throttle.pause_for(wait);
                Err(Throttled)
            }
            _ => Ok(response),
        }
    }

    /// Only an app with full control of a site may list its grants.
    pub async fn has_full_control(&self, graph: &Graph, site: &str) -> bool {
        self.spend(Cost::Permissions).await;
        graph.get::<Value>(&format!("/sites/{site}/permissions")).await.is_ok()
    }

    /// Whether SharePoint can keep a label for such a file.
    pub fn may_label(name: &str) -> bool {
        let is_open_format = [".odt", ".ods", ".odp", ".rtf"]
            .iter()
            .any(|ending| name.to_lowercase().ends_with(ending));
        !is_open_format
            && matches!(
                Format::of_name(name),
                Format::Word | Format::Excel | Format::PowerPoint | Format::Pdf
            )
    }

    /// Nothing where Graph can't read labels from this kind of file. That is not the same as no label.
    pub async fn labels(&self, graph: &Graph, drive: &str, item: &str) -> Result<Option<Vec<FileLabel>>, GraphError> {
        let path = format!("/drives/{drive}/items/{item}/extractSensitivityLabels");
        let reply = match graph
            .json::<Value>(Method::POST, &path, |request| request.header("Content-Length", 0))
            .await
        {
            Err(GraphError::Refused {
                status: 400 | 405 | 415 | 422 | 501,
                ..
            }) => return Ok(None),
            // Citewell can't decrypt these either, so they are held.
            Err(GraphError::Refused { status: 423, code, .. })
                if ["fileDoubleKeyEncrypted", "fileDecryptionNotSupported"].contains(&code.as_str()) =>
            {
                return Ok(None);
            }
            reply => reply?,
        };
        let listed = reply
            .get("value")
            .unwrap_or(&reply)
            .get("labels")
            .and_then(Value::as_array)
            .into_iter()
            .flatten();
        let label = |label: &Value| {
            let tenant_id = label.get("tenantId").and_then(|id| id.as_str()?.parse().ok());
            Some(FileLabel {
                tenant_id,
                label_id: label.get("sensitivityLabelId")?.as_str()?.parse().ok()?,
            })
        };
        listed
            .map(label)
            .collect::<Option<_>>()
            .map(Some)
            .ok_or_else(|| GraphError::Unreachable("it gave a label with no id".into()))
    }

    pub async fn grants(&self, graph: &Graph, drive: &str, item: &str) -> Result<Grants> {
        let permissions: Vec<Permission> = graph.list(&format!("/drives/{drive}/items/{item}/permissions")).await?;
        let mut open: Vec<_> = permissions.iter().flat_map(Permission::principals).collect();
        let mut grants = Grants::default();
        while let Some(principal) = open.pop() {
            if let Some(key) = principal.group_key() {
                let listing = self.group(graph, drive, &key).await?;
                grants.listed_groups.insert(key, listing.fingerprint());
                if let Listing::Members(members) = listing {
                    open.extend(members.iter().cloned());
                    continue;
                }
            }
            match principal {
                Principal::Reader(reader) => grants.readers.insert(reader),
                Principal::SiteGroup { name, .. } => grants.site_groups.insert(name),
                other => grants.unresolved.insert(other.to_string()),
            };
        }
        Ok(grants)
    }

    /// A call to SharePoint's own API, on a library's site. Gives the status of a refusal.
    pub async fn ask_site(&self, graph: &Graph, drive: &str, path: &str) -> Result<Result<Value, u16>> {
        if !self.tokens.opens_sharepoint() {
            return Ok(Err(401));
        }
        let find_site = async {
            let library: Value = graph.get(&format!("/drives/{drive}")).await?;
            let site = library
                .get("webUrl")
                .and_then(|url| url.as_str()?.rsplit_once('/'))
                .context("the library has no address")?;
            SecureUrl::try_from(site.0.to_owned()).map_err(anyhow::Error::msg)
        };
        let site = self
            .sites
            .try_get_with_by_ref(drive, find_site)
            .await
            .map_err(|error| anyhow!("{error:#}"))?;
        let resource = site.origin().ascii_serialization();
        let host = self
            .endpoint
            .as_ref()
            .map_or_else(|| resource.clone(), SecureUrl::to_string);
        let url = format!("{host}{}/_api/{path}", site.path().trim_end_matches('/'));
        let request = || {
            self.http
                .get(&url)
                .header("Accept", "application/json;odata=nometadata")
        };
        let response = self
            .tokens
            .send(&resource, request)
            .await?
            .map_err(|error| anyhow!(http::describe(error)))?;
        let response = self.unless_throttled(response)?;
        match response.status().as_u16() {
            200 => Ok(Ok(response
                .json()
                .await
                .map_err(|error| anyhow!(http::describe(error)))?)),
            status @ (401 | 403 | 404) => Ok(Err(status)),
            status => anyhow::bail!("SharePoint answered {status}"),
        }
    }

    /// Whether a library's site has a restricted access policy, if SharePoint says. It never says whom the policy admits.
    pub async fn is_restricted(&self, graph: &Graph, drive: &str) -> Result<Option<bool>> {
        let site = self.ask_site(graph, drive, "site").await.context(SettingsUnreachable)?;
        Ok(site
            .ok()
            .and_then(|site| site.get("IsRestrictedAccessControlPolicyEnforcedOnSite")?.as_bool()))
    }
}
