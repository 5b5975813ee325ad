//! Corrects the choice of the sentence that answers, where the models are known to choose badly.

use citewell_core::document::{Kind, Sentence};
use itertools::Itertools;

use crate::answer::{
    figures::has_figure,
    question::{analysis::Analysis, content_words, keywords::Mask, words},
    search::candidate::Candidate,
    tuning::WORDS,
    word_lists::CATCH_ALL,
};

/// The index of the sentence with the largest share, and of the earliest among equals.
pub fn key(shares: &[f32]) -> usize {
    shares.iter().position_min_by(|a, b| b.total_cmp(a)).unwrap_or(0)
}

/// Shares that leave no doubt.
pub fn all_on(key: usize, candidate: &Candidate) -> Vec<f32> {
    (0..candidate.matches.len())
        .map(|index| f32::from(index == key))
        .collect()
}

/// Moves the shares from questions and captions to what follows them, and from rows to the rows that fit better.
pub fn correct(shares: &mut [f32], candidate: &Candidate, analysis: &Analysis) {
    let sentences = &candidate.entry.passage.sentences;
    for index in 0..sentences.len() {
        if stands_for_the_next(candidate, index)
            && let Ok([question, answer]) = shares.get_disjoint_mut([index, index + 1])
        {
            *answer += std::mem::take(question);
        }
    }
    let key = key(shares);
    let chosen = fitting_rows(candidate, analysis);
    let is_item = |index: usize| {
        sentences
            .get(index)
            .is_some_and(|sentence| matches!(sentence.kind, Kind::Row | Kind::Bullet))
    };
    // The sentence that only introduces a table doesn't answer where one of its rows is picked.
    let leads_to_rows = !candidate.picked.is_empty()
        && (is_item(key)
            || (is_item(key + 1)
                && !has_figure(sentences.get(key).map_or("", |key| &key.text), candidate.entry.language)));
    if let Some(row) = catch_all_row(candidate, key, analysis).filter(|_| chosen.is_empty()) {
        // The other rows get a share too, since the question's "NYC" may be one of them under another name.
        let each = 0.8 / rows(candidate).count() as f32;
        for (index, share) in shares.iter_mut().enumerate() {
            *share = if is_row(candidate, index) { each } else { 0.0 };
            *share += if index == row { 0.2 } else { 0.0 };
        }
    } else if !chosen.is_empty() && (is_row(candidate, key) || leads_to_rows) {
        // Each fitting row gets a share, and the one that the model preferred stays first.
        let weights = chosen
            .iter()
            .map(|&index| 1.0 + shares.get(index).unwrap_or(&0.0))
            .collect_vec();
        let total: f32 = weights.iter().sum();
        shares.fill(0.0);
        for (index, weight) in chosen.into_iter().zip(weights) {
            shares
                .get_mut(index)
                .into_iter()
                .for_each(|share| *share = weight / total);
        }
    }
}

/// Whether the key is one row among several, and the question's words don't choose it: no row has any of them, or
/// another row has one that this lacks.
pub fn is_guessed_row(candidate: &Candidate, key: usize, analysis: &Analysis) -> bool {
    let in_some_row = rows(candidate).fold(0, |all, (_, found)| all | found) & analysis.keywords.own;
    let lacks_one = candidate
        .matches
        .get(key)
        .is_some_and(|row| in_some_row & !(row.keywords | candidate.context) != 0);
    is_row(candidate, key) && rows(candidate).count() > 1 && (lacks_one || fitting_rows(candidate, analysis).is_empty())
}

/// The rows with the most of the keywords that tell the rows apart. None if no keyword does.
pub fn fitting_rows(candidate: &Candidate, analysis: &Analysis) -> Vec<usize> {
    let keywords = &analysis.keywords;
    let picked = candidate.picked.iter().map(|(index, _)| *index).collect_vec();
    if picked.len() == 1 {
        return picked;
    }
    let in_every_row = rows(candidate).fold(Mask::MAX, |common, (_, found)| common & found);
    let telling = keywords.own & !in_every_row;
    let fit = |(_, found): &(usize, Mask)| keywords.share(*found, telling);
    // One common word in a long row, where the question has many, is chance.
    let is_about_it =
        |(_, found): &(usize, Mask)| keywords.share(found | candidate.context, keywords.own) >= WORDS.relevant;
    // However much else the question says, it isn't chance that it names the row's first cell.
    let asked = words(&analysis.wording);
    let is_named = |(index, _): &(usize, Mask)| {
        let cells = candidate.entry.passage.sentences.get(*index).map(Sentence::cells);
        let name = cells
            .unwrap_or_default()
            .first()
            .map(|first| content_words(first.value));
        name.is_some_and(|name| !name.is_empty() && name.iter().all(|word| asked.contains(word)))
    };
    let fitting = rows(candidate)
        .filter(|row| fit(row) > 0.0 && (is_about_it(row) || is_named(row)))
        .max_set_by(|a, b| fit(a).total_cmp(&fit(b)));
    if fitting.is_empty() {
        picked
    } else {
        fitting.into_iter().map(|(index, _)| index).collect()
    }
}

/// The row for whatever the others don't name, if the passage lacks a word of the question and the key sentence is
/// about something that the question doesn't name.
pub fn catch_all_row(candidate: &Candidate, key: usize, analysis: &Analysis) -> Option<usize> {
    let asked = words(&analysis.wording);
    let is_other_name =
        |piece: &str| piece.starts_with(char::is_uppercase) && words(piece).iter().all(|word| !asked.contains(word));
    let names_another = candidate
        .entry
        .passage
        .sentences
        .get(key)?
        .text
        .split(' ')
        .skip(1)
        .any(is_other_name);
    let is_catch_all = |index: &usize| {
        let text = candidate
            .entry
            .passage
            .sentences
            .get(*index)
            .map_or("", |row| &row.text);
        let first_cell = words(text.split(';').next().unwrap_or_default());
        CATCH_ALL.has_any(&first_cell)
    };
    let has_unmatched_word = analysis.keywords.own & !candidate.keywords() != 0;
    rows(candidate)
        .map(|(index, _)| index)
        .filter(|_| has_unmatched_word && names_another)
        .find(is_catch_all)
}

/// The index and keywords of each row that isn't ruled out.
fn rows(candidate: &Candidate) -> impl Iterator<Item = (usize, Mask)> {
    let all = candidate.matches.iter().enumerate();
    all.filter(|(index, found)| is_row(candidate, *index) && !found.is_ruled_out)
        .map(|(index, found)| (index, found.keywords))
}

pub fn is_row(candidate: &Candidate, index: usize) -> bool {
    candidate
        .entry
        .passage
        .sentences
        .get(index)
        .is_some_and(|sentence| sentence.kind == Kind::Row)
}

/// Whether a sentence only says what the next one is about, as a question or a caption does.
pub fn stands_for_the_next(candidate: &Candidate, index: usize) -> bool {
    candidate.entry.passage.sentences.get(index).is_some_and(is_question) || is_bare_caption(candidate, index)
}

/// A line such as "Mileage rates", which has the question's words and nothing else.
fn is_bare_caption(candidate: &Candidate, index: usize) -> bool {
    let (Some(line), Some(found)) = (
        candidate.entry.passage.sentences.get(index),
        candidate.matches.get(index),
    ) else {
        return false;
    };
    let is_followed = candidate
        .entry
        .passage
        .sentences
        .get(index + 1)
        .is_some_and(|next| next.kind == Kind::More);
    let is_caption = (line.kind == Kind::Paragraph && line.text.ends_with(char::is_alphabetic))
        || (is_followed && words(&line.text).len() == content_words(&line.text).len());
    is_caption && found.keywords != 0 && content_words(&line.text).len() <= found.keywords.count_ones() as usize
}

pub fn is_question(sentence: &Sentence) -> bool {
    sentence.kind != Kind::Row && sentence.text.ends_with(['?', '？'])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::answer::testing::{analysis, candidate};

    const HOTELS: [&str; 3] = [
        "| City: Lisbon; Hotel: 165 euros",
        "| City: Oslo; Hotel: 205 euros",
        "| City: Anywhere else; Hotel: 140 euros",
    ];

    fn corrected_key(question: &str, lines: &[&str], mut shares: Vec<f32>) -> usize {
        let asked = analysis(question, None);
        correct(&mut shares, &candidate(lines, &asked), &asked);
        key(&shares)
    }

    #[test]
    fn a_row_is_chosen_by_its_words_whatever_the_attention_says() {
        assert_eq!(
            corrected_key("What may a hotel in Oslo cost?", &HOTELS, vec![0.8, 0.1, 0.1]),
            1
        );
        let wordy = "I'm going to oslo next month. What's the max I can spend on a hotel?";
        assert_eq!(corrected_key(wordy, &HOTELS, vec![0.8, 0.1, 0.1]), 1);
        assert_eq!(
            corrected_key("What may a hotel in Paris cost?", &HOTELS, vec![0.8, 0.1, 0.1]),
            2
        );
    }

    #[test]
    fn of_a_question_and_its_answer_the_answer_is_the_key() {
        assert_eq!(
            corrected_key(
                "Can I bring a dog?",
                &["Q: Can I bring a dog?", "A: On Fridays."],
                vec![0.9, 0.1]
            ),
            1
        );
    }
}
