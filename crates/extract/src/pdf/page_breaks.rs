//! What happens where one page ends and the next begins: running headers and footers, and tables that go on.

use citewell_core::text;
use itertools::Itertools;

/// Removes a line that stands at the top or foot of most pages, the same but for the page's number.
pub fn remove_running_lines(pages: &mut [String]) {
    const EDGE: usize = 2;
    let edges = |number: usize, page: &str| {
        let lines = page
            .lines()
            .enumerate()
            .filter(|(_, line)| !line.trim().is_empty())
            .collect_vec();
        let at_edge = lines.iter().take(EDGE).chain(lines.iter().rev().take(EDGE));
        let may_run = at_edge.filter(|(_, line)| line.len() < 160 && !line.starts_with('|'));
        let shape = |line: &str| {
            let tokens = text::tokens(line).into_iter().map(|token| token.text).collect_vec();
            let is_folio = |token: &&String| token.parse().is_ok_and(|figure: usize| figure.abs_diff(number) <= 2);
            // A sentence that differs only in a figure is content, as on a run of similar forms.
            let is_sentence = line.trim_end().ends_with('.')
                || (line.starts_with('#') && tokens.first().is_none_or(|first| first != "page"));
            tokens.iter().filter(|token| is_sentence || !is_folio(token)).join(" ")
        };
        may_run.map(|(index, line)| (*index, shape(line))).collect_vec()
    };
    let found = (1..)
        .zip(pages.iter())
        .map(|(number, page)| edges(number, page))
        .collect_vec();
    let counts = found
        .iter()
        .flat_map(|lines| lines.iter().map(|(_, shape)| shape).unique())
        .counts();
    let enough = (pages.len() / 2 + 1).max(2);
    for (number, (page, lines)) in pages.iter_mut().zip(&found).enumerate() {
        // A chapter's own header runs over only some of the pages.
        let runs = |index: usize, line: &str| {
            let enough = if line.starts_with('#') || line.trim_end().ends_with('.') {
                enough
            } else {
                enough.min(3)
            };
            lines
                .iter()
                .any(|(at, shape)| *at == index && counts.get(shape).is_some_and(|&count| count >= enough))
        };
        // On the first page it may be the document's own title.
        let is_title = |line: &str| number == 0 && line.starts_with('#') && !line.to_lowercase().contains("# page ");
        *page = page
            .lines()
            .enumerate()
            .filter(|(index, line)| !runs(*index, line) || is_title(line))
            .map(|(_, line)| line)
            .join("\n");
    }
}

/// Gives a table that goes on from the page before its header again, or its first row would be taken for one.
pub fn continue_tables(pages: &mut [String]) {
    let is_row = |line: &&str| line.starts_with('|');
    let mut open: Option<(String, String)> = None;
    for page in pages {
        let mut lines = page.lines().map(str::trim).filter(|line| !line.is_empty());
        if let (Some((header, rule)), Some((first, own_rule))) = (&open, lines.next_tuple())
            && is_row(&first)
            && first != header
            && own_rule.matches('|').count() == rule.matches('|').count()
        {
            *page = format!(
                "{header}\n{rule}\n{}",
                page.trim_start().replacen(&format!("{own_rule}\n"), "", 1)
            );
        }
        let last_table = page
            .trim_end()
            .lines()
            .rev()
            .take_while(is_row)
            .map(String::from)
            .collect_vec();
        open = last_table.into_iter().rev().next_tuple();
    }
}
