//! Examines one document: its status among all its versions, its dates, and the fingerprint of its words.

use anyhow::Result;
use citewell_core::{
    access::{Audience, Person},
    document::{Document, Format, HEADING_SEPARATOR, PartialDate, Passage, Status},
    id::{DocumentId, Fingerprint},
    text,
    version::{Evidence, Profile},
};
use jiff::{SignedDuration, Timestamp, civil::Date};

use crate::{
    config::Source,
    library::{Coverage, Library, Version, index::Entry},
    store::{Condition, DocumentState, Examined, StoredDocument, midnight, today},
};

const AFTER_AN_OUTAGE: SignedDuration = SignedDuration::from_mins(30);

/// Nothing for a document that isn't indexed, or is a verified answer.
pub async fn examine(library: &Library, id: DocumentId, embedder: &str) -> Result<Option<Examined>> {
    let stored = library.documents.document(id).await?;
    let indexed =
        stored.filter(|stored| stored.state == DocumentState::Indexed && stored.document.source != Source::VERIFIED);
    let Some(StoredDocument { document, class, .. }) = indexed else {
        return Ok(None);
    };
    let operator = Audience::alone(Person::Operator);
    let entry = Entry::without_text(&document);
    let scope = library.snapshot().scope(&operator);
    let mut versions = library.versions(vec![&entry], &operator, &scope).await?;
    let Some(Version {
        profile, successors, ..
    }) = versions.remove(&id)
    else {
        return Ok(None);
    };
    let passages = library.documents.passages(id).await?;
    let content = &document.content;
    let title = content.title.clone().unwrap_or_default();
    let text = tokio::task::spawn_blocking(move || words_fingerprint(&title, &passages)).await?;
    let next_change = next_change(&document, &profile);
    let successor = successors
        .first()
        .copied()
        .filter(|_| matches!(profile.evidence, Evidence::Successor(_)));
    let later = match successor {
        Some(id) => library.documents.document(id).await?,
        None => None,
    };
    // It is still in force for those who may not read its later version.
    let is_in_force_for_some = later.is_some_and(|later| later.class != class);
    let status = profile.validity.status;
    let is_comparable = (status == Status::Current || is_in_force_for_some) && states_rules(&document, &profile);
    // What is found while some documents are out of reach is looked for again.
    let is_provisional = scope.coverage == Coverage::Interrupted;
    let place = (&document.source, &document.path);
    let stamp = (
        &content.version,
        &text,
        place,
        class,
        status,
        is_comparable,
        is_provisional,
        next_change,
        embedder,
    );
    Ok(Some(Examined {
        stamp: Fingerprint::of(serde_json::to_vec(&stamp)?),
        condition: Condition {
            status,
            // The later version's path is for those who may read it.
            evidence: if successor.is_some() {
                "a later version is in force".into()
            } else {
                profile.evidence.to_string()
            },
            successor,
            dated: profile.validity.date.or(content.saved).and_then(PartialDate::first_day),
            review_by: content.markers.review.and_then(PartialDate::last_day),
            is_comparable,
        },
        text,
        is_partly_read: !content.unread.is_empty(),
        tags: profile.tags(),
        successor_tags: profile.successor_tags(),
        next_at: if is_provisional {
            Some(Timestamp::now() + AFTER_AN_OUTAGE)
        } else {
            next_change.map(midnight)
        },
    }))
}

/// A copy in another format has the same words, though perhaps in other passages, or with its title and headings as plain lines.
fn words_fingerprint(title: &str, passages: &[Passage]) -> Fingerprint {
    let mut words = String::new();
    let mut add = |line: &str| text::for_each_token(line, |word, _| words.extend([word, " "]));
    add(title);
    let mut above = Vec::new();
    for passage in passages {
        let trail = passage.heading.iter().flat_map(|trail| trail.split(HEADING_SEPARATOR));
        let headings: Vec<_> = trail.collect();
        let known = headings.iter().zip(&above).take_while(|(a, b)| a == b).count();
        let sentences = passage.sentences.iter().map(|sentence| sentence.text.as_str());
        headings.iter().copied().skip(known).chain(sentences).for_each(&mut add);
        above = headings;
    }
    Fingerprint::of(words)
}

/// The next day on which it takes effect, has expired, or becomes a past year's.
fn next_change(document: &Document, profile: &Profile) -> Option<Date> {
    let expires = document.content.markers.expires;
    let days = [
        profile.validity.date.and_then(PartialDate::first_day),
        expires.and_then(|expires| expires.last_day()?.tomorrow().ok()),
        profile
            .validity
            .date
            .filter(|_| !profile.is_standing())
            .and_then(|date| Date::new(date.year + 1, 1, 1).ok()),
    ];
    days.into_iter().flatten().filter(|day| *day > today()).min()
}

/// A sheet holds data, and a mail or a dated report says what was so at its time.
fn states_rules(document: &Document, profile: &Profile) -> bool {
    let is_prose = !matches!(document.content.format, Format::Excel | Format::Csv | Format::Mail);
    let is_of_the_past = !profile.is_standing() && profile.validity.date.is_some_and(|date| date.year < today().year());
    is_prose && !is_of_the_past
}
