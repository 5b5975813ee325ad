//! A file's grants, label and published version, each with no more calls than it needs.

use anyhow::{Context, Result, anyhow};

use super::{Client, SharePoint, budget::Cost, split_key};
use crate::{
    connector::{PermissionsError, Purpose},
    document::{Document, Grants},
};

impl SharePoint {
    pub(super) async fn read_permissions(
        &self,
        document: &mut Document,
        purpose: Purpose,
    ) -> Result<(), PermissionsError> {
        let (drive, id) = split_key(&document.key);
        let grants = self
            .client
            .grants(self.graph_for(purpose, Cost::Permissions).await, drive, id)
            .await;
        if grants.is_ok() || purpose == Purpose::Sync {
            let rest = async {
                self.read_labels(document, purpose).await?;
                self.read_edition(document, purpose).await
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
        let edition = self.read_edition(document, Purpose::Sync).await;
        note(document, grants, edition)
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

    async fn read_edition(&self, document: &mut Document, purpose: Purpose) -> Result<()> {
        let (drive, id) = split_key(&document.key);
        let is_page = self.site_of_page(document).await?.is_some();
        let edition = self
            .client
            .edition(self.graph_for(purpose, Cost::Item).await, drive, id, is_page)
            .await;
        document.item.get_or_insert_default().edition = edition.context("its versions can't be read")?;
        Ok(())
    }
}

/// After a failure the old grants only pick whom to tell of an outage: a citation needs them read afresh.
fn note(document: &mut Document, grants: Result<Grants>, rest: Result<()>) -> Result<(), PermissionsError> {
    let item = document.item.get_or_insert_default();
    let noted = grants.map(|grants| item.grants = Some(grants));
    rest.map_err(|error| PermissionsError {
        error,
        blocks_content: true,
    })?;
    noted.map_err(|error| PermissionsError {
        error,
        blocks_content: false,
    })
}
