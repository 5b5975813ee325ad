//! Reading scanned pages with Tesseract, if it is installed.
//!
//! It gets only pixels that were rendered here. Given a file that isn't a picture, it would take it for a list of other
//! files to read.

use std::{
    env,
    io::{self, Write},
    path::PathBuf,
    process::{Command, Stdio},
};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::pdf;

/// Below this mean confidence in its words, a page is a picture or too poor a scan to quote.
const LEAST_CONFIDENCE: f32 = 60.0;
/// Each further language slows it down.
const MAX_LANGUAGES: usize = 4;

#[derive(Clone, Serialize, Deserialize)]
pub struct Tesseract {
    program: PathBuf,
    /// The languages in Tesseract's notation, such as `eng+deu`.
    pub languages: String,
}

impl Tesseract {
    /// On the `PATH`, with the languages that it has, English first.
    pub async fn find() -> Option<Self> {
        let name = format!("tesseract{}", env::consts::EXE_SUFFIX);
        let program = env::split_paths(&env::var_os("PATH")?)
            .map(|folder| folder.join(&name))
            .find(|path| path.is_absolute() && path.is_file())?;
        let listed = tokio::process::Command::new(&program)
            .arg("--list-langs")
            .env_clear()
            .output()
            .await
            .ok()?;
        let listed = String::from_utf8_lossy(&listed.stdout);
        let names = listed
            .lines()
            .skip(1)
            .map(str::trim)
            .filter(|name| !["osd", "equ", ""].contains(name) && !name.contains('/'));
        let languages = names.sorted_by_key(|name| *name != "eng").take(MAX_LANGUAGES).join("+");
        (!languages.is_empty()).then_some(Self { program, languages })
    }

    /// Paragraphs with an empty line between them. Empty if the page has no text that can be trusted.
    pub(super) fn recognise(&self, file: &[u8], page: u32) -> io::Result<String> {
        let Some(picture) = pdf::render::grey_picture(file, page) else {
            return Ok(String::new());
        };
        let mut process = Command::new(&self.program)
            // Mode 1 also finds which way up the page is.
            .args([
                "stdin",
                "stdout",
                "-l",
                &self.languages,
                "--psm",
                "1",
                "--dpi",
                &picture.dots_per_inch.to_string(),
                "tsv",
            ])
            .env("OMP_THREAD_LIMIT", "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        process
            .stdin
            .take()
            .ok_or(io::ErrorKind::BrokenPipe)?
            .write_all(&picture.pgm)?;
        let output = process.wait_with_output()?;
        if !output.status.success() {
            return Err(io::Error::other(format!("tesseract ended with {}", output.status)));
        }
        Ok(paragraphs(&String::from_utf8_lossy(&output.stdout)))
    }
}

struct Word<'a> {
    paragraph: (&'a str, &'a str),
    confidence: f32,
    text: &'a str,
}

fn paragraphs(tsv: &str) -> String {
    let words = tsv.lines().filter_map(word).collect_vec();
    let confidence = words.iter().map(|word| word.confidence).sum::<f32>() / words.len().max(1) as f32;
    if confidence < LEAST_CONFIDENCE {
        return String::new();
    }
    words
        .chunk_by(|a, b| a.paragraph == b.paragraph)
        .map(|words| words.iter().map(|word| word.text).join(" "))
        .join("\n\n")
}

/// Rows of level 5 are words.
fn word(row: &str) -> Option<Word<'_>> {
    match *row.split('\t').collect_vec() {
        ["5", _, block, paragraph, .., confidence, text] if !text.trim().is_empty() => Some(Word {
            paragraph: (block, paragraph),
            confidence: confidence.parse().ok()?,
            text: text.trim(),
        }),
        _ => None,
    }
}
