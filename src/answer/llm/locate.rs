//! Finds a model's quotation in its passage. Only letters and digits are compared, since what is shown is the
//! document's own text, whatever the model made of its spaces and marks.

use std::ops::Range;

use citewell_core::{
    document::{Kind, Sentence},
    text,
};
use itertools::Itertools;

/// Quoted words within one sentence.
#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    /// An index in the passage's sentences.
    pub sentence: usize,
    pub bytes: Range<usize>,
}

/// A passage's letters and digits, and where each of their bytes came from.
#[derive(Default)]
struct Letters {
    text: String,
    origins: Vec<Span>,
}

/// Absent unless every piece of the quotation is there. A model may leave out words or lines between its pieces.
pub fn locate(quotation: &str, sentences: &[Sentence]) -> Option<Vec<Span>> {
    let passage = Letters::of(sentences);
    let quotation = quotation.replace("...", "…");
    let pieces = quotation.split(['…', '\n']).flat_map(text::sentences);
    let mut spans = Vec::new();
    let mut from = 0;
    for piece in pieces.map(|piece| letters(&piece)).filter(|piece| !piece.is_empty()) {
        // A cell's text may be in many rows, and the one that is meant follows the piece before it.
        let after = passage.text.get(from..)?.find(&piece).map(|at| from + at);
        let start = after.or_else(|| passage.text.find(&piece))?;
        from = start + piece.len();
        for run in passage
            .origins
            .get(start..from)?
            .chunk_by(|a, b| a.sentence == b.sentence)
        {
            let (first, last) = run.first().zip(run.last())?;
            spans.push(Span {
                sentence: first.sentence,
                bytes: first.bytes.start..last.bytes.end,
            });
        }
    }
    Some(spans).filter(|spans| !spans.is_empty())
}

/// The whole words of a sentence that any of the ranges touches, with an ellipsis for each gap.
pub fn clip(sentence: &str, ranges: &[Range<usize>]) -> String {
    let mut start = 0;
    let words = sentence.split(' ').map(|word| {
        let end = start + word.len();
        let is_quoted = ranges.iter().any(|range| range.start < end && start < range.end);
        start = end + 1;
        if is_quoted { word } else { "…" }
    });
    words.dedup_by(|a, b| *a == "…" && a == b).join(" ")
}

fn letters(text: &str) -> String {
    text::fold(text).chars().filter(|c| c.is_alphanumeric()).collect()
}

impl Letters {
    fn of(sentences: &[Sentence]) -> Self {
        let mut all = Self::default();
        for (index, sentence) in sentences.iter().enumerate() {
            // The model is shown a step's number, and may copy it.
            if let Kind::Step(number) = sentence.kind {
                all.push(&number.to_string(), index, 0..0);
            }
            for (at, character) in sentence.text.char_indices() {
                all.push(character.encode_utf8(&mut [0; 4]), index, at..at + character.len_utf8());
            }
        }
        all
    }

    fn push(&mut self, text: &str, sentence: usize, bytes: Range<usize>) {
        self.text.push_str(&letters(text));
        self.origins.resize(self.text.len(), Span { sentence, bytes });
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn shown(quotation: &str, kind: Kind, texts: &[&str]) -> Option<Vec<String>> {
        let sentences = texts.iter().map(|text| Sentence::new(kind, *text)).collect_vec();
        let spans = locate(quotation, &sentences)?;
        let clipped = spans.chunk_by(|a, b| a.sentence == b.sentence).map(|spans| {
            clip(
                texts[spans[0].sentence],
                &spans.iter().map(|span| span.bytes.clone()).collect_vec(),
            )
        });
        Some(clipped.collect())
    }

    #[test]
    fn spaces_marks_and_case_do_not_matter_but_words_do() {
        let passage = ["Staff don’t pay the € 5 fee.", "Guests do."];
        let found = |quotation| shown(quotation, Kind::More, &passage);
        assert_eq!(found("staff don't pay the €5 fee. Guests do").unwrap(), passage);
        for invented in [
            "Staff pay the € 5 fee.",
            "Staff don't pay the € 6 fee.",
            "Guests do. So do you.",
            "",
            "…",
        ] {
            assert_eq!(found(invented), None, "{invented}");
        }
    }

    #[test]
    fn a_cell_is_taken_from_the_row_that_was_named() {
        let rows = ["City: Oslo; Meals: 40; Hotel: 150", "City: Rome; Meals: 35; Hotel: 150"];
        assert_eq!(
            shown("City: Rome … Hotel: 150", Kind::Row, &rows).unwrap(),
            ["City: Rome; … Hotel: 150"]
        );
    }

    #[test]
    fn a_step_may_be_copied_with_its_number_or_without() {
        for quotation in ["2. Lock the door.", "Lock the door."] {
            assert_eq!(
                shown(quotation, Kind::Step(2), &["Lock the door."]).unwrap().concat(),
                "Lock the door."
            );
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_copied_sentence_is_found_and_any_span_lies_in_its_sentence(
            texts in prop::collection::vec("[a-zA-Zéßİ休暇0-9]{1,6}( [a-zA-Zéßİ休暇0-9,.€-]{1,6}){0,8}", 1..5),
            other in ".{0,12}",
        ) {
            let sentences = texts.iter().map(|text| Sentence::new(Kind::More, text)).collect_vec();
            for text in &texts {
                prop_assert!(locate(text, &sentences).is_some());
            }
            for span in texts.iter().chain([&other]).filter_map(|text| locate(text, &sentences)).flatten() {
                prop_assert!(texts[span.sentence].get(span.bytes).is_some());
            }
        }
    }
}
