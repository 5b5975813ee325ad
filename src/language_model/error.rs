//! Why the language model gave no answer.

/// Each is written as its `cause` in the log and the metrics. None quotes the model.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum ModelError {
    #[error("timeout")]
    Timeout,
    #[error("unreachable")]
    Unreachable,
    #[error("no_token")]
    NoToken,
    #[error("status_{0}")]
    Status(u16),
    #[error("content_filter")]
    Filtered,
    #[error("refusal")]
    Refusal,
    #[error("cut_off")]
    CutOff,
    #[error("malformed")]
    Malformed,
    /// None of its quotations is in the passages.
    #[error("invented_quotation")]
    InventedQuotation,
    #[error("tokens_per_day")]
    DailyLimit,
}

impl From<reqwest::Error> for ModelError {
    fn from(error: reqwest::Error) -> Self {
        if error.is_timeout() {
            Self::Timeout
        } else {
            Self::Unreachable
        }
    }
}
