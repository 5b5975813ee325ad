//! Tells the operation from what a request mentions besides its filters.

mod ranks;
mod totals;

use citewell_core::table::{Function, Grouping, Measure, Operation, Order, Ranking};
use itertools::Itertools;

use super::{
    columns::ColumnMention,
    cues::{Cue, Degree},
    filters::Filtered,
    mentions::Mention,
    schema::{Field, Schema},
};
use crate::answer::word_lists as lists;

/// What the words can mean, the likeliest first.
pub struct Meant {
    pub operations: Vec<Operation>,
    /// The words ask for a calculation, and not as well for a fact that a document may state.
    pub is_plain: bool,
}

/// Nothing if the words leave the operation open, or mention a column that it has no use for.
pub fn meant(request: &Filtered, schema: &Schema) -> Option<Meant> {
    let words = Words::new(request, schema);
    let extremes = words.cues().filter_map(|cue| match cue {
        Cue::Extreme(order, degree) => Some((order, degree)),
        _ => None,
    });
    let extremes = extremes.collect_vec();
    let counts = words.has(Cue::HowMany) && matches!(words.function(), None | Some(Function::Sum | Function::Distinct));
    match *extremes.as_slice() {
        [] if counts => words.count(),
        [] => words.figure().or_else(|| words.list()),
        [(order, degree)] => words.extreme(order, degree),
        // "The top 3 cheapest".
        [(Order::HighestFirst, Degree::Rank), (order, degree)] => words.extreme(order, degree),
        _ => None,
    }
}

struct Words<'a> {
    request: &'a Filtered<'a>,
    schema: &'a Schema<'a>,
    /// The columns of numbers that are mentioned, each once.
    numbers: Vec<ColumnMention<'a>>,
    /// The other columns, but for `group`.
    subjects: Vec<ColumnMention<'a>>,
    /// The column after "by" or "each".
    group: Option<ColumnMention<'a>>,
}

impl<'a> Words<'a> {
    fn new(request: &'a Filtered<'a>, schema: &'a Schema<'a>) -> Self {
        let column = |mention: &Mention<'a>| mention.columns().first().copied();
        let mut grouped = request
            .rest
            .iter()
            .tuple_windows()
            .filter(|(cue, _)| matches!(cue, Mention::Cue(Cue::By)));
        let group = grouped.find_map(|(_, next)| column(next).filter(|next| !next.field.column.is_number()));
        let columns = request
            .rest
            .iter()
            .filter_map(column)
            .sorted_by_key(|column| column.names_rows);
        let columns = columns.unique_by(|column| column.field.name());
        let (numbers, mut subjects): (Vec<_>, Vec<_>) = columns.partition(|column| column.field.column.is_number());
        subjects.retain(|subject| group.is_none_or(|group| group.field.name() != subject.field.name()));
        Self {
            request,
            schema,
            numbers,
            subjects,
            group,
        }
    }

    /// Those that stand alone, or if none of them is an operation, those in headers too.
    fn cues(&self) -> impl Iterator<Item = Cue> {
        let own = self.request.rest.iter().filter_map(|mention| match mention {
            Mention::Cue(cue) => Some(*cue),
            _ => None,
        });
        let has_operation = own.clone().any(|cue| cue.needs_all_rows() || cue == Cue::HowMany);
        own.chain(
            self.numbers
                .iter()
                .filter_map(move |number| number.implied.filter(|_| !has_operation)),
        )
    }

    fn has(&self, cue: Cue) -> bool {
        self.cues().contains(&cue)
    }

    /// In "the average total", the average.
    fn function(&self) -> Option<Function> {
        let functions = self.cues().filter_map(|cue| match cue {
            Cue::Function(function) => Some(function),
            _ => None,
        });
        functions.min_by_key(|function| *function == Function::Sum)
    }

    /// The one column of numbers that is spoken of, or else the one that is compared, or else the table's only one.
    fn measured(&self) -> Option<&'a Field<'a>> {
        let mentioned = self
            .numbers
            .iter()
            .min_set_by_key(|number| number.names_rows)
            .into_iter()
            .map(|number| number.field);
        let compared = self
            .request
            .compared
            .iter()
            .copied()
            .filter(|field| field.column.is_number());
        let all = self.schema.fields_where(|field| field.column.is_number());
        let only = all
            .iter()
            .copied()
            .filter(|field| all.len() == 1 && field.is_additive());
        let mut choices = [mentioned.collect_vec(), compared.collect(), only.collect()].into_iter();
        choices
            .find(|fields| !fields.is_empty())?
            .into_iter()
            .exactly_one()
            .ok()
    }

    /// A column that is mentioned and not used may be meant as a condition, unless every row has something in it.
    fn may_ignore(&self, subjects: &[ColumnMention]) -> bool {
        subjects
            .iter()
            .all(|subject| !subject.field.column.has_blanks() && subject.period.is_none())
    }

    fn total_or_groups(&self, measure: Measure) -> Operation {
        match self.group {
            Some(group) => groups(group, measure, None),
            None => Operation::Total(measure),
        }
    }

    /// "By" with nothing that rows could be grouped by, as in "the average per head".
    fn has_loose_by(&self) -> bool {
        let by = self.cues().filter(|cue| *cue == Cue::By).count();
        by > usize::from(self.group.is_some())
    }

    /// Whether some word says what the rows are.
    fn has_row_noun(&self) -> bool {
        self.request
            .rest
            .iter()
            .any(|mention| matches!(mention, Mention::RowNoun))
    }

    /// Whether no column of numbers is spoken of for its numbers.
    fn numbers_name_rows(&self) -> bool {
        self.numbers.iter().all(|number| number.names_rows)
    }

    fn subjects_but(&self, column: Option<&ColumnMention>) -> Vec<ColumnMention<'a>> {
        let name = column.map(|column| column.field.name());
        let others = self.subjects.iter().filter(|other| Some(other.field.name()) != name);
        others.copied().collect()
    }

    fn has_groups(&self, field: &Field) -> bool {
        field.has_groups(self.schema.table.rows())
    }

    /// The column that "which" or "who" asks for.
    fn asked_for(&self) -> Option<ColumnMention<'a>> {
        let people = || {
            self.schema
                .fields_where(|field| field.is_text() && field.has_word(lists::PEOPLE))
        };
        let person = self
            .has(Cue::Who)
            .then(people)
            .and_then(|people| people.first().copied());
        let said = self
            .subjects
            .iter()
            .find(|subject| !subject.field.column.is_date() || subject.period.is_some());
        person.map(ColumnMention::of).or(said.copied())
    }

    /// The columns to show of each row.
    fn shown(&self, leading: Vec<&'a Field<'a>>) -> Vec<String> {
        let mentioned = self.subjects.iter().chain(&self.numbers).map(|mention| mention.field);
        let compared = self.request.compared.iter().copied();
        leading
            .into_iter()
            .chain(mentioned)
            .chain(compared)
            .map(Field::name)
            .unique()
            .collect()
    }
}

fn groups(by: ColumnMention, measure: Measure, ranking: Option<Ranking>) -> Operation {
    Operation::Groups {
        by: Grouping {
            column: by.field.name(),
            period: by.period,
        },
        measure,
        ranking,
    }
}
