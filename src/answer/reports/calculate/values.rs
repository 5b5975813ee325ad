//! Finds a table's values among a request's words.

use std::collections::HashSet;

use citewell_core::{table::Test, text, version::month};
use itertools::Itertools;

use super::schema::{Field, Schema};
use crate::answer::{
    reports::terms::{self, Term},
    word_lists as lists,
};

/// A column with no more values than this sorts rows into kinds, so one word of a value is enough to name it.
const KINDS: usize = 40;
/// More than a reply can show side by side, so that none is dropped unseen.
const MOST_NAMESAKES: usize = 20;

/// A filter on one column.
pub type Match<'a> = (&'a Field<'a>, Test);

pub struct Values<'a> {
    schema: &'a Schema<'a>,
    /// Those that begin as some word of the request does.
    likely: Vec<(&'a Field<'a>, &'a str, Vec<Term>)>,
}

impl<'a> Values<'a> {
    pub fn new(schema: &'a Schema<'a>, request: &[Term]) -> Self {
        // Splitting every value of a large table into terms would take longer than the calculation.
        let start = |text: &str| {
            let from_first = text.trim_start_matches(|c: char| !c.is_alphanumeric());
            let is_digit = from_first.starts_with(char::is_numeric);
            let run = from_first
                .chars()
                .take_while(|c| c.is_alphanumeric() && c.is_numeric() == is_digit);
            text::fold(&run.take(3).collect::<String>())
        };
        let starts: HashSet<_> = request.iter().map(|term| start(&term.word)).collect();
        let request_text = request.iter().map(|term| &term.word).join(" ");
        let has_its_figures = |text: &str| {
            text.split(|c: char| !c.is_ascii_digit())
                .all(|figure| request_text.contains(figure))
        };
        let mut likely = Vec::new();
        for field in schema.fields_where(Field::is_text) {
            let texts = field.column.values().iter().map(|value| value.text.as_str());
            let fitting = texts.filter(|text| has_its_figures(text) && starts.contains(&start(text)));
            likely.extend(fitting.map(|text| (field, text, without_commas(&terms::terms(text)))));
        }
        Self { schema, likely }
    }

    /// The longest whole values that the terms begin with, one match for each column, and how many terms they take.
    pub fn whole_at(&self, terms: &[Term]) -> Option<(Vec<Match<'a>>, usize)> {
        let fits = |value: &[Term]| match (value, terms) {
            ([], _) => false,
            // The state `IN` and the class `A` are no "in" and "a".
            ([only], [term, rest @ ..]) if only.word.len() == 1 || is_grammar(only) => {
                only.written == term.written || (rest.is_empty() && only.word == term.word)
            }
            ([only], [term, ..]) if month(&only.word).is_some() => month(&only.word) == month(&term.word),
            _ => value.len() <= terms.len() && value.iter().zip(terms).all(|(own, term)| own.is_spelt_as(term)),
        };
        let longest = self
            .likely
            .iter()
            .filter(|(.., value)| fits(value))
            .max_set_by_key(|(.., value)| value.len());
        let length = longest.first()?.2.len();
        let by_column = longest
            .chunk_by(|a, b| a.0.column.name == b.0.column.name)
            .filter_map(|same| {
                let texts = same
                    .iter()
                    .map(|(_, text, _)| (*text).to_owned())
                    .unique_by(|text| text::fold(text));
                Some((same.first()?.0, Test::Is(texts.collect())))
            });
        Some((by_column.collect(), length))
    }

    /// The columns that have these words as a part of some values, as "Bragg" is of "Fort Bragg".
    pub fn in_part(&self, terms: &[Term]) -> Vec<Match<'a>> {
        let is_name = terms.iter().all(|term| term.is_capitalised() || term.is_figure());
        let first = terms.first().map(|term| terms::root(&term.stem)).unwrap_or_default();
        let in_field = |field: &'a Field<'a>| {
            let values = field.column.values();
            let found = values
                .iter()
                .filter(|value| text::fold(&value.text).contains(&first))
                .filter_map(|value| {
                    let own = terms::terms(&value.text);
                    let is_part = |run: &[Term]| run.iter().zip(terms).all(|(own, term)| own.is_spelt_as(term));
                    let (start, run) = own.windows(terms.len()).find_position(|run| is_part(run))?;
                    (is_name || start == 0 || values.len() <= KINDS).then(|| (value.text.clone(), terms::written(run)))
                });
            match found.take(MOST_NAMESAKES).collect_vec().as_slice() {
                // Two people with one first name are never added together.
                [(_, part), _, ..] if !field.names_people() => vec![(field, Test::Contains(part.clone()))],
                each => each
                    .iter()
                    .map(|(value, _)| (field, Test::Is(vec![value.clone()])))
                    .collect(),
            }
        };
        let names = self.schema.fields_where(|field| field.is_text() && !field.is_prose());
        names.into_iter().flat_map(in_field).collect()
    }
}

/// "Out" and "other" are stop words too, but they say which rows are meant.
fn is_grammar(term: &Term) -> bool {
    let in_lower_case = terms::terms(&term.word);
    in_lower_case.iter().all(Term::is_stop_word) && !lists::NOT_ABOUT_ROWS.has(&term.word)
}

pub fn without_commas(terms: &[Term]) -> Vec<Term> {
    terms
        .iter()
        .filter(|term| term.word != "," && term.word != ":")
        .cloned()
        .collect()
}
