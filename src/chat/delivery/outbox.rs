//! Where the replies of a turn go.

use std::{collections::BTreeSet, sync::Arc};

use anyhow::Result;
use citewell_core::id::DocumentId;
use tokio_util::sync::CancellationToken;

use crate::{
    answer::LastReply,
    chat::{
        message::{reply::Reply, resolved::Resolved},
        wording::phrases::{Locale, Phrase},
    },
    ingest::OwnFiles,
    purview::Screening,
    store::{Part, Route},
};

/// Takes a turn's replies: to a chat platform, or into a rehearsal.
pub trait Outbox {
    /// Why a send ends the turn early.
    type Error: From<anyhow::Error>;

    /// The way that a reply takes to where the question was asked.
    fn route(&self) -> Route;

    /// The only sources to answer from there, if it has such a limit.
    fn sources(&self) -> Option<BTreeSet<String>>;

    /// What Purview's policies say to a question.
    async fn screen(&self, text: &str) -> Result<Screening>;

    /// Reads the files that came with a message. Gives what to say if one can't be read.
    async fn read_files(&self, _ids: &[DocumentId]) -> Result<Option<Phrase>> {
        Ok(None)
    }

    /// The files that the asker has sent there.
    async fn files(&self) -> Result<Option<Arc<OwnFiles>>> {
        Ok(None)
    }

    /// Says whether there were any.
    async fn forget_files(&self) -> Result<bool> {
        Ok(false)
    }

    /// The asker's earlier questions there, oldest first.
    async fn history(&self) -> Result<Vec<String>>;

    /// What the last reply of this part showed the asker there.
    async fn last_reply(&self, part: Part) -> Result<LastReply>;

    /// Who would see a message that took this route.
    async fn audience(&self, route: Route) -> Resolved;

    /// Shows that a reply is coming. `ready` is cancelled when it is.
    async fn show_progress(&self, ready: &CancellationToken);

    /// Sends to where the question was asked, and leaves in `reply` what was said in the end.
    async fn reply(&self, reply: &mut Reply) -> Result<Sent, Self::Error>;

    fn locale(&self) -> Locale;

    /// What the asker last asked, anywhere.
    async fn last_question(&self) -> Result<Option<String>>;

    /// Sends to the asker's 1:1 chat.
    async fn tell_privately(&self, reply: &mut Reply) -> Result<Sent, Self::Error>;

    /// Sends the asker what the room didn't get.
    async fn aside(&self, reply: Reply) -> Result<(), Self::Error>;
}

pub enum Sent {
    /// It was posted, or may have been, with these sources.
    Now(Vec<DocumentId>),
    /// As `Now`, but by an earlier attempt at this turn.
    Earlier(Vec<DocumentId>),
    /// Nothing was posted, and nothing will be by this route.
    Refused,
}
