//! Word and PowerPoint 97-2003. The library leaves out hidden and deleted text, and flags the rest that isn't seen.

use std::io::Cursor;

use citewell_core::document::{Format, Hold, Kind};
use itertools::Itertools;
use office_oxide::{
    Document, DocumentFormat,
    ir::{Element, InlineContent, List, Table, TextSpan, VerticalAlign},
};

use super::{colour::Colour, symbols};
use crate::{
    BLACKED_OUT, Outline, damaged,
    table::{self, Header, Row},
    unparsed,
};

/// `word_stream` is the `WordDocument` stream, in a Word file.
pub fn read(bytes: &[u8], word_stream: Option<&[u8]>, outline: &mut Outline) -> Result<(), Hold> {
    let format = if word_stream.is_some() {
        Format::Word
    } else {
        Format::PowerPoint
    };
    outline.format = format;
    let kind = if format == Format::Word {
        DocumentFormat::Doc
    } else {
        DocumentFormat::Ppt
    };
    let document = Document::from_reader(Cursor::new(bytes.to_vec()), kind)
        .map_err(unparsed)?
        .to_ir();
    // After a warning, the library may have kept text whose formatting it couldn't read.
    if document.metadata.text_truncated || !document.metadata.warnings.is_empty() {
        return Err(damaged(
            "not all of its formatting can be read, so hidden text can't be told apart",
        ));
    }
    let mut elements = document.sections.iter().flat_map(|section| &section.elements);
    if word_stream.is_some_and(has_black_shading)
        && elements.any(|element| text(element, Some(Colour::BLACK.0)).contains(BLACKED_OUT))
    {
        return Err(damaged(
            "it has black text and black shading, so words may be blacked out: save it as .docx",
        ));
    }
    outline.stated_author = document.metadata.author;
    outline.stated_saved = document.metadata.modified;
    outline.stated_title = document.metadata.title.filter(|_| format == Format::Word);
    for (number, section) in (1..).zip(&document.sections).filter(|(_, section)| !section.hidden) {
        if format == Format::PowerPoint {
            outline.fresh_page(number);
        }
        write(&section.elements, outline);
    }
    Ok(())
}

/// The library doesn't say which text is shaded. These are the shading properties of [MS-DOC].
fn has_black_shading(stream: &[u8]) -> bool {
    const SHADING_BYTES: usize = 10;
    let is_black = |colour: [u8; 3]| Colour(colour).is_like(Colour::BLACK);
    let is_black_shading = |shading: &[u8]| match *shading {
        // The solid pattern shows the first colour, which is black unless it is set. Others show the second, if it is set.
        [red, green, blue, _, _, _, _, _, 1, 0] | [_, _, _, _, red, green, blue, 0, _, 0] => {
            is_black([red, green, blue])
        }
        _ => false,
    };
    (0..stream.len()).any(|offset| match stream.get(offset..) {
        // sprmCShd, sprmPShd, and the forms of sprmTDefTableShd, which have a shading for each cell of a row.
        Some(
            [0x71, 0xca, length, rest @ ..]
            | [0x4d, 0xc6, length, rest @ ..]
            | [0x12 | 0x16 | 0x0c | 0x70..=0x72, 0xd6, length, rest @ ..],
        ) => rest
            .get(..usize::from(*length))
            .filter(|shadings| shadings.len() % SHADING_BYTES == 0)
            .is_some_and(|shadings| shadings.chunks(SHADING_BYTES).any(is_black_shading)),
        _ => false,
    })
}

fn write(elements: &[Element], outline: &mut Outline) {
    for element in elements {
        match element {
            Element::Heading(heading) => {
                outline.heading(heading.level, &line(&heading.content, heading.background_color))
            }
            Element::Paragraph(_) => outline.block(Kind::Paragraph, &text(element, None)),
            Element::List(list) => write_list(list, outline),
            Element::Table(table) => write_table(table, outline),
            Element::TextBox(text_box) => write(&text_box.content, outline),
            // The library gives comments as notes with an author.
            Element::Footnote(note) if note.author.is_none() => write(&note.content, outline),
            _ => {}
        }
    }
}

/// The numbers that Word shows aren't known here, and a wrong one is worse than none.
fn write_list(list: &List, outline: &mut Outline) {
    for item in &list.items {
        outline.block(
            Kind::Bullet,
            &item.content.iter().map(|element| text(element, None)).join(" "),
        );
        if let Some(nested) = &item.nested {
            write_list(nested, outline);
        }
    }
}

fn write_table(table: &Table, outline: &mut Outline) {
    let mut grid = table::Spans::default();
    let mut rows: Vec<Row> = Vec::new();
    for row in &table.rows {
        let cells = row.cells.iter().map(|cell| table::SpanningCell {
            text: cell
                .content
                .iter()
                .map(|element| text(element, cell.background_color))
                .join(" "),
            is_bold: cell.content.iter().all(is_bold),
            columns: cell.col_span as usize,
            rows: cell.row_span as usize,
        });
        rows.push(grid.next_row(cells));
    }
    let is_marked = table.rows.first().is_some_and(|row| row.repeat_as_header);
    table::write(&rows, if is_marked { Header::Marked } else { Header::Unknown }, outline);
}

fn is_bold(element: &Element) -> bool {
    let Element::Paragraph(paragraph) = element else {
        return false;
    };
    paragraph
        .content
        .iter()
        .all(|part| !matches!(part, InlineContent::Text(span) if !span.bold && !span.text.trim().is_empty()))
}

/// All the visible text inside, on one line.
fn text(element: &Element, backdrop: Option<[u8; 3]>) -> String {
    let of_all = |elements: &[Element]| elements.iter().map(|element| text(element, backdrop)).join(" ");
    match element {
        Element::Heading(heading) => line(&heading.content, heading.background_color.or(backdrop)),
        Element::Paragraph(paragraph) => line(&paragraph.content, paragraph.background_color.or(backdrop)),
        Element::List(list) => list_text(list, backdrop),
        Element::TextBox(text_box) => of_all(&text_box.content),
        Element::Footnote(note) if note.author.is_none() => of_all(&note.content),
        Element::Table(table) => table
            .rows
            .iter()
            .flat_map(|row| &row.cells)
            .map(|cell| of_all(&cell.content))
            .join(" "),
        _ => String::new(),
    }
}

fn list_text(list: &List, backdrop: Option<[u8; 3]>) -> String {
    let mut parts = Vec::new();
    for item in &list.items {
        parts.extend(item.content.iter().map(|element| text(element, backdrop)));
        parts.extend(item.nested.as_ref().map(|nested| list_text(nested, backdrop)));
    }
    parts.join(" ")
}

fn line(content: &[InlineContent], backdrop: Option<[u8; 3]>) -> String {
    let shown = |part: &InlineContent| match part {
        InlineContent::Text(span) => shown(span, backdrop),
        InlineContent::LineBreak => " ".into(),
        _ => String::new(),
    };
    content.iter().map(shown).collect()
}

fn shown(span: &TextSpan, backdrop: Option<[u8; 3]>) -> String {
    let ink = span.color.map(Colour).or(span.highlight.map(|_| Colour::BLACK));
    if span.strikethrough {
        String::new()
    } else if ink
        .zip(span.highlight.or(backdrop))
        .is_some_and(|(ink, backdrop)| ink.is_like(Colour(backdrop)))
    {
        BLACKED_OUT.into()
    } else if matches!(span.vertical_align, Some(VerticalAlign::Superscript)) && span.text.starts_with(char::is_numeric)
    {
        format!("^{}", span.text)
    } else {
        symbols::with_private_signs(span.font_name.as_deref(), &span.text)
    }
}
