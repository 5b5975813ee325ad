//! Reads a request for documents: "all our security policies", "the deck about leasing", "what's new this month?"

use citewell_core::{document::Format, version::is_document_noun};
use itertools::Itertools;
use jiff::ToSpan;

use crate::answer::{
    reports::{
        period::{Calendar, Days},
        terms::{Term, after, phrase_at, terms, word_at},
    },
    word_lists::{self as lists, Words},
};

/// How far back "new" reaches when no period is named.
const RECENT_DAYS: i8 = 30;
const MOST_MODIFIERS: usize = 4;

#[derive(Default)]
pub struct Request {
    /// The words that say what the documents are about. Those likeliest to be in their names come first.
    pub subject: Vec<Term>,
    /// The word for them, if it says more than "document": "policies", "agreement".
    pub noun: Option<Term>,
    /// Empty for any.
    pub formats: &'static [Format],
    pub wants_all: bool,
    /// It asks what they say, and not what they are called.
    pub is_about_text: bool,
    /// It begins with "where", which a sentence may answer too.
    pub asks_where: bool,
    /// When they were last saved.
    pub saved: Option<Days>,
}

impl Request {
    /// Takes only the words for the documents.
    pub fn for_documents(words: &str) -> Option<Self> {
        Self::read(&terms(&format!("find {words}")))
    }

    pub fn read(terms: &[Term]) -> Option<Self> {
        let mut terms = with_a_noun(terms);
        let saved = take_recency(&mut terms);
        let opening = phrase_at(lists::FINDING, &terms).unwrap_or(0);
        let rest = after(&terms, opening);
        let is_only_news = |term: &Term| term.is_stop_word() || term.word == "anything";
        if saved.is_some() && rest.iter().all(is_only_news) && rest.iter().all(|term| !lists::PRONOUNS.has(&term.word))
        {
            return Some(Self {
                wants_all: true,
                saved,
                ..Self::default()
            });
        }
        let determiners = rest
            .iter()
            .take_while(|term| lists::DETERMINERS.has(&term.word))
            .count();
        let rest = after(rest, determiners);
        let phrase = rest
            .iter()
            .take(MOST_MODIFIERS + 1)
            .take_while(|term| !term.is_stop_word())
            .collect_vec();
        let place = phrase.iter().rposition(|term| is_noun(term))?;
        let noun = rest.get(place)?;
        let mut tail = after(rest, place + 1);
        let length = tail.len();
        while let Some(length) = phrase_at(lists::HAVING, tail) {
            tail = after(tail, length);
        }
        let asks_what_exists = tail.len() < length;
        let is_mentioning = lists::MENTIONING.has(word_at(tail, 0));
        let link = phrase_at(lists::ABOUT, tail).or(is_mentioning.then_some(1));
        let topic = after(tail, link.or(tail.is_empty().then_some(0))?);
        let formats = phrase
            .iter()
            .take(place + 1)
            .map(|term| formats(term))
            .find(|formats| !formats.is_empty())
            .unwrap_or_default();
        let wants_all = noun.is_plural() && !lists::DECKS.has(&noun.stem)
            || ["decks", "presentations"].contains(&noun.word.as_str());
        // "What are the policies on leave?" and "travel policy" ask what they say.
        let asks_for_content = word_at(&terms, 0) == "what"
            && !asks_what_exists
            && !is_mentioning
            && saved.is_none()
            && !is_in(lists::ANY_DOCUMENT, noun)
            && formats.is_empty();
        let is_bare = opening == 0
            && determiners == 0
            && saved.is_none()
            && (link.is_none() || (!wants_all && formats.is_empty()));
        let is_personal = topic
            .iter()
            .any(|term| lists::NOT_ABOUT_ROWS.has(&term.word) && term.word != "my");
        if asks_for_content || is_bare || is_personal {
            return None;
        }
        let has_a_topic = link.is_some() && !["in", "from", "under", "called", "named"].contains(&word_at(tail, 0));
        let modifiers = rest.iter().take(place).rev();
        let subject = modifiers
            .chain(topic)
            .filter(|term| !term.is_stop_word() && !is_general(term) && term.word != "folder");
        Some(Self {
            subject: subject.cloned().collect(),
            noun: Some(noun.clone()).filter(|noun| !is_general(noun)),
            formats,
            wants_all,
            is_about_text: is_mentioning || (has_a_topic && place == 0 && is_general(noun)),
            asks_where: word_at(&terms, 0) == "where",
            saved,
        })
    }
}

/// "Everything we have on X" and "what do we have on X?" ask for all documents on it.
fn with_a_noun(request: &[Term]) -> Vec<Term> {
    let opening = phrase_at(lists::FINDING, request).unwrap_or(0);
    let is_everything = word_at(request, opening) == "everything";
    let rest = after(request, opening + usize::from(is_everything));
    let asks_what_we_have = |length| {
        word_at(request, 0) == "what"
            && rest.iter().take(length).any(|term| term.word == "have")
            && ["on", "about"].contains(&word_at(rest, length))
    };
    if phrase_at(lists::HAVING, rest).is_some_and(|length| is_everything || asks_what_we_have(length)) {
        [&terms("all documents"), rest].concat()
    } else {
        request.to_vec()
    }
}

/// Whether a word stands for a document, or for a kind of one.
pub fn is_noun(term: &Term) -> bool {
    is_general(term)
        || is_in(lists::OTHER_DOCUMENTS, term)
        || is_document_noun(&term.word)
        || is_document_noun(singular(term))
}

/// It says nothing of what a document is about.
fn is_general(term: &Term) -> bool {
    is_in(lists::ANY_DOCUMENT, term) || !formats(term).is_empty()
}

fn singular(term: &Term) -> &str {
    term.word.strip_suffix('s').unwrap_or(&term.word)
}

fn is_in(list: Words, term: &Term) -> bool {
    list.has(singular(term))
}

fn formats(term: &Term) -> &'static [Format] {
    match singular(term) {
        "pdf" => &[Format::Pdf],
        "word" | "docx" => &[Format::Word],
        _ if is_in(lists::DECKS, term) => &[Format::PowerPoint],
        _ if is_in(lists::WORKBOOKS, term) => &[Format::Excel, Format::Csv],
        _ if is_in(lists::MAILS, term) => &[Format::Mail],
        _ => &[],
    }
}

/// "New hire documents" and "the New York file" aren't new, and "any new IT policies" are.
fn begins_a_name(terms: &[Term], index: usize) -> bool {
    let ("new", Some(next)) = (word_at(terms, index), terms.get(index + 1)) else {
        return false;
    };
    let is_a_kind = word_at(terms, 0) == "any" && next.is_capitalised() && terms.get(index + 2).is_some_and(is_noun);
    let is_a_time = ["last", "today"].contains(&next.word.as_str());
    !(next.is_stop_word() || is_noun(next) || is_a_kind || is_a_time)
}

/// Takes out "new" or "updated", and any period that goes with it.
fn take_recency(terms: &mut Vec<Term>) -> Option<Days> {
    let says_recent = |index: &usize| lists::RECENT.has(word_at(terms, *index)) && !begins_a_name(terms, *index);
    let recent = (0..terms.len()).filter(says_recent).collect_vec();
    // "The latest travel policy" is the one in force, however old.
    if recent.is_empty() || terms.iter().any(|term| is_noun(term) && !term.is_plural()) {
        return None;
    }
    for index in recent.into_iter().rev() {
        terms.remove(index);
    }
    let today = crate::store::today();
    let calendar = Calendar {
        today,
        year: Some(today.year()),
    };
    let named = (0..terms.len()).find_map(|start| Some((start, calendar.period_at(after(terms, start))?)));
    let Some((start, (mut days, length))) = named else {
        return Some(Days {
            first: today.saturating_sub(RECENT_DAYS.days()),
            last: today,
        });
    };
    let before = terms
        .iter()
        .take(start)
        .rev()
        .take_while(|term| ["in", "the", "since"].contains(&term.word.as_str()))
        .count();
    if terms
        .drain(start - before..start + length)
        .any(|term| term.word == "since")
    {
        days.last = today;
    }
    Some(days)
}
