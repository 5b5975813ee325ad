//! Where the models are known to be sure of a sentence that is no answer.

use citewell_core::{document::Kind, version::is_document_noun};
use itertools::Itertools;

use super::key_sentence::{fitting_rows, is_question, stands_for_the_next};
use crate::answer::{
    question::{analysis::Analysis, content_words, given::Value, words},
    search::{bands::Band, candidate::Candidate},
    tuning::WORDS,
    word_lists::{AGGREGATES, DESCRIBES, LISTING, QUESTION_WORDS, REFERS, TO_MORE, Words},
};

/// Whether a sentence may be given as the answer, supposing that its passage is the right one.
pub fn can_answer(candidate: &Candidate, key: usize, analysis: &Analysis) -> bool {
    let (Some(sentence), Some(found)) = (candidate.entry.passage.sentences.get(key), candidate.matches.get(key)) else {
        return false;
    };
    let keywords = &analysis.keywords;
    let asked = words(&analysis.wording);
    let nearby = found.keywords | found.inherited | candidate.context;
    // "And in Spain?" isn't answered by the sentence that answered the question before it.
    let has_what_is_new = analysis.swapped_in == 0 || nearby & analysis.swapped_in != 0;
    let has_subject = keywords.subject == 0 || candidate.keywords() & keywords.subject != 0;
    let asks_for_a_place = asked.iter().any(|word| word == "where" || word == "which");
    // Several scales hold the figure, and the word that would choose among them isn't the table's.
    let is_left_open = candidate.picked.len() > 1
        && keywords.own & !candidate.keywords() != 0
        && fitting_rows(candidate, analysis).len() > 1;
    !found.is_ruled_out
        && !is_question(sentence)
        && has_subject
        && has_what_is_new
        && (asks_for_a_place || !is_pointer(&sentence.text))
        && !asks_for_documents(&asked)
        && !is_left_open
        && !(sentence.kind == Kind::Row && needs_all_rows(candidate, &sentence.text, &asked, analysis))
}

/// The reranker and the words can tell that a passage is on the subject, but not that it has the fact. So with no
/// judge, the key sentence must also look like an answer to this very question.
pub fn plainly_answers(candidate: &Candidate, key: usize, analysis: &Analysis) -> bool {
    let (Some(sentence), Some(found)) = (candidate.entry.passage.sentences.get(key), candidate.matches.get(key)) else {
        return false;
    };
    let language = candidate.entry.language;
    let keywords = &analysis.keywords;
    let particulars = (analysis.names | keywords.figures()) & keywords.own;
    let known = words(&candidate.entry.context());
    let says_something = content_words(&sentence.text)
        .iter()
        .filter(|word| !known.contains(word))
        .count()
        > (found.keywords & !candidate.context).count_ones() as usize;
    let has_a_threshold = || {
        candidate.picked.is_empty()
            && keywords
                .given
                .iter()
                .any(|given| matches!(given.value, Value::Amount(_)))
            && sentence
                .cells()
                .into_iter()
                .any(|cell| Band::of(cell, language).is_some())
    };
    let gives_the_figure = analysis
        .quantity
        .is_none_or(|quantity| quantity.is_given_by(&sentence.text, language));
    let sentences = &candidate.entry.passage.sentences;
    let leads_in = sentences
        .get(key + 1)
        .is_some_and(|next| next.kind.is_list_item() || next.kind == Kind::Row);
    // The words of a question or a caption count for the sentence under it.
    let above = key
        .checked_sub(1)
        .filter(|&above| stands_for_the_next(candidate, above));
    let overlaps = candidate.overlaps(keywords);
    let overlap = above
        .into_iter()
        .chain([key])
        .filter_map(|index| overlaps.get(index).copied())
        .fold(0.0, f32::max);
    // In other languages a longer quotation makes up for these.
    let is_plain = !candidate.is_english()
        || (gives_the_figure && overlap >= WORDS.sure && particulars & !candidate.keywords() == 0);
    (says_something || leads_in) && is_plain && !has_a_threshold()
}

/// "Any new IT policies?" is answered by a list of documents, and by no sentence in one.
fn asks_for_documents(asked: &[String]) -> bool {
    let is_plural = |word: &&String| word.ends_with('s') && is_document_noun(word);
    let before = asked.iter().take_while(|word| !is_plural(word)).collect_vec();
    before.len() < asked.len()
        && before.len() + 3 >= asked.len()
        && LISTING.has_any(&before.iter().rev().take(3).collect_vec())
}

/// Which row is the highest, or how many there are, can't be told from one row unless it says so.
fn needs_all_rows(candidate: &Candidate, row: &str, asked: &[String], analysis: &Analysis) -> bool {
    let stated = words(&format!("{} {row}", candidate.entry.context()));
    let is_aggregate = asked.iter().any(|word| AGGREGATES.has(word) && !stated.contains(word));
    let is_count = asked.windows(2).any(|pair| pair == ["how", "many"]);
    is_aggregate || (is_count && fitting_rows(candidate, analysis).len() > 1 && candidate.picked.is_empty())
}

/// An English sentence that says where a fact is, and doesn't give it: "See the policy for details."
fn is_pointer(sentence: &str) -> bool {
    let words = words(sentence);
    let has = |list: Words| list.has_any(&words);
    let gives_address = sentence.contains(['@', '/']);
    let opens_by_referring = words.iter().take(2).any(|word| REFERS.has(word))
        || (words.first().is_some_and(|word| word == "for") && has(REFERS));
    !gives_address && ((opens_by_referring && has(TO_MORE)) || (has(DESCRIBES) && has(QUESTION_WORDS)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::answer::testing::{analysis, candidate};

    #[test]
    fn what_only_points_elsewhere_is_no_answer() {
        let can = |question: &str, sentence: &str| {
            let asked = analysis(question, None);
            can_answer(&candidate(&[sentence], &asked), 0, &asked)
        };
        assert!(!can("How long is leave?", "See the leave policy for details."));
        assert!(!can("How do I claim?", "POL-7 explains how to claim."));
        assert!(!can("Can I bring a dog?", "Can I bring a dog?"));
        assert!(can("Where is leave explained?", "See the leave policy for details."));
        assert!(can(
            "How long is leave?",
            "Leave is 20 days; see the policy for details."
        ));
    }

    #[test]
    fn no_single_row_or_sentence_answers_for_all() {
        let can = |question: &str, lines: &[&str]| {
            let asked = analysis(question, None);
            can_answer(&candidate(lines, &asked), 0, &asked)
        };
        let rows = [
            "| Customer: Ash; City: Oslo; Revenue: 5",
            "| Customer: Elm; City: Oslo; Revenue: 9",
            "| Customer: Fir; City: Rome; Revenue: 2",
        ];
        assert!(!can("Which customer has the highest revenue?", &rows));
        assert!(!can("How many customers are in Oslo?", &rows));
        assert!(can("What is the revenue of Ash?", &rows));
        assert!(can("What is the total revenue?", &["| Customer: Total; Revenue: 16"]));
        assert!(!can("Any new IT policies?", &["IT policies may change."]));
    }
}
