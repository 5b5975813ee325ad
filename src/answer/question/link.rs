//! Matches a pasted link against the indexed documents. It is never opened, since the app may read more than the asker.

use anyhow::Result;
use citewell_core::{
    access::{Audience, decide},
    id::DocumentId,
    text,
};
use percent_encoding::percent_decode_str;
use url::Url;

use crate::library::Library;

/// The message's first link, and its document. One that the audience may not read is as unknown as any other.
pub async fn to_a_document(
    message: &str,
    library: &Library,
    audience: &Audience,
) -> Result<Option<(String, DocumentId)>> {
    let Some(link) = message
        .split([' ', '<', '>'])
        .find(|word| word.starts_with("https://") || word.starts_with("http://"))
    else {
        return Ok(None);
    };
    let link = link.trim_end_matches(['.', ',', '?', '!', ':']);
    let Some(pasted) = Target::of(link) else {
        return Ok(None);
    };
    let snapshot = library.snapshot();
    let scope = snapshot.scope_within(audience, None);
    for found in library.documents.named_with(&[text::fold(&pasted.name)]).await? {
        if scope.classes.contains(&found.class)
            && let Some(stored) = library.documents.document(found.id).await?
            && snapshot
                .policy
                .link(&stored.document, None)
                .and_then(|own| Target::of(&own))
                .as_ref()
                == Some(&pasted)
            && snapshot
                .policy
                .protection(&stored.document)
                .is_ok_and(|protection| decide(&protection, audience).is_ok())
        {
            return Ok(Some((link.to_owned(), found.id)));
        }
    }
    Ok(None)
}

/// What stays the same in the links that SharePoint gives for one file.
#[derive(Debug, PartialEq)]
struct Target {
    host: String,
    /// Its path, or for Office's viewer its id.
    place: String,
    name: String,
}

impl Target {
    fn of(link: &str) -> Option<Self> {
        let url = Url::parse(link).ok()?;
        let parameter = |name| Some(url.query_pairs().find(|(key, _)| key == name)?.1.to_lowercase());
        let path = percent_decode_str(url.path()).decode_utf8_lossy().to_lowercase();
        // "Copy link" puts `/:w:/r` before the path.
        let path = path
            .strip_prefix("/:")
            .and_then(|rest| rest.split_once(":/r"))
            .map_or(&*path, |(_, path)| path);
        let name = parameter("file").or_else(|| path.rsplit('/').next().map(String::from))?;
        (!name.is_empty()).then(|| Self {
            host: url.host_str().unwrap_or_default().to_owned(),
            place: parameter("sourcedoc").unwrap_or_else(|| path.to_owned()),
            name,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copied_link_is_the_same_as_the_files_own() {
        let own = Target::of("https://t.sharepoint.com/sites/hr/Shared%20Documents/Leave.pdf");
        assert_eq!(
            Target::of("https://t.sharepoint.com/:b:/r/sites/HR/Shared Documents/leave.pdf?csf=1&e=x#page=2"),
            own
        );
        assert_ne!(
            Target::of("https://t.sharepoint.com/sites/it/Shared%20Documents/Leave.pdf"),
            own
        );
    }
}
