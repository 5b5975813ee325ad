//! Made-up words with the frequencies of real ones, and a store full of documents made of them.

use std::path::Path;

use anyhow::Result;
use citewell::{app::AppState, config::Config, library, store::Change};
use citewell_core::{
    access::Reader,
    document::{Body, Document, Grants, Item, Kind, Passage, Sentence},
    id::GroupId,
};
use citewell_models::{MAX_DIMENSIONS, Pair, Vector};
use fastrand::Rng;
use itertools::Itertools;
use uuid::Uuid;

pub const CLASSES: usize = 10_000;
const VOCABULARY: f64 = 200_000.0;
/// In real text the commonest words are stop words, which aren't indexed.
const STOP_WORDS: f64 = 50.0;

/// By Zipf's law.
pub fn word(random: &mut Rng) -> String {
    let rank = (STOP_WORDS * (VOCABULARY / STOP_WORDS).powf(random.f64())) as usize;
    let syllable = |digit: usize| [b"bdfgklmnprtvz"[digit % 13], b"aiou"[digit / 13]].map(char::from);
    std::iter::successors(Some(rank), |rest| (*rest >= 52).then_some(rest / 52))
        .flat_map(|rest| syllable(rest % 52))
        .collect()
}

pub fn sentence(random: &mut Rng) -> String {
    format!(
        "The {} of {}.",
        (0..6).map(|_| word(random)).join(" "),
        (0..6).map(|_| word(random)).join(" and ")
    )
}

pub fn vector(random: &mut Rng) -> Vector {
    Vector::of(&[(); MAX_DIMENSIONS].map(|()| random.f32() - 0.5))
}

pub fn group(class: usize) -> GroupId {
    GroupId(Uuid::from_u128(class as u128))
}

/// A SharePoint source that is never synced, since only there can each document have readers of its own.
pub fn config(folder: &Path) -> Result<Config> {
    let text = "microsoft.directory_cache_seconds = 3600\n\
                [[source]]\nname = 'site'\nsharepoint = 'https://example.invalid/sites/all'\nreaders = ['anyone']";
    Ok(Config::parse(text.into(), &folder.join("citewell.toml"))?)
}

/// Passages have about 80 words, 48 of them indexed.
pub async fn fill(app: &AppState, documents: usize, passages_each: usize, with_vectors: bool) -> Result<()> {
    let random = &mut Rng::with_seed(1);
    let policy = app.library.snapshot().policy.clone();
    for numbers in (0..documents).collect_vec().chunks(200) {
        let change = |&number: &usize| {
            let mut document = Document::new("site", &format!("folder {}/document {number}.docx", number % 500));
            let grants = Grants {
                readers: [Reader::Group(group(number % CLASSES))].into(),
                ..Grants::default()
            };
            (document.item, document.content.passages) = (
                Some(Item {
                    grants: Some(grants),
                    ..Item::default()
                }),
                passages_each as u32,
            );
            let passage = |_| Passage {
                sentences: (0..4).map(|_| Sentence::new(Kind::More, sentence(random))).collect(),
                is_quoted_mail: false,
                ..Passage::default()
            };
            Change {
                placement: policy.place(&document),
                body: Some(Body {
                    passages: (0..passages_each).map(passage).collect(),
                    tables: vec![],
                }),
                document,
            }
        };
        let changes = numbers.iter().map(change).collect_vec();
        app.store.document_writer.save(&changes).await?;
        for Change { document, body, .. } in changes.iter().filter(|_| with_vectors) {
            let embedded = |passage| {
                (
                    library::vector_key(Pair::English, document, passage),
                    vector(random).bytes().to_vec(),
                )
            };
            app.store
                .document_writer
                .add_vectors(
                    document.id,
                    &body.iter().flat_map(|body| &body.passages).map(embedded).collect_vec(),
                )
                .await?;
        }
    }
    mark_synced(app).await?;
    app.library.refresh().await
}

/// Marks the source as synced and its permissions as just read, since there is no SharePoint to ask.
pub async fn mark_synced(app: &AppState) -> Result<()> {
    let known = app.library.documents.known("site").await?;
    let now = known
        .into_iter()
        .map(|known| (known.key, jiff::Timestamp::now()))
        .collect_vec();
    app.store.sync_marks.set_grants_read_at("site", &now).await?;
    for source in &app.library.config().sources {
        app.store.document_writer.note_listed(&source.name, None).await?;
        app.store.document_writer.note_synced(&source.name).await?;
    }
    Ok(())
}
