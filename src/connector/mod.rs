//! Where documents come from. Each kind of source is a folder here, and a line in [`Connectors::open`].

mod folder;
mod paths;
mod push;
mod sharepoint;
mod store;
mod watch;

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use anyhow::{Result, bail};
use async_trait::async_trait;
use citewell_core::{
    document::{Document, Format, Hold, Item},
    id::DocumentId,
};
use jiff::Timestamp;

pub use self::{
    sharepoint::{overlap, site_contains},
    store::ConnectorStore,
    watch::Watch,
};
use crate::{
    config::{Config, Location, Source},
    microsoft::{Tenant, Tried},
};

#[async_trait]
pub trait Connector: Send + Sync {
    /// How the source differs from the store. A file is listed again and again, until it has been read.
    async fn changes(&self, request: &ChangesRequest<'_>) -> Result<Changes>;

    /// Brings `document.item` up to date as far as it can. A source whose readers are all in the configuration has none.
    async fn permissions(&self, _document: &mut Document, _purpose: Purpose) -> Result<(), PermissionsError> {
        Ok(())
    }

    /// As [`Self::permissions`], for a file that is new to the store. Whatever the content might tell can be left to
    /// [`Self::complete`].
    async fn first_permissions(&self, _file: &ChangedFile, document: &mut Document) -> Result<(), PermissionsError> {
        self.permissions(document, Purpose::Sync).await
    }

    /// Follows [`Self::first_permissions`], once the content has been read. After an error the content isn't used.
    async fn complete(&self, _document: &mut Document) -> Result<()> {
        Ok(())
    }

    /// The bytes of a document, in the version that its stamp and permissions name. `file` is the default if it wasn't listed.
    async fn content(&self, file: &ChangedFile, document: &Document) -> Result<Fetched>;

    /// Is told of listed files once what was read of them is in the store.
    async fn acknowledge(&self, _store: &ConnectorStore, _attempts: &[Attempt]) -> Result<()> {
        Ok(())
    }

    /// For `doctor`: what a sync would find, or why it would fail.
    async fn check(&self) -> Result<Checked>;

    /// For `doctor --live`: each call to another service that a sync makes, tried by itself.
    async fn trial(&self) -> Vec<Tried> {
        vec![]
    }

    /// Reports changes sooner than the timer would.
    async fn watch(&self) -> Watch {
        Watch::default()
    }

    /// Whether an error from [`Self::changes`] is an outage that will probably pass.
    fn is_passing(&self, _error: &anyhow::Error) -> bool {
        false
    }
}

/// Makes connectors, and keeps what those of one kind share.
#[derive(Default)]
pub struct Connectors {
    sharepoint: OnceLock<Arc<sharepoint::Client>>,
}

impl Connectors {
    /// Calls nothing, so it is cheap. `tenant` is asked for only by a connector that needs it.
    pub fn open<'a>(
        &self,
        config: &Config,
        source: &Source,
        store: &ConnectorStore,
        tenant: impl FnOnce() -> Result<&'a Tenant>,
    ) -> Result<Arc<dyn Connector>> {
        Ok(match &source.location {
            Location::Folder(folder) => Arc::new(folder::FolderConnector::new(config, source, folder)),
            Location::Push(_) => Arc::new(push::PushConnector::new(source, store)),
            Location::Verified => bail!("verified answers rest on other documents, so the library has their connector"),
            Location::SharePoint(site) => {
                let tenant = tenant()?;
                let client = self
                    .sharepoint
                    .get_or_init(|| Arc::new(sharepoint::Client::new(tenant, &config.microsoft)));
                Arc::new(sharepoint::SharePoint::new(source, site, client.clone(), &tenant.graph))
            }
        })
    }
}

pub struct ChangesRequest<'a> {
    pub store: &'a ConnectorStore,
    /// Whether the configuration leaves a path out.
    pub excludes: &'a (dyn Fn(&str) -> bool + Sync),
    /// Also list files that failed a moment ago.
    pub retries_now: bool,
}

#[derive(Default)]
pub struct Changes {
    /// Answers from these documents are recalled, so each removal needs proof: the source has said that the file is
    /// gone, or the operator has left it out.
    pub removed: Vec<Document>,
    /// With their new paths.
    pub moved: Vec<Document>,
    pub files: Vec<ChangedFile>,
    /// Documents that are gone, by the fingerprint of their content. A new file with that content is one of them, renamed.
    pub missing: HashMap<String, DocumentId>,
    /// Where the next listing starts. It is saved after the removals.
    pub bookmark: Option<String>,
    /// Why no file may be read and the source must be withheld. The removals hold all the same.
    pub refusal: Option<anyhow::Error>,
    /// SharePoint has just said that the site has no restricted access policy.
    pub is_unrestricted: bool,
}

/// A file that is new, or whose content or permissions may have changed. If it is listed with any difference while it is
/// being read, the reading starts again.
#[derive(Debug, Default, PartialEq)]
pub struct ChangedFile {
    /// As in [`Document`].
    pub key: String,
    pub path: String,
    pub stamp: String,
    pub size: u64,
    /// The store has a document with this key.
    pub is_known: bool,
    /// Its content must be read, even if the store has this stamp.
    pub is_stamp_unreliable: bool,
    /// Why it can't be opened, where that is clear already.
    pub hold: Option<Hold>,
    /// Its address and folder, in a source with permissions of its own.
    pub item: Option<Item>,
    /// The folder whose permissions it was listed as having.
    pub inherits_from: Option<String>,
    /// Its place on disk, which `path` can't always spell.
    pub on_disk: Option<PathBuf>,
    /// When its source says that it was last saved.
    pub modified_at: Option<Timestamp>,
    /// When the source last reported a change to it.
    pub reported_at: Timestamp,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Sync,
    /// Someone is waiting for an answer.
    Citation,
}

pub struct PermissionsError {
    pub error: anyhow::Error,
    /// Its label or its published version is unknown, so its content must not be read.
    pub blocks_content: bool,
}

pub enum Fetched {
    Bytes(Vec<u8>),
    /// It is in no file format, and needs no reader.
    Text(Box<citewell_extract::Extraction>),
    Held(Hold),
    /// It is being written, and will be listed again.
    Changing,
}

pub struct Checked {
    pub found: String,
    /// What the operator should know, though nothing failed.
    pub notes: Vec<String>,
}

pub struct Attempt {
    pub key: String,
    pub is_complete: bool,
}

/// A stamp starts with the version of the file's extractor, so that a better extractor has that format read again.
pub fn stamp(name: &str, of_content: &str) -> String {
    format!("{} {of_content}", citewell_extract::version(Format::of_name(name)))
}

/// Whether the store's text of a document is what today's extractor would give.
pub fn is_extracted_as_now(document: &Document) -> bool {
    document.stamp.starts_with(&stamp(&document.path, ""))
}
