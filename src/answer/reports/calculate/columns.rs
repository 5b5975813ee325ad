//! Finds the columns that some words of a request name.

use citewell_core::table::Period;
use itertools::Itertools;

use super::{
    cues::Cue,
    schema::{Field, Schema},
};
use crate::answer::{
    reports::terms::{Term, after},
    word_lists as lists,
};

#[derive(Clone, Copy)]
pub struct ColumnMention<'a> {
    pub field: &'a Field<'a>,
    /// For a column of dates that is spoken of as "month" or "year".
    pub period: Option<Period>,
    /// It names the rows by a word of the header, as "deals" does where the column is "Deal value".
    pub names_rows: bool,
    /// The header's own "total" or "average" was said, and may be meant as the operation too.
    pub implied: Option<Cue>,
}

impl<'a> ColumnMention<'a> {
    pub fn of(field: &'a Field<'a>) -> Self {
        Self {
            field,
            period: None,
            names_rows: false,
            implied: None,
        }
    }
}

/// How well words fit a header. The fields count in their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    terms: usize,
    /// No synonym was needed.
    is_literal: bool,
    is_whole: bool,
    /// Not even a word such as "type" is left over.
    has_every_word: bool,
}

/// The columns whose headers best fit the words that the terms begin with, and how many terms those are.
pub fn named_at<'a>(terms: &[Term], schema: &'a Schema<'a>) -> Option<(Vec<ColumnMention<'a>>, usize)> {
    let all = schema.fields.iter().filter_map(|field| mention(field, terms));
    let best = all.max_set_by_key(|(_, fit)| *fit);
    let (_, fit) = *best.first()?;
    Some((best.into_iter().map(|(mention, _)| mention).collect(), fit.terms))
}

fn mention<'a>(field: &'a Field<'a>, terms: &[Term]) -> Option<(ColumnMention<'a>, Fit)> {
    let said = words_of(field, terms);
    let last = said.last()?;
    let cues = (0..said.len()).filter_map(|index| Cue::at(after(terms, index)));
    let cues = cues.map(|(cue, _)| cue).collect_vec();
    let is_whole = is_whole(field, terms);
    if !is_whole && cues.len() == said.len() {
        return None;
    }
    let mention = ColumnMention {
        names_rows: names_rows(last, field),
        implied: cues.first().copied().filter(|cue| cue.needs_all_rows()),
        ..ColumnMention::of(field)
    };
    let is_in_header = |term: &Term| term.is_stop_word() || field.terms.iter().any(|own| own.stem == term.stem);
    let fit = Fit {
        terms: said.len(),
        is_literal: said.iter().all(is_in_header),
        is_whole,
        has_every_word: field.terms.iter().filter(|own| !lists::UNITS.has(&own.word)).count() <= said.len(),
    };
    Some((mention, fit))
}

/// As in [`ColumnMention::names_rows`], by the last word that was said of the header.
fn names_rows(last: &Term, field: &Field) -> bool {
    if !field.column.is_number() || !field.has_word(lists::GENERAL_HEADERS) {
        return false;
    }
    let head = field.terms.iter().rfind(|own| !lists::UNITS.has(&own.word));
    let is_head = head.is_some_and(|head| last.stems_alike().contains(&head.stem));
    let is_plural_there = field.terms.iter().any(|own| own.word == last.word && own.is_plural());
    let is_quantity = !last.is_plural() && lists::QUANTITIES.has(&last.word);
    !(is_head || is_plural_there || is_quantity)
}

/// The columns of dates, if the word is one such as "month".
pub fn by_period<'a>(term: &Term, schema: &'a Schema<'a>) -> Option<Vec<ColumnMention<'a>>> {
    let period = match term.word.as_str() {
        "day" | "daily" => Period::Day,
        "month" | "monthly" => Period::Month,
        "quarter" | "quarterly" => Period::Quarter,
        "year" => Period::Year,
        _ => return None,
    };
    let dated = schema.fields_where(|field| field.column.is_date()).into_iter();
    let mention = |field| ColumnMention {
        period: Some(period),
        ..ColumnMention::of(field)
    };
    Some(dated.map(mention).collect_vec()).filter(|columns| !columns.is_empty())
}

/// The terms from the first on that are in a column's header, with any "of" between them.
fn words_of<'t>(field: &Field, terms: &'t [Term]) -> &'t [Term] {
    let mut unused = field.terms.iter().collect_vec();
    let mut length = 0;
    for (index, term) in terms.iter().enumerate() {
        let stems = term.stems_alike();
        let is_same = |own: &&Term| stems.contains(&own.stem) && (!term.is_stop_word() || own.written == term.written);
        let is_between = index > 0 && term.is_stop_word() && field.column.name.contains(&format!(" {} ", term.word));
        if let Some(found) = unused.iter().position(is_same) {
            unused.remove(found);
            length = index + 1;
        } else if !is_between {
            break;
        }
    }
    terms.get(..length).unwrap_or_default()
}

/// Whether the terms begin with all of a header's words that tell it from others.
pub fn is_whole(field: &Field, terms: &[Term]) -> bool {
    let said = words_of(field, terms).iter().flat_map(Term::stems_alike).collect_vec();
    let is_general =
        |term: &Term| lists::GENERAL_HEADERS.has(&term.word) || lists::UNITS.has(&term.word) || term.is_figure();
    let has_own_words = !field.terms.iter().all(is_general);
    let mut telling = field.terms.iter().filter(|term| !(has_own_words && is_general(term)));
    telling.all(|term| said.contains(&term.stem))
}
