//! The statements that differ between two versions of a text.

use std::collections::{BTreeSet, HashSet};

use citewell_core::{
    document::{Passage, last_heading},
    text::{self, Language},
};
use itertools::Itertools;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::answer::{
    figures::{SMALLEST_IN_WORDS, in_digits},
    reply::report::{Change, Edit, Run},
    word_lists as lists,
};

/// With more that differ, the two are different documents, and a diff would take the square of that.
const MOST_DIFFERENT: usize = 4000;
/// Two statements are one that was changed if they have this share of their words in common.
const ALIKE: f32 = 0.5;
/// A shorter statement, such as "Limit: 50", means something else under another heading.
const WORDS_THAT_STAND_ALONE: usize = 6;
/// How many unchanged words are kept on each side of those that differ.
const CONTEXT_WORDS: usize = 9;
pub const LONGEST_STATEMENT: usize = 300;
/// A wide row may differ in every cell.
const MOST_RUNS: usize = 20;

pub struct Difference {
    pub change: Change,
    pub has_other_figures: bool,
    /// Its heading and all of its words, from both versions.
    pub text: String,
}

struct Statement<'a> {
    text: &'a str,
    heading: Option<&'a str>,
    /// Its folded words, so that case, punctuation and layout make no difference.
    plain: String,
}

/// In the order of the later version, with what was removed last. Nothing if too much differs.
pub fn differences(earlier: &[Passage], later: &[Passage], language: Language) -> Option<Vec<Difference>> {
    let (old, new) = (statements(earlier), statements(later));
    let (removed, added) = unmatched(&old, &new)?;
    let (old_text, new_text) = (whole_text(earlier), whole_text(later));
    // One format ends a sentence where another doesn't, so a statement may stand in the other version as a part.
    let stands_in = |text: &str, statement: &Statement| text.contains(&statement.plain);
    let mut pairs = pairs(&removed, &added);
    let mut found = Vec::new();
    for (index, after) in added.iter().enumerate() {
        let before = pairs
            .iter()
            .find(|(_, own)| *own == index)
            .and_then(|(before, _)| removed.get(*before));
        let is_in_both = |before: &Statement| {
            let has_moved = before.heading.map(without_number) != after.heading.map(without_number);
            let is_cut_elsewhere = before.plain.contains(&after.plain) || after.plain.contains(&before.plain);
            (has_moved || is_cut_elsewhere) && stands_in(&old_text, after) && stands_in(&new_text, before)
        };
        match before {
            Some(before) if is_in_both(before) => {}
            Some(before) => found.push(changed(before, after, language)),
            None if stands_in(&old_text, after) => {}
            None => found.push(alone(after, Edit::Added)),
        }
    }
    pairs.sort_unstable();
    let is_gone = |(index, before): &(usize, &&Statement)| {
        pairs.binary_search_by_key(index, |pair| pair.0).is_err() && !stands_in(&new_text, before)
    };
    found.extend(
        removed
            .iter()
            .enumerate()
            .filter(is_gone)
            .map(|(_, before)| alone(before, Edit::Removed)),
    );
    let has_headings = |passages: &[Passage]| passages.iter().any(|passage| passage.heading.is_some());
    if has_headings(earlier) && has_headings(later) {
        found.extend(sections_only_in(later, &old_text, Edit::SectionAdded));
        found.extend(sections_only_in(earlier, &new_text, Edit::SectionRemoved));
    }
    Some(found)
}

fn plain(text: &str) -> String {
    // Leading zeros make no difference: "02" is "2".
    let unpadded = |word: String| word.parse::<u8>().map_or(word, |number| number.to_string());
    let words = text::tokens(&text.to_lowercase())
        .into_iter()
        .map(|token| unpadded(token.text));
    let is_negative = |word: &&str| {
        word.strip_prefix(['-', '−'])
            .is_some_and(|rest| rest.starts_with(char::is_numeric))
    };
    let minuses = text.split(' ').filter(is_negative).map(|_| '-');
    let signs: String = text
        .chars()
        .filter(|c| "$€£%<>≤≥".contains(*c))
        .chain(minuses)
        .collect();
    format!(
        " {} ",
        words.chain(Some(signs).filter(|signs| !signs.is_empty())).format(" ")
    )
}

fn statements(passages: &[Passage]) -> Vec<Statement<'_>> {
    let all = passages
        .iter()
        .flat_map(|passage| passage.sentences.iter().map(move |sentence| (passage, sentence)));
    all.map(|(passage, sentence)| Statement {
        text: &sentence.text,
        heading: own_heading(passage),
        plain: plain(&sentence.text),
    })
    .collect()
}

fn own_heading(passage: &Passage) -> Option<&str> {
    passage.heading.as_deref().map(last_heading)
}

fn whole_text(passages: &[Passage]) -> String {
    let sections = passages.chunk_by(|a, b| a.heading == b.heading).flat_map(|section| {
        let heading = section.first().and_then(|first| first.heading.as_deref());
        heading.into_iter().chain(
            section
                .iter()
                .flat_map(|passage| &passage.sentences)
                .map(|sentence| sentence.text.as_str()),
        )
    });
    sections.map(plain).join("").replace("  ", " ")
}

type Statements<'a, 'p> = Vec<&'a Statement<'p>>;

/// Those that the diff finds only in the earlier and only in the later version, without those that only moved.
fn unmatched<'a, 'p>(
    old: &'a [Statement<'p>],
    new: &'a [Statement<'p>],
) -> Option<(Statements<'a, 'p>, Statements<'a, 'p>)> {
    let key = |statement: &'a Statement<'p>| {
        // The same figure under another heading is another rule.
        let has_figure = statement.plain.contains(|c: char| c.is_ascii_digit());
        let stands_alone = statement.plain.matches(' ').count() > WORDS_THAT_STAND_ALONE && !has_figure;
        (
            statement.plain.as_str(),
            statement.heading.filter(|_| !stands_alone).map(without_number),
        )
    };
    let [in_old, in_new] = [old, new].map(|all| all.iter().map(key).collect::<HashSet<_>>());
    if in_old.symmetric_difference(&in_new).count() > MOST_DIFFERENT {
        return None;
    }
    let [old_lines, new_lines] = [old, new].map(|all| all.iter().map(key).collect_vec());
    let (mut removed, mut added) = (Vec::new(), Vec::new());
    for operation in capture_diff_slices(Algorithm::Patience, &old_lines, &new_lines) {
        if operation.tag() != DiffTag::Equal {
            removed.extend(
                old.get(operation.old_range())?
                    .iter()
                    .filter(|statement| !in_new.contains(&key(statement))),
            );
            added.extend(
                new.get(operation.new_range())?
                    .iter()
                    .filter(|statement| !in_old.contains(&key(statement))),
            );
        }
    }
    (removed.len() + added.len() <= MOST_DIFFERENT).then_some((removed, added))
}

/// Sections are numbered anew when one is added.
fn without_number(heading: &str) -> &str {
    heading.trim_start_matches(|c: char| !c.is_alphabetic())
}

/// The indexes of each removed statement and the added one that took its place, the most alike first.
fn pairs(removed: &[&Statement], added: &[&Statement]) -> Vec<(usize, usize)> {
    let [old, new] = [removed, added].map(|all| {
        all.iter()
            .map(|statement| statement.plain.split_whitespace().collect::<BTreeSet<_>>())
            .collect_vec()
    });
    let likeness = |(before, after): (usize, usize)| {
        let (old, new) = (old.get(before)?, new.get(after)?);
        let share = 2.0 * old.intersection(new).count() as f32 / (old.len() + new.len()).max(1) as f32;
        let is_in_place =
            removed.get(before)?.heading.map(without_number) == added.get(after)?.heading.map(without_number);
        let is_short = old.len() < WORDS_THAT_STAND_ALONE;
        (share >= ALIKE && (is_in_place || !is_short)).then_some((is_in_place, share, before, after))
    };
    let alike = (0..old.len()).cartesian_product(0..new.len()).filter_map(likeness);
    let (mut taken_old, mut taken_new) = (HashSet::new(), HashSet::new());
    let mut pairs = Vec::new();
    for (.., before, after) in alike.sorted_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1))) {
        if !taken_old.contains(&before) && !taken_new.contains(&after) {
            taken_old.insert(before);
            taken_new.insert(after);
            pairs.push((before, after));
        }
    }
    pairs
}

fn changed(before: &Statement, after: &Statement, language: Language) -> Difference {
    let [old, new] = [before, after].map(|statement| statement.text.split(' ').collect_vec());
    let [old_keys, new_keys] = [&old, &new].map(|words| words.iter().map(|word| plain(word)).collect_vec());
    let (mut old_differs, mut new_differs) = (vec![false; old.len()], vec![false; new.len()]);
    let figures = |keys: Option<&[String]>| {
        let words = in_digits(&keys.unwrap_or_default().concat(), language, SMALLEST_IN_WORDS);
        let figures = words
            .split(' ')
            .filter(|word| word.starts_with(|c: char| c.is_ascii_digit()));
        figures.map(String::from).collect_vec()
    };
    let mut has_other_figures = false;
    for operation in capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys) {
        let (tag, old_range, new_range) = operation.as_tag_tuple();
        let (was, is) = (
            figures(old_keys.get(old_range.clone())),
            figures(new_keys.get(new_range.clone())),
        );
        // A lone digit before a statement numbers a footnote or a clause.
        let is_its_number = old_range == (0..1) && old.get(1).is_some_and(|next| next.starts_with(char::is_uppercase));
        let before = old_keys.get(old_range.start.wrapping_sub(1));
        let is_a_reference = before.is_some_and(|word| lists::BEFORE_A_REFERENCE.has(word.trim()));
        has_other_figures |= was != is && !was.is_empty() && !is.is_empty() && !is_its_number && !is_a_reference;
        old_differs
            .get_mut(old_range)
            .unwrap_or_default()
            .fill(tag != DiffTag::Equal);
        new_differs
            .get_mut(new_range)
            .unwrap_or_default()
            .fill(tag != DiffTag::Equal);
    }
    Difference {
        has_other_figures,
        text: format!("{}: {} {}", after.heading.unwrap_or_default(), before.text, after.text),
        change: Change {
            heading: after.heading.map(String::from),
            edit: Edit::Changed {
                before: runs(&old, &old_differs),
                after: runs(&new, &new_differs),
            },
        },
    }
}

/// A long stretch that is the same in both is cut.
fn runs(words: &[&str], differs: &[bool]) -> Vec<Run> {
    let mut runs = Vec::new();
    let mut done = 0;
    for (differs, run) in &words.iter().zip(differs).chunk_by(|(_, differs)| **differs) {
        let run = run.map(|(word, _)| *word).collect_vec();
        let start = || run.iter().take(CONTEXT_WORDS).join(" ");
        let end = || run.iter().tail(CONTEXT_WORDS).join(" ");
        let is_last = done + run.len() == words.len();
        let text = match done {
            _ if differs || run.len() <= CONTEXT_WORDS * 2 => text::shorten(&run.join(" "), LONGEST_STATEMENT),
            0 => format!("… {}", end()),
            _ if is_last => format!("{} …", start()),
            _ => format!("{} … {}", start(), end()),
        };
        done += run.len();
        runs.push(Run { text, differs });
    }
    if runs.len() > MOST_RUNS {
        runs.truncate(MOST_RUNS);
        runs.push(Run {
            text: "…".into(),
            differs: false,
        });
    }
    runs
}

fn alone(statement: &Statement, edit: fn(String) -> Edit) -> Difference {
    Difference {
        change: Change {
            heading: statement.heading.map(String::from),
            edit: edit(text::shorten(statement.text, LONGEST_STATEMENT)),
        },
        has_other_figures: false,
        text: format!("{}: {}", statement.heading.unwrap_or_default(), statement.text),
    }
}

fn sections_only_in(passages: &[Passage], other_text: &str, edit: fn(String) -> Edit) -> Vec<Difference> {
    let headings = passages.iter().filter_map(own_heading).map(without_number).unique();
    let section = |heading: &str| Difference {
        change: Change {
            heading: None,
            edit: edit(heading.to_owned()),
        },
        has_other_figures: false,
        text: heading.to_owned(),
    };
    headings
        .filter(|heading| !heading.is_empty() && !other_text.contains(&plain(heading)))
        .map(section)
        .collect()
}

#[cfg(test)]
mod tests {
    use citewell_core::document::{Kind, Sentence};

    use super::*;

    fn changed_under(earlier: &[(&str, &str)], later: &[(&str, &str)]) -> Vec<String> {
        let passage = |(heading, text): &(&str, &str)| Passage {
            heading: Some((*heading).into()),
            sentences: vec![Sentence {
                kind: Kind::Paragraph,
                text: (*text).into(),
                links: vec![],
            }],
            ..Passage::default()
        };
        let [earlier, later] = [earlier, later].map(|all| all.iter().map(passage).collect_vec());
        let found = differences(&earlier, &later, Language::English).unwrap();
        found.into_iter().filter_map(|one| one.change.heading).collect()
    }

    #[test]
    fn a_figure_that_also_stands_elsewhere_has_still_changed() {
        let [few, many] = [
            "Staff get 25 days of paid leave each year.",
            "Staff get 30 days of paid leave each year.",
        ];
        let earlier = [("Norway", few), ("Poland", many), ("Spain", few)];
        assert_eq!(
            changed_under(&earlier, &[earlier[0], earlier[1], ("Spain", many)]),
            ["Spain"]
        );
        let swapped = changed_under(
            &[("Taxi", "Limit: 50"), ("Hotel", "Limit: 90")],
            &[("Taxi", "Limit: 90"), ("Hotel", "Limit: 50")],
        );
        assert_eq!(swapped, ["Taxi", "Hotel"]);
        assert_eq!(
            changed_under(&[("Store", "Keep it at -18 °C.")], &[("Store", "Keep it at 18 °C.")]),
            ["Store"]
        );
    }

    #[test]
    fn case_numbering_and_order_are_no_changes() {
        let earlier = [("1 Pay", "It is paid on 02/21 of each year."), ("2 Help", "CONTACT US")];
        let later = [
            ("1 Help", "Contact us"),
            ("2 Wages", "It is paid on 2/21 of each year."),
        ];
        assert_eq!(changed_under(&earlier, &later), [""; 0]);
    }
}
