//! Splits what the model wrote into sentences, each with the passages that it claims to rest on.

use citewell_core::{document::Kind, text};

/// While the text is split into sentences, marker `n` is the private-use character this far above the first.
const MARK: u32 = 0xe000;
const MAX_MARKER: u32 = 99;
/// More than a short answer needs. What follows is ignored.
const MAX_CHARACTERS: usize = 4000;

#[derive(Debug, PartialEq)]
pub struct Claim {
    pub kind: Kind,
    pub text: String,
    pub markers: Vec<usize>,
    pub has_link: bool,
}

/// Whether the model said that the passages don't answer, as it was told to.
pub fn is_refusal(reply: &str) -> bool {
    let first = claims(reply).into_iter().next();
    first.is_some_and(|first| {
        text::tokens(&first.text)
            .iter()
            .map(|token| token.text.as_str())
            .eq(["no", "answer"])
    })
}

pub fn claims(reply: &str) -> Vec<Claim> {
    // Reasoning models think aloud first.
    let reply = match reply.split_once("</think>") {
        Some((_, answer)) => answer,
        None if reply.trim_start().starts_with("<think>") => "",
        None => reply,
    };
    let reply: String = reply
        .chars()
        .filter(|&c| marker(c).is_none())
        .take(MAX_CHARACTERS)
        .collect();
    let mut claims = Vec::new();
    for line in reply.replace("**", "").lines() {
        let (mut kind, line) = Kind::of_typed_item(line).unwrap_or((Kind::Paragraph, line));
        for sentence in text::sentences(&marked(&text::tidy(line))) {
            let text = text::tidy(&sentence.replace(|c| marker(c).is_some(), ""));
            let lower = text.to_lowercase();
            let has_link = ["](", "![", "://", "www.", "<"].iter().any(|sign| lower.contains(sign));
            let mut markers: Vec<_> = sentence.chars().filter_map(marker).collect();
            markers.dedup();
            claims.push(Claim {
                kind: std::mem::replace(&mut kind, Kind::More),
                text,
                markers,
                has_link,
            });
        }
    }
    claims
}

fn marker(c: char) -> Option<usize> {
    u32::from(c)
        .checked_sub(MARK)
        .filter(|&number| number <= MAX_MARKER)
        .map(|number| number as usize)
}

/// Turns `[1]` and `[1, 2]` into single characters, which go before the full stop wherever the model put them.
fn marked(line: &str) -> String {
    let mut pieces = line.split('[');
    let mut marked = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let mark = |number: &str| char::from_u32(MARK + number.trim().parse::<u32>().ok()?.min(MAX_MARKER));
        match piece
            .split_once(']')
            .and_then(|(numbers, rest)| Some((numbers.split(',').map(mark).collect::<Option<String>>()?, rest)))
        {
            Some((marks, rest)) => {
                marked.truncate(marked.trim_end().len());
                let stop = marked.ends_with(['.', '!', '?', '。']).then(|| marked.pop()).flatten();
                marked.extend(marks.chars().chain(stop).chain(rest.chars()));
            }
            None => marked.extend(["[", piece]),
        }
    }
    marked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markers_belong_to_their_sentence_wherever_they_stand() {
        for reply in [
            "Tea is free [1]. Cake is not [2][3].",
            "Tea is free.[1] Cake is not. [2, 3]",
            "Tea is **free**. [1]\nCake is not [2] [3].",
        ] {
            let found: Vec<_> = claims(reply)
                .into_iter()
                .map(|claim| (claim.text, claim.markers))
                .collect();
            assert_eq!(
                found,
                [("Tea is free.".into(), vec![1]), ("Cake is not.".into(), vec![2, 3])],
                "{reply}"
            );
        }
    }
}
