//! Examines one document: its status among all its versions, its dates, and the fingerprint of its words.

use anyhow::Result;
use citewell_core::{
    access::{Audience, Person},
    document::{Document, Format, PartialDate, Passage, Status},
    id::{DocumentId, Fingerprint},
    text,
    version::{Evidence, Profile},
};
use jiff::civil::Date;

use crate::{
    config::Source,
    library::{Library, Version, index::Entry},
    store::{Condition, DocumentState, Examined, midnight, today},
};

/// Nothing for a document that isn't indexed, or is a verified answer.
pub async fn examine(library: &Library, id: DocumentId, embedder: &str) -> Result<Option<Examined>> {
    let stored = library.documents.document(id).await?;
    let indexed = stored.filter(|stored| stored.state == DocumentState::Indexed);
    let Some(document) = indexed
        .map(|stored| stored.document)
        .filter(|found| found.source != Source::VERIFIED)
    else {
        return Ok(None);
    };
    let operator = Audience::alone(Person::Operator);
    let entry = Entry::new(&document, 0, Passage::default());
    let scope = library.snapshot().scope(&operator);
    let mut versions = library.versions(vec![&entry], &operator, &scope).await?;
    let Some(Version {
        profile, successors, ..
    }) = versions.remove(&id)
    else {
        return Ok(None);
    };
    let passages = library.documents.passages(id).await?;
    let text = tokio::task::spawn_blocking(move || words_fingerprint(&passages)).await?;
    let content = &document.content;
    let next_change = next_change(&document, &profile);
    let has_successor = matches!(profile.evidence, Evidence::Successor(_));
    let status = profile.validity.status;
    let stamp = serde_json::to_vec(&(
        &content.version,
        &text,
        &document.source,
        &document.path,
        status,
        next_change,
        embedder,
    ))?;
    Ok(Some(Examined {
        condition: Condition {
            status,
            // The later version's path is for those who may read it.
            evidence: if has_successor {
                "a later version is in force".into()
            } else {
                profile.evidence.to_string()
            },
            successor: successors.first().copied().filter(|_| has_successor),
            dated: profile.validity.date.or(content.saved).and_then(PartialDate::first_day),
            review_by: content.markers.review.and_then(PartialDate::last_day),
            is_comparable: is_comparable(&document, &profile),
        },
        text,
        is_partly_read: !content.unread.is_empty(),
        stamp: Fingerprint::of(stamp),
        tags: profile.tags(),
        successor_tags: profile.successor_tags(),
        next_at: next_change.map(midnight),
    }))
}

/// A copy in another format has the same words, though perhaps in other passages.
fn words_fingerprint(passages: &[Passage]) -> Fingerprint {
    let mut words = String::new();
    for sentence in passages.iter().flat_map(|passage| &passage.sentences) {
        text::for_each_token(&sentence.text, |word, _| words.extend([word, " "]));
    }
    Fingerprint::of(words)
}

/// The next day on which it takes effect or has expired.
fn next_change(document: &Document, profile: &Profile) -> Option<Date> {
    let expires = document.content.markers.expires;
    let days = [
        profile.validity.date.and_then(PartialDate::first_day),
        expires.and_then(|expires| expires.last_day()?.tomorrow().ok()),
    ];
    days.into_iter().flatten().filter(|day| *day > today()).min()
}

/// A sheet holds data, and a mail or a dated report says what was so at its time.
fn is_comparable(document: &Document, profile: &Profile) -> bool {
    let is_prose = !matches!(document.content.format, Format::Excel | Format::Csv | Format::Mail);
    let is_of_the_past = !profile.is_standing() && profile.validity.date.is_some_and(|date| date.year < today().year());
    profile.validity.status == Status::Current && is_prose && !is_of_the_past
}
