//! A part of a page that is read in one piece.

use hayro::kurbo::Rect;

use super::line::Line;

pub struct Region {
    pub page: u32,
    pub content: Content,
}

pub enum Content {
    /// Lines of one column, from the top.
    Text(Vec<Line>, Role),
    Table(Table),
}

/// What the file's tags say of some text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// Nothing: it may be any number of paragraphs, items and headings.
    Unknown,
    Paragraph,
    Item,
    /// Level 1 is the highest, and 0 is the document's title.
    Heading(u8),
}

#[derive(Clone, Default)]
pub struct Table {
    pub rows: Vec<Row>,
}

#[derive(Clone, Default)]
pub struct Row {
    pub page: u32,
    /// From the left. A cell that spans rows is in each of them.
    pub cells: Vec<Cell>,
}

#[derive(Clone)]
pub struct Cell {
    pub column: usize,
    pub span: usize,
    pub lines: Vec<Line>,
    /// The tags say so.
    pub is_header: bool,
}

impl Table {
    pub fn columns(&self) -> usize {
        self.rows.iter().map(Row::columns).max().unwrap_or_default()
    }

    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.rows.iter().flat_map(Row::lines)
    }

    pub fn area(&self) -> Rect {
        bounds(self.lines())
    }
}

impl Row {
    pub fn columns(&self) -> usize {
        self.cells.last().map_or(0, |cell| cell.column + cell.span)
    }

    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.cells.iter().flat_map(|cell| &cell.lines)
    }

    /// It has several cells with text, all in bold.
    pub fn is_bold(&self) -> bool {
        self.filled().count() > 1 && self.lines().all(Line::is_bold)
    }

    pub fn filled(&self) -> impl Iterator<Item = &Cell> {
        self.cells.iter().filter(|cell| !cell.lines.is_empty())
    }
}

impl Content {
    pub fn area(&self) -> Rect {
        match self {
            Self::Text(lines, _) => bounds(lines),
            Self::Table(table) => table.area(),
        }
    }
}

pub fn bounds<'a>(lines: impl IntoIterator<Item = &'a Line>) -> Rect {
    lines
        .into_iter()
        .map(|line| line.area)
        .reduce(|a, b| a.union(b))
        .unwrap_or_default()
}
