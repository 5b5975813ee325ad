//! Tells what each word of a request stands for in one table: a column, a value, a limit or an operation.

use itertools::Itertools;

use super::{
    columns::{self, ColumnMention, is_whole},
    cues::Cue,
    limits::{Limits, comparison_of_numbers},
    schema::{Field, Schema},
    values::{Match, Values, without_commas},
};
use crate::answer::{
    reports::{
        period::{Calendar, year},
        terms::{Term, after, word_at},
    },
    word_lists as lists,
};

#[derive(Clone)]
pub enum Mention<'a> {
    Cue(Cue),
    /// Several if the words fit several alike.
    Columns(Vec<ColumnMention<'a>>),
    /// Several if several columns have the value.
    Values(Vec<Match<'a>>),
    Limits(Limits),
    /// What each row is: "rows", or "parts" in a list of parts.
    RowNoun,
    /// A word of the table's name.
    Name,
    /// "In the parts inventory".
    WholeName,
    Unknown,
}

impl<'a> Mention<'a> {
    /// Empty for any other kind.
    pub fn columns(&self) -> &[ColumnMention<'a>] {
        match self {
            Self::Columns(columns) => columns,
            _ => &[],
        }
    }
}

/// A mention, and how many terms it takes.
type Found<'a> = Option<(Mention<'a>, usize)>;

/// Words that say nothing are left out.
pub fn mentions<'a>(request: &[Term], schema: &'a Schema<'a>) -> Vec<Mention<'a>> {
    let request = without_commas(request);
    let reader = Reader {
        schema,
        values: Values::new(schema, &request),
        calendar: schema.calendar(),
    };
    let mut found = Vec::new();
    let mut rest = request.as_slice();
    while !rest.is_empty() {
        let next = reader.known(rest).or_else(|| reader.unknown(rest, found.last()));
        let (mention, length) = next.unzip();
        found.extend(mention);
        rest = after(rest, length.unwrap_or(1).max(1));
    }
    found
}

/// Each method looks at what the terms begin with.
struct Reader<'a> {
    schema: &'a Schema<'a>,
    values: Values<'a>,
    calendar: Option<Calendar>,
}

impl<'a> Reader<'a> {
    /// A part of a value, a word that the table has no use for, or nothing for one that adds no condition.
    fn unknown(&self, terms: &[Term], before: Option<&Mention>) -> Found<'a> {
        let is_unknown =
            |(index, term): &(usize, &Term)| !is_filler(term) && self.known(after(terms, *index)).is_none();
        let run = terms.iter().enumerate().take_while(is_unknown).count();
        if run == 0 {
            return None;
        }
        if !lists::NOT_ABOUT_ROWS.has(word_at(terms, 0)) {
            // A name may go on with a word that is known by itself, as "Oak Water Ltd" does with "Ltd".
            for length in (1..=terms.len().min(run + 1)).rev() {
                let matches = self.values.in_part(terms.get(..length)?);
                if !matches.is_empty() {
                    return Some((Mention::Values(matches), length));
                }
            }
        }
        // A header such as `network_mbps` gives a unit in the place of the noun that people say.
        let lacks_a_noun =
            |column: &ColumnMention| matches!(column.field.terms.as_slice(), [_, unit] if lists::UNITS.has(&unit.word));
        match before {
            Some(Mention::Columns(columns)) if run == 1 && columns.iter().all(lacks_a_noun) => None,
            _ => Some((Mention::Unknown, 1)),
        }
    }

    fn known(&self, terms: &[Term]) -> Found<'a> {
        let first = terms.first()?;
        let (columns, length) = columns::named_at(terms, self.schema).unwrap_or_default();
        let whole = columns
            .iter()
            .map(|column| column.field)
            .filter(|field| is_whole(field, terms))
            .collect_vec();
        let is_exact = whole
            .iter()
            .flat_map(|field| &field.terms)
            .any(|own| own.is_spelt_as(first));
        let names_each_row = |field: &&Field| field.column.values().len() == self.schema.table.rows();
        let is_row_noun = self.schema.is_row_noun(first) && whole.iter().all(names_each_row);
        let columns = (length > 0).then_some((Mention::Columns(columns), length));
        let one = |mention: Mention<'a>, holds: bool| holds.then_some((mention, 1));
        // The longest wins, and among those the first.
        let candidates = [
            self.whole_name(terms),
            columns.clone().filter(|_| is_exact),
            Cue::at(terms).map(|(cue, length)| (Mention::Cue(cue), length)),
            self.values
                .whole_at(terms)
                .map(|(matches, length)| (Mention::Values(matches), length)),
            self.limits(terms).or_else(|| self.comparison_with_a_column(terms)),
            one(Mention::RowNoun, is_row_noun),
            columns,
            columns::by_period(first, self.schema).map(|columns| (Mention::Columns(columns), 1)),
            one(Mention::RowNoun, lists::ROW_NOUNS.has(&first.word)),
            one(
                Mention::Cue(Cue::Who),
                ["people", "person"].contains(&first.word.as_str()),
            ),
            one(Mention::Name, !first.is_stop_word() && self.schema.is_named(first)),
        ];
        candidates.into_iter().flatten().rev().max_by_key(|(_, length)| *length)
    }

    fn limits(&self, terms: &[Term]) -> Found<'a> {
        let first = terms.first()?;
        let (limits, length) = Limits::at(terms, self.calendar.as_ref())?;
        let applies = match &limits {
            // In a table of years, the month is a value of its own.
            Limits::Days(_) => self
                .schema
                .fields
                .iter()
                .any(|field| limits.tests(field.column.kind).is_some()),
            // The year in the file's name.
            Limits::Figure(_) => length > 1 || year(&first.word).is_none() || !self.schema.is_named(first),
            Limits::Amounts(_) => true,
        };
        applies.then_some((Mention::Limits(limits), length))
    }

    /// The "below" of "below the reorder point".
    fn comparison_with_a_column(&self, terms: &[Term]) -> Found<'a> {
        let (comparison, length) = comparison_of_numbers(terms).filter(|_| word_at(terms, 0) != "from")?;
        let fillers = after(terms, length).iter().position(|term| !is_filler(term))?;
        let (columns, _) = columns::named_at(after(terms, length + fillers), self.schema)?;
        let are_numbers = columns.iter().all(|column| column.field.column.is_number());
        are_numbers.then_some((Mention::Cue(Cue::Compared(comparison)), length))
    }

    /// After "in the", several words of the name, or one before a word such as "sheet".
    fn whole_name(&self, terms: &[Term]) -> Found<'a> {
        let is_before_a_name = |term: &&Term| lists::BEFORE_A_NAME.has(&term.word);
        let is_table_noun = |term: &Term| lists::TABLE_NOUNS.has(&term.word);
        let is_in_name = |term: &&Term| {
            let is_known = self.schema.is_named(term) || self.schema.folders.contains(&term.stem);
            (is_known || is_table_noun(term)) && !is_before_a_name(term)
        };
        let start = terms.iter().take(2).take_while(is_before_a_name).count();
        let run = after(terms, start).iter().take_while(is_in_name).collect_vec();
        let length = run.iter().rposition(|term| is_table_noun(term)).map(|last| last + 1);
        let is_several_words = start == 2 && word_at(terms, 0) != "of" && run.len() > 1 && !run.last()?.is_stop_word();
        let length = length.or(is_several_words.then_some(run.len()))?;
        let is_telling = |term: &&Term| !is_table_noun(term) || lists::REGISTERS.has(&term.word);
        let is_its_own = run
            .iter()
            .take(length)
            .any(|term| self.schema.is_named(term) && is_telling(term));
        let is_sheet_number = terms
            .get(start + length)
            .is_some_and(|term| term.is_figure() && term.word.len() == 1 && self.schema.is_named(term));
        (start > 0 && (is_its_own || is_sheet_number))
            .then_some((Mention::WholeName, start + length + usize::from(is_sheet_number)))
    }
}

fn is_filler(term: &Term) -> bool {
    let is_listed = [lists::ABOUT_ROWS, lists::TABLE_NOUNS, lists::GENERAL_HEADERS]
        .iter()
        .any(|list| list.has(&term.word));
    (term.is_stop_word() || is_listed) && !lists::NOT_ABOUT_ROWS.has(&term.word)
}
