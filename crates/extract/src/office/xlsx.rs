//! Excel workbooks in the zipped format.

use std::{collections::HashMap, io::Cursor};

use calamine::{Data, Dimensions, Reader, Xlsx};
use citewell_core::document::{Hold, Kind};
use quick_xml::events::{BytesStart, Event};
use roxmltree::Node;

use super::{
    package::{Links, Package},
    sheet::{DeclaredTable, Display, Font, Sheet, exact},
    symbols,
};
use crate::{Outline, unparsed, xml};

const MAX_LINKS: usize = 5000;

pub fn read(bytes: &[u8], root: Node, links: &Links, package: &mut Package, outline: &mut Outline) -> Result<(), Hold> {
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unparsed)?;
    let mut display = Display::new(workbook.has_1904_epoch());
    let corrected = without_struck_runs(&package.linked(links, "sharedStrings")?)?;
    let listed = xml::child(root, "sheets")
        .into_iter()
        .flat_map(|sheets| xml::children(sheets, "sheet"));
    let window = outline.is_embedded.then(|| shown_in_host(root));
    let listed = listed
        .enumerate()
        .filter(|(index, _)| window.is_none_or(|(active, _)| *index == active))
        .map(|(_, entry)| entry);
    for (index, entry) in listed
        .filter(|entry| entry.attribute("state").is_none_or(|state| state == "visible"))
        .enumerate()
    {
        let name = entry.attribute("name").unwrap_or_default();
        let Some(path) = xml::link(entry)
            .and_then(|id| links.with_id(id))
            .filter(|path| !path.contains("chartsheets/"))
        else {
            continue;
        };
        let mut sheet = Sheet::default();
        let own_links = package.links(path)?;
        find_hidden_and_links(&package.part(path)?.unwrap_or_default(), &own_links, &mut sheet)?;
        sheet.declared = declared_tables(&own_links, package)?;
        let notes = if window.is_some() {
            vec![]
        } else {
            text_boxes(&package.linked(&own_links, "drawing")?, &sheet)?
        };
        let merged = workbook.merge_cells_by_sheet_name(name).unwrap_or_default();
        let mut cells = workbook.worksheet_cells_reader(name).map_err(unparsed)?;
        while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(unparsed)? {
            let (row, column) = cell.get_position();
            if window
                .and_then(|(_, area)| area)
                .is_some_and(|area| !area.contains(row, column))
            {
                continue;
            }
            let format = cells.styles().get(style).and_then(|style| style.number_format.as_ref());
            let id = format.and_then(|format| format.format_id);
            let code = format.map(|format| format.format_code.as_str());
            let font = cells.styles().get(style).and_then(|style| style.font.as_ref());
            let family = font
                .and_then(|font| font.name.as_deref())
                .filter(|name| name.to_lowercase().contains("dings"));
            let font = font.map_or_else(Font::default, |font| Font {
                is_bold: font.is_bold(),
                is_struck: font.has_strikethrough(),
            });
            let value = Data::from(cell.get_value().clone());
            let text = display.cell(&value, id, code);
            let text = if family.is_some() {
                symbols::shown_text(family, &text)
            } else {
                text
            };
            match corrected.get(text.trim()) {
                Some(kept) => sheet.set(
                    cell.get_position(),
                    kept.clone(),
                    None,
                    Font {
                        is_struck: false,
                        ..font
                    },
                ),
                None => sheet.set(cell.get_position(), text, exact(&value), font),
            }
        }
        sheet.write(index + 1, name, &merged, outline);
        if !notes.is_empty() && outline.page != (index + 1).try_into().ok() {
            outline.fresh_page(index + 1);
            outline.heading(1, name);
        }
        notes.iter().for_each(|note| outline.block(Kind::Paragraph, note));
    }
    Ok(())
}

/// Which sheet an embedded workbook shows, and which of its cells.
fn shown_in_host(workbook: Node) -> (usize, Option<Dimensions>) {
    let active = xml::at(workbook, &["bookViews", "workbookView"]).and_then(|view| view.attribute("activeTab"));
    (
        active.and_then(|tab| tab.parse().ok()).unwrap_or(0),
        xml::child(workbook, "oleSize").and_then(area),
    )
}

/// The paragraphs of a sheet's text boxes and shapes, but for those that are hidden with their cells or by themselves.
fn text_boxes(drawing: &str, sheet: &Sheet) -> Result<Vec<String>, Hold> {
    let drawing = xml::parse(drawing)?;
    let is_hidden = |node: Node| {
        let place = |name| xml::at(node, &["from", name]).and_then(|index| xml::text(index).parse::<u32>().ok());
        let mut properties = node.children().filter_map(|child| xml::child(child, "cNvPr"));
        xml::name(node) == "Fallback"
            || properties.any(|shape| shape.attribute("hidden").is_some_and(xml::is_on))
            || place("row").is_some_and(|row| sheet.hidden_rows.contains(&row))
            || place("col").is_some_and(|column| sheet.hidden_columns.iter().any(|hidden| hidden.contains(&column)))
    };
    let is_struck = |run: &Node| {
        xml::child(*run, "rPr")
            .and_then(|style| style.attribute("strike"))
            .is_some_and(|strike| strike != "noStrike")
    };
    let piece = |run: Node| {
        if xml::name(run) == "br" {
            " ".into()
        } else {
            xml::child(run, "t").map(xml::text).unwrap_or_default()
        }
    };
    let paragraphs = drawing
        .descendants()
        .filter(|node| xml::name(*node) == "p" && !node.ancestors().any(is_hidden));
    Ok(paragraphs
        .map(|paragraph| paragraph.children().filter(|run| !is_struck(run)).map(piece).collect())
        .collect())
}

fn declared_tables(links: &Links, package: &mut Package) -> Result<Vec<DeclaredTable>, Hold> {
    let mut tables = Vec::new();
    for path in links.all_of_kind("table") {
        let Some(part) = package.part(path)? else { continue };
        let part = xml::parse(&part)?;
        let table = part.root_element();
        tables.extend(area(table).map(|area| DeclaredTable {
            area,
            has_header: table.attribute("headerRowCount") != Some("0"),
        }));
    }
    Ok(tables)
}

/// From a `ref` such as `B2:D9`.
fn area(node: Node) -> Option<Dimensions> {
    cells_named(node.attribute("ref")?)
}

fn cells_named(range: &str) -> Option<Dimensions> {
    let cell = |name: &str| {
        let (letters, digits) = name.split_at_checked(name.find(|c: char| c.is_ascii_digit())?)?;
        let column = letters.chars().try_fold(0u32, |column, letter| {
            column.checked_mul(26)?.checked_add(letter.to_digit(36)? - 9)
        })?;
        Some((digits.parse::<u32>().ok()?.checked_sub(1)?, column.checked_sub(1)?))
    };
    let (first, last) = range.split_once(':').unwrap_or((range, range));
    let (start, end) = (cell(first)?, cell(last)?);
    (start.0 <= end.0 && start.1 <= end.1).then_some(Dimensions { start, end })
}

/// Reads the sheet as a stream, since it may have millions of cells.
fn find_hidden_and_links(part: &str, links: &Links, sheet: &mut Sheet) -> Result<(), Hold> {
    let attribute = |element: &BytesStart, name: &str| Some(element.try_get_attribute(name).ok()??.value.into_owned());
    let index = |element: &BytesStart, name: &str| attribute(element, name)?.parse::<u32>().ok()?.checked_sub(1);
    let is_hidden = |element: &BytesStart| {
        let is_squeezed = ["ht", "width"]
            .iter()
            .any(|size| attribute(element, size).is_some_and(|size| size.parse().is_ok_and(|size: f32| size < 0.5)));
        is_squeezed || attribute(element, "hidden").is_some_and(|hidden| xml::is_on(&hidden))
    };
    let mut reader = quick_xml::Reader::from_str(part);
    let mut next_row = 0u32;
    loop {
        match reader.read_event().map_err(unparsed)? {
            Event::Start(element) | Event::Empty(element) => match element.local_name().as_ref() {
                "row" => {
                    let row = index(&element, "r").unwrap_or(next_row);
                    sheet.hidden_rows.extend(is_hidden(&element).then_some(row));
                    next_row = row.saturating_add(1);
                }
                "hyperlink" if sheet.links.len() < MAX_LINKS => {
                    let cell = attribute(&element, "ref").and_then(|range| cells_named(&range));
                    let address = attribute(&element, "r:id").and_then(|id| links.with_id(&id).map(String::from));
                    sheet.links.extend(cell.map(|cell| cell.start).zip(address));
                }
                "col" if is_hidden(&element) => {
                    sheet.hidden_columns.extend(
                        index(&element, "min")
                            .zip(index(&element, "max"))
                            .map(|(min, max)| min..=max),
                    );
                }
                _ => {}
            },
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

/// For each shared text that is struck through in part: the whole of it, and what is left.
fn without_struck_runs(shared_strings: &str) -> Result<HashMap<String, String>, Hold> {
    let mut corrected = HashMap::new();
    // Most workbooks have no struck text, and the shared strings can be slow to parse.
    if !shared_strings.contains("strike") {
        return Ok(corrected);
    }
    let text = |run: Node| xml::child(run, "t").map(xml::text).unwrap_or_default();
    let is_struck = |run: &Node| xml::switch(*run, &["rPr", "strike"]) == Some(true);
    for string in xml::children(xml::parse(shared_strings)?.root_element(), "si") {
        let runs = || xml::children(string, "r");
        if runs().any(|run| is_struck(&run)) {
            let whole: String = runs().map(text).collect();
            corrected.insert(
                whole.trim().to_owned(),
                runs().filter(|run| !is_struck(run)).map(text).collect(),
            );
        }
    }
    Ok(corrected)
}
