//! `citewell verified`

use anyhow::{Context, Result, bail, ensure};
use citewell_core::{id::VerifiedId, text::shorten};
use itertools::Itertools;
use serde_json::json;

use crate::{
    app::AppState,
    config::ConfigError,
    front::operator,
    library::verified::draft::{self, Draft, Invalid},
    store::VerifiedAnswer,
};

#[derive(clap::Subcommand)]
pub enum VerifiedCommand {
    /// Keep an answer, and print its id
    #[command(
        after_help = "Example:\n  citewell verified add --question \"Are sabbaticals possible?\" --answer \"Yes, after five years.\" \\\n    --owner kim@example.com --readers members",
        mut_args = required_to_add
    )]
    Add(Fields),
    /// Change an answer and keep its last day, or with no option confirm it for another 90 days
    Edit {
        id: VerifiedId,
        #[command(flatten)]
        fields: Fields,
    },
    /// List the answers, the next to be reviewed first
    List {
        /// Print them as JSON
        #[arg(long)]
        json: bool,
    },
    /// Remove an answer, and take it back from the rooms that were given it
    Remove { id: VerifiedId },
}

#[derive(Default, PartialEq, clap::Args)]
pub struct Fields {
    #[arg(long, allow_hyphen_values = true)]
    question: Option<String>,
    #[arg(long, allow_hyphen_values = true)]
    answer: Option<String>,
    /// In the place of an answer: some words of the passage that has it, in the document of --rests-on
    #[arg(long, value_name = "WORDS", conflicts_with = "answer")]
    passage: Option<String>,
    /// Who vouches for it, by name, user principal name or object id
    #[arg(long, value_name = "USER")]
    owner: Option<String>,
    /// Who may read it, with commas between: anyone, members, a group's or a person's name, group:ID, user:ID
    #[arg(long, value_name = "LIST")]
    readers: Option<String>,
    /// Its sensitivity label, by name or id, or `none`
    #[arg(long)]
    label: Option<String>,
    /// The last day on which it is used, such as 2027-03-31 [default: in 90 days]
    #[arg(long, value_name = "DATE")]
    review_by: Option<String>,
    /// A document's path, or `none`. If that document changes, the answer isn't used until it is confirmed
    #[arg(long, value_name = "PATH")]
    rests_on: Vec<String>,
}

fn required_to_add(argument: clap::Arg) -> clap::Arg {
    match argument.get_id().as_str() {
        "question" | "owner" | "readers" => argument.required(true),
        "answer" => argument.required_unless_present("passage"),
        _ => argument,
    }
}

impl VerifiedCommand {
    pub async fn run(self, app: &AppState) -> Result<()> {
        let store = &app.store;
        let missing = |id| format!("there is no verified answer {id}: `citewell verified list` has the ids");
        let (id, what) = match self {
            Self::List { json } => return list(app, json).await,
            Self::Add(fields) => {
                let id = VerifiedId(uuid::Uuid::new_v4());
                fields.save(app, id, None).await?;
                (id, "added")
            }
            Self::Edit { id, fields } => {
                let before = store.verified.verified_answer(id).await?.with_context(|| missing(id))?;
                fields.save(app, id, Some(before)).await?;
                (id, "confirmed")
            }
            Self::Remove { id } => {
                ensure!(store.verified_writer.remove_verified(id).await?, missing(id));
                (id, "removed")
            }
        };
        let what = format!("{what} the verified answer {id}");
        operator::record(&store.audit_log, what).await?;
        Ok(say!("{id}"))
    }
}

impl Fields {
    async fn save(self, app: &AppState, id: VerifiedId, before: Option<VerifiedAnswer>) -> Result<()> {
        let mut draft = before.as_ref().map(Draft::of).unwrap_or_default();
        let is_confirmation = self == Self::default();
        if let Some(before) = before.as_ref().filter(|_| !is_confirmation) {
            draft.review_by = before.review_by.to_string();
        }
        let read_as = before.as_ref().map(|before| before.revision);
        let mut owner = before.map(|before| before.owner).unwrap_or_default();
        draft.question = self.question.unwrap_or(draft.question);
        draft.passage = self.passage.as_deref().and_then(draft::Pointer::to_words);
        if self.answer.is_some() || draft.passage.is_some() {
            draft.answer = self.answer.unwrap_or_default();
        }
        draft.review_by = self.review_by.unwrap_or(draft.review_by);
        if let Some(list) = self.readers {
            draft.readers = operator::readers(&app.library, &app.store.people, &list, &draft.readers).await?;
        }
        if let Some(name) = self.label {
            draft.label = (name != "none")
                .then(|| operator::label(&app.library, &name))
                .transpose()?;
        }
        if self.rests_on == ["none"] {
            draft.rests_on.clear();
        } else if !self.rests_on.is_empty() {
            draft.rests_on = operator::present_documents(&app.store.documents, &self.rests_on, |_| true).await?;
        }
        if let Some(name) = self.owner {
            owner = operator::owner(&app.library, &name).await?;
            if owner.id.is_none() {
                eprintln!("warning: with no tenant or credential the owner can't be looked up, and won't be reminded");
            }
        }
        let answer = match draft.verify(&app.library, id, owner).await? {
            Err(error @ Invalid::DocumentGone) => {
                bail!(ConfigError(format!(
                    "{error}: name its documents with --rests-on PATH, or give --rests-on none"
                )))
            }
            Err(error) => bail!(ConfigError(error.to_string())),
            Ok(answer) => answer,
        };
        if answer.review_by < crate::store::today() {
            eprintln!("warning: its review date has passed, so it isn't used: give a later one with --review-by");
        }
        Ok(app.store.verified_writer.save_verified(&answer, read_as).await??)
    }
}

async fn list(app: &AppState, as_json: bool) -> Result<()> {
    let snapshot = app.library.snapshot();
    let mut all = Vec::new();
    let answers = app.library.verified.verified_answers().await?;
    let departed = draft::departed_owners(&app.library, &answers).await.unwrap_or_default();
    for answer in answers {
        let doubt = app.library.doubt_about(&answer).await?;
        let has_left = answer.owner.id.is_some_and(|owner| departed.contains(&owner));
        let label = answer.label.and_then(|id| snapshot.policy.catalog.get(id));
        if as_json {
            all.push(json!({
                "id": answer.id, "question": answer.question, "answer": answer.answer, "owner": answer.owner,
                "readers": answer.readers, "label": answer.label.map(|id| json!({ "id": id, "name": label.map(|label| &label.name) })),
                "verified_on": answer.verified_on, "review_by": answer.review_by, "rests_on": answer.rests_on,
                "not_used_because": doubt, "owner_has_left": has_left,
            }));
            continue;
        }
        let state = doubt.map_or_else(
            || format!("in use until {}", answer.review_by),
            |doubt| format!("not used: {doubt}"),
        );
        say!("{}  {}", answer.id, shorten(&answer.question, 80));
        say!(
            "    {state}; by {}{}; for {}; {}",
            answer.owner.name.as_deref().unwrap_or("an expert"),
            if has_left {
                ", who has left: name another with --owner"
            } else {
                ""
            },
            answer.readers.iter().join(", "),
            label.map_or("no label", |label| &label.name)
        );
    }
    if as_json {
        say!("{}", json!(all));
    }
    Ok(())
}
