//! Why a question has no reply.

use super::queue::Overloaded;

/// The asker must never be told "nothing found" for one of these errors.
#[derive(Debug, thiserror::Error)]
pub enum AskError {
    #[error(transparent)]
    Overloaded(#[from] Overloaded),
    #[error(transparent)]
    Outage(#[from] anyhow::Error),
}
