//! A language model that says what a test tells it to, in each of the engine's calls.

use std::collections::HashMap;

use axum::response::Response;
use serde_json::{Value, json};

use super::{Call, reply};

type Step = Box<dyn Fn(&Value) -> Value + Send>;

/// Until it is told otherwise, it searches for the question as it was asked, finds nothing, and passes every sentence.
#[derive(Default)]
pub struct Script {
    steps: HashMap<&'static str, Step>,
    /// In the place of `stop`.
    pub finish_reason: Option<&'static str>,
}

pub const TOKENS_A_CALL: u64 = 110;

impl Script {
    /// `reply` is given the call's input.
    pub fn on(&mut self, step: &'static str, reply: impl Fn(&Value) -> Value + Send + 'static) -> &mut Self {
        self.steps.insert(step, Box::new(reply));
        self
    }

    pub fn plans(&mut self, question: &'static str, search: &'static str) -> &mut Self {
        self.on("plan", move |_| json!({ "question": question, "searches": [search] }))
    }

    /// It quotes those of `texts` that are in the passages.
    pub fn quotes(&mut self, coverage: &'static str, texts: &[&'static str]) -> &mut Self {
        let texts = texts.to_vec();
        self.on("select", move |input| selection(input, coverage, &texts))
    }

    /// Each sentence has the number of its quotation.
    pub fn writes(&mut self, sentences: &[(&str, usize)]) -> &mut Self {
        let sentences: Vec<_> = sentences
            .iter()
            .map(|(text, number)| json!({ "text": text, "quotations": [number] }))
            .collect();
        let reply = json!({ "sentences": sentences });
        let summary = reply.clone();
        self.on("write", move |_| reply.clone())
            .on("summarise", move |_| summary.clone())
    }

    /// Its check fails each sentence that has `word`.
    pub fn rejects(&mut self, word: &'static str) -> &mut Self {
        self.on("check", move |input| {
            verdicts(input, |sentence| !sentence.contains(word))
        })
    }

    pub fn complete(&self, call: &Call) -> Response {
        let input = input_of(call);
        let content = match (self.steps.get(step_of(call)), step_of(call)) {
            (Some(step), _) => step(&input),
            (None, "plan") => json!({ "question": input["asked"]["question"], "searches": [] }),
            (None, "select") => selection(&input, "none", &[]),
            (None, "check") => verdicts(&input, |_| true),
            (None, _) => json!({ "sentences": [] }),
        };
        let choice = json!({ "message": { "content": content.to_string() }, "finish_reason": self.finish_reason.unwrap_or("stop") });
        let usage = json!({ "prompt_tokens": TOKENS_A_CALL - 10, "completion_tokens": 10 });
        reply(200, json!({ "choices": [choice], "usage": usage }))
    }
}

/// By its instructions, since a request may have no schema.
pub fn step_of(call: &Call) -> &'static str {
    let instructions = call.body["messages"][0]["content"].as_str().unwrap();
    match instructions.split(' ').nth(1).unwrap() {
        "prepare" => "plan",
        "find" => "select",
        "answer" => "write",
        "summarise" => "summarise",
        "check" => "check",
        "fill" => "query",
        "pick" => "pick",
        other => panic!("no call is known to {other}"),
    }
}

pub fn input_of(call: &Call) -> Value {
    serde_json::from_str(call.body["messages"][1]["content"].as_str().unwrap()).unwrap()
}

pub fn selection(input: &Value, coverage: &str, texts: &[&str]) -> Value {
    let quotation = |text: &&str| {
        let mut passages = input["passages"].as_array().unwrap().iter();
        let start = text.split(" … ").next().unwrap();
        let passage = passages.find(|passage| passage["text"].as_str().unwrap().contains(start))?;
        Some(json!({ "passage": passage["number"], "text": text }))
    };
    let quotations: Vec<_> = texts.iter().filter_map(quotation).collect();
    let coverage = if quotations.is_empty() { "none" } else { coverage };
    json!({ "quotations": quotations, "coverage": coverage, "search": "" })
}

fn verdicts(input: &Value, follows: impl Fn(&str) -> bool) -> Value {
    let verdict = |sentence: &Value| json!({ "sentence": sentence["sentence"], "fault": "", "follows": follows(sentence["text"].as_str().unwrap()) });
    let sentences: Vec<_> = input["sentences"].as_array().unwrap().iter().map(verdict).collect();
    json!({ "sentences": sentences, "quotations_answer": true })
}
