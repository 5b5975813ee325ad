//! Cards and dialogs as Adaptive Cards, and the presses that come back from them.

use serde_json::{Value, json};

use crate::chat::{Button, Card, CardPart, Input, Press, PressResponse, Words};

pub const ADAPTIVE_CARD: &str = "application/vnd.microsoft.card.adaptive";

/// Well over what a form accepts, so that a long text gets a message and isn't cut off as it is pasted.
const MAX_TYPED: usize = 8000;

/// How a press arrived, which decides the form of the response.
#[derive(Clone, Copy, PartialEq)]
pub enum PressKind {
    Execute,
    Dialog,
    /// From a client that is too old for `Action.Execute`. It takes no response.
    Message,
}

/// Teams runs a `{{DATE()}}` in a card's text. The second pass is for a run of three braces or more.
fn without_functions(text: &str) -> String {
    text.replace("{{", "{ {").replace("{{", "{ {")
}

/// Text runs, which Teams doesn't read as Markdown.
pub fn run(text: &str, style: Value) -> Value {
    let mut run = json!({ "type": "TextRun", "text": without_functions(text) });
    if let (Some(fields), Value::Object(style)) = (run.as_object_mut(), style) {
        fields.extend(style);
    }
    run
}

fn part(part: &CardPart) -> Value {
    let block = |text, style| json!({ "type": "RichTextBlock", "inlines": [run(text, style)] });
    match part {
        CardPart::Title(text) => block(text, json!({ "weight": "Bolder" })),
        CardPart::Text(text) => block(text, json!({})),
        CardPart::Note(text) => block(text, json!({ "isSubtle": true })),
        CardPart::Problem(text) => block(text, json!({ "color": "Attention" })),
        CardPart::Field {
            name,
            caption,
            value,
            input,
        } => {
            let id = name.as_ref();
            match input {
                Input::Text => {
                    let value: String = value.chars().take(MAX_TYPED).collect();
                    json!({ "type": "Input.Text", "id": id, "label": caption, "value": value, "isMultiline": true, "maxLength": MAX_TYPED })
                }
                Input::Date => json!({ "type": "Input.Date", "id": id, "label": caption, "value": value }),
                Input::Choice(choices) => {
                    let choices: Vec<_> = choices
                        .iter()
                        .map(|(value, title)| json!({ "title": without_functions(title), "value": value }))
                        .collect();
                    json!({ "type": "Input.ChoiceSet", "id": id, "label": caption, "value": value, "choices": choices })
                }
            }
        }
    }
}

fn action(Button { title, action }: &Button, is_in_dialog: bool) -> Value {
    let data = json!({ "citewell": action });
    if action.opens_dialog() {
        return json!({ "type": "Action.Submit", "title": title, "data": { "citewell": action, "msteams": { "type": "task/fetch" } } });
    }
    let submit = json!({ "type": "Action.Submit", "title": title, "data": data });
    if is_in_dialog {
        return submit;
    }
    json!({ "type": "Action.Execute", "title": title, "verb": "citewell", "data": data, "fallback": submit })
}

fn content(card: &Card, is_in_dialog: bool) -> Value {
    let mut body: Vec<_> = card.parts.iter().map(part).collect();
    let actions: Vec<_> = card.buttons.iter().map(|button| action(button, is_in_dialog)).collect();
    // Older clients use a fallback only inside an action set.
    body.extend((!actions.is_empty()).then(|| json!({ "type": "ActionSet", "actions": actions })));
    json!({ "type": "AdaptiveCard", "version": "1.5", "body": body })
}

/// With no text beside the card, since Teams would then split the message and give no id.
pub fn message(card: &Card) -> Value {
    json!({ "type": "message", "attachments": [{ "contentType": ADAPTIVE_CARD, "content": content(card, false) }] })
}

pub fn dialog(title: &str, content: Value) -> Value {
    let task = json!({ "title": title, "card": { "contentType": ADAPTIVE_CARD, "content": content } });
    json!({ "task": { "type": "continue", "value": task } })
}

/// From a button's data, with the card's fields merged in.
pub fn press(data: &Value) -> Option<Press> {
    let fields = data
        .as_object()?
        .iter()
        .filter_map(|(name, value)| Some((name.clone(), value.as_str()?.to_owned())));
    Some(Press {
        action: serde_json::from_value(data.get("citewell")?.clone()).ok()?,
        fields: fields.collect(),
    })
}

/// The body of the response to an invoke.
pub fn response(response: &PressResponse, kind: PressKind, words: &Words) -> Value {
    match (response, kind) {
        (PressResponse::Dialog(card, title), PressKind::Dialog) => dialog(&words.say(*title), content(card, true)),
        (PressResponse::Replace(card, _), PressKind::Execute) => {
            json!({ "statusCode": 200, "type": ADAPTIVE_CARD, "value": content(card, false) })
        }
        (_, PressKind::Dialog) => json!({ "task": { "type": "message", "value": words.say(response.phrase()) } }),
        _ => {
            json!({ "statusCode": 200, "type": "application/vnd.microsoft.activity.message", "value": words.say(response.phrase()) })
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn no_text_keeps_two_braces_together(text in "[{} D]{0,12}") {
            prop_assert!(!super::without_functions(&text).contains("{{"), "{}", text);
        }
    }
}
