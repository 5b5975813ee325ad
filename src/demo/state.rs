//! All that the page draws, with a line on why each room got what it got.

use anyhow::Result;
use itertools::Itertools;
use serde_json::{Value, json};

use super::{Demo, organisation::PERSONAL, transcript::Turn};
use crate::{
    document::Format,
    store::{AuditEntry, AuditFilter, DocumentFilter, Outcome},
};

const LATEST: usize = 500;

pub async fn snapshot(demo: &Demo) -> Result<Value> {
    let library = demo.library();
    let snapshot = demo.library().snapshot();
    let audit = library.store.audit(&AuditFilter::default(), LATEST).await?;
    let stored = if demo.is_sample {
        library
            .store
            .find_documents(&DocumentFilter::default(), 0, LATEST as i64)
            .await?
    } else {
        vec![]
    };
    let editable = stored
        .iter()
        .map(|stored| &stored.document)
        .filter(|document| document.content.format == Format::Markdown);
    let documents = editable.map(|document| {
        let label = snapshot
            .policy
            .explain(document)
            .label
            .ok()
            .flatten()
            .map(|(label, _)| label.id);
        json!({ "id": document.id, "title": document.title(), "label": label })
    });
    let catalog = &snapshot.policy.catalog;
    let labels = catalog
        .labels()
        .iter()
        .map(|label| json!({ "id": label.id, "name": label.name, "rank": catalog.shade(label) }));
    let turns = demo
        .transcript
        .lock()
        .turns
        .iter()
        .map(|turn| Turn {
            why: why(turn, &audit),
            ..turn.clone()
        })
        .collect_vec();
    let mut notices = demo.notices.lock().clone();
    notices.extend(library.judge_status().notice());
    let organisation = demo.organisation.lock().clone();
    Ok(json!({
        "company": organisation.company, "people": organisation.people, "rooms": organisation.rooms,
        "suggestions": if demo.is_sample { organisation.suggestions } else { vec![] },
        "engine": if library.models().is_some() { "local" } else { "keyword" }, "notices": notices,
        "labels": labels.collect_vec(), "documents": documents.collect_vec(), "turns": turns,
    }))
}

/// From the audit, so it is the bot's own account.
fn why(turn: &Turn, audit: &[AuditEntry]) -> Option<String> {
    let mut records = turn.messages.iter().filter_map(|message| {
        audit
            .iter()
            .find(|entry| entry.message_id.as_ref() == Some(&message.id))
    });
    let reply = records.next().filter(|_| turn.done && turn.room != PERSONAL)?;
    let aside = records.next();
    let kept = aside
        .iter()
        .flat_map(|aside| aside.record.reasons.iter().skip(1))
        .map(|reason| format!(" {reason}."))
        .join("");
    Some(match (reply.record.amendments.last(), reply.outcome) {
        (Some(amendment), _) => format!("The answer was {}, because {}.", amendment.action, amendment.reason),
        (None, Outcome::Room) => {
            format!("Everyone here may read its sources, and its label is within the room ceiling.{kept}")
        }
        (None, Outcome::Closest) => {
            format!("Nothing that everyone here may read surely answers it. These passages come closest.{kept}")
        }
        (None, Outcome::Referred) => format!("Only the asker gets the answer.{kept}"),
        (None, Outcome::NoAnswer) => {
            "Nothing that the asker may read answers it. The room sees the same notice as when something does.".into()
        }
        _ => return None,
    })
}
