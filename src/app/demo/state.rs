//! All that the page draws, with a line on why each room got what it got.

use anyhow::Result;
use itertools::Itertools;
use serde_json::{Value, json};

use super::{Demo, organisation::PERSONAL, transcript::Turn};
use crate::{
    config::{Config, Engine, Source},
    library::Policy,
    store::{AuditEntry, AuditFilter, Outcome, StoredDocument},
};

const LATEST: usize = 500;

pub async fn snapshot(demo: &Demo) -> Result<Value> {
    let snapshot = demo.library().snapshot();
    let audit = demo
        .service
        .app
        .store
        .audit
        .audit(&AuditFilter::default(), LATEST)
        .await?;
    let documents = cited_documents(demo, &audit).await?;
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
    let progress = demo.progress().await?;
    let mut notices = demo.notices.lock().clone();
    notices.extend(demo.service.app.loader.judge_status().notice());
    let organisation = demo.organisation.lock().clone();
    Ok(json!({
        "company": organisation.company, "people": organisation.people, "rooms": organisation.rooms,
        "suggestions": if demo.is_sample { organisation.suggestions } else { vec![] },
        "engine": engine(demo), "notices": notices,
        "labels": labels.collect_vec(), "documents": documents,
        "progress": progress, "turns": turns,
    }))
}

fn engine(demo: &Demo) -> &'static str {
    if demo.library().config().answers.engine == Engine::Llm {
        "llm"
    } else if demo.service.app.loader.models().is_some() {
        "local"
    } else {
        "keyword"
    }
}

/// The documents that answers have cited, each with the messages that cite it first and the labels that a rule could
/// give it.
async fn cited_documents(demo: &Demo, audit: &[AuditEntry]) -> Result<Vec<Value>> {
    let library = demo.library();
    let policy = &library.snapshot().policy;
    let mut config = Config::clone(&library.config());
    for source in &mut config.sources {
        source.rules.retain(|rule| !rule.optional);
    }
    let unchanged = Policy::new(&config, policy.catalog.clone())?;
    let cited = audit
        .iter()
        .flat_map(|entry| &entry.record.documents)
        .filter(|source| source.source != Source::VERIFIED);
    let mut documents = Vec::new();
    for id in cited.map(|source| source.document).unique().collect_vec() {
        let Some(StoredDocument { document, .. }) = library.documents.document(id).await? else {
            continue;
        };
        let label = |policy: &Policy| {
            policy
                .protection(&document)
                .ok()
                .and_then(|protection| protection.label)
        };
        let own = label(&unchanged);
        let possible = policy
            .catalog
            .labels()
            .iter()
            .filter(|label| Some(*label) >= own.as_ref());
        let cites_it = |entry: &&AuditEntry| {
            entry
                .record
                .documents
                .first()
                .is_some_and(|source| source.document == id)
        };
        documents.push(json!({
            "id": id,
            "title": document.title(),
            "path": document.path,
            "label": label(policy).map(|label| label.id),
            "labels": possible.map(|label| label.id).collect_vec(),
            "messages": audit.iter().filter(cites_it).map(|entry| &entry.message_id).collect_vec(),
        }));
    }
    Ok(documents)
}

/// Why the room got this reply, taken from the audit so that it is the bot's own account.
fn why(turn: &Turn, audit: &[AuditEntry]) -> Option<String> {
    if turn.done && turn.messages.is_empty() {
        let is_a_question = audit.iter().any(|entry| {
            entry
                .conversation
                .as_ref()
                .is_some_and(|thread| thread.ends_with(&turn.id))
        });
        return Some(
            if is_a_question {
                "It has no sure answer, so Citewell says nothing. The question counts as a gap."
            } else {
                "It asks nothing of Citewell, so it is neither searched nor kept."
            }
            .into(),
        );
    }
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
        (None, Outcome::Private) => {
            "Not everyone here may read its sources, so only the author gets the answer.".into()
        }
        (None, Outcome::Referred) => format!("Only the asker gets the answer.{kept}"),
        (None, Outcome::NoAnswer) => {
            "Nothing that the asker may read answers it. The room sees the same notice as when something does.".into()
        }
        _ => return None,
    })
}
