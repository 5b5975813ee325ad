//! A table as a request may speak of it: the words of its names, and what its columns are for.

use std::{cmp::Reverse, collections::BTreeSet};

use citewell_core::{
    document::{Document, split_path},
    table::{Column, ColumnKind, Table, standard_unit},
    text::{self, word_count},
};
use itertools::Itertools;

use crate::answer::{
    figures::Unit,
    reports::{
        period::Calendar,
        terms::{self, Term},
    },
    word_lists::{self as lists, Words},
};

/// Cells that are longer on average are remarks, and no names.
const WORDS_OF_A_NAME: usize = 10;
const VALUES_SAMPLED: usize = 100;
const MOST_LABELS: usize = 3;

pub struct Schema<'a> {
    pub table: &'a Table,
    pub fields: Vec<Field<'a>>,
    /// Those of the file's name, its title and the sheet's name.
    pub names: Vec<Term>,
    pub folders: BTreeSet<String>,
}

pub struct Field<'a> {
    pub column: &'a Column,
    /// Those of its header, without stop words.
    pub terms: Vec<Term>,
}

impl<'a> Schema<'a> {
    pub fn new(table: &'a Table, document: &Document) -> Self {
        let (folders, file) = split_path(&document.path);
        let title = document.title();
        let names = [file, &title].into_iter().chain(table.name.as_deref());
        let field = |column: &'a Column| {
            let mut terms = terms::terms(&text::spaced(&column.name));
            if terms.iter().any(|term| !term.is_stop_word()) {
                terms.retain(|term| !term.is_stop_word());
            }
            Field { column, terms }
        };
        Self {
            table,
            fields: table.columns.iter().map(field).collect(),
            names: names.flat_map(|name| terms::terms(&text::spaced(name))).collect(),
            folders: terms::stems(folders),
        }
    }

    pub fn fields_where(&self, fits: impl Fn(&Field<'a>) -> bool) -> Vec<&Field<'a>> {
        self.fields.iter().filter(|field| fits(field)).collect()
    }

    pub fn is_named(&self, term: &Term) -> bool {
        self.names.iter().any(|name| name.stem == term.stem)
    }

    /// Whether its name says that each row is one of these: "parts" of "Parts inventory", "asset" of "Asset register",
    /// and not "employee" of "Employee benefits".
    pub fn is_row_noun(&self, term: &Term) -> bool {
        let stems = term.stems_alike();
        let next = self.names.iter().skip(1).map(Some).chain([None]);
        self.names.iter().zip(next).any(|(name, next)| {
            let is_listed = next.is_some_and(|next| lists::REGISTERS.has(&next.word));
            stems.contains(&name.stem) && (name.is_plural() || is_listed || name.word == "staff")
        })
    }

    /// Nothing if it has no dates or years.
    pub fn calendar(&self) -> Option<Calendar> {
        let dated = self.fields_where(Field::is_temporal);
        let ranges = dated.iter().filter_map(|field| field.column.range());
        let years = ranges
            .flat_map(|(first, last)| [first, last])
            .filter_map(|value| Some(value.date()?.year()));
        (!dated.is_empty()).then(|| Calendar {
            today: crate::store::today(),
            year: years.dedup().exactly_one().ok(),
        })
    }

    /// The columns by which a person would tell the rows apart.
    pub fn labels(&self) -> Vec<&Field<'a>> {
        let names = self
            .fields_where(|field| !field.column.is_number() && !field.is_prose() && field.column.values().len() > 1);
        let is_identifying = |field: &&&Field| field.is_text() && field.column.values().len() * 2 >= self.table.rows();
        let identifying = names.iter().filter(is_identifying).take(2).copied().collect_vec();
        match identifying.as_slice() {
            [] => {
                // Those with the most values tell the most.
                let telling = names
                    .iter()
                    .enumerate()
                    .k_smallest_by_key(MOST_LABELS, |(index, field)| {
                        (Reverse(field.column.values().len()), *index)
                    });
                telling
                    .sorted_by_key(|(index, _)| *index)
                    .map(|(_, field)| *field)
                    .collect()
            }
            _ => identifying,
        }
    }
}

impl Field<'_> {
    pub fn name(&self) -> String {
        self.column.name.clone()
    }

    pub fn has_word(&self, list: Words) -> bool {
        self.terms.iter().any(|term| list.has(&term.word))
    }

    pub fn is_text(&self) -> bool {
        self.column.kind == ColumnKind::Text
    }

    /// "Owner" and "First name" do, and "Product name" doesn't.
    pub fn names_people(&self) -> bool {
        let is_person = |term: &Term| lists::PEOPLE.has(&term.word) && (term.word != "name" || self.terms.len() == 1);
        self.is_text() && (self.terms.iter().any(is_person) || self.column.name.contains(" + "))
    }

    pub fn is_temporal(&self) -> bool {
        self.column.is_date() || self.column.kind == ColumnKind::Year
    }

    pub fn is_prose(&self) -> bool {
        let sample = self.column.values().iter().take(VALUES_SAMPLED);
        let words: usize = sample.clone().map(|value| word_count(&value.text)).sum();
        words > sample.count() * WORDS_OF_A_NAME
            || (self.has_word(lists::REMARKS) && !self.has_word(lists::UNIT_HEADERS))
    }

    /// The word or sign of its unit, from its cells or else its header.
    fn unit_word(&self) -> Option<String> {
        let mut in_header = self.terms.iter().map(|term| term.word.clone());
        self.column
            .unit()
            .map(text::fold)
            .or_else(|| in_header.rfind(|word| Unit::named(word).is_some()))
    }

    pub fn unit(&self) -> Option<Unit> {
        Unit::named(&self.unit_word()?)
    }

    /// Whether a figure with this word or sign after it can be compared with its numbers.
    pub fn takes(&self, unit_word: &str) -> bool {
        match (self.unit_word(), Unit::named(unit_word)) {
            (None, _) | (_, None) => true,
            (Some(own), Some(Unit::Money)) => standard_unit(&own) == standard_unit(&unit_word.replace("pounds", "£")),
            (Some(own), unit) => Unit::named(&own) == unit,
        }
    }

    /// Whether a sum of it means something, as one of prices or ratings doesn't.
    pub fn is_additive(&self) -> bool {
        self.column.is_number() && self.unit() != Some(Unit::Percent) && !self.has_word(lists::NOT_ADDITIVE)
    }

    /// Whether it sorts rows into groups, and doesn't name each.
    pub fn has_groups(&self, rows: usize) -> bool {
        self.column.values().len() * 10 < rows * 9
    }

    /// The values that say yes, if it holds only yes and no.
    pub fn affirmatives(&self) -> Option<Vec<String>> {
        let texts = self.column.values().iter().map(|value| &value.text);
        let is_in = |list: Words, text: &str| list.has(&text::fold(text));
        let is_flag = texts
            .clone()
            .all(|text| is_in(lists::YES, text) || is_in(lists::NO, text));
        let yes = is_flag.then(|| texts.filter(|text| is_in(lists::YES, text)).cloned().collect_vec());
        yes.filter(|yes| !yes.is_empty())
    }
}
