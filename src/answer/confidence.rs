//! How sure a reader is that a passage answers.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    Unrelated,
    /// Worth showing only after a passage that is closer.
    Distant,
    /// Worth showing as a closest passage.
    Close,
    /// Worth giving as the answer.
    Sure,
}
