//! Sentences that are known to be faithful or wrong, for measuring the check of a language model's wording.

use std::sync::Arc;

use serde::Deserialize;

use crate::{
    answer,
    language_model::{Calls, Endpoint, Memo, ModelError},
};

#[derive(Deserialize)]
pub struct Pair {
    pub passage: String,
    #[serde(default = "Pair::any_question")]
    pub question: String,
    pub sentence: String,
    /// [`Self::FAITHFUL`], or the kind of error.
    pub kind: String,
    /// Such as `translated`.
    pub form: Option<String>,
}

impl Pair {
    pub const FAITHFUL: &str = "faithful";

    pub fn is_faithful(&self) -> bool {
        self.kind == Self::FAITHFUL
    }

    pub async fn is_kept(&self, endpoint: &Arc<Endpoint>) -> Result<bool, ModelError> {
        let calls = Calls::begin(endpoint.clone(), Memo::default(), None).await;
        answer::is_faithful(&self.sentence, &self.passage, &self.question, &calls).await
    }

    fn any_question() -> String {
        "What does the document say?".into()
    }
}
