//! Which source has a stored document's file, after sources were renamed, merged or split.

use std::path::Path;

use citewell_core::document::{Document, Root};
use itertools::Itertools;

use super::Policy;
use crate::{config::Source, connector};

impl Policy {
    /// The document with the source, key and path that its file has under this policy. Nothing if no source has that place.
    pub fn at_home(&self, document: &Document) -> Option<Document> {
        let same_name = self.source(&document.source);
        let (source, path) = match &document.root {
            None => (same_name?, None),
            Some(Root::Folder(folder)) => {
                let file = Path::new(folder).join(&document.path);
                let inside = self.sources.iter().filter_map(|source| match source.root() {
                    Root::Folder(root) => Some((source, file.strip_prefix(root).ok()?)),
                    _ => None,
                });
                // As in a scan: the innermost source, and among equals the first.
                let (source, path) = inside.min_by_key(|(_, path)| path.iter().count())?;
                (source, Some(path.iter().map(|name| name.display()).join("/")))
            }
            Some(root @ Root::Site(_)) => {
                let mut sources = same_name.into_iter().chain(&self.sources);
                (sources.find(|source| source.root() == *root)?, None)
            }
            Some(Root::Store) => (same_name.filter(|source| source.root() == Root::Store)?, None),
        };
        Some(Document {
            source: source.name.clone(),
            root: Some(source.root()),
            key: path.clone().unwrap_or_else(|| document.key.clone()),
            path: path.unwrap_or_else(|| document.path.clone()),
            ..document.clone()
        })
    }

    /// A source whose site has the library or folder that a document was read from. The file has another path there.
    pub fn site_around(&self, document: &Document) -> Option<&Source> {
        let Some(Root::Site(inner)) = &document.root else {
            return None;
        };
        let has_it =
            |source: &&Source| matches!(source.root(), Root::Site(outer) if connector::site_contains(&outer, inner));
        self.sources.iter().find(has_it)
    }

    /// Whether the source that a document names still points to where it was read.
    pub fn has_under_its_name(&self, document: &Document) -> bool {
        let Some(source) = self.source(&document.source) else {
            return false;
        };
        match (&document.root, source.root()) {
            // Each replica may have the one folder at another path.
            (Some(Root::Folder(then)), Root::Folder(now)) if *then != now => {
                !(Path::new(then).starts_with(&now) || Path::new(&now).starts_with(then))
            }
            (then, now) => then.as_ref().is_none_or(|then| *then == now),
        }
    }
}
