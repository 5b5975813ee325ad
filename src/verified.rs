//! What makes a verified answer valid, whether it comes from an expert's form, the console or the command line.

use anyhow::{Result, ensure};
use itertools::Itertools;
use jiff::{ToSpan, civil::Date};

use crate::{
    access::Reader,
    id::{DocumentId, LabelId, VerifiedId},
    library::Library,
    store::{Basis, DocumentState, Owner, VerifiedAnswer},
    text,
};

const REVIEW_AFTER_DAYS: i16 = 90;

/// An answer as someone has written it, not yet checked.
#[derive(Clone, Default)]
pub struct Draft {
    pub question: String,
    pub answer: String,
    pub readers: Vec<Reader>,
    pub label: Option<LabelId>,
    /// Empty for the usual time from today.
    pub review_by: String,
    pub rests_on: Vec<DocumentId>,
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Invalid {
    #[error("the question must have 1 to {} characters", Draft::MAX_CHARACTERS)]
    Question,
    #[error("the answer must have 1 to {} characters", Draft::MAX_CHARACTERS)]
    Answer,
    #[error("say who may read it: anyone, members, group:<object id> or user:<object id>")]
    Readers,
    #[error("that label is not in the catalogue")]
    Label,
    #[error("write the review date as 2027-03-31")]
    Date,
    #[error("the review date has passed: choose a later one")]
    PastDate,
}

impl Draft {
    pub const MAX_CHARACTERS: usize = 2000;

    pub fn usual_review_date() -> Date {
        crate::store::today().saturating_add(REVIEW_AFTER_DAYS.days())
    }

    /// An answer as it stands, to be confirmed for the usual time.
    pub fn of(answer: &VerifiedAnswer) -> Self {
        Self {
            question: answer.question.clone(),
            answer: answer.answer.clone(),
            readers: answer.readers.clone(),
            label: answer.label,
            review_by: Self::usual_review_date().max(answer.review_by).to_string(),
            rests_on: answer.rests_on.iter().map(|basis| basis.document).collect(),
        }
    }

    pub fn has_text(text: &str) -> bool {
        text.contains(char::is_alphanumeric) && text.chars().count() <= Self::MAX_CHARACTERS
    }

    /// The answer as verified today, on its documents as they are now. What is wrong with it is an [`Invalid`].
    pub async fn verify(&self, library: &Library, id: VerifiedId, owner: Owner) -> Result<VerifiedAnswer> {
        let question = text::tidy(&self.question);
        let answer = self
            .answer
            .lines()
            .map(text::tidy)
            .filter(|line| !line.is_empty())
            .join("\n");
        ensure!(Self::has_text(&question), Invalid::Question);
        ensure!(Self::has_text(&answer), Invalid::Answer);
        ensure!(!self.readers.is_empty(), Invalid::Readers);
        ensure!(
            self.label
                .is_none_or(|label| library.snapshot().policy.catalog.get(label).is_some()),
            Invalid::Label
        );
        let review_by = match self.review_by.trim() {
            "" => Self::usual_review_date(),
            written => written.parse().map_err(|_| Invalid::Date)?,
        };
        let mut rests_on = Vec::new();
        for &document in &self.rests_on {
            let stored = library
                .store
                .document(document)
                .await?
                .filter(|stored| stored.state != DocumentState::Gone);
            rests_on.extend(stored.map(|stored| Basis {
                document,
                version: stored.document.content.version,
            }));
        }
        Ok(VerifiedAnswer {
            id,
            question,
            answer,
            owner,
            readers: self.readers.iter().copied().sorted().dedup().collect(),
            label: self.label,
            verified_on: crate::store::today(),
            review_by,
            rests_on,
        })
    }

    /// The same for a form, where a date in the past can only be a slip.
    pub async fn verify_for_use(&self, library: &Library, id: VerifiedId, owner: Owner) -> Result<VerifiedAnswer> {
        let answer = self.verify(library, id, owner).await?;
        ensure!(answer.review_by >= answer.verified_on, Invalid::PastDate);
        Ok(answer)
    }
}

/// From entries with commas between them.
pub fn readers(list: &str) -> Result<Vec<Reader>, String> {
    list.split([',', ';', '\n'])
        .filter(|entry| !entry.trim().is_empty())
        .map(str::parse)
        .collect()
}
