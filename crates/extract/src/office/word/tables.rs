//! Word's tables, and those that are typed with tabs.

use itertools::Itertools;
use roxmltree::Node;

use super::{BodyWalker, FORCED_BREAK, Gathered, NATURAL_BREAK, is_unseen};
use crate::{
    table::{self, Header, Nested, Row},
    xml,
};

/// A table with a single row or column only lays out the page, so it is read as ordinary text.
pub fn is_a_grid(table: Node) -> bool {
    let rows = rows(table);
    rows.len() > 1 && rows.iter().any(|(_, cells)| cells.len() > 1)
}

impl<'a> BodyWalker<'a, '_> {
    pub(super) fn table(&mut self, table: Node<'a, 'a>) {
        if !is_a_grid(table) {
            return self.blocks(table);
        }
        let mut asides = Vec::new();
        let (rows, header) = self.grid(table, &mut asides);
        table::write(&rows, header, self.outline);
        asides.into_iter().for_each(|aside| self.blocks(aside));
    }

    pub(super) fn tabbed_table(&mut self, paragraphs: impl Iterator<Item = Node<'a, 'a>>) {
        let mut rows = Vec::new();
        let mut asides = Vec::new();
        for paragraph in paragraphs {
            let mut found = Gathered::default();
            self.gather(paragraph, paragraph, &mut found);
            found.text.chars().for_each(|mark| self.turn_page(mark));
            self.page_has_text = true;
            let cells = found.text.split('\t').filter(|cell| !cell.trim().is_empty());
            let mut row =
                Row::new(cells.enumerate().map(|(column, text)| (column, 1, text))).with_bold(|_| !found.has_plain_run);
            row.page = self.outline.page;
            row.links = found.links;
            rows.push(row);
            asides.append(&mut found.asides);
        }
        table::write(&rows, Header::Unlikely, self.outline);
        asides.into_iter().for_each(|aside| self.blocks(aside));
    }

    fn grid(&mut self, table: Node<'a, 'a>, asides: &mut Vec<Node<'a, 'a>>) -> (Vec<Row>, Header) {
        let rows = rows(table);
        let mut read = Vec::<Row>::new();
        for (row, cells) in &rows {
            let mut nested = Vec::new();
            let mut links = Vec::new();
            let number = |node, path: &[&'static str]| {
                xml::value(node, path)
                    .and_then(|count| count.parse::<u8>().ok())
                    .map(usize::from)
            };
            let mut column = number(*row, &["trPr", "gridBefore"]).unwrap_or(0);
            let mut texts = Vec::new();
            let mut bold = Vec::new();
            for cell in cells {
                let mut found = Gathered::default();
                self.gather(*cell, *cell, &mut found);
                if xml::at(*cell, &["tcPr", "vMerge"]).is_some()
                    && xml::value(*cell, &["tcPr", "vMerge"]) != Some("restart")
                {
                    found.text = read
                        .last()
                        .and_then(|above| above.get(column))
                        .unwrap_or_default()
                        .to_owned();
                }
                asides.append(&mut found.asides);
                links.append(&mut found.links);
                for table in found.tables {
                    let (rows, header) = self.grid(table, asides);
                    nested.push(Nested { column, rows, header });
                }
                bold.extend((!found.has_plain_run).then_some(column));
                let span = number(*cell, &["tcPr", "gridSpan"]).unwrap_or(1).max(1);
                texts.push((column, span, found.text));
                column += span;
            }
            if texts
                .iter()
                .any(|(.., text)| text.contains([NATURAL_BREAK, FORCED_BREAK]))
            {
                self.turn_page(NATURAL_BREAK);
            }
            self.page_has_text = true;
            let mut row = Row::new(texts).with_bold(|column| bold.contains(&column));
            row.page = self.outline.page;
            row.links = links;
            row.nested = nested;
            read.push(row);
        }
        let is_marked = rows
            .first()
            .is_some_and(|(first, _)| xml::switch(*first, &["trPr", "tblHeader"]) == Some(true));
        let look = xml::at(table, &["tblPr", "tblLook"]).and_then(|look| xml::attribute(look, "firstRow"));
        let header = match look {
            _ if is_marked => Header::Marked,
            Some(has_header) if !xml::is_on(has_header) => Header::Unlikely,
            _ => Header::Unknown,
        };
        (read, header)
    }
}

/// Each with its cells.
fn rows<'a>(table: Node<'a, 'a>) -> Vec<(Node<'a, 'a>, Vec<Node<'a, 'a>>)> {
    parts(table, "tr")
        .into_iter()
        .filter(|row| !is_unseen(*row))
        .map(|row| (row, parts(row, "tc")))
        .collect_vec()
}

/// A table's rows or a row's cells, which content controls may wrap.
fn parts<'a>(parent: Node<'a, 'a>, wanted: &'static str) -> Vec<Node<'a, 'a>> {
    let unwrapped = |child: Node<'a, 'a>| match xml::name(child) {
        name if name == wanted => vec![child],
        "sdt" | "sdtContent" | "customXml" => parts(child, wanted),
        _ => vec![],
    };
    parent.children().flat_map(unwrapped).collect()
}
