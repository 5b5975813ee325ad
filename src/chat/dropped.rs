//! Fetches and reads the files that came with a message.

use anyhow::Result;
use citewell_core::{
    document::Reason,
    id::{DocumentId, UserId},
};
use citewell_extract::Extraction;

use super::{Bot, platform::DownloadError, wording::phrases::Phrase};
use crate::store::NewFile;

impl Bot {
    /// Gives what to say of the first file that can't be read. The others are kept.
    pub(super) async fn read_files(&self, person: UserId, ids: &[DocumentId]) -> Result<Option<Phrase>> {
        let store = &self.files.store;
        let mut first_problem = None;
        for &id in ids {
            let problem = match store.unread(person, id).await? {
                Some(file) => self.read_file(person, &file).await,
                // An earlier attempt at this turn read it, or gave it up.
                None => store.extraction(id).await?.is_none().then_some(Phrase::FileExpired),
            };
            if problem.is_some() {
                store.remove(id).await?;
            }
            first_problem = first_problem.or(problem);
        }
        Ok(first_problem)
    }

    async fn read_file(&self, person: UserId, file: &NewFile) -> Option<Phrase> {
        let failed = |error: anyhow::Error| {
            tracing::warn!(error = format!("{error:#}"), "a file that someone sent can't be read");
            Some(Phrase::FileUnreachable)
        };
        if Extraction::unopened(&file.name, 0).is_some() {
            return Some(Phrase::FileUnsupported);
        }
        let _permit = self.files.read_permits.acquire().await;
        let bytes = match self.platform.download(file).await {
            Ok(bytes) => bytes,
            Err(DownloadError::Elsewhere) => return Some(Phrase::FileElsewhere),
            Err(DownloadError::Expired) => return Some(Phrase::FileExpired),
            Err(DownloadError::TooLarge) => return Some(Phrase::FileTooLarge),
            Err(DownloadError::Failed(error)) => return failed(error),
        };
        match self.files.read(person, file, &bytes).await {
            Ok(read) => read.err().map(phrase_for),
            Err(error) => failed(error),
        }
    }
}

fn phrase_for(reason: Reason) -> Phrase {
    match reason {
        Reason::Encrypted => Phrase::FileEncrypted,
        Reason::UnknownLabel => Phrase::FileUnknownLabel,
        Reason::Unsupported => Phrase::FileUnsupported,
        Reason::NoText => Phrase::FileHasNoText,
        Reason::TooLarge => Phrase::FileTooLarge,
        Reason::Unreadable | Reason::NeedsReview | Reason::Expired => Phrase::FileDamaged,
    }
}
