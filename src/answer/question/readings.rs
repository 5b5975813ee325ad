//! The judge's readings for one question, so that a passage is judged once for both a room and its asker.
//!
//! They aren't kept across questions, where a quick reply would show that somebody else had asked the same.

use std::{collections::HashMap, sync::Arc};

use anyhow::Result;
use citewell_models::{Judge, Reading};
use parking_lot::Mutex;

/// The question as the judge gets it, the passage's context, and its sentences.
type Input = (String, String, Vec<String>);

#[derive(Clone, Debug, Default)]
pub struct Readings(Arc<Mutex<HashMap<Input, Reading>>>);

impl Readings {
    pub async fn get(&self, judge: &Arc<Judge>, input: Input) -> Result<Reading> {
        if let Some(known) = self.0.lock().get(&input) {
            return Ok(known.clone());
        }
        let (question, context, sentences) = input.clone();
        let reading = judge.read(question, context, sentences).await?;
        self.0.lock().insert(input, reading.clone());
        Ok(reading)
    }
}
