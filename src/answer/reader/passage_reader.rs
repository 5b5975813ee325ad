//! What a reader of passages must do.

use anyhow::Result;

use super::decision::Decided;
use crate::answer::{context::Context, search::Evidence};

pub trait PassageReader {
    /// Each passage of the decision must have been confirmed with [`Context::confirmer`].
    fn read(&self, evidence: &Evidence, context: &Context) -> impl Future<Output = Result<Decided>> + Send;
}
