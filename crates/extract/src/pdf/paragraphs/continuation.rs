//! Joins a paragraph to the one that it goes on from.

use citewell_core::text;
use itertools::Itertools;

use super::{Block, Paragraph, ends_sentence};
use crate::pdf::{markers, region::Role};

/// Words with which neither a heading nor a paragraph ends.
const OPEN_ENDS: [&str; 10] = ["the", "a", "an", "of", "for", "and", "or", "to", "with", "&"];

/// A sentence may go on in the next column or on the next page, and some programs tag each line by itself.
pub fn add(blocks: &mut Vec<Block>, mut next: Paragraph) {
    const MOST_FOOTNOTES: usize = 10;
    let is_footnote = |block: &&mut Block| {
        block.paragraph().is_some_and(|note| {
            (note.page < next.page || next.text().starts_with(char::is_lowercase))
                && note.style.size + 1 < next.style.size
        })
    };
    let before = blocks
        .iter_mut()
        .rev()
        .take(MOST_FOOTNOTES)
        .find(|block| !is_footnote(block));
    if let Some(Block::Text(last)) = before
        && next.goes_on_from(last)
    {
        // What follows the sentence is cited by its own page.
        let lines = if last.page == next.page {
            std::mem::take(&mut next.lines)
        } else {
            next.take_first_sentence()
        };
        if let Role::Heading(_) = next.role
            && !matches!(last.role, Role::Heading(_))
        {
            last.role = next.role;
        }
        if last.text().split(' ').count() == 1 {
            last.style = next.style;
        }
        last.style.is_bold &= next.style.is_bold;
        last.ends_full = next.ends_full;
        last.baselines.1 = next.baselines.1;
        last.lines.extend(lines);
        last.links.extend(next.links.iter().cloned());
        next.role = Role::Paragraph;
    }
    if !next.lines.is_empty() {
        blocks.push(Block::Text(next));
    }
}

impl Paragraph {
    fn goes_on_from(&self, last: &Self) -> bool {
        let Some((end, start)) = last.lines.last().zip(self.lines.first()) else {
            return false;
        };
        let first_word = start.split(' ').next().unwrap_or_default();
        let is_heading = |paragraph: &Self| matches!(paragraph.role, Role::Heading(_));
        if markers::is_marker(first_word) {
            return false;
        }
        if last.lines.len() == 1 && markers::is_marker(end) {
            return last.page == self.page;
        }
        if ends_sentence(end) || last.style.size != self.style.size || is_heading(last) != is_heading(self) {
            return false;
        }
        let is_on_a_new_page = last.page < self.page;
        let last_word = end.rsplit(' ').next().unwrap_or_default();
        let leading = (self.baselines.0 - last.baselines.1) / f64::from(self.style.size) * 2.0;
        let is_just_below = last.page == self.page && (0.8..1.4).contains(&leading);
        let ends_openly = OPEN_ENDS.contains(&last_word) && (is_heading(last) || last.ends_full || is_just_below);
        if is_heading(last) && last.role == self.role && is_just_below {
            return true;
        }
        let runs_on = first_word.starts_with(char::is_lowercase) && end.split(' ').count() > 2;
        let is_the_rest = is_on_a_new_page && last.style.is_bold == self.style.is_bold
            || self.lines.len() == 1 && start.ends_with('.') && start.split(' ').count() <= 4;
        let is_cut = ends_openly || (last.ends_full && is_the_rest);
        if self.role == Role::Item {
            is_on_a_new_page && runs_on
        } else {
            runs_on || is_cut
        }
    }

    fn take_first_sentence(&mut self) -> Vec<String> {
        let first = text::sentences(&self.text()).into_iter().next().unwrap_or_default();
        let mut words = first.split(' ').count();
        let mut taken = Vec::new();
        while words > 0 && !self.lines.is_empty() {
            let line = self.lines.remove(0);
            let pieces = line.split(' ').collect_vec();
            let (own, rest) = pieces.split_at(words.min(pieces.len()));
            words -= own.len();
            taken.push(own.join(" "));
            self.lines
                .splice(..0, Some(rest.join(" ")).filter(|rest| !rest.is_empty()));
        }
        taken
    }
}
