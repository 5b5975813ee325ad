//! Finds out what a site allows, since tenants differ. `doctor` makes each kind of call that a sync needs.

use anyhow::{Context, Result, anyhow, bail};
use citewell_core::{document::Grants, text::counted};
use serde_json::json;

use super::{
    SharePoint,
    address::{self, Resolved, Target},
    delta, pages,
};
use crate::{
    connector::Checked,
    microsoft::{GraphError, Severity},
};

const NAME_ITS_GROUPS: &str = "`readers = [\"group:<object id>\"]` with the groups that the policy admits";

impl SharePoint {
    /// Why the source must be withheld, if its site may shut out people whom the files admit and the source doesn't.
    pub(super) async fn restriction(&self, drive: &str) -> Result<Option<anyhow::Error>> {
        if !self.source.may_be_restricted() {
            return Ok(None);
        }
        Ok(match self.client.is_restricted(&self.graph, drive).await? {
            Some(false) => None,
            Some(true) => Some(anyhow!(
                "the site has a restricted access policy: give the source {NAME_ITS_GROUPS}"
            )),
            None => Some(anyhow!(
                "Citewell can't see whether the site has a restricted access policy. If it has none, give the source \
                 `readers = [\"anyone\"]`, which leaves each file's own permissions in force. If it has one, give it {NAME_ITS_GROUPS}"
            )),
        })
    }

    pub(super) async fn probe(&self) -> Result<Checked> {
        let Resolved { libraries, whole_site } = match address::resolve(&self.graph, &self.site.url).await {
            Err(error) if matches!(error.downcast_ref().and_then(GraphError::status), Some(401 | 403)) => {
                bail!(
                    "{error:#}\nCitewell has no grant on this site. It needs the application permission Sites.Selected, and then {}",
                    self.request_for("read")?
                );
            }
            resolved => resolved?,
        };
        let mut checked = self.probe_files(&libraries).await?;
        if let Some(site) = whole_site.filter(|_| self.site.pages) {
            match self.probe_pages(&site).await {
                Ok(found) => checked.found.push_str(&found),
                Err(error) => checked.notes.push(format!(
                    "Its pages admit nobody, because {error:#}\nTo do without them, set `pages = false`"
                )),
            }
        }
        Ok(checked)
    }

    /// What an administrator must do to give Citewell a role on this site.
    pub(super) fn request_for(&self, role: &str) -> Result<String> {
        let address = self
            .graph
            .address(&format!("{}/permissions", address::site_path(&self.site.url)?));
        let app = json!({ "application": { "id": self.client.tokens.client_id(), "displayName": "Citewell" } });
        let body = json!({ "roles": ["read"], "grantedToIdentities": [app] });
        let mut request = format!(
            "a SharePoint administrator sends this, as in Graph Explorer with Sites.FullControl.All:\nPOST {address}\n{body}"
        );
        // A role above `write` can be given only by changing a grant.
        if role != "read" {
            let roles = json!({ "roles": [role] });
            request += &format!("\nand then, with the `id` from the reply:\nPATCH {address}/ID\n{roles}");
        }
        Ok(request)
    }

    async fn grant(&self, site: &str) -> &'static str {
        let roles = self.graph.roles().await.unwrap_or_default();
        let has = |role: &str| roles.iter().any(|own| own == role);
        let has_every_site = roles
            .iter()
            .any(|role| (role.starts_with("Sites.") || role.starts_with("Files.")) && role.ends_with(".All"));
        match (self.client.has_full_control(&self.graph, site).await, has_every_site) {
            (true, _) if has("Sites.FullControl.All") => "full control of every site",
            (true, _) => "full control of this site",
            (false, true) => "read access to every site, where Sites.Selected may do",
            (false, false) if has("Sites.Selected") => "Sites.Selected, with less than full control of this site",
            (false, false) => "less than full control of this site",
        }
    }

    pub(super) async fn probe_pages(&self, site: &str) -> Result<String> {
        let pages = pages::list(&self.graph, site).await.context("they can't be listed")?;
        if pages.is_empty() {
            return Ok(String::new());
        }
        let library = address::pages_library(&self.graph, site).await?;
        let library = library.context("Graph doesn't show their library, where their permissions are read")?;
        let page = delta::sample(&library.drive, &self.graph)
            .await
            .context("their library can't be listed")?
            .file;
        let grants = self
            .visible_grants(&library.drive, &page.context("Graph shows their library as empty")?.id)
            .await?;
        Ok(format!(
            ". It has {}, and one's permissions name {}",
            counted(pages.len(), "page"),
            counted(grants.readers.len(), "reader")
        ))
    }

    /// Every file has some reader, so seeing none means that the grant is too small.
    async fn visible_grants(&self, drive: &str, item: &str) -> Result<Grants> {
        let problem = match self.client.grants(&self.graph, drive, item).await {
            Ok(grants) if grants != Grants::default() => return Ok(grants),
            Ok(_) => "Graph shows Citewell no readers".to_owned(),
            Err(error) => format!("permissions can't be read: {error:#}"),
        };
        bail!(
            "{problem}. With full control of the site it may see them: {}",
            self.request_for("fullcontrol")?
        )
    }

    async fn probe_files(&self, libraries: &[Target]) -> Result<Checked> {
        let mut checked = Checked {
            found: format!("{} of SharePoint's libraries", libraries.len()),
            notes: vec![],
        };
        let Some(library) = libraries.first() else {
            return Ok(checked);
        };
        if let Some(restriction) = self.restriction(&library.drive).await? {
            return Err(restriction);
        }
        let sample = delta::sample(&library.drive, &self.graph)
            .await
            .context("a library's changes can't be listed")?;
        checked.found.push_str(&format!(
            ", and their changes can be listed. Citewell has {}",
            self.grant(&library.site).await
        ));
        if !sample.shows_sharing {
            checked.notes.push("Graph won't report changes of sharing, so Citewell finds them only when it reads a file's permissions again".into());
        }
        let Some(file) = sample.file else {
            checked
                .notes
                .push("no file was tried, since Graph listed none in the first library".into());
            return Ok(checked);
        };
        let grants = self.visible_grants(&library.drive, &file.id).await?;
        checked.found.push_str(&format!(
            ". One file's permissions name {}",
            counted(grants.readers.len(), "reader")
        ));
        let groups = self.try_site_groups(&library.drive, &file.id).await;
        for tried in groups.into_iter().chain(self.try_reading(&library.drive, &file).await) {
            match tried.verdict {
                Severity::Good => {}
                Severity::Note => checked.notes.push(tried.detail),
                Severity::Fault => bail!("{}", tried.detail),
            }
        }
        Ok(checked)
    }
}
