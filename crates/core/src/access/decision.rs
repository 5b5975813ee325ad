//! The decision, and the proof that it was made.

use std::ops::Deref;

use serde::{Deserialize, Serialize};

use super::{Audience, Readers};
use crate::label::Label;

/// All that the decision needs to know about a document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Protection {
    pub readers: Readers,
    pub label: Option<Label>,
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("its label is above the room ceiling")]
    AboveCeiling,
    #[error("someone who would see it may not read it")]
    NotAReader,
    #[error("it names no document that it comes from")]
    NoSource,
}

pub fn decide(document: &Protection, audience: &Audience) -> Result<(), Refusal> {
    if !audience.ceiling().allows(document.label.as_ref()) {
        Err(Refusal::AboveCeiling)
    } else if !audience.people().iter().all(|person| document.readers.admit(person)) {
        Err(Refusal::NotAReader)
    } else {
        Ok(())
    }
}

/// Something made from documents.
pub trait Derived {
    /// The protection of every document that shaped the value, cited or not.
    fn protections(&self) -> impl Iterator<Item = &Protection>;
}

/// A value, and the audience that may see it. Only [`clear`] makes one, and renderers take nothing else.
#[derive(Clone, Debug)]
pub struct Cleared<T> {
    value: Box<T>,
    audience: Audience,
}

pub fn clear<T: Derived>(value: T, audience: &Audience) -> Result<Cleared<T>, Refusal> {
    if value.protections().next().is_none() {
        return Err(Refusal::NoSource);
    }
    value
        .protections()
        .try_for_each(|document| decide(document, audience))?;
    Ok(Cleared {
        value: Box::new(value),
        audience: audience.clone(),
    })
}

impl<T> Cleared<T> {
    pub fn audience(&self) -> &Audience {
        &self.audience
    }
}

impl<T> Deref for Cleared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}
