//! Clears an answer that was made earlier, against its documents and its audience as they are now.

use anyhow::Result;
use citewell_core::{
    access::{Audience, Cleared, clear},
    id::DocumentId,
};

use super::{
    answerer::Answerer,
    reply::{Answer, CitedDocument},
    verified,
};
use crate::library::Confirmed;

impl Answerer {
    /// One verified answer, if it is in use and the audience may read it.
    pub async fn verified(&self, id: DocumentId, audience: &Audience) -> Result<Option<Cleared<Answer>>> {
        let Some(document) = self.library.confirm(id, None).await? else {
            return Ok(None);
        };
        let answer = verified::whole(&document, &self.library).await?;
        Ok(answer.and_then(|answer| clear(answer, audience).ok()))
    }

    /// Checks an answer that has waited against its documents and its audience as they are now.
    pub async fn clear_again(&self, answer: &Answer, audience: &Audience) -> Result<Option<Cleared<Answer>>> {
        let mut answer = answer.clone();
        // A person's own file can't change, and nobody else has a say over it.
        for source in answer.sources.iter_mut().filter(|source| !source.is_dropped()) {
            match self.confirm(source, audience).await? {
                Some(now) if now.document.content.version == source.version && now.document.title() == source.title => {
                    source.protection = now.protection;
                }
                _ => return Ok(None),
            }
        }
        Ok(clear(answer, audience).ok())
    }

    /// The same for an answer that has no question to ask again. Its documents may have changed, as long as they still have its words.
    pub async fn renew(&self, answer: &Answer, audience: &Audience) -> Result<Option<Cleared<Answer>>> {
        let snapshot = self.library.snapshot();
        let mut renewed = answer.clone();
        for (index, source) in renewed.sources.iter_mut().enumerate() {
            let Some(now) = self.confirm(source, audience).await? else {
                return Ok(None);
            };
            let has_words = match answer.wording_from(source, snapshot.config.teams.card_citations) {
                _ if now.document.content.version == source.version => true,
                Some(wording) => self.library.has_wording(&now.document, &wording).await?,
                None => false,
            };
            if !has_words {
                return Ok(None);
            }
            for citation in renewed.citations.iter_mut().filter(|citation| citation.source == index) {
                citation.url = snapshot.policy.link(&now.document, citation.page);
                if citation.excerpt == source.title {
                    citation.excerpt = now.document.title();
                }
            }
            *source = CitedDocument {
                validity: source.validity.clone(),
                is_unread: source.is_unread,
                ..CitedDocument::new(&now, &snapshot.policy)
            };
        }
        Ok(clear(renewed, audience).ok())
    }

    async fn confirm(&self, source: &CitedDocument, audience: &Audience) -> Result<Option<Confirmed>> {
        if source.is_unread {
            self.library.confirm_unread(source.document, audience).await
        } else {
            self.library.confirm(source.document, None).await
        }
    }
}
