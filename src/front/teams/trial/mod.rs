//! Tries Teams' real calls, for `doctor --live`.

mod messages;
mod rosters;

pub use self::messages::TrialChat;
use crate::{chat::SendError, microsoft::Tried};

fn refused(step: &'static str, error: SendError, fix: &str) -> Tried {
    let tried = Tried::fault(step, format!("{error}. {fix}"));
    match error {
        SendError::Refused { status, .. } => tried.with_status(status),
        SendError::Later { .. } | SendError::Unknown { .. } => tried,
    }
}
