//! What makes a verified answer valid, whether it comes from an expert's form, the console or the command line.

use std::{collections::BTreeSet, time::Duration};

use anyhow::Result;
use citewell_core::{
    access::{Person, Reader},
    document::{HEADING_SEPARATOR, Passage, Sentence},
    id::{DocumentId, Fingerprint, LabelId, UserId, VerifiedId},
    text,
};
use itertools::Itertools;
use jiff::{ToSpan, civil::Date};
use tokio::time::timeout;

use crate::{
    library::{Library, policy::Policy},
    microsoft::Detail,
    store::{Basis, DocumentState, Owner, VerifiedAnswer},
};

const REVIEW_AFTER_DAYS: i16 = 90;
const LOOK_UP_TIME: Duration = Duration::from_secs(10);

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
    /// A passage in one of those documents, which is then the answer.
    pub passage: Option<Pointer>,
    /// What the answer was before, if that was a passage.
    pub earlier_quotation: Option<Quotation>,
    /// Whoever verifies it has chosen to let it stand without those of its documents that are gone.
    pub drops_gone_documents: bool,
}

#[derive(Clone)]
pub struct Quotation {
    document: DocumentId,
    text: String,
}

impl Quotation {
    pub fn of(answer: &VerifiedAnswer) -> Option<Self> {
        answer.quotes.map(|document| Self {
            document,
            text: answer.answer.clone(),
        })
    }

    /// An edit that keeps a sentence or the title is still the document's text.
    fn survives_in(&self, answer: &str) -> bool {
        self.text
            .lines()
            .flat_map(text::sentences)
            .any(|sentence| answer.contains(&sentence))
    }
}

#[derive(Clone)]
pub enum Pointer {
    /// Some words that only this passage has.
    Words(String),
    /// The fingerprint of its text.
    Text(String),
}

impl Pointer {
    /// Absent if nothing was typed.
    pub fn to_words(typed: &str) -> Option<Self> {
        Draft::has_text(typed).then(|| Self::Words(text::fold(&text::tidy(typed))))
    }

    fn points_at(&self, passage: &Passage) -> bool {
        match self {
            Self::Words(words) => text::fold(&passage.text()).contains(words),
            Self::Text(fingerprint) => Fingerprint::of(passage.text()).as_str() == fingerprint,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Invalid {
    #[error("the question must have 1 to {} characters", Draft::MAX_CHARACTERS)]
    Question,
    #[error("the answer must have 1 to {} characters", Draft::MAX_CHARACTERS)]
    Answer,
    #[error("say who may read it: a group, a person, `members` or `anyone`")]
    Readers,
    #[error("that label is not in the catalogue")]
    Label,
    #[error("write the review date as 2027-03-31")]
    Date,
    #[error("the review date has passed: choose a later one")]
    PastDate,
    #[error("a document that it rests on is gone, or was renamed and changed")]
    DocumentGone,
    #[error(
        "those words must stand in just one passage of the documents that it rests on: name the document, and copy more of them"
    )]
    Passage,
    #[error("give either an answer or a passage")]
    AnswerAndPassage,
    #[error("the document that it quotes is gone: write a new answer, point at another passage, or remove it")]
    QuotedDocumentGone,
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
            passage: None,
            earlier_quotation: Quotation::of(answer),
            drops_gone_documents: false,
        }
    }

    pub fn has_text(text: &str) -> bool {
        text.contains(char::is_alphanumeric) && text.chars().count() <= Self::MAX_CHARACTERS
    }

    /// The answer as verified today, on its documents as they are now and with at least their label.
    pub async fn verify(
        &self,
        library: &Library,
        id: VerifiedId,
        owner: Owner,
    ) -> Result<Result<VerifiedAnswer, Invalid>> {
        let policy = library.snapshot().policy.clone();
        let (written, quotes) = match &self.passage {
            None => {
                let kept = self
                    .earlier_quotation
                    .as_ref()
                    .filter(|earlier| earlier.survives_in(&self.answer));
                (self.answer.clone(), kept.map(|kept| kept.document))
            }
            Some(_) if Self::has_text(&self.answer) => return Ok(Err(Invalid::AnswerAndPassage)),
            Some(pointer) => match self.quotation(pointer, library).await? {
                Some(Quotation { document, text }) => (text, Some(document)),
                None => return Ok(Err(Invalid::Passage)),
            },
        };
        let (question, answer, review_by) = match self.checked(&written, &policy) {
            Ok(checked) => checked,
            Err(invalid) => return Ok(Err(invalid)),
        };
        let mut label = self.label.and_then(|label| policy.catalog.get(label)).cloned();
        let mut rests_on = Vec::new();
        for document in self.rests_on.iter().copied().chain(quotes).unique().collect_vec() {
            let stored = library.documents.document(document).await?;
            let is_there = stored
                .as_ref()
                .is_some_and(|stored| stored.state != DocumentState::Gone);
            if !is_there && quotes == Some(document) {
                return Ok(Err(Invalid::QuotedDocumentGone));
            }
            if !is_there && !self.drops_gone_documents {
                return Ok(Err(Invalid::DocumentGone));
            }
            let Some(stored) = stored else { continue };
            let protection = policy.protection(&stored.document).ok();
            label = label.max(protection.as_ref().and_then(|protection| protection.label.clone()));
            rests_on.extend(is_there.then(|| Basis {
                document,
                version: stored.document.content.version,
                readers: protection.map(|protection| protection.readers),
            }));
        }
        Ok(Ok(VerifiedAnswer {
            id,
            revision: 0,
            question,
            answer,
            owner,
            readers: self.readers.iter().copied().sorted().dedup().collect(),
            label: label.map(|label| label.id),
            verified_on: crate::store::today(),
            review_by,
            quotes,
            rests_on,
        }))
    }

    /// The passage, a paragraph or item to a line, under its document's title and its heading.
    async fn quotation(&self, pointer: &Pointer, library: &Library) -> Result<Option<Quotation>> {
        let mut found = Vec::new();
        for &id in &self.rests_on {
            let Some(stored) = library.documents.document(id).await? else {
                continue;
            };
            let passages = library.documents.passages(id).await?.into_iter();
            let pointed = passages.filter(|passage| pointer.points_at(passage));
            found.extend(pointed.map(|passage| (id, stored.document.title(), passage)));
        }
        let Ok((document, title, passage)) = found
            .into_iter()
            .unique_by(|(.., passage)| passage.text())
            .exactly_one()
        else {
            return Ok(None);
        };
        let mut quotation = [title]
            .into_iter()
            .chain(passage.heading)
            .dedup()
            .join(HEADING_SEPARATOR);
        for Sentence { kind, text, .. } in &passage.sentences {
            quotation += &kind.with_separator(text);
        }
        Ok(Some(Quotation {
            document,
            text: text::shorten(&quotation, Self::MAX_CHARACTERS),
        }))
    }

    /// The question, the answer and the review date, as they are stored.
    fn checked(&self, answer: &str, policy: &Policy) -> Result<(String, String, Date), Invalid> {
        let question = text::tidy(&self.question);
        let answer = answer
            .lines()
            .map(text::tidy)
            .filter(|line| !line.is_empty())
            .join("\n");
        if !Self::has_text(&question) {
            Err(Invalid::Question)
        } else if !Self::has_text(&answer) {
            Err(Invalid::Answer)
        } else if self.readers.is_empty() {
            Err(Invalid::Readers)
        } else if self.label.is_some_and(|label| policy.catalog.get(label).is_none()) {
            Err(Invalid::Label)
        } else {
            let review_by = match self.review_by.trim() {
                "" => Self::usual_review_date(),
                written => written.parse().map_err(|_| Invalid::Date)?,
            };
            Ok((question, answer, review_by))
        }
    }

    /// The same for a form, where a date in the past can only be a slip.
    pub async fn verify_for_use(
        &self,
        library: &Library,
        id: VerifiedId,
        owner: Owner,
    ) -> Result<Result<VerifiedAnswer, Invalid>> {
        Ok(match self.verify(library, id, owner).await? {
            Ok(answer) if answer.review_by < answer.verified_on => Err(Invalid::PastDate),
            verified => verified,
        })
    }
}

/// The owners of these answers whose accounts are disabled or gone.
pub async fn departed_owners(library: &Library, answers: &[VerifiedAnswer]) -> Result<BTreeSet<UserId>> {
    let owners = answers
        .iter()
        .filter_map(|answer| answer.owner.id)
        .unique()
        .collect_vec();
    if owners.is_empty() {
        return Ok(BTreeSet::new());
    }
    let people = library.tenant()?.directory.people(&owners, Detail::Account, &[]);
    let people = timeout(LOOK_UP_TIME, people).await??.into_iter();
    Ok(people
        .filter(|person| matches!(person, Person::Unknown(_)))
        .filter_map(|person| person.id())
        .collect())
}
