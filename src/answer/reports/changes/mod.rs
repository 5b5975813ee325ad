//! What changed between two versions of a document, with the figures first.

mod diff;
mod pair;
mod request;

use anyhow::Result;
use citewell_core::{
    document::Passage,
    text::{self, word_count},
};
use futures_util::future::try_join_all;
use itertools::Itertools;
use tokio::task::spawn_blocking;

use self::diff::Difference;
pub use self::request::Request;
use super::{
    Offer, Rival, find,
    terms::{self, Term},
};
use crate::answer::{
    context::Context,
    reply::{
        Answer, Note, Voice,
        report::{Change, ChangeList, Edit, Report},
    },
    tuning::{CHANGE_FITS, SHARE_OF_THE_BEST_CHANGE},
    word_lists as lists,
};

const WORDS_IN_A_REPLY: usize = 210;
/// What the words around a change take.
const WORDS_OF_A_CAPTION: usize = 3;
/// How many changes the embedder reads. Those with the most of the subject's words go first.
const MOST_EMBEDDED: usize = 60;

/// Goes by the versions that the audience may read.
pub async fn between_versions(request: &Request, part: usize, context: &Context<'_>) -> Result<Option<Offer>> {
    let pair = pair::find(request, context).await?;
    if !pair.as_ref().is_some_and(|pair| pair.is_named)
        && let Some(offer) = only_version(request, context).await?
    {
        return Ok(Some(offer));
    }
    let Some(pair) = pair else { return Ok(None) };
    let earlier = context.document(pair.earlier.document.id).await?;
    let later = context.document(pair.later.document.id).await?;
    let Some(((earlier, old), (later, new))) = earlier
        .zip(later)
        .filter(|(old, new)| !old.1.is_empty() && !new.1.is_empty())
    else {
        return Ok(None);
    };
    let language = later.document.content.language;
    let (found, new) = spawn_blocking(move || (diff::differences(&old, &new, language), new)).await?;
    let Some(mut found) = found else {
        return Ok(None);
    };
    let subject = request.subject(|term| pair.names.contains(&term.stem));
    let mut voice = Voice::Reported;
    if subject.is_empty() {
        found.sort_by_key(importance);
    } else {
        let unchanged = unchanged_on(&subject, &new, &found);
        found = on_subject(found, &subject, context).await?;
        found.splice(..0, unchanged);
        // Other words may have changed on it, which the search didn't tie to the subject.
        voice = if found.is_empty() { Voice::Closest } else { voice };
    }
    let count = |is: fn(&Edit) -> bool| found.iter().filter(|one| is(&one.change.edit)).count();
    let mut parts = in_parts(found.iter().map(|one| one.change.clone()))
        .into_iter()
        .skip(part);
    let list = ChangeList {
        changed: count(|edit| matches!(edit, Edit::Changed { .. })),
        added: count(|edit| matches!(edit, Edit::Added(_))),
        removed: count(|edit| matches!(edit, Edit::Removed(_))),
        changes: parts.next().unwrap_or_default(),
        is_narrowed: !subject.is_empty(),
    };
    let mut answer = Answer {
        note: Note::of_part(part, parts.next().is_some()),
        report: Some(Report::Changes(list)),
        ..Answer::new(voice)
    };
    for document in [&earlier, &later] {
        let source = context.cited(document).await?;
        answer.cite_whole(&source);
    }
    let yields_to = match (pair.is_named, answer.is_sure()) {
        (true, true) => Rival::Nothing,
        (false, false) => Rival::AnyPassages,
        _ => Rival::OtherAnswer,
    };
    Ok(Some(Offer { answer, yields_to }))
}

/// Says that there is nothing to compare with, if the request names one document.
async fn only_version(request: &Request, context: &Context<'_>) -> Result<Option<Offer>> {
    let Some(id) = find::described_as(&terms::written(&request.words), context).await? else {
        return Ok(None);
    };
    let Some(document) = context.confirm(id).await else {
        return Ok(None);
    };
    let source = context.cited(&document).await?;
    let mut answer = Answer::new(Voice::Closest);
    answer.cite_whole(&source);
    answer.report = Some(Report::NoOtherVersion);
    Ok(Some(Offer {
        answer,
        yields_to: Rival::AnyAnswer,
    }))
}

/// The lowest comes first.
fn importance(difference: &Difference) -> u8 {
    let heading = text::fold(difference.change.heading.as_deref().unwrap_or_default());
    let is_in_history = lists::HISTORIES.iter().any(|name| heading.contains(name));
    match difference.change.edit {
        // The document's own account of what is new.
        Edit::Added(_) if is_in_history => 1,
        _ if is_in_history => 6,
        Edit::Changed { .. } if difference.has_other_figures => 0,
        Edit::SectionAdded(_) | Edit::SectionRemoved(_) => 2,
        Edit::Added(_) => 3,
        Edit::Removed(_) => 4,
        Edit::Changed { .. } | Edit::Unchanged(_) => 5,
    }
}

fn share_of(subject: &[Term], text: &str) -> f32 {
    let stems = terms::stems(text);
    subject.iter().filter(|term| stems.contains(&term.stem)).count() as f32 / subject.len() as f32
}

/// A statement that has all of the subject's words, where no change has.
fn unchanged_on(subject: &[Term], later: &[Passage], changes: &[Difference]) -> Option<Difference> {
    if changes.iter().any(|change| share_of(subject, &change.text) == 1.0) {
        return None;
    }
    let mut sentences = later.iter().flat_map(|passage| &passage.sentences);
    let text = sentences
        .find(|sentence| share_of(subject, &sentence.text) == 1.0)?
        .text
        .clone();
    Some(Difference {
        change: Change {
            heading: None,
            edit: Edit::Unchanged(text::shorten(&text, diff::LONGEST_STATEMENT)),
        },
        has_other_figures: false,
        text,
    })
}

/// Those that bear on the subject, the closest first.
async fn on_subject(found: Vec<Difference>, subject: &[Term], context: &Context<'_>) -> Result<Vec<Difference>> {
    let scored = found
        .into_iter()
        .map(|difference| (share_of(subject, &difference.text), difference));
    let mut scored = scored
        .sorted_by(|a, b| b.0.total_cmp(&a.0).then(importance(&a.1).cmp(&importance(&b.1))))
        .collect_vec();
    if let Some(models) = &context.models {
        scored.truncate(MOST_EMBEDDED);
        let asked = models.embed(terms::written(subject)).await?;
        let vectors = try_join_all(
            scored
                .iter()
                .map(|(_, difference)| models.embed(difference.text.clone())),
        )
        .await?;
        for ((score, _), vector) in scored.iter_mut().zip(vectors) {
            *score = *score / 2.0 + citewell_models::cosine(&asked, &vector);
        }
    }
    let best = scored.iter().map(|(score, _)| *score).fold(0.0, f32::max);
    scored.retain(|(score, _)| *score >= CHANGE_FITS.max(best * SHARE_OF_THE_BEST_CHANGE));
    scored.sort_by(|a, b| {
        b.1.has_other_figures
            .cmp(&a.1.has_other_figures)
            .then(b.0.total_cmp(&a.0))
    });
    Ok(scored.into_iter().map(|(_, difference)| difference).collect())
}

/// In parts of a reply's length.
fn in_parts(changes: impl Iterator<Item = Change>) -> Vec<Vec<Change>> {
    let mut parts: Vec<Vec<Change>> = Vec::new();
    let mut words = 0;
    for change in changes {
        let own = match &change.edit {
            Edit::Changed { before, after } => before.iter().chain(after).map(|run| word_count(&run.text)).sum(),
            Edit::Unchanged(text)
            | Edit::Added(text)
            | Edit::Removed(text)
            | Edit::SectionAdded(text)
            | Edit::SectionRemoved(text) => word_count(text),
        };
        let length = own + change.heading.as_deref().map_or(0, word_count) + WORDS_OF_A_CAPTION;
        match parts.last_mut() {
            Some(part) if words + length <= WORDS_IN_A_REPLY => part.push(change),
            _ => {
                parts.push(vec![change]);
                words = 0;
            }
        }
        words += length;
    }
    parts
}
