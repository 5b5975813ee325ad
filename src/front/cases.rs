//! A file of questions: JSON lines, or a spreadsheet saved as CSV.

use anyhow::{Context, Result, bail, ensure};
use citewell_core::text;
use serde::{Deserialize, Serialize};

use crate::answer::Question;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Case {
    pub question: String,
    /// Earlier questions, oldest first.
    #[serde(default)]
    pub history: Vec<String>,
    /// Paths of documents, any of which is right to cite first.
    #[serde(default)]
    pub sources: Vec<String>,
    /// Paths of documents that are wrong to cite first, as after a thumb down.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub wrong_sources: Vec<String>,
    /// Any of which the reply should contain.
    #[serde(default)]
    pub answers: Vec<String>,
    /// All of which the reply must contain.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub required: Vec<String>,
    /// None of which it may contain.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub forbidden: Vec<String>,
    pub answerable: Option<bool>,
}

impl Case {
    /// Unless it says otherwise, a question with no source and no answer is one to abstain on.
    pub fn is_answerable(&self) -> bool {
        self.answerable
            .unwrap_or(!(self.sources.is_empty() && self.answers.is_empty() && self.required.is_empty()))
    }

    pub fn to_question(&self) -> Question {
        Question::new(&self.question, self.history.clone())
    }
}

pub fn read_cases(bytes: &[u8]) -> Result<Vec<Case>> {
    let text = text::decode(bytes);
    let cases = if text.trim_start().starts_with(['{', '[']) {
        json(&text)?
    } else {
        csv(&text)?
    };
    ensure!(!cases.is_empty(), "it has no questions");
    Ok(cases)
}

fn json(text: &str) -> Result<Vec<Case>> {
    let cases = if text.trim_start().starts_with('[') {
        serde_json::from_str(text)
    } else {
        serde_json::Deserializer::from_str(text).into_iter().collect()
    };
    cases.context(r#"each line must be an object such as {"question": "Who approves leave?", "history": []}"#)
}

fn csv(text: &str) -> Result<Vec<Case>> {
    let name = |cell: &String| cell.to_lowercase().trim_end_matches('s').to_owned();
    let rows = text::csv_rows(text);
    // A title above the header may be "Questions" too.
    let headers = rows
        .iter()
        .enumerate()
        .filter(|(_, row)| row.iter().any(|cell| name(cell) == "question"));
    let header = headers
        .rev()
        .max_by_key(|(_, row)| row.iter().filter(|cell| !cell.is_empty()).count());
    let (start, header) = header.context("it is neither JSON lines nor CSV with a `question` column")?;
    let mut cases = Vec::new();
    for (number, row) in (1..)
        .zip(&rows)
        .skip(start + 1)
        .filter(|(_, row)| *row != header && row.iter().any(|cell| !cell.is_empty()))
    {
        let cell = |wanted: &str| {
            header
                .iter()
                .zip(row)
                .find(|(column, _)| name(column) == wanted)
                .map_or("", |(_, cell)| cell)
        };
        let list = |wanted: &str| {
            cell(wanted)
                .split('|')
                .map(text::tidy)
                .filter(|item| !item.is_empty())
                .collect()
        };
        let answerable = match cell("answerable").to_lowercase().as_str() {
            "" => None,
            "yes" | "y" | "true" | "1" => Some(true),
            "no" | "n" | "false" | "0" => Some(false),
            other => bail!("row {number} has `{other}` under `answerable`: write yes or no"),
        };
        ensure!(!cell("question").is_empty(), "row {number} has no question");
        cases.push(Case {
            question: cell("question").into(),
            history: list("history"),
            sources: list("source"),
            wrong_sources: list("wrong_source"),
            answers: list("answer"),
            required: list("required"),
            forbidden: list("forbidden"),
            answerable,
        });
    }
    Ok(cases)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spreadsheet_reads_like_json_lines() {
        let lines = "{\"question\": \"Où, et quand ?\", \"sources\": [\"a.md\", \"b.md\"], \"answers\": [\"Paris\"]}\n\n{\"question\": \"Why?\"}";
        let sheet =
            "Questions;;\r\n;;\r\nSource;QUESTION;Answers\r\na.md | b.md;Où, et quand ?;Paris\r\n;;\r\n;Why?;\r\n";
        let cases = read_cases(&encoding_rs::WINDOWS_1252.encode(sheet).0).unwrap();
        assert_eq!(cases, read_cases(lines.as_bytes()).unwrap());
        assert_eq!(cases.iter().map(Case::is_answerable).collect::<Vec<_>>(), [true, false]);
    }

    #[test]
    fn a_bad_line_is_named() {
        let error = read_cases(b"{\"question\": \"Why?\"}\n{\"query\": \"How?\"}").unwrap_err();
        assert!(
            format!("{error:#}").contains("missing field `question` at line 2"),
            "{error:#}"
        );
    }
}
