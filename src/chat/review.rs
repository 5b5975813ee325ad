//! Whether a room could still be given an answer that it was given. A recall takes proof: an outage recalls nothing.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use tokio::time::timeout;

use super::{Bot, Conversation};
use crate::{
    access::{Audience, Cleared, Protection, Refusal, clear, decide},
    answer::{Answer, CitedDocument},
    document::{Edition, Placement, Presence, Reason},
    label::Ceiling,
    library::{Library, Policy},
    microsoft::Detail,
    store::{AudienceRecord, PostedAnswer, StoredDocument},
};

/// Saving or moving a file can make it vanish for a moment.
const SHORTEST_WAIT: SignedDuration = SignedDuration::from_secs(4);
/// For a file to turn up under another name, while its source is busy or withheld.
const LONGEST_WAIT: SignedDuration = SignedDuration::from_secs(25);
const RECHECK_TIME: Duration = Duration::from_secs(10);

pub enum Verdict {
    Keep,
    /// It isn't clear yet.
    Wait,
    Recall(String),
    /// The room may still have it, but only under this higher label.
    Relabel(Cleared<Answer>),
}

/// What has become of one of an answer's sources.
enum SourceNow {
    /// The quoted text is under all of these. `is_settled` is false while a copy of it may yet turn up.
    Protected {
        protections: Vec<Protection>,
        is_settled: bool,
    },
    /// With the reason.
    Lost(String),
}

pub async fn review(
    bot: &Bot,
    due: &PostedAnswer,
    conversation: &Conversation,
    answer: &Answer,
    posted_at: Timestamp,
) -> Result<Verdict> {
    let library = bot.library();
    let policy = library.snapshot().policy.clone();
    let mut all = Vec::new();
    let mut has_changed = false;
    let mut verdict = Verdict::Keep;
    let mut relabelled = answer.clone();
    let mut is_raised = false;
    for source in &mut relabelled.sources {
        let (protections, is_settled) = match source_now(library, &policy, source, posted_at).await? {
            SourceNow::Protected {
                protections,
                is_settled,
            } => (protections, is_settled),
            SourceNow::Lost(reason) => return Ok(Verdict::Recall(format!("{} {reason}", source.path))),
        };
        let posted = as_posted(source, &policy);
        if !protections
            .iter()
            .chain([&posted])
            .all(|now| policy.room_ceiling.allows(now.label.as_ref()))
        {
            return Ok(Verdict::Recall(Refusal::AboveCeiling.to_string()));
        }
        let highest = protections.iter().map(|now| now.label.clone()).max().flatten();
        is_raised |= highest > posted.label;
        source.protection.label = highest.max(posted.label.clone());
        if let Some(own) = protections.first() {
            source.protection.readers = own.readers.clone();
        }
        if !is_settled {
            verdict = Verdict::Wait;
        }
        has_changed |= protections.iter().any(|now| now.readers != posted.readers);
        all.extend(protections);
    }
    let roster = match bot.audiences.roster(conversation).await {
        Ok(roster) => roster,
        // A document has changed, so whoever saw the answer at first is enough to judge by.
        Err(_) if is_raised => return Ok(Verdict::Recall("its label was raised".into())),
        Err(error) if has_changed => Arc::new(library.store.first_audience(due).await?.ok_or(error)?.into()),
        Err(_) if matches!(verdict, Verdict::Wait) => return Ok(verdict),
        Err(error) => return Err(error),
    };
    let readers = || all.iter().map(|protection| &protection.readers);
    let groups = readers().flat_map(|readers| readers.groups()).collect();
    let people = bot
        .audiences
        .people(&roster, Detail::for_readers(readers()), &groups)
        .await?;
    let audience = Audience::room(conversation.room(), people, policy.room_ceiling.clone());
    library.store.note_joiners(due, &AudienceRecord::of(&audience)).await?;
    Ok(
        match all.iter().try_for_each(|protection| decide(protection, &audience)) {
            Err(refusal) => Verdict::Recall(refusal.to_string()),
            Ok(()) if is_raised => Verdict::Relabel(clear(relabelled, &audience)?),
            Ok(()) => verdict,
        },
    )
}

/// Its protection when it was cited, with the label ranked as the catalogue ranks it now.
fn as_posted(source: &CitedDocument, policy: &Policy) -> Protection {
    let label = source
        .label()
        .map(|label| policy.catalog.get(label.id).unwrap_or(label).clone());
    Protection {
        readers: source.protection.readers.clone(),
        label,
    }
}

async fn source_now(
    library: &Library,
    policy: &Policy,
    source: &CitedDocument,
    posted_at: Timestamp,
) -> Result<SourceNow> {
    let unchanged = |is_settled| SourceNow::Protected {
        protections: vec![as_posted(source, policy)],
        is_settled,
    };
    let Some(mut stored) = library.store.document(source.document).await? else {
        return Ok(unchanged(true));
    };
    if stored.document.presence == Presence::Present
        && let Ok(Ok(current)) = timeout(
            RECHECK_TIME,
            library.current_permissions(&stored.document, stored.grants_at),
        )
        .await
    {
        stored.document.item = current;
    }
    let document = &stored.document;
    let was_edited = document.content.version != source.version;
    let is_unpublished = document
        .item
        .as_ref()
        .is_some_and(|item| item.edition == Edition::Unpublished);
    // The answer only named a file that wasn't read, and no label could be too high for the room.
    let may_be_unread = source.is_unread && matches!(policy.room_ceiling, Ceiling::Unlimited);
    match policy.place(document) {
        Placement::Gone if document.presence != Presence::Deleted => return Ok(unchanged(true)),
        Placement::Gone if is_settled(library, &stored).await? => return Ok(SourceNow::Lost("was deleted".into())),
        Placement::Gone => return Ok(unchanged(false)),
        Placement::Held(hold)
            if (was_edited || document.item.is_some())
                && !may_be_unread
                && matches!(hold.reason, Reason::Encrypted | Reason::UnknownLabel) =>
        {
            return Ok(SourceNow::Lost(format!("is held: {hold}")));
        }
        Placement::Held(_) if is_unpublished => return Ok(SourceNow::Lost("is no longer published".into())),
        Placement::Held(_) | Placement::Indexed(_) => {}
    }
    let known = |stored: &StoredDocument| {
        let has_readers = stored.document.item.as_ref().is_none_or(|item| item.grants.is_some());
        policy.protection(&stored.document).ok().filter(|_| has_readers)
    };
    let mut protections = vec![known(&stored).unwrap_or_else(|| as_posted(source, policy))];
    // In a folder, a file that was moved away and replaced looks like an edit. The quoted one is then a new document.
    let may_have_moved = was_edited && document.item.is_none() && !source.is_unread;
    if may_have_moved {
        protections.extend(
            library
                .store
                .copies(&source.version, posted_at)
                .await?
                .iter()
                .filter_map(known),
        );
    }
    Ok(SourceNow::Protected {
        protections,
        is_settled: !may_have_moved || is_settled(library, &stored).await?,
    })
}

/// Whether the sync has had time to find a changed document's content under another name.
async fn is_settled(library: &Library, stored: &StoredDocument) -> Result<bool> {
    let age = Timestamp::now().duration_since(stored.changed_at);
    let state = library.store.sources().await?.remove(&stored.document.source);
    let was_synced = state.is_none_or(|state| state.synced_at >= Some(stored.changed_at));
    Ok(age > LONGEST_WAIT || (age > SHORTEST_WAIT && was_synced))
}
