//! Tries each of a sync's calls on one file and one page, and looks at what Microsoft's documentation leaves open.

use anyhow::Result;
use citewell_core::{document::Edition, text::counted};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use super::{
    Client, SharePoint,
    address::{self, Resolved, Target},
    delta::{self, SampleFile},
    grants::{Permission, Principal},
    groups::Listing,
    pages,
};
use crate::{
    http::segment,
    microsoft::{REPORT_IT, Tried},
};

/// The value of `_ModerationStatus` for a version that awaits approval.
const PENDING: &str = "2";

impl SharePoint {
    pub(super) async fn try_each_call(&self) -> Vec<Tried> {
        let Resolved { libraries, whole_site } = match address::resolve(&self.graph, &self.site.url).await {
            Ok(resolved) => resolved,
            Err(error) => return vec![Tried::failed("Site", error, &self.to_get("read"))],
        };
        let mut all = vec![Tried::good("Site", "found")];
        if let Some(library) = libraries.first() {
            all.push(self.try_site_grants(library).await);
            all.push(self.try_access_policy(&library.drive).await);
            all.extend(self.try_library(&library.drive).await);
            all.extend(self.try_drafts(&library.drive).await);
        }
        if let Some(site) = whole_site.filter(|_| self.site.pages) {
            let fix = "To do without pages, set `pages = false`";
            all.push(
                self.try_page(&site)
                    .await
                    .unwrap_or_else(|error| Tried::failed("Page", error, fix)),
            );
        }
        all
    }

    fn to_get(&self, role: &str) -> String {
        format!(
            "To give Citewell `{role}` on the site, {}",
            self.request_for(role).unwrap_or_default()
        )
    }

    async fn try_site_grants(&self, library: &Target) -> Tried {
        const STEP: &str = "Site's grants";
        match self
            .graph
            .get::<Value>(&format!("/sites/{}/permissions", library.site))
            .await
        {
            Ok(grants) => Tried::good(
                STEP,
                "listed, so Citewell knows that it has full control, and a first sync is faster",
            )
            .showing(&grants),
            Err(error) => {
                let meaning = "So Citewell takes itself to have less than full control, and a first sync reads each file's permissions. \
                               That is safe. If you did give it `fullcontrol`, this tenant lists them only to Sites.FullControl.All";
                Tried::failed(STEP, error, meaning).into_note()
            }
        }
    }

    async fn try_access_policy(&self, drive: &str) -> Tried {
        const STEP: &str = "Restricted access policy";
        let unknown = "SharePoint doesn't say whether the site has one, so the source needs `readers`";
        match self.client.ask_site(&self.graph, drive, "site").await {
            Ok(Ok(site)) if site.get("IsRestrictedAccessControlPolicyEnforcedOnSite").is_some() => {
                Tried::good(STEP, "SharePoint says whether the site has one").showing(&site)
            }
            Ok(Ok(site)) => Tried::note(STEP, unknown).showing(&site),
            Ok(Err(status)) => Tried::note(STEP, unknown).with_status(status),
            Err(error) => Tried::failed(STEP, error, "Allow outbound https to the site's host"),
        }
    }

    async fn try_library(&self, drive: &str) -> Vec<Tried> {
        const STEP: &str = "Changes";
        let sample = match delta::sample(drive, &self.graph).await {
            Ok(sample) => sample,
            Err(error) => return vec![Tried::failed(STEP, error, &self.to_get("read"))],
        };
        let changes = if sample.shows_sharing {
            Tried::good(STEP, "listed, and Graph takes the request for changes of sharing")
        } else {
            let meaning = "listed, but Graph refuses the request for changes of sharing, so those are found later";
            Tried::note(STEP, format!("{meaning}. {}", self.to_get("fullcontrol")))
        };
        let mut all = vec![changes.showing(&sample.items)];
        let Some(file) = sample.file else {
            all.push(Tried::note("File", "not tried: put a Word file into the first library"));
            return all;
        };
        all.push(self.try_permissions(drive, &file).await);
        all.extend(self.try_site_groups(drive, &file.id).await);
        all.extend(self.try_reading(drive, &file).await);
        all
    }

    async fn permissions_of(&self, drive: &str, item: &str) -> Result<(Vec<Permission>, Value)> {
        let listed: Value = self
            .graph
            .list::<Value>(&format!("/drives/{drive}/items/{item}/permissions"))
            .await?
            .into();
        Ok((Vec::deserialize(&listed)?, listed))
    }

    /// Every file has an owner, so a list without one isn't whole.
    async fn try_permissions(&self, drive: &str, file: &SampleFile) -> Tried {
        const STEP: &str = "Permissions";
        let (permissions, listed) = match self.permissions_of(drive, &file.id).await {
            Ok(found) => found,
            Err(error) => return Tried::failed(STEP, error, &self.to_get("fullcontrol")),
        };
        let found = format!("Graph shows {} on {}", counted(permissions.len(), "grant"), file.name);
        let tried = match permissions.as_slice() {
            [] => Tried::fault(
                STEP,
                format!("{found}, so it admits nobody. {}", self.to_get("fullcontrol")),
            ),
            all if all.iter().any(Permission::names_an_owner) => Tried::good(
                STEP,
                format!("{found}, with its owners. Its Manage access page should show as many"),
            ),
            _ => Tried::note(
                STEP,
                format!(
                    "{found}, and no owner, so some readers may get no answers. {}",
                    self.to_get("fullcontrol")
                ),
            ),
        };
        tried.showing(&listed)
    }

    /// Those that one file names, and that the configuration doesn't list.
    pub(super) async fn try_site_groups(&self, drive: &str, item: &str) -> Vec<Tried> {
        const STEP: &str = "Site group";
        let permissions = self.permissions_of(drive, item).await.unwrap_or_default().0;
        let mut all = Vec::new();
        for principal in permissions.iter().flat_map(Permission::principals).unique() {
            let (Principal::SiteGroup { name, .. }, Some(key)) = (&principal, principal.group_key()) else {
                continue;
            };
            let refused = |status, fix: &str| {
                Tried::note(STEP, format!("SharePoint doesn't list the members of {name}. {fix}")).with_status(status)
            };
            all.push(match self.client.group(&self.graph, drive, &key).await {
                Ok(Listing::Members(members)) => Tried::good(STEP, format!("{name} has {}", counted(members.len(), "member"))),
                Ok(Listing::Refused(_)) if self.source.members_of(name).is_some() => continue,
                Ok(Listing::Refused(403)) => {
                    let fix = "If the app has its Sites permission on the SharePoint API, the group hides them: in its settings, set \
                               \"Who can view the membership\" to Everyone, or give Citewell full control of the site";
                    refused(403, &format!("{fix}. {}", self.to_get("fullcontrol")))
                }
                Ok(Listing::Refused(status)) => refused(
                    status,
                    "That takes a credential other than a client secret, and the same Sites permission on the SharePoint API as well as on Graph",
                ),
                Err(error) => Tried::failed(STEP, error, "Allow outbound https to the site's host"),
            });
        }
        all
    }

    /// The label, the version and the bytes, without any of which a file gives no answers.
    pub(super) async fn try_reading(&self, drive: &str, file: &SampleFile) -> Vec<Tried> {
        let SampleFile { id, name } = file;
        let label = if Client::may_label(name) {
            match self.client.labels(&self.graph, drive, id).await {
                Ok(Some(labels)) => Tried::good("Label", format!("{name} has {}", counted(labels.len(), "label"))),
                Ok(None) => Tried::good(
                    "Label",
                    format!("SharePoint keeps none for {name}, so the file's own is read"),
                ),
                Err(error) => {
                    let fix = format!(
                        "Until a file's label can be read, no Office file or PDF answers. Try the application permission \
                         Files.Read.All, or else `write` on the site. {}",
                        self.to_get("write")
                    );
                    Tried::failed("Label", error, &fix)
                }
            }
        } else {
            Tried::note(
                "Label",
                "no file's label was tried, since no Office file or PDF was among the first that Graph listed",
            )
        };
        let version = match self.client.version(&self.graph, drive, id, false).await {
            Ok(_) => Tried::good("Version", "read"),
            Err(error) => Tried::failed(
                "Version",
                error,
                &format!("A file's versions can't be read. {}", self.to_get("read")),
            ),
        };
        let download = match self.client.download(&self.graph, drive, id, None).await {
            Ok(_) => Tried::good("Download", "done, and nothing was kept"),
            Err(error) => {
                let fix = "A file can't be downloaded. Allow outbound https to the site's host, and lift any policy that blocks downloads there";
                Tried::failed("Download", error, fix)
            }
        };
        vec![label, version, download]
    }

    /// Looks at the top of the library for a file that awaits approval, and for one that is checked out.
    async fn try_drafts(&self, drive: &str) -> Vec<Tried> {
        let query = "$select=id,name,publication&$expand=listItem($expand=fields($select=_ModerationStatus))";
        let listed = match self
            .graph
            .get::<Value>(&format!("/drives/{drive}/root/children?{query}"))
            .await
        {
            Ok(listed) => listed,
            Err(error) => return vec![Tried::failed("Drafts", error, "They weren't tried").into_note()],
        };
        let files = || listed.get("value").and_then(Value::as_array).into_iter().flatten();
        let pending = files().find(|file| text_at(file, "/listItem/fields/_ModerationStatus") == PENDING);
        let checked_out = files().find(|file| text_at(file, "/publication/level") == "checkout");
        let mut all = Vec::new();
        for (step, file, state) in [
            ("Awaiting approval", pending, "awaits approval"),
            ("Checked out", checked_out, "is checked out"),
        ] {
            all.push(match file {
                Some(file) => self
                    .try_draft(step, drive, file)
                    .await
                    .unwrap_or_else(|error| Tried::failed(step, error, REPORT_IT)),
                None => Tried::note(
                    step,
                    format!("not tried. To try it, put a file that {state} at the top of the first library"),
                ),
            });
        }
        all
    }

    async fn try_draft(&self, step: &'static str, drive: &str, file: &Value) -> Result<Tried> {
        let [id, name, latest] = ["/id", "/name", "/publication/versionId"].map(|pointer| text_at(file, pointer));
        let edition = self.client.version(&self.graph, drive, &id, false).await?.edition;
        let versions: Vec<Value> = self.graph.list(&format!("/drives/{drive}/items/{id}/versions")).await?;
        let is_checked_in = versions
            .iter()
            .any(|version| text_at(version, "/id") == latest && text_at(version, "/publication/level") == "published");
        let tried = match edition {
            Edition::Latest | Edition::Published(_) => Tried::fault(
                step,
                format!(
                    "Graph calls {name} published, so Citewell would quote it before its readers may see it. `exclude` libraries that need approval. {REPORT_IT}"
                ),
            ),
            _ if is_checked_in && text_at(file, "/publication/level") == "checkout" => Tried::note(
                step,
                format!(
                    "Graph gives {latest}, which is checked in, as the draft of {name}, so Citewell passes over it until the file is checked in again. {REPORT_IT}"
                ),
            ),
            Edition::Earlier(version) => Tried::good(
                step,
                format!(
                    "of {name}, Citewell reads {version}. Its Version history should show that as the last for readers"
                ),
            ),
            Edition::Unpublished => Tried::good(step, format!("Citewell holds {name}, which has no published version")),
        };
        Ok(tried.showing(file).showing(&versions.into()))
    }

    async fn try_page(&self, site: &str) -> Result<Tried> {
        let Some(id) = pages::list(&self.graph, site).await?.into_values().min() else {
            return Ok(Tried::note("Page", "not tried, since the site has none"));
        };
        let address = format!(
            "/sites/{site}/pages/{}/microsoft.graph.sitePage?$expand=canvasLayout",
            segment(&id)
        );
        let page: Value = self.graph.get(&address).await?;
        Ok(Tried::good("Page", format!("read{}", self.probe_pages(site).await?)).showing(&page))
    }
}

/// A text or a number, or nothing.
fn text_at(value: &Value, pointer: &str) -> String {
    match value.pointer(pointer) {
        Some(Value::String(text)) => text.clone(),
        Some(Value::Number(number)) => number.to_string(),
        _ => String::new(),
    }
}
