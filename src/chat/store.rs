//! What the bot may touch in the store.

use crate::store::{
    AuditLog, Documents, Faults, Health, People, PostedAnswers, Replicas, Rooms, Settings, Store, Tickets, Turns,
    VerifiedAnswers, VerifiedWriter, Votes,
};

/// It has no handle that changes a document, or that erases or expires records.
#[derive(Clone)]
pub struct ChatStore {
    pub documents: Documents,
    pub verified: VerifiedAnswers,
    pub verified_writer: VerifiedWriter,
    pub tickets: Tickets,
    pub turns: Turns,
    pub rooms: Rooms,
    pub posted: PostedAnswers,
    pub audit_log: AuditLog,
    pub people: People,
    pub votes: Votes,
    pub settings: Settings,
    pub health: Health,
    pub faults: Faults,
    pub replicas: Replicas,
}

impl From<&Store> for ChatStore {
    fn from(store: &Store) -> Self {
        Self {
            documents: store.documents.clone(),
            verified: store.verified.clone(),
            verified_writer: store.verified_writer.clone(),
            tickets: store.tickets.clone(),
            turns: store.turns.clone(),
            rooms: store.rooms.clone(),
            posted: store.posted.clone(),
            audit_log: store.audit_log.clone(),
            people: store.people.clone(),
            votes: store.votes.clone(),
            settings: store.settings.clone(),
            health: store.health.clone(),
            faults: store.faults.clone(),
            replicas: store.replicas.clone(),
        }
    }
}
