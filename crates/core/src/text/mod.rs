//! Plain text: decoding, tidying, cutting, and splitting into sentences and words.

mod courtesy;
mod language;
mod sentences;
mod words;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

pub use self::{
    courtesy::{Courtesy, split_courtesies},
    language::Language,
    sentences::sentences,
    words::{Token, fold, for_each_token, is_unspaced, tokens, word_count},
};

/// Turns a text file into text, whichever encoding it was saved in.
pub fn decode(bytes: &[u8]) -> String {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    // A few bytes can't tell `£` from `Ł`, so doubt is settled as for a western site: by Windows-1252.
    detector
        .guess(Some(b"uk"), Utf8Detection::Allow)
        .decode(bytes)
        .0
        .into_owned()
}

/// One line, with single spaces and nothing invisible: no controls, and nothing that reorders text on screen.
pub fn tidy(text: &str) -> String {
    let invisible = |c: char| {
        c.is_control()
            || matches!(c, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}')
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
    };
    let mut line = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        let mut visible = word.chars().filter(|&c| !invisible(c)).peekable();
        if visible.peek().is_some() && !line.is_empty() {
            line.push(' ');
        }
        line.extend(visible);
    }
    line
}

/// A name such as `UnitPrice` or `unit_price`, with spaces between its words.
pub fn spaced(name: &str) -> String {
    let mut spaced = String::with_capacity(name.len());
    for c in name.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if c == '_' { ' ' } else { c });
    }
    spaced
}

/// "1 file" or "2 files", for nouns with a regular plural.
pub fn counted(count: impl std::fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// Length as Teams and Copilot count it.
pub fn utf16_len(text: &str) -> usize {
    text.chars().map(char::len_utf16).sum()
}

/// At most `limit` UTF-16 units, ending in an ellipsis when something was cut.
pub fn shorten(text: &str, limit: usize) -> String {
    if utf16_len(text) <= limit {
        return text.to_owned();
    }
    let mut used = 1;
    let fits = |c: &char| {
        used += c.len_utf16();
        used <= limit
    };
    let kept: String = text.chars().take_while(fits).collect();
    let whole_words = kept
        .rsplit_once(' ')
        .filter(|(_, rest)| rest.len() < 20)
        .map_or(&*kept, |(start, _)| start);
    format!("{}…", whole_words.trim_end())
}

/// The rows of a CSV file, with whichever separator splits it most evenly. Empty rows are kept.
pub fn csv_rows(text: &str) -> Vec<Vec<String>> {
    let rows = |text: &str, separator: u8, limit: usize| -> Vec<Vec<String>> {
        let mut reader = csv::ReaderBuilder::new();
        let reader = reader
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        reader
            .into_records()
            .flatten()
            .take(limit)
            .map(|row| row.iter().map(tidy).collect())
            .collect()
    };
    // Excel's own way to name the separator is a first line such as `sep=;`.
    if let Some((first, rest)) = text.split_once('\n')
        && let [b's', b'e', b'p', b'=', separator] = first.trim_end_matches('\r').as_bytes()
    {
        return rows(rest, *separator, usize::MAX);
    }
    let evenness = |separator: &u8| {
        let widths = rows(text, *separator, 50)
            .into_iter()
            .map(|row| row.len())
            .filter(|&width| width > 1);
        itertools::Itertools::counts(widths)
            .into_iter()
            .map(|(width, rows)| (rows, width))
            .max()
    };
    rows(
        text,
        [b'|', b',', b';', b'\t']
            .into_iter()
            .max_by_key(evenness)
            .unwrap_or(b','),
        usize::MAX,
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn every_usual_encoding_gives_the_same_text() {
        let text = "Le café coûte 3 € à la crèche, près de l'hôtel.";
        let utf16: Vec<u8> = format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        assert_eq!(decode(&utf16), text);
        assert_eq!(decode(format!("\u{feff}{text}").as_bytes()), text);
        assert_eq!(decode(&encoding_rs::WINDOWS_1252.encode(text).0), text);
    }

    #[test]
    fn decimal_commas_do_not_split_a_semicolon_file() {
        assert_eq!(csv_rows("Item;Price\nTea;1,50\nCake;3,20\n")[1], ["Tea", "1,50"]);
    }

    proptest! {
        #[test]
        fn shortened_text_fits(text in "\\PC{0,200}", limit in 1usize..100) {
            prop_assert!(utf16_len(&shorten(&text, limit)) <= limit);
        }

        #[test]
        fn splitting_into_sentences_loses_nothing(text in "[A-Za-z0-9 .?!,。語]{0,900}") {
            prop_assert_eq!(sentences(&text).concat().replace(' ', ""), text.replace(' ', ""));
        }
    }
}
