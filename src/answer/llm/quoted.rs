//! The documents' own text for what the model picked.

use citewell_core::{document::Sentence, text::word_count};
use itertools::Itertools;

use super::{locate::clip, passage::Prompted, select::Pick};
use crate::{
    answer::{
        compose::{MAX_VARIANTS, add_quotation, quote::Quote, section::Section},
        reply::{Answer, Voice},
    },
    library::Policy,
};

/// A longer sentence or row may be shown in part.
const LONG_SENTENCE_WORDS: usize = 40;

pub struct Quoted {
    /// Whole sentences, each with the lead-in or caption that gives it its meaning.
    pub whole: Answer,
    /// The same, with long ones cut to the words that were picked. A cut could change a meaning, so this is shown
    /// only under wording that was checked against `whole`.
    pub clipped: Answer,
}

impl Quoted {
    pub fn new(picks: &[Pick], passages: &[Prompted], policy: &Policy) -> Self {
        let mut picked = picks
            .iter()
            .filter_map(|pick| Some((pick, passages.get(pick.passage)?)))
            .collect_vec();
        // What is not in force is quoted only if it is all there is.
        if picked.iter().any(|(_, passage)| passage.candidate.applies) {
            picked.retain(|(_, passage)| passage.candidate.applies);
        }
        picked.truncate(MAX_VARIANTS);

        let mut whole = Answer::new(Voice::Quoted);
        for (pick, passage) in &picked {
            let keys = pick
                .spans
                .iter()
                .map(|span| passage.range.start + span.sentence)
                .collect_vec();
            let is_cited = |index| f32::from(keys.first() == Some(&index));
            let section = Section {
                shares: (0..passage.section.sentences().len()).map(is_cited).collect(),
                ..passage.section.clone()
            };
            let quote = Quote::around(&section, keys.into_iter().collect());
            add_quotation(&mut whole, &passage.document, &passage.candidate, &quote, policy);
        }

        let mut clipped = whole.clone();
        for (sentence, text) in picked.iter().flat_map(|(pick, passage)| clips(pick, passage)) {
            if let Some(line) = clipped.lines.iter_mut().find(|line| line.text == sentence.text) {
                line.text = text;
            }
        }
        Self { whole, clipped }
    }
}

/// Each long sentence that was picked from, with what is shown of it.
fn clips<'a>(pick: &Pick, passage: &'a Prompted) -> Vec<(&'a Sentence, String)> {
    let ranges = pick
        .spans
        .iter()
        .map(|span| (span.sentence, span.bytes.clone()))
        .into_group_map();
    let sentences = passage.sentences().iter().enumerate();
    sentences
        .filter(|(_, sentence)| word_count(&sentence.text) > LONG_SENTENCE_WORDS)
        .filter_map(|(index, sentence)| Some((sentence, clip(&sentence.text, ranges.get(&index)?))))
        .collect()
}
