//! In every format, each value keeps what it belongs to.

use citewell_extract::extract;
use itertools::Itertools;

use crate::fixtures::{NAMESPACES, custom_properties, links, paragraph, pdf, word, zip};

/// Rows are lines and cells are parted by `|`. A cell that starts with `*` is bold, with `~` struck through, and with `^`
/// in Wingdings.
pub fn cells(grid: &str) -> Vec<Vec<(usize, &str)>> {
    let style = |cell: &str| {
        ['*', '~', '^']
            .iter()
            .position(|mark| cell.starts_with(*mark))
            .map_or(0, |index| index + 1)
    };
    grid.lines()
        .map(|line| {
            line.split('|')
                .map(|cell| (style(cell), cell.trim_start_matches(['*', '~', '^'])))
                .collect()
        })
        .collect()
}

pub fn as_xlsx(grid: &str) -> Vec<u8> {
    workbook(grid, "", &[])
}

/// `settings` go into the workbook's main part.
pub fn workbook(grid: &str, settings: &str, others: &[(&str, String)]) -> Vec<u8> {
    let cell = |(style, text): &(usize, &str)| format!(r#"<c s="{style}" t="inlineStr"><is><t>{text}</t></is></c>"#);
    let rows = cells(grid)
        .iter()
        .map(|row| format!("<row>{}</row>", row.iter().map(cell).join("")))
        .join("");
    let styles = r#"<styleSheet><fonts><font></font><font><b/></font><font><strike/></font><font><name val="Wingdings"/></font></fonts>
        <cellXfs><xf fontId="0"/><xf fontId="1" applyFont="1"/><xf fontId="2" applyFont="1"/><xf fontId="3" applyFont="1"/></cellXfs></styleSheet>"#;
    let parts = [
        ("_rels/.rels", links(&[("officeDocument", "xl/workbook.xml")])),
        (
            "xl/workbook.xml",
            format!(
                r#"<workbook {NAMESPACES}><sheets><sheet name="A" sheetId="1" r:id="worksheets/a.xml"/></sheets>{settings}</workbook>"#
            ),
        ),
        (
            "xl/_rels/workbook.xml.rels",
            links(&[("worksheet", "worksheets/a.xml")]),
        ),
        ("xl/styles.xml", styles.into()),
        (
            "xl/worksheets/a.xml",
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ),
    ];
    zip(&[&parts, others].concat())
}

pub fn as_docx(grid: &str) -> Vec<u8> {
    let cell = |(style, text): &(usize, &str)| {
        format!(
            "<w:tc><w:p><w:r><w:rPr>{}</w:rPr><w:t>{text}</w:t></w:r></w:p></w:tc>",
            ["", "<w:b/>", "<w:strike/>"][*style]
        )
    };
    let rows = cells(grid)
        .iter()
        .map(|row| format!("<w:tr>{}</w:tr>", row.iter().map(cell).join("")))
        .join("");
    word(&format!("<w:tbl>{rows}</w:tbl>"), &[])
}

pub fn as_html(grid: &str) -> Vec<u8> {
    let opening = [
        "<span>",
        "<b>",
        "<span style='text-decoration: underline line-through'>",
    ];
    let cell = |(style, text): &(usize, &str)| format!("<td>{}{text}</td>", opening[*style]);
    format!(
        "<table>{}</table>",
        cells(grid)
            .iter()
            .map(|row| format!("<tr>{}", row.iter().map(cell).join("")))
            .join("")
    )
    .into()
}

pub fn text(name: &str, bytes: &[u8]) -> String {
    extract(name, bytes)
        .sections
        .iter()
        .map(|section| section.text())
        .join("\n")
}

#[test]
fn the_same_grid_reads_the_same_in_every_format() {
    let cases = [
        (
            "*Room|*Seats\n*Ground floor\nOak|8\n*Attic\nOak|4\nTotal|12",
            "Ground floor; Room: Oak; Seats: 8\nAttic; Room: Oak; Seats: 4\nRoom: Total; Seats: 12",
        ),
        (
            "Room|Seats|Screen\nOak|8|Yes\nElm\nAsh|4|No",
            "Room: Oak; Seats: 8; Screen: Yes\nElm\nRoom: Ash; Seats: 4; Screen: No",
        ),
        (
            "*Author|Kim|*Issued|May\n*Checker|Lee|*State|Final",
            "Author: Kim\nIssued: May\nChecker: Lee\nState: Final",
        ),
        (
            "*Tool|*Keeper\nDrill|Kim\n\n*Van|*Driver\nBlue|Lee",
            "Tool: Drill; Keeper: Kim\nVan: Blue; Driver: Lee",
        ),
        (
            "*Parcel|*2|*5|*10\nLocal|£3|£6|£9",
            "Parcel: Local; 2: £3; 5: £6; 10: £9",
        ),
        ("Local|3|6|9\nAbroad|8|12|20", "Local; 3; 6; 9\nAbroad; 8; 12; 20"),
        (
            "*Item|*Seller|*Off\n~Ink|~Old Co|~5%\nInk|New Co|9%",
            "Item: Ink; Seller: New Co; Off: 9%",
        ),
    ];
    for (grid, expected) in cases {
        for (name, bytes) in [
            ("a.xlsx", as_xlsx(grid)),
            ("a.docx", as_docx(grid)),
            ("a.html", as_html(grid)),
        ] {
            assert_eq!(text(name, &bytes), expected, "{name}");
        }
    }
}

#[test]
fn a_csv_header_may_have_two_levels() {
    let read = text("a.csv", b"Room,Seats,\nName,Fixed,Loose\nOak,8,2\nElm,4,0");
    assert!(
        read.starts_with("Room, Name: Oak; Seats, Fixed: 8; Seats, Loose: 2\n"),
        "{read}"
    );
}

#[test]
fn tables_side_by_side_are_read_apart_and_a_spacer_column_parts_nothing() {
    let apart = as_xlsx("*Tool|*Keeper||*Van|*Driver\nDrill|Kim||Blue|Lee\nSaw|Ash");
    assert_eq!(
        text("a.xlsx", &apart),
        "Tool: Drill; Keeper: Kim\nTool: Saw; Keeper: Ash\nVan: Blue; Driver: Lee"
    );
    let spaced = as_xlsx("*Tool|*Keeper||*Bought|*Lost\nDrill|Kim||3|1\nSaw|Ash");
    assert!(text("a.xlsx", &spaced).starts_with("Tool: Drill; Keeper: Kim; Bought: 3; Lost: 1"));
}

#[test]
fn a_pdf_cell_that_is_merged_down_belongs_to_each_row_beside_it() {
    let rows = [
        ["Site", "Door", "Code"],
        ["North", "Front", "11"],
        ["", "Back", "12"],
        ["South", "Front", "21"],
        ["", "Back", "22"],
    ];
    let mut page = "Each door has a code.) Tj ET ".to_owned();
    for (place, row) in (0..).zip(rows) {
        let top = 700 - place * 20;
        page += &format!("{} {top} m 370 {top} l S ", if row[0].is_empty() { 170 } else { 70 });
        for (left, text) in [75, 175, 275].into_iter().zip(row) {
            page += &format!("BT /F1 11 Tf {left} {} Td ({text}) Tj ET ", top - 14);
        }
    }
    page += &[70, 170, 270, 370].map(|x| format!("{x} 700 m {x} 600 l S ")).concat();
    let read = text("a.pdf", &pdf(&[&(page + "70 600 m 370 600 l S BT (")], None));
    assert!(
        read.contains("Site: North; Door: Back; Code: 12\nSite: South; Door: Front; Code: 21"),
        "{read}"
    );
}

fn text_of(name: &str, bytes: &[u8]) -> String {
    extract(name, bytes)
        .sections
        .iter()
        .map(|section| section.text())
        .join("\n")
        .trim()
        .to_owned()
}

#[test]
fn declared_tables_are_read_as_declared_even_where_they_touch() {
    let table = |area: &str, headers: u8| format!(r#"<table ref="{area}" headerRowCount="{headers}"/>"#);
    let tables = [
        (
            "xl/worksheets/_rels/a.xml.rels",
            links(&[("table", "1.xml"), ("table", "2.xml"), ("table", "3.xml")]),
        ),
        ("xl/worksheets/1.xml", table("A2:B3", 1)),
        ("xl/worksheets/2.xml", table("C2:D3", 1)),
        ("xl/worksheets/3.xml", table("A4:C5", 0)),
    ];
    let grid = "Sites\nCity|Manager|Grade|2026\nOslo|Ada|Junior|40\nLisbon|Open|Daily\nPorto|Closed|Never";
    assert_eq!(
        text_of("a.xlsx", &workbook(grid, "", &tables)),
        "Sites\nCity: Oslo; Manager: Ada\nGrade: Junior; 2026: 40\nLisbon; Open; Daily\nPorto; Closed; Never"
    );
}

#[test]
fn an_embedded_file_gives_what_the_page_shows_of_it() {
    let host = |embedding: &str, name: &str, file: Vec<u8>| {
        let body = format!("{}{embedding}{}", paragraph("Before."), paragraph("After."));
        let document = format!("<w:document {NAMESPACES}><w:body>{body}</w:body></w:document>");
        zip(&[
            ("word/document.xml", document.into_bytes()),
            ("word/_rels/document.xml.rels", links(&[("package", name)]).into_bytes()),
            (&format!("word/{name}"), file),
        ])
    };
    let object = |aspect: &str| {
        format!(r#"<w:p><w:r><w:object><OLEObject DrawAspect="{aspect}" r:id="b.xlsx"/></w:object></w:r></w:p>"#)
    };
    let rates = |others| workbook("*City|*Rate|*Margin\nOslo|140|9", r#"<oleSize ref="A1:B2"/>"#, others);
    let shown = host(&object("Content"), "b.xlsx", rates(&[]));
    assert_eq!(text_of("a.docx", &shown), "Before.\nCity: Oslo; Rate: 140\nAfter.");
    let inserted = host(r#"<w:altChunk r:id="b.html"/>"#, "b.html", b"<p>Inserted.</p>".to_vec());
    assert_eq!(text_of("a.docx", &inserted), "Before.\nInserted.\nAfter.");

    let label = [custom_properties(crate::fixtures::TENANT, uuid::Uuid::max())];
    for left_out in [
        host(&object("Icon"), "b.xlsx", rates(&[])),
        host(&object("Content"), "b.xlsx", rates(&label)),
    ] {
        assert_eq!(text_of("a.docx", &left_out), "Before.\nAfter.");
        assert_eq!(extract("a.docx", &left_out).unread, ["an embedded object (page 1)"]);
    }
}
