//! What Purview's policies ask for a person's questions. Where a reply is unclear, it is read as the stricter thing.

use citewell_core::id::ClientId;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Restriction {
    #[default]
    None,
    Warn,
    Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evaluation {
    /// Purview is told that a question was asked, without its text.
    None,
    /// It gets the text, and nobody waits.
    Offline,
    Inline,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PolicyAction {
    action: Option<String>,
    restriction_action: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Scope {
    /// Separated by commas.
    activities: Option<String>,
    execution_mode: Option<String>,
    locations: Option<Vec<Location>>,
    policy_actions: Option<Vec<PolicyAction>>,
}

#[derive(Deserialize)]
struct Location {
    value: Option<String>,
}

/// All of one person's scopes that cover questions to this app.
pub struct Scopes {
    pub evaluation: Evaluation,
    /// It holds whatever a question says.
    pub restriction: Restriction,
    pub tag: Option<String>,
}

impl Restriction {
    pub fn strictest<'a>(actions: impl IntoIterator<Item = &'a PolicyAction>) -> Self {
        let of = |action: &PolicyAction| {
            if is(&action.action, "blockAccess") || is(&action.restriction_action, "block") {
                Self::Block
            } else if is(&action.restriction_action, "warn") {
                Self::Warn
            } else {
                Self::None
            }
        };
        actions.into_iter().map(of).max().unwrap_or_default()
    }
}

impl Scopes {
    /// Purview may list scopes that weren't asked for.
    pub fn of_questions(mut all: Vec<Scope>, app: ClientId, tag: Option<String>) -> Self {
        all.retain(|scope| scope.covers_questions_to(app));
        let evaluation = |scope: &Scope| {
            if is(&scope.execution_mode, "evaluateOffline") {
                Evaluation::Offline
            } else {
                Evaluation::Inline
            }
        };
        Self {
            evaluation: all.iter().map(evaluation).max().unwrap_or(Evaluation::None),
            restriction: Restriction::strictest(all.iter().flat_map(|scope| scope.policy_actions.iter().flatten())),
            tag,
        }
    }
}

impl Scope {
    fn covers_questions_to(&self, app: ClientId) -> bool {
        let has_questions = |list: &str| {
            list.split(',')
                .any(|name| name.trim().eq_ignore_ascii_case("uploadText"))
        };
        let locations = self.locations.as_deref().unwrap_or_default();
        let is_this_app = |location: &Location| is(&location.value, &app.to_string()) || is(&location.value, "all");
        self.activities.as_deref().is_none_or(has_questions)
            && (locations.is_empty() || locations.iter().any(is_this_app))
    }
}

fn is(value: &Option<String>, wanted: &str) -> bool {
    value.as_ref().is_some_and(|value| value.eq_ignore_ascii_case(wanted))
}
