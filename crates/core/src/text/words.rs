//! Words as search sees them: without case or accents, codes kept whole, Chinese and Japanese in pairs.

use std::borrow::Cow;

use itertools::Itertools;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// Longer runs of letters are hashes or encoded data.
const MAX_WORD_BYTES: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub text: String,
    /// An identifier such as `POL-1037`, which only an exact match will do for.
    pub is_code: bool,
}

impl Token {
    /// Whether it is a code, or so many digits that it may be a reference number. A round figure is an amount.
    pub fn is_like_a_code(&self) -> bool {
        const DIGITS: usize = 5;
        let is_number = self.text.len() >= DIGITS && self.text.bytes().all(|byte| byte.is_ascii_digit());
        self.is_code || (is_number && !self.text.ends_with("00"))
    }
}

/// Lower case, without accents or Arabic vowel marks.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // Word by word, since a sentence seldom has more than a few that aren't ASCII.
    let mut folded = String::with_capacity(text.len());
    for word in text.split_inclusive(' ') {
        if word.is_ascii() {
            folded.extend(word.chars().map(|c| c.to_ascii_lowercase()));
        } else {
            folded.extend(without_accents(word).nfc());
        }
    }
    folded
}

/// In lower case, and decomposed.
fn without_accents(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for c in text.nfkd().flat_map(char::to_lowercase) {
        match c {
            // In Cyrillic the breve makes another letter.
            '\u{306}' if folded.ends_with('и') => folded.push(c),
            '\u{300}'..='\u{36f}' | '\u{64b}'..='\u{65f}' | '\u{640}' => {}
            'ß' => folded.push_str("ss"),
            'ı' => folded.push('i'),
            'ł' => folded.push('l'),
            '\u{2010}' => folded.push('-'),
            _ => folded.push(c),
        }
    }
    folded
}

/// Scripts in which spaces don't mark off the words to search for.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

/// Reading length, with two unspaced characters to a word.
pub fn word_count(text: &str) -> usize {
    if text.is_ascii() {
        return text
            .split_ascii_whitespace()
            .filter(|word| word.bytes().any(|byte| byte.is_ascii_alphanumeric()))
            .count();
    }
    let spaced = |word: &&str| word.chars().any(|c| c.is_alphanumeric() && !is_unspaced(c));
    text.split_whitespace().filter(spaced).count() + text.chars().filter(|&c| is_unspaced(c)).count().div_ceil(2)
}

pub fn tokens(text: &str) -> Vec<Token> {
    let mut found = Vec::new();
    for_each_token(text, |text, is_code| {
        found.push(Token {
            text: text.into(),
            is_code,
        })
    });
    found
}

/// Gives each token's text, and whether it is a code, without keeping a copy.
pub fn for_each_token(text: &str, mut visit: impl FnMut(&str, bool)) {
    let mut visit = |token: &str, is_code| {
        if (1..=MAX_WORD_BYTES).contains(&token.len()) {
            visit(token, is_code);
        }
    };
    let folded = fold(&keeping_acronyms(text));
    let in_word = |c: char| c.is_alphanumeric() || (!c.is_ascii() && is_combining_mark(c));
    for run in folded.split(|c| !in_word(c) && !matches!(c, '-' | '_' | '.' | ',')) {
        // Most runs are one plain word.
        if is_plain(run) {
            visit(run, false);
            continue;
        }
        if run.is_ascii() {
            split_spaced(run, &mut visit);
            continue;
        }
        for (unspaced, characters) in &run.chars().chunk_by(|&c| is_unspaced(c)) {
            let characters: Vec<char> = characters.collect();
            if unspaced {
                for pair in characters.windows(characters.len().min(2)) {
                    visit(&String::from_iter(pair), false);
                }
            } else {
                split_spaced(&String::from_iter(characters), &mut visit);
            }
        }
    }
}

/// Folded, "IT" and "US" would be stop words, so each becomes a word of its own.
fn keeping_acronyms(text: &str) -> Cow<'_, str> {
    if !text.contains("IT") && !text.contains("US") {
        return text.into();
    }
    let keep = |piece: &str| match piece.trim_end_matches(|c: char| !c.is_alphanumeric()) {
        "IT" => piece.replace("IT", "infotech"),
        "US" => piece.replace("US", "usa"),
        _ => piece.to_owned(),
    };
    text.split_inclusive(|c: char| !c.is_alphanumeric()).map(keep).collect()
}

/// Takes letters and digits, perhaps joined by punctuation.
fn split_spaced(run: &str, visit: &mut dyn FnMut(&str, bool)) {
    let joiners = ['-', '_', '.', ','];
    let run = run.trim_matches(joiners);
    if is_plain(run) {
        return visit(run, false);
    }
    let is_figure = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_digit() || c == '.' || c == ',');
    if is_code(run) {
        visit(&run.replace(joiners, ""), true);
        // Its parts too, so that `POL 1037` finds it.
        let parts = run.chars().chunk_by(|c| (c.is_ascii_digit(), c.is_alphabetic()));
        for (_, part) in parts.into_iter().filter(|((digit, letter), _)| *digit || *letter) {
            visit(&String::from_iter(part), false);
        }
        return;
    }
    for part in run.split(['-', '_']) {
        if is_figure(part) {
            visit(&plain_figure(part), false);
        } else {
            part.split(joiners).for_each(|word| visit(word, false));
        }
    }
}

fn is_plain(run: &str) -> bool {
    run.bytes().all(|byte| byte.is_ascii_lowercase())
}

fn is_code(run: &str) -> bool {
    let prefix = run.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
    let is_period = matches!(
        prefix,
        "mid" | "pre" | "post" | "early" | "late" | "under" | "over" | "top"
    );
    let digits = run.bytes().filter(u8::is_ascii_digit).count();
    (1..=8).contains(&prefix.len()) && digits >= 2 && !is_period && !run.contains(['.', ','])
}

/// `12,500`, `12.500` and `12500` are one figure; so are `6.4` and `6,4`.
fn plain_figure(figure: &str) -> String {
    let mut groups = figure.split(['.', ',']);
    let mut plain = groups.next().unwrap_or_default().to_owned();
    for group in groups {
        if group.len() != 3 || plain == "0" {
            plain.push('.');
        }
        plain.push_str(group);
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(text: &str) -> Vec<String> {
        tokens(text).into_iter().map(|token| token.text).collect()
    }

    #[test]
    fn case_accents_and_number_formats_fall_away() {
        assert_eq!(
            texts("CAFÉ Straße İzmir, 12,500 or 6,4%."),
            texts("cafe strasse izmir 12500 or 6.4")
        );
    }

    #[test]
    fn codes_stay_whole() {
        assert_eq!(texts("See POL-1037."), ["see", "pol1037", "pol", "1037"]);
        assert!(!tokens("mid-1960s 24-hour 19th").iter().any(|token| token.is_code));
    }

    #[test]
    fn unspaced_scripts_come_in_pairs() {
        assert_eq!(texts("育児休業は20週"), ["育児", "児休", "休業", "業は", "20", "週"]);
    }
}
