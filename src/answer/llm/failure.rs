//! Why the engine ends early.

use crate::{
    answer::{error::AskError, queue::Overloaded},
    language_model::{Calls, ModelError},
};

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The local engine can answer in its place.
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Overloaded(#[from] Overloaded),
    #[error(transparent)]
    Outage(#[from] anyhow::Error),
}

impl Failure {
    /// Records a failure of the model, and passes on any other.
    pub fn fall_back(self, calls: &Calls) -> Result<(), AskError> {
        match self {
            Self::Model(cause) => calls.give_up(cause),
            Self::Overloaded(error) => return Err(error.into()),
            Self::Outage(error) => return Err(error.into()),
        }
        Ok(())
    }
}

impl From<AskError> for Failure {
    fn from(error: AskError) -> Self {
        match error {
            AskError::Overloaded(error) => Self::Overloaded(error),
            AskError::Outage(error) => Self::Outage(error),
        }
    }
}
