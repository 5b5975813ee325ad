//! Sentence boundaries: Unicode's, less the false ones after initials and abbreviations.

use unicode_segmentation::UnicodeSegmentation;

use super::word_count;

/// A longer "sentence" is a run-on list or text without punctuation, and is cut.
const MAX_WORDS: usize = 70;
const MAX_BYTES: usize = 1500;
const ABBREVIATIONS: &[&str] = &[
    "Mr", "Mrs", "Ms", "Dr", "Prof", "St", "Jr", "Sr", "Sra", "No", "Nr", "Fig", "Art", "Sec", "Gen", "Rev", "Mt",
    "vs", "approx", "ca", "bzw", "Inc", "Ltd", "Co",
];

pub fn sentences(paragraph: &str) -> Vec<String> {
    let mut whole: Vec<String> = Vec::new();
    for piece in paragraph.split_sentence_bounds() {
        match whole.last_mut() {
            Some(last) if stops_early(last) || ends_inside_address(last) => last.push_str(piece),
            _ => whole.push(piece.to_owned()),
        }
    }
    whole
        .iter()
        .flat_map(|sentence| cut(sentence.trim()))
        .filter(|sentence| !sentence.is_empty())
        .collect()
}

/// Unicode ends a sentence at the `?` of a web address.
fn ends_inside_address(piece: &str) -> bool {
    piece
        .rsplit(' ')
        .next()
        .is_some_and(|word| word.contains("://") || word.starts_with("www."))
}

fn stops_early(piece: &str) -> bool {
    let Some(before_stop) = piece.trim_end().strip_suffix('.') else {
        return false;
    };
    let word = before_stop.rsplit([' ', '(', '.']).next().unwrap_or_default();
    let is_initial = word.chars().count() == 1 && word.chars().all(char::is_alphabetic);
    let is_item_number = word.len() == before_stop.len() && word.len() <= 2;
    is_initial || is_item_number || ABBREVIATIONS.contains(&word)
}

fn cut(sentence: &str) -> Vec<String> {
    let words = word_count(sentence);
    if words <= MAX_WORDS && sentence.len() <= MAX_BYTES {
        return vec![sentence.to_owned()];
    }
    let aim = (sentence.len() / words.div_ceil(MAX_WORDS).max(1)).min(MAX_BYTES);
    let mut pieces = Vec::new();
    let mut piece = String::new();
    for c in sentence.chars() {
        piece.push(c);
        let after_clause = piece.ends_with(", ") || piece.ends_with("; ") || matches!(c, '，' | '；' | '、');
        let full = (after_clause && piece.len() * 10 >= aim * 8) || (c == ' ' && piece.len() * 10 >= aim * 12);
        if full || piece.len() >= aim * 2 {
            pieces.push(std::mem::take(&mut piece).trim().to_owned());
        }
    }
    pieces.push(piece.trim().to_owned());
    pieces
}
