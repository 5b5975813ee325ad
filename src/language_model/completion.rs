//! Reads a chat completion, in the shapes that different servers give it.

use serde::{Deserialize, de::DeserializeOwned};

use super::error::ModelError;

#[derive(Deserialize)]
pub struct Completion {
    choices: Vec<Choice>,
    pub usage: Option<Usage>,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Usage {
    pub prompt_tokens: u32,
    /// With any that were spent on reasoning.
    #[serde(default)]
    pub completion_tokens: u32,
}

#[derive(Deserialize)]
struct Choice {
    /// Azure leaves it out of a filtered reply.
    #[serde(default)]
    message: Message,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
struct Message {
    content: Option<Content>,
    refusal: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Parts(Vec<Part>),
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Part {
    Text {
        text: String,
    },
    #[serde(other)]
    Other,
}

impl Usage {
    /// For a server that reports none, and for a call that was given up.
    pub fn estimated(input: &str, output: &str) -> Self {
        const BYTES_IN_A_TOKEN: usize = 4;
        let tokens = |text: &str| u32::try_from(text.len().div_ceil(BYTES_IN_A_TOKEN)).unwrap_or(u32::MAX);
        Self {
            prompt_tokens: tokens(input),
            completion_tokens: tokens(output),
        }
    }
}

impl Completion {
    pub fn into_text(self) -> Result<String, ModelError> {
        let Choice { message, finish_reason } = self.choices.into_iter().next().ok_or(ModelError::Malformed)?;
        match (finish_reason.as_deref(), message.content) {
            (Some("content_filter"), _) => Err(ModelError::Filtered),
            (Some("length"), _) => Err(ModelError::CutOff),
            _ if message.refusal.is_some_and(|refusal| !refusal.is_empty()) => Err(ModelError::Refusal),
            (_, Some(Content::Text(text))) => Ok(text),
            (_, Some(Content::Parts(parts))) => Ok(parts.into_iter().filter_map(Part::into_text).collect()),
            (_, None) => Err(ModelError::Malformed),
        }
    }
}

impl Part {
    fn into_text(self) -> Option<String> {
        match self {
            Self::Text { text } => Some(text),
            Self::Other => None,
        }
    }
}

/// The JSON object in a reply. Where no schema is enforced, models put reasoning, a sentence or a code fence around it.
pub fn object_in<T: DeserializeOwned>(text: &str) -> Result<T, ModelError> {
    let reply = match text.split_once("</think>") {
        Some((_, reply)) if !text.trim_start().starts_with('{') => reply,
        _ => text,
    };
    let json = reply.find('{').and_then(|start| reply.get(start..)).unwrap_or_default();
    let first = serde_json::Deserializer::from_str(json).into_iter().next();
    first.and_then(Result::ok).ok_or(ModelError::Malformed)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn read(choice: Value) -> Result<Value, ModelError> {
        let completion: Completion = serde_json::from_value(json!({ "choices": [choice] })).unwrap();
        object_in(&completion.into_text()?)
    }

    #[test]
    fn the_object_is_found_in_each_servers_shape() {
        let parts = json!([
            { "type": "thinking", "thinking": [{ "type": "text", "text": "{\"n\": 2}" }] },
            { "type": "text", "text": "{\"n\":" },
            { "type": "text", "text": " 1}" },
        ]);
        for content in [
            json!("{\"n\": 1}"),
            json!("Here it is:\n```json\n{\"n\": 1}\n```\nAnything {else}?"),
            json!("<think>Perhaps {\"n\": 2}.</think>\n{\"n\": 1}"),
            json!("{\"n\": 1, \"quoted\": \"</think>{}\"}"),
            parts,
        ] {
            let choice = json!({ "message": { "content": content, "refusal": null }, "finish_reason": "stop" });
            assert_eq!(read(choice).unwrap()["n"], 1, "{content}");
        }
    }

    #[test]
    fn a_reply_that_is_not_whole_names_its_cause() {
        for (choice, cause) in [
            (json!({ "finish_reason": "content_filter" }), ModelError::Filtered),
            (
                json!({ "message": { "content": "{}" }, "finish_reason": "length" }),
                ModelError::CutOff,
            ),
            (
                json!({ "message": { "content": null, "refusal": "No." } }),
                ModelError::Refusal,
            ),
            (
                json!({ "message": { "content": "I don't know." } }),
                ModelError::Malformed,
            ),
            (json!({ "message": { "content": "{\"n\": " } }), ModelError::Malformed),
        ] {
            assert_eq!(read(choice), Err(cause));
        }
    }
}
