//! Chooses the sentences to quote from a section: those that answer, their rivals, and what gives them their meaning.

use std::{collections::BTreeSet, ops::Range};

use citewell_core::{document::Kind, text::word_count};
use itertools::Itertools;

use super::section::Section;
use crate::answer::{
    figures::has_figure,
    question::words,
    reader::key_sentence::key,
    reply::ItemCount,
    search::candidate::refers_back,
    tuning::{Length, SHORT, SHORT_ITEM_WORDS},
    word_lists::POINTS_DOWN,
};

pub struct Quote<'a> {
    pub section: &'a Section,
    /// The indexes of the sentences that answer. Only rows can be several.
    pub keys: BTreeSet<usize>,
    pub sentences: BTreeSet<usize>,
    /// The indexes of each item of the list that is quoted from, or of each row that fits.
    pub items: Vec<Range<usize>>,
    /// For each sentence, whether it begins a list item or goes on with one.
    in_list: Vec<bool>,
    words: usize,
}

impl<'a> Quote<'a> {
    pub fn new(section: &'a Section, length: Length) -> Self {
        let key = key(&section.shares);
        let mut quote = Self {
            keys: [key].into(),
            ..Self::of(section, BTreeSet::new())
        };
        quote.add(key..key + 1, usize::MAX);
        if section.rows.contains(&key) {
            quote.add_fitting_rows(length);
        } else {
            quote.add_paragraph(key, length);
            quote.add_rivals(length);
            quote.add_context(key, length);
        }
        quote
    }

    /// Of sentences that a language model picked, with what each can't be understood without.
    pub fn around(section: &'a Section, keys: BTreeSet<usize>) -> Self {
        let mut quote = Self {
            keys: keys.clone(),
            ..Self::of(section, keys.clone())
        };
        for &key in &keys {
            if quote.kind(key) == Some(Kind::Row) {
                quote.add_caption(key);
            } else if quote.is_in_list(key) {
                let list = quote.list_around(key);
                if let Some(lead_in) = quote.lead_in(&list) {
                    quote.add(lead_in..list.start, usize::MAX);
                }
                // One item answers by itself, and several could pass for the whole list.
                let items = quote.items_of(list);
                if items
                    .iter()
                    .filter(|item| keys.range((*item).clone()).next().is_some())
                    .count()
                    > 1
                {
                    quote.items = items;
                }
            } else if refers_back(quote.text(key)) {
                quote.add(key.saturating_sub(1)..key, SHORT.answer.words);
            }
        }
        quote
    }

    /// Of just these sentences, none of which is given as the answer.
    pub fn of(section: &'a Section, sentences: BTreeSet<usize>) -> Self {
        let mut in_list: Vec<bool> = Vec::new();
        for sentence in section.sentences() {
            in_list
                .push(sentence.kind.is_list_item() || (sentence.kind == Kind::More && in_list.last() == Some(&true)));
        }
        Self {
            section,
            keys: BTreeSet::new(),
            sentences,
            items: vec![],
            in_list,
            words: 0,
        }
    }

    pub fn words(&self) -> usize {
        self.words
    }

    /// Absent unless some items are left out.
    pub fn item_count(&self) -> Option<ItemCount> {
        let shown = self
            .items
            .iter()
            .filter(|item| self.sentences.range(item.start..item.end).next().is_some())
            .count();
        (shown > 0 && shown < self.items.len()).then_some(ItemCount {
            shown,
            total: self.items.len(),
        })
    }

    fn add_fitting_rows(&mut self, length: Length) {
        self.items = self.section.rows.iter().map(|&row| row..row + 1).collect();
        self.add_caption(key(&self.section.shares));
        self.add_items(length.words_with_list);
        self.keys = self
            .section
            .rows
            .iter()
            .copied()
            .filter(|row| self.sentences.contains(row))
            .collect();
    }

    /// A rule's exception is usually beside it. This adds the whole paragraph if it is short, and otherwise the next
    /// sentence if that goes on from the key.
    fn add_paragraph(&mut self, key: usize, length: Length) {
        let goes_on = |index: &usize| self.kind(*index) == Some(Kind::More);
        let entry = self.entry_around(key);
        let start = (entry.start..=key)
            .rfind(|index| !goes_on(index))
            .unwrap_or(entry.start);
        let end = (key + 1..entry.end).find(|index| !goes_on(index)).unwrap_or(entry.end);
        if !self.add(start..end, length.words_with_paragraph) && key + 1 < end && refers_back(self.text(key + 1)) {
            self.add(key + 1..key + 2, length.words_with_paragraph);
        }
    }

    /// Adds the likeliest other sentences, until the answer is probably among them. Rows that don't fit the question
    /// are skipped.
    fn add_rivals(&mut self, length: Length) {
        let Section { shares, rows, .. } = self.section;
        let is_row_in_doubt = rows.is_empty() && self.kind(key(shares)) == Some(Kind::Row);
        let entry = self.entry_around(key(shares));
        let mut covered = shares.get(key(shares)).copied().unwrap_or(1.0);
        let likeliest = shares
            .iter()
            .enumerate()
            .filter(|(_, share)| **share > 0.0)
            .sorted_by(|a, b| b.1.total_cmp(a.1));
        for (index, share) in likeliest.skip(1) {
            let is_other_row = self.kind(index) == Some(Kind::Row) && !rows.contains(&index) && !is_row_in_doubt;
            let only_introduces_table = self.kind(index) != Some(Kind::Row)
                && self.kind(index + 1) == Some(Kind::Row)
                && !has_figure(self.text(index), self.section.candidate.entry.language);
            if covered < length.cover
                && !only_introduces_table
                && !is_other_row
                && entry.contains(&index)
                && self.add(index..index + 1, length.words)
            {
                covered += share;
            }
        }
    }

    fn add_context(&mut self, key: usize, length: Length) {
        let text = self.text(key);
        if self.kind(key) == Some(Kind::Row) {
            self.items = self.table_around(key);
            return self.add_caption(key);
        }
        if refers_back(text)
            || key
                .checked_sub(1)
                .is_some_and(|before| self.text(before).ends_with('?'))
        {
            self.add(key.saturating_sub(1)..key, length.words_with_context);
        }
        let listed = [key, key + 1]
            .into_iter()
            .chain(self.sentences.iter().copied())
            .find(|&index| self.is_in_list(index));
        if let Some(index) = listed {
            self.add_list(key, index, length);
        } else if self.kind(key + 1) == Some(Kind::Row) && is_lead_in(text) {
            self.items = self.table_around(key + 1);
            self.add_items(length.words_with_list);
        } else if text.ends_with(':') {
            let mut following = key + 1..self.section.sentences().len();
            following.all(|index| self.add(index..index + 1, length.words_with_context));
        }
    }

    /// Adds the list that has the sentence at `index`: always its lead-in, and its items if they are meant as a whole.
    fn add_list(&mut self, key: usize, index: usize, length: Length) {
        let list = self.list_around(index);
        let Range { start, end } = list;
        let lead_in = self.lead_in(&list);
        self.items = self.items_of(list);
        let has_short_items = self.length_of(start..end) <= SHORT_ITEM_WORDS * self.items.len();
        let has_steps = matches!(self.kind(start), Some(Kind::Step(_)));
        let is_whole = if (start..end).contains(&key) {
            has_short_items || has_steps || lead_in.is_some_and(|lead_in| self.asks_only_of(lead_in, key))
        } else {
            key + 1 == start
        };
        let is_quoted = is_whole || self.sentences.range(start..end).next().is_some();
        if let Some(lead_in) = lead_in.filter(|_| is_quoted) {
            self.add(lead_in..start, usize::MAX);
        }
        // One item in bold would pass for the whole answer.
        if let Some(lead_in) = lead_in.filter(|&lead_in| is_whole && self.asks_only_of(lead_in, key)) {
            self.keys = [lead_in].into();
        }
        if is_whole {
            self.add_items(length.words_with_list);
        } else if let Some(item) = self.items.iter().find(|item| item.contains(&key)).cloned() {
            // An item's first sentence says what the rest of it is about.
            self.add(item.start..item.start + 1, length.words_with_context);
        }
    }

    /// The sentences of the list that has the one at `index`. Each entry of a list of questions and answers is a list.
    fn list_around(&self, index: usize) -> Range<usize> {
        let mut start = index;
        while start > 0 && self.is_in_list(start - 1) {
            start -= 1;
        }
        let end = (index..).find(|&index| !self.is_in_list(index)).unwrap_or(index);
        let is_question = |index: &usize| self.text(*index).ends_with('?');
        if is_question(&start) && !is_question(&end.saturating_sub(1)) {
            let question = (start..=index).rfind(is_question).unwrap_or(start);
            return question..(index + 1..end).find(is_question).unwrap_or(end);
        }
        start..end
    }

    /// Each row of the table that has the row at `index`, but for those that are ruled out.
    fn table_around(&self, index: usize) -> Vec<Range<usize>> {
        let is_row = |index: &usize| self.kind(*index) == Some(Kind::Row);
        let start = (0..index).rev().take_while(is_row).last().unwrap_or(index);
        let matches = &self.section.candidate.matches;
        let rows = (start..)
            .take_while(is_row)
            .filter(|row| matches.get(*row).is_some_and(|found| !found.is_ruled_out));
        rows.map(|row| row..row + 1).collect()
    }

    fn items_of(&self, list: Range<usize>) -> Vec<Range<usize>> {
        let starts = list.clone().filter(|&index| self.kind(index) != Some(Kind::More));
        starts
            .chain([list.end])
            .tuple_windows()
            .map(|(start, end)| start..end)
            .collect()
    }

    fn lead_in(&self, list: &Range<usize>) -> Option<usize> {
        list.start
            .checked_sub(1)
            .filter(|&before| is_lead_in(self.text(before)))
    }

    /// Whether the question has words of a lead-in, and none that choose one item under it.
    fn asks_only_of(&self, lead_in: usize, item: usize) -> bool {
        let candidate = &self.section.candidate;
        let keywords = |index: usize| candidate.matches.get(index).map_or(0, |found| found.keywords);
        keywords(lead_in) != 0 && keywords(item) & !(keywords(lead_in) | candidate.context) == 0
    }

    /// From the first item on, for as long as they fit.
    fn add_items(&mut self, max_words: usize) {
        self.items.clone().into_iter().all(|item| self.add(item, max_words));
    }

    fn add_caption(&mut self, row: usize) {
        let above = (0..row).rev().find(|&index| self.kind(index) != Some(Kind::Row));
        if let Some(caption) = above.filter(|&index| is_lead_in(self.text(index))) {
            self.add(caption..caption + 1, usize::MAX);
        }
    }

    /// Adds all of the sentences or none, and says which.
    fn add(&mut self, indexes: Range<usize>, max_words: usize) -> bool {
        let belongs = |index: &usize| {
            self.section
                .candidate
                .matches
                .get(*index)
                .is_some_and(|found| !found.is_ruled_out)
        };
        let new = indexes
            .filter(|index| !self.sentences.contains(index) && (self.keys.contains(index) || belongs(index)))
            .collect_vec();
        let words = self.words + self.length_of(new.iter().copied());
        let fits = new.is_empty() || words <= max_words;
        if fits {
            self.sentences.extend(new);
            self.words = words;
        }
        fits
    }

    fn length_of(&self, indexes: impl Iterator<Item = usize>) -> usize {
        indexes.map(|index| word_count(self.text(index))).sum()
    }

    fn text(&self, index: usize) -> &'a str {
        self.section
            .sentences()
            .get(index)
            .map_or("", |sentence| &sentence.text)
    }

    fn kind(&self, index: usize) -> Option<Kind> {
        self.section.sentences().get(index).map(|sentence| sentence.kind)
    }

    fn is_in_list(&self, index: usize) -> bool {
        self.in_list.get(index) == Some(&true)
    }

    /// In a list of questions and answers, the entry that has the sentence at `index`. Elsewhere, the whole section.
    fn entry_around(&self, index: usize) -> Range<usize> {
        let count = self.section.sentences().len();
        let is_question = |index: &usize| self.text(*index).ends_with('?');
        match (0..index).rfind(is_question) {
            Some(question) => question..(index + 1..count).find(is_question).unwrap_or(count),
            None => 0..count,
        }
    }
}

/// Whether a sentence that stands just above a list or a table introduces it.
fn is_lead_in(sentence: &str) -> bool {
    !sentence.ends_with(['.', '!', '。']) || words(sentence).iter().any(|word| POINTS_DOWN.has(word))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::answer::{
        testing::{analysis, candidate},
        tuning::SHORT,
    };

    fn section(question: &str, lines: &[&str], shares: &[f32]) -> Section {
        let asked = analysis(question, None);
        Section::new(candidate(lines, &asked), shares.into(), &asked)
    }

    fn quoted(question: &str, lines: &[&str], shares: &[f32]) -> Vec<usize> {
        Quote::new(&section(question, lines, shares), SHORT.answer)
            .sentences
            .into_iter()
            .collect()
    }

    #[test]
    fn a_sentence_that_stands_out_is_quoted_alone_and_a_doubtful_one_with_its_rival() {
        let lines = [
            "Parking is behind the building.",
            "Visitors get three hours.",
            "Staff park all day.",
        ];
        assert_eq!(quoted("", &lines, &[0.1, 0.8, 0.1]), [1]);
        assert_eq!(quoted("", &lines, &[0.1, 0.5, 0.4]), [1, 2]);
    }

    #[test]
    fn a_short_paragraph_is_quoted_whole_and_of_a_long_one_what_goes_on_from_the_key() {
        let short = [
            "Visitors get three hours.",
            "+ On Sundays they get six.",
            "Staff park all day.",
        ];
        assert_eq!(quoted("", &short, &[0.9, 0.05, 0.05]), [0, 1]);
        let long = format!("+ {}", "Lorries unload at the back. ".repeat(15));
        let lines = ["Visitors get three hours.", "+ However, Sundays are free.", &long];
        assert_eq!(quoted("", &lines, &[0.9, 0.05, 0.05]), [0, 1]);
    }

    #[test]
    fn a_sentence_brings_the_one_that_it_refers_to() {
        assert_eq!(
            quoted("", &["A sabbatical is unpaid.", "+ It lasts eight weeks."], &[0.0, 1.0]),
            [0, 1]
        );
    }

    #[test]
    fn an_item_brings_its_list_and_lead_in_and_no_more() {
        let lines = [
            "Welcome.",
            "You may not claim:",
            "- Fines.",
            "+ Nor fees.",
            "- Gifts.",
            "Ask if unsure.",
        ];
        assert_eq!(quoted("", &lines, &[0.0, 0.0, 0.0, 0.0, 1.0, 0.0]), [1, 2, 3, 4]);
        assert_eq!(quoted("", &lines, &[0.0, 1.0, 0.0, 0.0, 0.0, 0.0]), [1, 2, 3, 4]);
    }

    #[test]
    fn a_list_of_questions_and_answers_gives_one_entry_and_a_checklist_stays_whole() {
        let entries = [
            "- Who pays?",
            "- Finance.",
            "- When?",
            "- Monthly.",
            "- How?",
            "- By transfer.",
        ];
        assert_eq!(quoted("", &entries, &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0]), [2, 3]);
        let checklist = ["- Is it locked?", "- Is it dry?", "- Is it lit?"];
        assert_eq!(quoted("", &checklist, &[0.0, 1.0, 0.0]), [0, 1, 2]);
    }

    #[test]
    fn a_list_that_is_too_long_says_how_much_is_left_out() {
        let item = format!("- {}", "word ".repeat(20));
        let section = section(
            "",
            &["Bring these:", &item, &item, &item, &item, &item, &item],
            &[1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
        );
        assert_eq!(
            Quote::new(&section, SHORT.answer).item_count(),
            Some(ItemCount { shown: 4, total: 6 })
        );
    }

    #[test]
    fn all_the_rows_that_fit_are_quoted_under_their_caption_and_no_others() {
        let lines = [
            "Staff",
            "| Name: Ash; Team: Finance",
            "| Name: Birch; Team: Sales",
            "| Name: Cedar; Team: Finance",
        ];
        assert_eq!(
            quoted("Who works in Finance?", &lines, &[0.0, 0.4, 0.3, 0.3]),
            [0, 1, 3]
        );
    }

    #[test]
    fn a_rival_is_left_out_when_it_would_pass_the_word_limit() {
        let long = "word ".repeat(SHORT.answer.words);
        assert_eq!(quoted("", &["Short.", &long], &[0.55, 0.45]), [0]);
    }
}
