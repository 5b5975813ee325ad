//! Bullets and numbers at the start of a line.

use citewell_core::document::Kind;

const BULLETS: &str = "•◦▪▫■●○◆◇♦❖➢➤►▶▸‣⁃∙·→⇒➔✓✔-–—*o";

pub fn is_bullet(word: &str) -> bool {
    let mut characters = word.chars();
    let is_sign = |c: char| BULLETS.contains(c) || ('\u{e000}'..='\u{f8ff}').contains(&c);
    characters.next().is_some_and(is_sign) && characters.next().is_none()
}

/// How many levels a clause's number has: two for "4.2", and one for "4.".
pub fn depth(word: &str) -> Option<usize> {
    let is_part = |part: &str| (1..=2).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit());
    let number = word.strip_suffix(['.', ')']).unwrap_or(word);
    (number.split('.').all(is_part) && word.contains(['.', ')'])).then(|| number.split('.').count())
}

/// As in "b.", "(iv)" and "(2)".
fn is_lettered(word: &str) -> bool {
    let Some(inner) = word.trim_start_matches('(').strip_suffix(['.', ')']) else {
        return false;
    };
    let is_roman = inner.len() <= 4
        && (inner.bytes().all(|byte| b"ivx".contains(&byte)) || inner.bytes().all(|byte| b"IVX".contains(&byte)));
    !inner.is_empty() && (is_roman || (inner.len() == 1 && inner.is_ascii() && inner.contains(char::is_alphanumeric)))
}

pub fn is_marker(word: &str) -> bool {
    is_bullet(word) || depth(word).is_some() || is_lettered(word)
}

/// What a paragraph is, going by its marker, and its text without any marker that the kind stands for.
pub fn item(text: &str) -> Option<(Kind, &str)> {
    let (first, rest) = text.split_once(' ').unwrap_or((text, ""));
    match Kind::of_typed_item(text) {
        // A tick says yes, and an empty box no.
        _ if first.starts_with(['✓', '✔', '✗', '✘', '☐', '□', '☒', '☑']) => Some((Kind::Bullet, text)),
        _ if is_bullet(first) => Some((Kind::Bullet, rest)),
        Some(step) => Some(step),
        None if is_lettered(first) => Some((Kind::Bullet, text)),
        None => text
            .strip_prefix(['•', '▪', '●', '■', '◦'])
            .map(|rest| (Kind::Bullet, rest)),
    }
}
