//! A file's grants, label and published version, each with no more calls than it needs.

use anyhow::{Context, Result, anyhow};
use citewell_core::document::{Document, Grants};

use super::{Client, SharePoint, budget::Cost, split_key};
use crate::connector::{PermissionsError, Purpose};

const MAX_READS: usize = 3;

impl SharePoint {
    /// For the sync, the document ends up with the stamp of the content that these permissions were read for.
    pub(super) async fn read_permissions(
        &self,
        document: &mut Document,
        purpose: Purpose,
    ) -> Result<(), PermissionsError> {
        for _ in 0..MAX_READS {
            let stamp = document.stamp.clone();
            self.read_once(document, purpose).await?;
            if document.stamp == stamp || purpose == Purpose::Citation {
                return Ok(());
            }
        }
        Err(PermissionsError {
            error: anyhow!("it changes while its permissions are read"),
            blocks_content: true,
        })
    }

    async fn read_once(&self, document: &mut Document, purpose: Purpose) -> Result<(), PermissionsError> {
        let (drive, id) = split_key(&document.key);
        let grants = self
            .client
            .grants(self.graph_for(purpose, Cost::Permissions).await, drive, id)
            .await;
        if grants.is_ok() || purpose == Purpose::Sync {
            let rest = async {
                self.read_labels(document, purpose).await?;
                self.read_version(document, purpose).await
            };
            let rest = rest.await;
            return note(document, grants, rest);
        }
        note(document, grants, Ok(()))
    }

    /// The label is left until the file has been read, since it may carry its own.
    pub(super) async fn read_first_permissions(
        &self,
        inherits_from: Option<&str>,
        document: &mut Document,
    ) -> Result<(), PermissionsError> {
        let (drive, id) = split_key(&document.key);
        let read = async |item| {
            self.client
                .grants(self.graph_for(Purpose::Sync, Cost::Permissions).await, drive, item)
                .await
        };
        let grants = match inherits_from {
            Some(folder) => {
                let shared = self
                    .client
                    .inherited
                    .try_get_with((drive.to_owned(), folder.to_owned()), read(folder))
                    .await;
                shared.map_err(|error| anyhow!("{error:#}"))
            }
            None => read(id).await,
        };
        let listed = document.stamp.clone();
        let version = self.read_version(document, Purpose::Sync).await;
        if document.stamp != listed {
            return self.read_permissions(document, Purpose::Sync).await;
        }
        note(document, grants, version)
    }

    pub(super) fn has_our_label(&self, document: &Document) -> bool {
        document
            .content
            .labels
            .iter()
            .any(|label| label.tenant_id == Some(self.client.tenant))
    }

    pub(super) async fn read_labels(&self, document: &mut Document, purpose: Purpose) -> Result<()> {
        if !Client::may_label(&document.path) {
            return Ok(());
        }
        let (drive, id) = split_key(&document.key);
        let graph = self.graph_for(purpose, Cost::Item).await;
        if let Some(labels) = self
            .client
            .labels(graph, drive, id)
            .await
            .context("its label can't be read")?
        {
            document.item.get_or_insert_default().labels = labels;
        }
        Ok(())
    }

    async fn read_version(&self, document: &mut Document, purpose: Purpose) -> Result<()> {
        let (drive, id) = split_key(&document.key);
        let is_page = self.site_of_page(document).await?.is_some();
        let version = self
            .client
            .version(self.graph_for(purpose, Cost::Item).await, drive, id, is_page)
            .await;
        let version = version.context("its versions can't be read")?;
        if let Some(stamp) = version.stamp_of(document) {
            document.stamp = stamp;
        }
        document.item.get_or_insert_default().edition = version.edition;
        Ok(())
    }
}

/// Puts the new grants on the document. After a failure the old grants stay, but only to decide who is told of an
/// outage: a citation needs them read afresh.
fn note(document: &mut Document, grants: Result<Grants>, rest: Result<()>) -> Result<(), PermissionsError> {
    let item = document.item.get_or_insert_default();
    let noted = grants.map(|grants| (item.grants, item.further_grants) = (Some(grants), vec![]));
    rest.map_err(|error| PermissionsError {
        error,
        blocks_content: true,
    })?;
    noted.map_err(|error| PermissionsError {
        error,
        blocks_content: false,
    })
}
