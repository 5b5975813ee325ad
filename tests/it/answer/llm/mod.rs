//! The `llm` engine, with a model that behaves, invents, obeys a document, or fails.

mod answers;
mod failures;
mod labels;
mod operator;
mod reports;

use serde_json::Value;

use crate::{
    cloud::{
        Call,
        llm::{input_of, step_of},
    },
    stage::Stage,
};

const BOOKED: &str = "Train tickets are booked through the Marzipan agency.";
const WORDING: &str = "Book them with the Marzipan agency.";
/// The reply to `TRAVEL.question` from the local engine, or when only the wording fails.
const QUOTED: &str = "**Train tickets are booked through the Marzipan agency.**\n\nSource: Travel policy [1]";
const WORDED: &str = "**Book them with the Marzipan agency.**\n\n\
                      > Train tickets are booked through the Marzipan agency.\n\nSource: Travel policy [1]";

fn is_model(call: &Call) -> bool {
    call.path.starts_with("/llm/")
}

/// Has the model answer `TRAVEL.question` well.
fn behave(stage: &Stage) {
    stage.world().script.quotes("full", &[BOOKED]).writes(&[(WORDING, 1)]);
}

fn steps(stage: &Stage) -> Vec<&'static str> {
    stage
        .world()
        .calls
        .iter()
        .filter(|call| is_model(call))
        .map(step_of)
        .collect()
}

/// What the model was given in these steps, as one text.
fn sent(stage: &Stage, steps: &[&str]) -> String {
    let world = stage.world();
    let calls = world
        .calls
        .iter()
        .filter(|call| is_model(call) && steps.contains(&step_of(call)));
    calls.map(input_of).collect::<Value>().to_string()
}

fn all_sent(stage: &Stage) -> String {
    sent(
        stage,
        &["plan", "select", "write", "summarise", "check", "query", "pick"],
    )
}
