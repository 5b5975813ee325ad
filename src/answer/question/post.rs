//! Finds the question in a post to a help channel, where most that is written is not for the bot.
//!
//! It goes by the words alone, so that nothing else has to see a post that asks nothing.

use citewell_core::text;
use itertools::Itertools;

use super::{Question, content_words, words};
use crate::answer::word_lists::{
    ANNOUNCING, ASKING_AROUND, AUTHOR, CALLING_ALL, INVERTED_VERBS, QUESTION_WORDS, READERS, SUBJECTS,
};

/// This many words after a question, with none about their author, are its answer.
const WORDS_OF_AN_ANSWER: usize = 6;

/// The post's question, with what leads up to it. Nothing if the post asks nothing, or asks something of its readers.
pub fn asked_in_post(post: &str) -> Option<String> {
    let post = text::split_courtesies(post).1;
    let opening = words(post).iter().take(2).join(" ");
    let announces = ANNOUNCING
        .iter()
        .any(|phrase| format!("{opening} ").starts_with(&format!("{phrase} ")));
    let mut pieces = post.split(' ');
    let (first, second) = (pieces.next().unwrap_or_default(), pieces.next().unwrap_or_default());
    // "Kim, can I…" is for Kim.
    let is_set_apart = first.ends_with([',', ':']) || ["-", "–"].contains(&second);
    let calls_someone = first.starts_with('@')
        || (is_set_apart && first.starts_with(char::is_uppercase) && !CALLING_ALL.has_any(&words(first)));
    if announces || calls_someone || Question::is_too_long(post) || post.contains(['😂', '🤣', '😉', '😜']) {
        return None;
    }
    let sentences = sentences(post);
    let (before, after) = sentences.split_at(sentences.iter().rposition(|sentence| asks(sentence))? + 1);
    let after = words(
        &after
            .iter()
            .map(|sentence| text::split_courtesies(sentence).1)
            .join(" "),
    );
    if (after.len() >= WORDS_OF_AN_ANSWER || after.first().is_some_and(|first| first == "you"))
        && !AUTHOR.has_any(&after)
    {
        return None;
    }
    let plain = before.iter().map(|sentence| without_frames(sentence)).collect_vec();
    let is_about_the_readers = |(sentence, plain): (&&str, &String)| {
        let words = words(plain);
        let is_general = words.iter().take(3).any(|word| word == "how");
        asks(sentence) && READERS.has_any(&words) && !AUTHOR.has_any(&words) && !is_general
    };
    if before.iter().zip(&plain).any(is_about_the_readers) {
        return None;
    }
    let question = plain.iter().filter(|sentence| !words(sentence).is_empty()).join(" ");
    Some(question).filter(|question| !content_words(&without_links(question)).is_empty())
}

/// Whether any of a message's sentences has the form of a question.
pub fn has_a_question(message: &str) -> bool {
    sentences(message).into_iter().any(asks)
}

/// The question mark in a link asks nothing, unless it is the link's last character.
fn without_links(text: &str) -> String {
    let outside_links = |piece| match piece {
        link if str::contains(link, "://") || link.starts_with("www.") => {
            if link.ends_with('?') {
                "?"
            } else {
                ""
            }
        }
        word => word,
    };
    text.split(' ').map(outside_links).join(" ")
}

/// People leave out the capitals that a document's sentences are told apart by.
fn sentences(post: &str) -> Vec<&str> {
    let mut rest = post;
    let mut all = Vec::new();
    while let Some(end) = [". ", "? ", "! "].iter().filter_map(|mark| rest.find(mark)).min() {
        let (sentence, tail) = rest.split_at(end + 1);
        all.push(sentence.trim());
        rest = tail;
    }
    all.push(rest.trim());
    all
}

fn asks(sentence: &str) -> bool {
    let is_a_question = |clause: &str| {
        let words = words(text::split_courtesies(clause.trim()).1);
        let words = words
            .iter()
            .map(String::as_str)
            .skip_while(|word| ["but", "so", "and"].contains(word))
            .collect_vec();
        match words.as_slice() {
            // "What a day", and "When you leave, lock up".
            [first, second, ..] if QUESTION_WORDS.has(first) => !SUBJECTS.has(second) && !READERS.has(second),
            ["whats" | "wheres" | "whos" | "whens" | "hows", ..] => true,
            // "Do the training", and "Have a good weekend".
            ["do", subject, ..] => ["i", "we"].contains(subject),
            [verb, subject, ..] => INVERTED_VERBS.has(verb) && SUBJECTS.has(subject) && *verb != "have",
            _ => false,
        }
    };
    without_links(sentence).contains('?')
        || sentence.split([',', ':', ';']).any(is_a_question)
        || without_frames(sentence) != sentence
}

/// "Does anyone know when X" is "when X".
fn without_frames(sentence: &str) -> String {
    let pieces = sentence.split(' ').collect_vec();
    let frame_at = |start: usize| {
        let begins_clause = pieces
            .iter()
            .take(start)
            .next_back()
            .is_none_or(|last| last.ends_with([',', ':', '-']) || *last == "but");
        let is_frame =
            |end: &usize| ASKING_AROUND.has(&words(&pieces.iter().take(*end).skip(start).join(" ")).join(" "));
        (start + 1..=pieces.len().min(start + 5))
            .rev()
            .filter(|_| begins_clause)
            .find(is_frame)
    };
    let mut kept = Vec::new();
    let mut index = 0;
    while let Some(piece) = pieces.get(index) {
        index = frame_at(index).unwrap_or_else(|| {
            kept.push(*piece);
            index + 1
        });
    }
    kept.join(" ")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_question_is_taken_without_its_greeting_frame_and_thanks() {
        for (post, question) in [
            (
                "Hello! Does anyone know when the lab opens? Thanks",
                "when the lab opens?",
            ),
            (
                "my pass broke, where do i get another",
                "my pass broke, where do i get another",
            ),
            (
                "I fly on Monday. Can I take the lounge?",
                "I fly on Monday. Can I take the lounge?",
            ),
        ] {
            assert_eq!(asked_in_post(post).as_deref(), Some(question));
        }
    }

    #[test]
    fn what_is_told_or_asked_of_the_readers_is_no_question() {
        for post in [
            "The lab opens at nine.",
            "Reminder: when is the deadline? Friday",
            "Have you all handed in your timesheets?",
            "When does the lab open? At nine from next week, on every weekday.",
            "When you leave, lock the lab",
            "Anyone for tennis?",
            "Kim - is my claim fine?",
            "The new form is at https://example.com/form?id=3",
            "https://example.com/leave.pdf ?",
            "Do the safety training by Friday",
        ] {
            assert_eq!(asked_in_post(post), None, "{post}");
        }
    }

    proptest! {
        #[test]
        fn a_question_has_no_word_that_its_post_lacks(post in "((anyone know|how|I|is|é|😩|you)[ ,.?!]{1,2}){0,12}") {
            let question = asked_in_post(&post).unwrap_or_default();
            prop_assert!(words(&question).iter().all(|word| words(&post).contains(word)));
        }
    }
}
