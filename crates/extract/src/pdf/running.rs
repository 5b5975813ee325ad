//! Headers and footers: lines that stand in one place on many pages, the same but for the page's number.

use std::collections::{HashMap, HashSet};

use citewell_core::text;
use itertools::Itertools;

use super::{
    line::{self, Line},
    page::{Mark, Page},
};

/// A header or a footer has at most this many lines.
const MOST_LINES: usize = 5;
/// The share of a page's height, at its top and at its foot, in which nothing else is usual.
const MARGIN: f64 = 0.1;
/// In points, how far a line may stray from page to page.
const SAME_PLACE: f64 = 3.0;

/// A line at the top or the foot of a page.
struct Edge {
    line: Line,
    /// The line's parts between wide gaps.
    fragments: Vec<Line>,
    /// Its size and text, in each way that one of its figures may be counting pages.
    shapes: Vec<String>,
    /// From the nearer end of the page.
    distance: f64,
    is_at_top: bool,
    is_in_margin: bool,
    /// In ems, to the next line towards the middle of the page.
    gap: f64,
}

/// Removes them, and gives the text of each once, without any that counts pages. The first page keeps its header, which
/// may be the document's title.
pub fn remove(pages: &mut [Page]) -> Vec<String> {
    let edges = pages.iter().map(edges).collect_vec();
    let mut places = HashMap::<(bool, &str), Vec<f64>>::new();
    for edge in edges.iter().flatten().flatten() {
        edge.shapes
            .iter()
            .for_each(|shape| places.entry((edge.is_at_top, shape)).or_default().push(edge.distance));
    }
    places
        .values_mut()
        .for_each(|distances| distances.sort_by(f64::total_cmp));
    // A chapter's own header runs over only some of the pages.
    let most = (pages.len() / 2 + 1).max(2);
    let repeats = |shape: &String, edge: &Edge| {
        let all = places
            .get(&(edge.is_at_top, shape.as_str()))
            .map_or(&[][..], Vec::as_slice);
        let up_to = |distance: f64| all.partition_point(|other| *other < distance);
        let count = up_to(edge.distance + SAME_PLACE) - up_to(edge.distance - SAME_PLACE);
        count >= if edge.is_in_margin { most.min(3) } else { most }
    };
    let counts_pages = |edge: &Edge| {
        let text = edge.line.text();
        // A row of a table may have a figure that happens to rise with the page.
        let has_counter = (edge.gap > 0.7
            || text.to_lowercase().contains("page")
            || (edge.is_in_margin && edge.fragments.len() == 2))
            && edge.shapes.iter().skip(1).any(|shape| repeats(shape, edge))
            && (edge.is_in_margin || !text.ends_with('.'));
        (has_counter && (edge.is_in_margin || edge.line.words.len() <= 4))
            || (edge.is_in_margin && has_page_number(&edge.fragments))
    };
    let runs = |edge: &&Edge| {
        let is_artifact = edge.is_in_margin && edge.line.words.iter().all(|word| word.mark == Mark::Artifact);
        is_artifact || counts_pages(edge) || edge.shapes.first().is_some_and(|shape| repeats(shape, edge))
    };

    // A footer may lack its number on the pages that come before the first.
    let counting = edges
        .iter()
        .flatten()
        .flatten()
        .filter(|edge| edge.is_in_margin && counts_pages(edge));
    let beside_numbers: HashSet<_> = counting.flat_map(|edge| &edge.fragments).map(Line::text).collect();
    let runs = |edge: &&Edge| {
        runs(edge) || (edge.is_in_margin && !edge.is_at_top && beside_numbers.contains(&edge.line.text()))
    };

    let mut texts = Vec::new();
    for (page, sides) in pages.iter_mut().zip(&edges) {
        let mut removed = HashSet::new();
        for side in sides {
            let mut running = side.iter().take_while(runs).collect_vec();
            // A table's header repeats too, but has its rows close under it.
            while running
                .pop_if(|last| !counts_pages(last) && !last.is_apart_from_body())
                .is_some()
            {}
            for edge in running {
                if counts_pages(edge) || !(edge.is_at_top && page.number == 1) {
                    removed.extend(edge.line.words.iter().map(|word| word.order));
                    texts.extend(edge.fragments.iter().map(Line::text));
                }
            }
        }
        page.words.retain(|word| !removed.contains(&word.order));
    }
    texts.into_iter().unique().collect()
}

impl Edge {
    fn is_apart_from_body(&self) -> bool {
        let is_a_row = self.fragments.len() > 1;
        self.gap > if is_a_row { 1.6 } else { 0.7 }
            && (self.is_in_margin || !self.line.last_word().ends_with(['.', ':']))
    }
}

/// The lines at the top and at the foot, each from the outermost.
fn edges(page: &Page) -> [Vec<Edge>; 2] {
    let lines = line::lines(page.words.iter().filter(|word| !word.is_sideways).cloned().collect());
    let side = |ordered: Vec<&Line>, end: f64| {
        let inner = ordered.iter().skip(1).map(Some).chain([None]);
        let edge = |(line, inner): (&&Line, Option<&&Line>)| {
            let distance = (line.baseline - end).abs();
            Edge {
                shapes: shapes(line, page.number),
                distance,
                is_at_top: end == page.area.y0,
                is_in_margin: distance < page.area.height() * MARGIN,
                gap: inner.map_or(f64::MAX, |inner| {
                    ((inner.baseline - line.baseline).abs() - inner.size) / line.size
                }),
                line: (*line).clone(),
                fragments: (*line).clone().fragments(),
            }
        };
        ordered.iter().zip(inner).take(MOST_LINES).map(edge).collect_vec()
    };
    [
        side(lines.iter().collect(), page.area.y0),
        side(lines.iter().rev().collect(), page.area.y1),
    ]
}

/// The line as it is comes first. Its parts are sorted, since they may swap sides from page to page.
fn shapes(line: &Line, page: u32) -> Vec<String> {
    const MOST_FIGURES: usize = 6;
    let tokens = text::tokens(&line.text())
        .into_iter()
        .map(|token| token.text)
        .collect_vec();
    let shape = |tokens: &[String]| format!("{:.0} {}", line.size, tokens.iter().sorted().join(" "));
    let counting = tokens.iter().enumerate().filter_map(|(index, token)| {
        let offset = token.parse::<i64>().ok()?.checked_sub(page.into())?;
        let mut tokens = tokens.clone();
        *tokens.get_mut(index)? = format!("#{offset}");
        Some(shape(&tokens))
    });
    [shape(&tokens)]
        .into_iter()
        .chain(counting.take(MOST_FIGURES).unique())
        .collect()
}

fn has_page_number(parts: &[Line]) -> bool {
    parts
        .iter()
        .any(|part| is_page_number(&part.text()) && (parts.len() == 1 || part.first_word().len() > 3))
}

/// As in "7", "iv", "Page 1 of 1" and "1 / 2".
fn is_page_number(line: &str) -> bool {
    const WORDS: [&str; 8] = ["page", "of", "seite", "von", "pagina", "de", "sur", "p"];
    let is_number = |word: &str| {
        word.len() <= 3
            && (word.bytes().all(|byte| byte.is_ascii_digit()) || word.bytes().all(|byte| b"ivx".contains(&byte)))
    };
    let words = text::tokens(line)
        .into_iter()
        .map(|token| token.text)
        .filter(|word| !WORDS.contains(&word.as_str()))
        .collect_vec();
    (1..=2).contains(&words.len()) && words.iter().all(|word| is_number(word))
}
