//! A region's lines as paragraphs.

mod breaks;
mod continuation;

use citewell_core::document::Link;
use itertools::Itertools;

use self::{
    breaks::{Column, usual_leading},
    continuation::add,
};
use super::{
    line::Line,
    markers,
    page::Colour,
    region::{Content, Region, Role, Table},
};

pub enum Block {
    Text(Paragraph),
    Table(Table),
}

pub struct Paragraph {
    pub page: u32,
    pub lines: Vec<String>,
    pub links: Vec<Link>,
    pub role: Role,
    pub style: Style,
    /// Its last line reaches the right of its column.
    ends_full: bool,
    /// Those of its first and its last line.
    baselines: (f64, f64),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Style {
    /// In half points. None is known for a scan.
    pub size: u32,
    pub is_bold: bool,
    pub colour: Option<Colour>,
}

impl Style {
    pub fn of(lines: &[Line]) -> Self {
        let size = lines.iter().map(|line| line.size).fold(f64::MAX, f64::min);
        Self {
            size: (size * 2.0).round() as u32,
            is_bold: lines.iter().all(Line::is_bold),
            colour: lines.iter().map(Line::colour).all_equal_value().ok().flatten(),
        }
    }
}

impl Block {
    pub fn page(&self) -> u32 {
        match self {
            Self::Text(paragraph) => paragraph.page,
            Self::Table(table) => table.rows.first().map_or(0, |row| row.page),
        }
    }

    pub fn paragraph(&self) -> Option<&Paragraph> {
        match self {
            Self::Text(paragraph) => Some(paragraph),
            Self::Table(_) => None,
        }
    }
}

impl Paragraph {
    fn new(lines: &[Line], role: Role, page: u32) -> Self {
        Self {
            page,
            lines: lines.iter().map(Line::text).collect(),
            links: lines.iter().flat_map(Line::links).collect(),
            role,
            ends_full: false,
            baselines: (
                lines.first().map_or(0.0, |line| line.baseline),
                lines.last().map_or(0.0, |line| line.baseline),
            ),
            style: Style::of(lines),
        }
    }

    pub fn text(&self) -> String {
        self.lines.join(" ")
    }
}

pub fn ends_sentence(text: &str) -> bool {
    text.trim_end_matches(['"', '”', '’', ')'])
        .ends_with(['.', '!', '?', ':', ';', '。'])
}

pub fn blocks(regions: Vec<Region>) -> Vec<Block> {
    let leading = usual_leading(&regions);
    let mut blocks = Vec::new();
    for Region { page, content } in regions {
        match content {
            Content::Table(table) => blocks.push(Block::Table(table)),
            Content::Text(lines, role) => {
                let column = Column::new(&lines, role, leading);
                for (index, lines) in column.paragraphs().into_iter().enumerate() {
                    let role = if index > 0 && role == Role::Item {
                        Role::Paragraph
                    } else {
                        role
                    };
                    let ends_full = lines.last().is_some_and(|last| column.is_filled_by(last));
                    add(
                        &mut blocks,
                        Paragraph {
                            ends_full,
                            ..Paragraph::new(lines, role, page)
                        },
                    );
                }
            }
        }
    }
    blocks
}

/// The paragraphs of what OCR found on a page.
pub fn recognised(text: &str, page: u32) -> Vec<Block> {
    let mut paragraphs: Vec<Vec<String>> = Vec::new();
    for line in text.lines().map(str::trim) {
        if paragraphs.is_empty() || line.is_empty() || markers::item(line).is_some() {
            paragraphs.push(vec![]);
        }
        paragraphs
            .last_mut()
            .into_iter()
            .filter(|_| !line.is_empty())
            .for_each(|lines| lines.push(line.to_owned()));
    }
    let paragraph = |lines| {
        Block::Text(Paragraph {
            page,
            lines,
            links: vec![],
            role: Role::Paragraph,
            style: Style::default(),
            baselines: (0.0, 0.0),
            ends_full: false,
        })
    };
    paragraphs
        .into_iter()
        .filter(|lines| !lines.is_empty())
        .map(paragraph)
        .collect()
}
