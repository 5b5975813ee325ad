//! The store as narrow handles. Each part of Citewell is given only those that it needs.

use std::{path::Path, sync::Arc};

use anyhow::Result;
use url::Url;

use super::database::Database;
use crate::config::Config;

macro_rules! handles {
    ($($(#[$doc:meta])* $field:ident: $handle:ident,)*) => {
        /// Every handle. Only `app` holds it.
        #[derive(Clone)]
        pub struct Store {
            pub(super) db: Arc<Database>,
            $(pub $field: $handle,)*
        }

        impl Store {
            fn new(db: Database) -> Self {
                let db = Arc::new(db);
                Self { $($field: $handle { db: db.clone() },)* db }
            }
        }

        $(
            $(#[$doc])*
            #[derive(Clone)]
            pub struct $handle {
                pub(super) db: Arc<Database>,
            }
        )*
    };
}

handles! {
    /// Reads documents, their passages and vectors, and the state of their sources.
    documents: Documents,
    /// Changes documents and the state of their sources.
    document_writer: DocumentWriter,
    /// Notes how far a source has been listed, and when permissions were last read.
    sync_marks: SyncMarks,
    /// Notes each document's status and contradictions.
    examinations: Examinations,
    /// Lists what is wrong with the documents, and dismisses it.
    findings: Findings,
    /// What other systems have sent, and their tokens.
    pushed_items: PushedItems,
    /// Reads verified answers.
    verified: VerifiedAnswers,
    /// Saves and removes verified answers.
    verified_writer: VerifiedWriter,
    /// Questions at a desk. Closing one may save its expert's answer.
    tickets: Tickets,
    /// The inbox, what each turn sent with its audit entry, and each asker's history.
    turns: Turns,
    /// What people have sent in their own chat, for an hour.
    dropped_files: DroppedFiles,
    /// The rooms that the bot is in, and changes of their members.
    rooms: Rooms,
    /// Room answers, and their reviews for recall.
    posted: PostedAnswers,
    /// Reads the audit.
    audit: Audit,
    /// Adds entries to the audit, and can change none.
    audit_log: AuditLog,
    /// What Purview has yet to be told.
    purview_queue: PurviewQueue,
    /// People's names.
    people: People,
    /// Feedback on replies.
    votes: Votes,
    /// Questions that got no answer.
    gaps: Gaps,
    /// The console's sign-in links and sessions.
    console_tokens: ConsoleTokens,
    /// The language model's tokens, by day.
    llm_usage: LlmUsage,
    /// Small named values.
    settings: Settings,
    /// Whether the database can be written.
    health: Health,
    /// The faults that operators are to be told of.
    faults: Faults,
    /// Leases, heartbeats, and which configuration each process runs.
    replicas: Replicas,
    /// Deletes what has expired, and what is a person's.
    retention: Retention,
}

impl Store {
    pub async fn open(config: &Config) -> Result<Self> {
        match &config.cluster {
            Some(cluster) => Self::postgres(cluster.postgres.get_ref()).await,
            None => Self::sqlite(&config.state_dir).await,
        }
    }

    pub async fn sqlite(state_dir: &Path) -> Result<Self> {
        Database::sqlite(state_dir).await.map(Self::new)
    }

    /// It never touches the disk, and is gone with its last handle.
    pub async fn in_memory() -> Result<Self> {
        Database::in_memory().await.map(Self::new)
    }

    pub async fn postgres(url: &Url) -> Result<Self> {
        Database::postgres(url).await.map(Self::new)
    }
}
