//! A cleared answer as Copilot takes it: one flat list, within its size limits.

use citewell_core::{
    access::Cleared,
    text::{shorten, utf16_len},
};
use itertools::Itertools;
use serde_json::{Map, Value, json};

use crate::{
    answer::{Answer, Caveats, Citation, CitedDocument, Note},
    chat::{Phrase, Phrases, Writer},
};

pub const MAX_PASSAGES: usize = 5;
/// About two thirds of the 4,096 tokens that Copilot allows.
const MAX_CHARACTERS: usize = 6000;
const NOT_SURE: &str =
    "No passage surely answers the question. These are the closest. Tell the user that you aren't sure.";
const NOT_STATED: &str =
    "No passage states what was asked. These bear on it. Tell the user that you didn't find it stated.";

/// With `as_answer`, the text with its markers comes first, and each result is the sentence that it cites.
/// Closest passages come as results with no `answer`, and a `note` that says what they are.
pub fn render(answer: Option<&Cleared<Answer>>, caveats: Caveats, is_warned: bool, as_answer: bool) -> Value {
    let words = Phrases::english();
    let is_without_model = caveats.fallback.is_some() && !answer.is_some_and(|answer| answer.is_sure());
    let caveats = [
        (caveats.is_incomplete, Phrase::StillReading),
        (is_without_model, Phrase::WithoutModel),
        (is_warned, Phrase::Warned),
    ];
    let caveats = caveats
        .into_iter()
        .filter(|(holds, _)| *holds)
        .map(|(_, phrase)| words.say(phrase));
    let caveats = caveats.reduce(|first, second| format!("{first} {second}"));
    let Some(answer) = answer else {
        return present([
            ("outcome", json!("no_answer")),
            ("note", json!(caveats)),
            ("results", json!([])),
        ]);
    };
    let as_answer = as_answer && answer.is_sure();
    let writer = Writer::plain(&words);
    let text = writer.reply(answer);
    let doubt = match answer.note {
        // Such as "I can't calculate that", which the results don't say.
        _ if answer.is_only_a_report() => &text,
        Some(Note::NotStated) => NOT_STATED,
        _ => NOT_SURE,
    };
    let notes = (!answer.is_sure())
        .then(|| shorten(doubt, MAX_CHARACTERS / 2))
        .into_iter()
        .chain(caveats)
        .join(" ");
    let within = |limit: usize| {
        let result = |(position, citation, source): (usize, &Citation, &CitedDocument)| {
            let label = source.label();
            let subtitle = label
                .map(|label| label.name.clone())
                .into_iter()
                .chain(citation.page.map(|page| format!("page {page}")))
                .chain(citation.variant.clone())
                .chain(writer.details(&source.validity, &source.title))
                .chain(source.is_unread.then(|| "couldn't be read".to_owned()))
                .join(", ");
            present([
                ("position", json!(position)),
                ("document", json!(source.document)),
                ("title", json!(shorten(&source.title, 120))),
                (
                    "subtitle",
                    json!(Some(subtitle).filter(|subtitle| !subtitle.is_empty())),
                ),
                ("url", json!(citation.url)),
                ("page", json!(citation.page)),
                ("labelId", json!(label.map(|label| label.id))),
                ("labelName", json!(label.map(|label| &label.name))),
                (
                    "text",
                    json!(shorten(
                        if as_answer {
                            &citation.excerpt
                        } else {
                            &citation.context
                        },
                        limit
                    )),
                ),
            ])
        };
        present([
            (
                "outcome",
                json!(if answer.is_sure() { "answered" } else { "no_answer" }),
            ),
            ("note", json!(Some(&notes).filter(|notes| !notes.is_empty()))),
            ("answer", json!(as_answer.then(|| shorten(&text, MAX_CHARACTERS / 2)))),
            ("labelId", json!(answer.label().map(|label| label.id))),
            ("labelName", json!(answer.label().map(|label| &label.name))),
            ("results", answer.cited().map(result).collect()),
        ])
    };
    [1500, 900, 600, 300]
        .into_iter()
        .map(within)
        .find(|reply| utf16_len(&reply.to_string()) <= MAX_CHARACTERS)
        .unwrap_or_else(|| within(100))
}

pub fn blocked() -> Value {
    json!({ "outcome": "blocked", "note": Phrases::english().say(Phrase::Blocked), "results": [] })
}

/// The words of a rendered reply, for the audit.
pub fn as_text(reply: &Value) -> String {
    let results = reply.get("results").and_then(Value::as_array).into_iter().flatten();
    let texts = reply
        .get("answer")
        .into_iter()
        .chain(results.filter_map(|result| result.get("text")));
    texts.filter_map(Value::as_str).join("\n\n")
}

fn present<const N: usize>(fields: [(&str, Value); N]) -> Value {
    fields
        .into_iter()
        .filter(|(_, value)| !value.is_null())
        .map(|(name, value)| (name.to_owned(), value))
        .collect::<Map<_, _>>()
        .into()
}

/// The JSON schema of what any operation returns.
pub fn schema() -> Value {
    let text = |description: &str| json!({ "type": "string", "description": description });
    let label_id = text("The id of the Purview sensitivity label.");
    let label_name = text("The name of that label.");
    let result = json!({
        "position": { "type": "integer", "description": "The number that the answer cites it by." },
        "document": text("An opaque id, for report_problem."), "title": text("The document's title."),
        "subtitle": text("Its label, page, date and version, and its status if it is not in force."), "url": text("Where to open it."),
        "page": { "type": "integer", "description": "The page, slide or sheet, from 1." },
        "labelId": label_id, "labelName": label_name, "text": text("What the document says."),
    });
    json!({ "type": "object", "required": ["outcome"], "properties": {
        "outcome": { "type": "string", "enum": ["answered", "no_answer", "blocked", "reported"] },
        "answer": text("The answer, with markers such as [1] for its sources."),
        "note": text("Why there is no answer, that the results are only the closest passages, or that some documents are still being read."),
        "labelId": label_id, "labelName": label_name,
        "results": { "type": "array", "items": { "type": "object", "required": ["document", "title", "text"], "properties": result } },
    } })
}
