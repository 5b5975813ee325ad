//! Finds out what a site allows, since tenants differ. `doctor` makes each kind of call that a sync needs.

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::{SharePoint, address, delta};
use crate::{connector::Checked, text::counted};

const NAME_ITS_GROUPS: &str =
    "give the source `readers = [\"group:<object id>\"]` with the groups that the policy admits";

impl SharePoint {
    /// Fails if the site shuts out people whom its files admit, and the source doesn't. Gives nothing if that is unknown.
    pub(super) async fn check_restriction(&self, drive: &str) -> Result<Option<()>> {
        if self.site.readers.is_some() {
            return Ok(Some(()));
        }
        let is_restricted = self.client.is_restricted(&self.graph, drive).await?;
        ensure!(
            is_restricted != Some(true),
            "the site has a restricted access policy: {NAME_ITS_GROUPS}"
        );
        Ok(is_restricted.map(drop))
    }

    pub(super) async fn probe(&self) -> Result<Checked> {
        let libraries = address::resolve(&self.graph, &self.site.url).await?;
        let mut checked = Checked {
            found: format!("{} of SharePoint's libraries", libraries.len()),
            notes: vec![],
        };
        let Some(library) = libraries.first() else {
            return Ok(checked);
        };
        if self.check_restriction(&library.drive).await?.is_none() {
            checked.notes.push(format!(
                "Citewell can't tell whether this site has a restricted access policy. If it has, {NAME_ITS_GROUPS}"
            ));
        }
        let sample = delta::sample(&library.drive, &self.graph)
            .await
            .context("a library's changes can't be listed")?;
        checked.found.push_str(", and their changes can be listed");
        if !sample.shows_sharing {
            checked.notes.push("Graph won't report changes of sharing, so Citewell finds them only when it reads a file's permissions again".into());
        }
        let Some(file) = sample.file else { return Ok(checked) };
        let grants = self
            .client
            .grants(&self.graph, &library.drive, &file)
            .await
            .context("a file's permissions can't be read")?;
        checked.found.push_str(&format!(
            ". One file's permissions name {}",
            counted(grants.readers.len(), "reader")
        ));
        let unlisted = grants
            .site_groups
            .iter()
            .filter(|group| self.source.members_of(group).is_none())
            .join(", ");
        if !unlisted.is_empty() {
            checked.notes.push(format!(
                "SharePoint doesn't list the members of {unlisted}. That takes a credential other than a client secret, and \
                 Sites.Read.All on the SharePoint API as well as on Graph"
            ));
        } else if grants.readers.is_empty() && grants.site_groups.is_empty() {
            checked
                .notes
                .push("A file seems to have no readers, so this credential may not see all of its permissions".into());
        }
        Ok(checked)
    }
}
