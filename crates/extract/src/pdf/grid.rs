//! Ruled tables with cells that are merged down. The library joins all the rows beside such a cell into one.

use itertools::Itertools;
use pdf_inspector::TextItem;

use super::{geometry::Area, paint::THICKEST_RULE};

/// A page with more is a drawing.
const MAX_RULES: usize = 3000;
const MAX_CELLS: usize = 3000;

/// Replaces each such table in a page's Markdown with one that has a row between every two rules.
pub fn split_merged_rows(mut page: String, rules: &[Area], items: &[TextItem]) -> String {
    if rules.len() > MAX_RULES || !page.contains('|') {
        return page;
    }
    let (upright, level): (Vec<Area>, Vec<Area>) =
        rules.iter().partition(|rule| rule.right - rule.left < THICKEST_RULE);
    for columns in one_above_the_other(upright) {
        let Some(table) = read(&columns, &level, items) else {
            continue;
        };
        let lines = page.lines().collect_vec();
        let has_same_words =
            |run: &&[&str]| run.iter().all(|line| line.starts_with('|')) && words(&run.join(" ")) == table.words;
        if let Some(run) = lines
            .chunk_by(|a, b| a.starts_with('|') == b.starts_with('|'))
            .find(has_same_words)
        {
            page = page.replacen(&run.join("\n"), &table.markdown, 1);
        }
    }
    page
}

struct Table {
    markdown: String,
    words: Vec<String>,
}

/// A text's words, sorted, to tell whether two readings are of the same table.
fn words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(String::from)
        .sorted()
        .collect()
}

/// The upright rules of each table.
fn one_above_the_other(mut upright: Vec<Area>) -> Vec<Vec<Area>> {
    upright.sort_by(|a, b| a.bottom.total_cmp(&b.bottom));
    let mut tables: Vec<Vec<Area>> = Vec::new();
    let mut top = f32::MIN;
    for rule in upright {
        match tables.last_mut().filter(|_| rule.bottom < top + THICKEST_RULE) {
            Some(table) => table.push(rule),
            None => tables.push(vec![rule]),
        }
        top = top.max(rule.top);
    }
    tables
}

fn distinct(places: impl Iterator<Item = f32>) -> Vec<f32> {
    places
        .sorted_by(f32::total_cmp)
        .dedup_by(|a, b| b - a < THICKEST_RULE)
        .collect()
}

/// Nothing unless some cell is merged down, and all the text lies inside single columns.
fn read(upright: &[Area], level: &[Area], items: &[TextItem]) -> Option<Table> {
    let bounds = Area::around(
        upright
            .iter()
            .flat_map(|rule| [(rule.left, rule.bottom), (rule.right, rule.top)]),
    );
    let level = level
        .iter()
        .filter(|rule| (bounds.bottom - THICKEST_RULE..bounds.top + THICKEST_RULE).contains(&rule.bottom))
        .collect_vec();
    let columns = distinct(upright.iter().map(|rule| rule.left));
    let mut rows = distinct(level.iter().map(|rule| rule.bottom));
    rows.reverse();
    if columns.len() < 3 || rows.len() < 4 || columns.len() * rows.len() > MAX_CELLS {
        return None;
    }
    let mut cells = vec![Vec::new(); rows.len() - 1];
    let mut all_text = String::new();
    let mut is_merged = false;
    for (&left, &right) in columns.iter().tuple_windows() {
        let is_ruled = |y: f32| {
            level.iter().any(|rule| {
                (rule.bottom - y).abs() < THICKEST_RULE && (rule.left..rule.right).contains(&left.midpoint(right))
            })
        };
        let edges = rows
            .iter()
            .enumerate()
            .filter(|(index, y)| *index == 0 || *index == rows.len() - 1 || is_ruled(**y));
        for ((first, &top), (end, &bottom)) in edges.tuple_windows() {
            let inside = items
                .iter()
                .filter(|item| (left..right).contains(&item.x) && (bottom..top).contains(&item.y))
                .collect_vec();
            if inside.iter().any(|item| item.x + item.width > right + THICKEST_RULE) {
                return None;
            }
            let in_order = inside
                .iter()
                .sorted_by(|a, b| b.y.round().total_cmp(&a.y.round()).then(a.x.total_cmp(&b.x)));
            let text = in_order.map(|item| item.text.trim()).join(" ").replace('|', "\\|");
            all_text.extend([" ", &text]);
            is_merged |= end - first > 1;
            cells
                .get_mut(first..end)?
                .iter_mut()
                .for_each(|row| row.push(text.clone()));
        }
    }
    let mut lines = cells.iter().map(|row| format!("|{}|", row.join("|"))).collect_vec();
    lines.insert(1, format!("|{}", "---|".repeat(columns.len() - 1)));
    is_merged.then(|| Table {
        markdown: lines.join("\n"),
        words: words(&all_text),
    })
}
