//! Excel 97-2003. The library gives the values; number formats and what is hidden come from the records ([MS-XLS]).

use std::{collections::HashMap, io::Cursor};

use calamine::{Reader, SheetType, SheetVisible, Xls};
use citewell_core::document::{Format, Hold};

use super::sheet::{Display, Font, Sheet, exact};
use crate::{
    Outline,
    compound::{u16_at, u32_at},
    unparsed,
};

const FORMULA: u16 = 0x0006;
const END: u16 = 0x000a;
const FILE_PASSWORD: u16 = 0x002f;
const FONT: u16 = 0x0031;
const COLUMNS: u16 = 0x007d;
const SHEET: u16 = 0x0085;
const PACKED_NUMBERS: u16 = 0x00bd;
const STYLE: u16 = 0x00e0;
const SHARED_TEXT: u16 = 0x00fd;
const NUMBER: u16 = 0x0203;
const ROW: u16 = 0x0208;
const PACKED_NUMBER: u16 = 0x027e;
const FORMAT: u16 = 0x041e;

/// Kind and content of each record, up to the end of the workbook's own part or of one sheet.
fn records(mut stream: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    std::iter::from_fn(move || {
        let kind = u16_at(stream, 0).filter(|&kind| kind != END)?;
        let length = u16_at(stream, 2)?;
        let (content, rest) = stream.get(4..)?.split_at_checked(length.into())?;
        stream = rest;
        Some((kind, content))
    })
}

pub fn is_encrypted(stream: &[u8]) -> bool {
    records(stream).take(4).any(|(kind, _)| kind == FILE_PASSWORD)
}

pub fn read(file: &[u8], stream: &[u8], outline: &mut Outline) -> Result<(), Hold> {
    outline.format = Format::Excel;
    let mut workbook = Xls::new(Cursor::new(file)).map_err(unparsed)?;
    let all = |wanted: u16| {
        records(stream)
            .filter(move |(kind, _)| *kind == wanted)
            .map(|(_, content)| content)
    };
    let format_ids: Vec<_> = all(STYLE).map(|style| u16_at(style, 2)).collect();
    let fonts: Vec<_> = all(FONT).map(font).collect();
    // There is no font number 4.
    let font_of = |style| {
        let number = usize::from(u16_at(style, 0)?);
        *fonts.get(if number > 4 { number - 1 } else { number })?
    };
    let style_fonts: Vec<_> = all(STYLE).map(font_of).collect();
    let codes: HashMap<u16, String> = all(FORMAT).filter_map(format_code).collect();
    let mut display = Display::new(workbook.has_1904_epoch());
    let listed = workbook.sheets_metadata().to_vec().into_iter().zip(all(SHEET));
    let shown = listed
        .filter(|(sheet, _)| sheet.visible == SheetVisible::Visible)
        .enumerate();
    for (index, (entry, record)) in shown.filter(|(_, (sheet, _))| sheet.typ == SheetType::WorkSheet) {
        let mut sheet = Sheet::default();
        let mut styles = HashMap::new();
        for (kind, content) in records(
            u32_at(record, 0)
                .and_then(|start| stream.get(start..))
                .unwrap_or_default(),
        ) {
            note(kind, content, &mut sheet, &mut styles);
        }
        let cells = workbook.worksheet_range(&entry.name).map_err(unparsed)?;
        let (top, left) = cells.start().unwrap_or_default();
        for (row, column, value) in cells.used_cells() {
            let position = (top + row as u32, left + column as u32);
            let id = styles
                .get(&position)
                .and_then(|&style| *format_ids.get(usize::from(style))?);
            sheet.set(
                position,
                display.cell(
                    value,
                    id.map(u32::from),
                    id.and_then(|id| codes.get(&id)).map(String::as_str),
                ),
                exact(value),
                styles
                    .get(&position)
                    .and_then(|&style| *style_fonts.get(usize::from(style))?)
                    .unwrap_or_default(),
            );
        }
        sheet.write(
            index + 1,
            &entry.name,
            &workbook.merge_cells_by_sheet_name(&entry.name).unwrap_or_default(),
            outline,
        );
    }
    Ok(())
}

fn font(record: &[u8]) -> Option<Font> {
    Some(Font {
        is_bold: u16_at(record, 6)? >= 700,
        is_struck: u16_at(record, 2)? & 0x08 != 0,
    })
}

fn format_code(record: &[u8]) -> Option<(u16, String)> {
    let encoding = if record.get(4)? & 1 == 1 {
        encoding_rs::UTF_16LE
    } else {
        encoding_rs::WINDOWS_1252
    };
    Some((
        u16_at(record, 0)?,
        encoding.decode_without_bom_handling(record.get(5..)?).0.into_owned(),
    ))
}

fn note(kind: u16, record: &[u8], sheet: &mut Sheet, styles: &mut HashMap<(u32, u32), u16>) -> Option<()> {
    let first = u32::from(u16_at(record, 0)?);
    let second = u32::from(u16_at(record, 2)?);
    match kind {
        NUMBER | PACKED_NUMBER | FORMULA | SHARED_TEXT => drop(styles.insert((first, second), u16_at(record, 4)?)),
        PACKED_NUMBERS => {
            let cells = (second..).zip(record.get(4..)?.chunks_exact(6));
            styles.extend(cells.filter_map(|(column, cell)| Some(((first, column), u16_at(cell, 0)?))));
        }
        ROW if u16_at(record, 12)? & 0x20 != 0 => drop(sheet.hidden_rows.insert(first)),
        COLUMNS if u16_at(record, 8)? & 1 != 0 || u16_at(record, 4)? < 64 => sheet.hidden_columns.push(first..=second),
        _ => {}
    }
    Some(())
}
