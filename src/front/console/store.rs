//! What the console may touch in the store.

use crate::store::{
    Audit, AuditLog, ConsoleTokens, Documents, Findings, Gaps, LlmUsage, People, PostedAnswers, Replicas, Store,
    Tickets, Turns, VerifiedAnswers, VerifiedWriter, Votes,
};

/// It has no handle that changes a document, or that erases or expires records.
#[derive(Clone)]
pub struct ConsoleStore {
    pub documents: Documents,
    pub verified: VerifiedAnswers,
    pub verified_writer: VerifiedWriter,
    pub tickets: Tickets,
    pub turns: Turns,
    pub posted: PostedAnswers,
    pub audit: Audit,
    pub audit_log: AuditLog,
    pub people: People,
    pub votes: Votes,
    pub gaps: Gaps,
    pub findings: Findings,
    pub console_tokens: ConsoleTokens,
    pub replicas: Replicas,
    pub llm_usage: LlmUsage,
}

impl From<&Store> for ConsoleStore {
    fn from(store: &Store) -> Self {
        Self {
            documents: store.documents.clone(),
            verified: store.verified.clone(),
            verified_writer: store.verified_writer.clone(),
            tickets: store.tickets.clone(),
            turns: store.turns.clone(),
            posted: store.posted.clone(),
            audit: store.audit.clone(),
            audit_log: store.audit_log.clone(),
            people: store.people.clone(),
            votes: store.votes.clone(),
            gaps: store.gaps.clone(),
            findings: store.findings.clone(),
            console_tokens: store.console_tokens.clone(),
            replicas: store.replicas.clone(),
            llm_usage: store.llm_usage.clone(),
        }
    }
}
