//! Regions as a PDF's structure tree gives them. The tree only groups and orders words that the page shows: no text is
//! taken from it, and what it leaves out is laid out by its place.

mod tree;

use std::collections::{BTreeMap, HashMap, HashSet};

use hayro::hayro_syntax::Pdf;
use itertools::Itertools;

use self::tree::{Child, Element, Tree, places};
use super::{
    layout,
    line::{self, Line},
    page::{Drawing, Mark, Page, Word},
    region::{Cell, Content, Region, Role, Row, Table},
};

/// The tree must have this share of a page's text, or the page is laid out without it.
const LEAST_TAGGED: f64 = 0.6;
struct Reader<'a> {
    words: HashMap<(u32, u32), Vec<Word>>,
    drawings: &'a HashMap<u32, Drawing>,
    regions: Vec<Region>,
}

/// In reading order.
pub fn regions(pdf: &Pdf, pages: Vec<Page>) -> Vec<Region> {
    let root = Tree::read(pdf);
    let referred: HashSet<_> = root.iter().flat_map(Element::contents).collect();
    let mut tagged = HashMap::<_, Vec<Word>>::new();
    let mut untagged = Vec::new();
    let mut drawings = HashMap::new();
    for Page {
        number, words, drawing, ..
    } in pages
    {
        let key = |word: &Word| match word.mark {
            Mark::Content(content) => Some((number, content)).filter(|key| referred.contains(key)),
            _ => None,
        };
        let is_sound = words.iter().filter_map(key).count() as f64 >= words.len() as f64 * LEAST_TAGGED;
        let mut rest = Vec::new();
        for word in words {
            match key(&word).filter(|_| is_sound) {
                Some(key) => tagged.entry(key).or_default().push(word),
                None if is_sound && word.mark == Mark::Artifact && number > 1 => {}
                None => rest.push(word),
            }
        }
        untagged.push((number, layout::arrange(rest, &drawing, number)));
        drawings.insert(number, drawing);
    }

    let mut reader = Reader {
        words: tagged,
        drawings: &drawings,
        regions: vec![],
    };
    root.iter().for_each(|root| reader.read(root, Role::Unknown));
    let mut by_page = reader.finish().into_iter().into_group_map_by(|region| region.page);
    let mut all = Vec::new();
    for (page, contents) in untagged {
        let regions = contents.into_iter().map(|content| Region { page, content });
        let tagged = by_page.remove(&page).unwrap_or_default().into_iter();
        all.extend(tagged.merge_by(regions, |tagged, other| {
            tagged.content.area().y0 <= other.content.area().y0
        }));
    }
    all
}

impl Reader<'_> {
    fn take(&mut self, contents: &[(u32, u32)]) -> BTreeMap<u32, Vec<Word>> {
        let mut by_page = BTreeMap::<u32, Vec<Word>>::new();
        for key in contents {
            if let Some(words) = self.words.remove(key) {
                by_page.entry(key.0).or_default().extend(words);
            }
        }
        by_page
    }

    fn read(&mut self, element: &Element, outer: Role) {
        let role = match element.kind.as_str() {
            "Table" if self.read_table(element) => return,
            "TOC" if element.elements().any(|entry| entry.kind == "TOCI") => {
                return drop(self.take(&element.contents()));
            }
            _ if let Some(level) = element.heading_level() => Role::Heading(level),
            "LI" => return self.read_item(element),
            _ if matches!(outer, Role::Heading(_)) => outer,
            "P" | "Caption" | "Note" => Role::Paragraph,
            _ => Role::Unknown,
        };
        let mut own = Vec::new();
        for child in &element.children {
            match child {
                Child::Content(page, number) => own.push((*page, *number)),
                Child::Element(inner) if inner.is_inline(role) => own.extend(inner.contents()),
                Child::Element(inner) => {
                    self.add_text(&std::mem::take(&mut own), role);
                    self.read(inner, role);
                }
            }
        }
        self.add_text(&own, role);
    }

    /// The item's label goes with the first thing in its body, which may be a numbered heading.
    fn read_item(&mut self, item: &Element) {
        let mut own = Vec::new();
        let mut role = Role::Item;
        self.gather_item(item, &mut own, &mut role);
        self.add_text(&own, role);
    }

    fn gather_item(&mut self, element: &Element, own: &mut Vec<(u32, u32)>, role: &mut Role) {
        for child in &element.children {
            match child {
                Child::Content(page, number) => own.push((*page, *number)),
                Child::Element(inner) if matches!(inner.kind.as_str(), "L" | "Table" | "LI") => {
                    self.add_text(&std::mem::take(own), *role);
                    *role = Role::Paragraph;
                    self.read(inner, Role::Unknown);
                }
                Child::Element(inner) => {
                    if let Some(level) = inner.heading_level() {
                        *role = Role::Heading(level);
                    }
                    self.gather_item(inner, own, role);
                    if inner.heading_level().is_some() {
                        self.add_text(&std::mem::take(own), *role);
                        *role = Role::Paragraph;
                    }
                }
            }
        }
    }

    fn add_text(&mut self, contents: &[(u32, u32)], role: Role) {
        for (page, words) in self.take(contents) {
            // A paragraph may go on at the top of the next column.
            let starts_a_column = |before: &Word, word: &Word| {
                word.baseline < before.baseline - 3.0 * word.size && word.area.x0 > before.area.x0
            };
            let columns = words.chunk_by(|before, word| !starts_a_column(before, word));
            let regions = columns.map(|words| Region {
                page,
                content: Content::Text(line::lines(words.to_vec()), role),
            });
            self.regions.extend(regions);
        }
    }

    /// False if it only lays out the page, and so is to be read like any other group.
    fn read_table(&mut self, table: &Element) -> bool {
        let rows = table.table_rows();
        let has_columns = rows.iter().any(|row| row.elements().count() > 1);
        let has_sections =
            rows.len() <= 2 && table.has(&|kind| matches!(kind, "H1" | "H2" | "H3")) && table.has(&|kind| kind == "L");
        if !has_columns || has_sections || table.has(&|kind| kind == "Table") {
            return false;
        }
        table
            .elements()
            .filter(|inner| inner.kind == "Caption")
            .for_each(|caption| self.read(caption, Role::Unknown));
        let Some(places) = places(&rows) else {
            // Its spans aren't stated, so only the page can tell which column a cell is in.
            for (page, words) in self.take(&table.contents()) {
                self.lay_out(words, page);
            }
            return true;
        };
        let mut read: Vec<Row> = vec![Row::default(); rows.len()];
        let mut page = 0;
        for (row, column, cell) in places {
            let by_page = self.take(&cell.contents());
            page = by_page.keys().next().copied().unwrap_or(page);
            let lines: Vec<Line> = by_page.into_values().flat_map(line::lines).collect();
            for row in read.iter_mut().skip(row).take(cell.rows) {
                row.page = row.page.max(page);
                row.cells.push(Cell {
                    column,
                    span: cell.columns,
                    lines: lines.clone(),
                    is_header: cell.kind == "TH",
                });
            }
        }
        read.retain(|row| row.filled().next().is_some());
        read.iter_mut()
            .for_each(|row| row.cells.sort_by_key(|cell| cell.column));
        if let Some(first) = read.first() {
            self.regions.push(Region {
                page: first.page,
                content: Content::Table(Table { rows: read }),
            });
        }
        true
    }

    fn lay_out(&mut self, words: Vec<Word>, page: u32) {
        let contents = self
            .drawings
            .get(&page)
            .map(|drawing| layout::arrange(words, drawing, page));
        self.regions
            .extend(contents.into_iter().flatten().map(|content| Region { page, content }));
    }

    /// Paragraphs with wide gaps in their lines are a table that was typed with tabs, or that the tags missed.
    fn finish(mut self) -> Vec<Region> {
        let has_gaps = |region: &Region| match &region.content {
            Content::Text(lines, Role::Paragraph | Role::Unknown) => {
                lines
                    .iter()
                    .filter(|line| (*line).clone().fragments().len() > 1)
                    .count()
                    * 2
                    >= lines.len()
            }
            _ => false,
        };
        let regions = std::mem::take(&mut self.regions).into_iter();
        for ((page, has_gaps), run) in &regions.chunk_by(|region| (region.page, has_gaps(region))) {
            if has_gaps {
                let lines = run.flat_map(|region| match region.content {
                    Content::Text(lines, _) => lines,
                    Content::Table(_) => vec![],
                });
                self.lay_out(lines.flat_map(|line| line.words).collect(), page);
            } else {
                self.regions.extend(run);
            }
        }
        self.regions
    }
}
