//! Tables of many shapes: every value keeps its own headers, or gets none.

use citewell_extract::extract;
use itertools::Itertools;
use proptest::{prelude::*, test_runner::RngSeed};

use crate::{
    fixtures::{NAMESPACES, drawn, links, paragraph, pdf, text_at, word, zip},
    tables::{as_docx, as_html, as_xlsx, cells, text, workbook},
};

const CAPTIONS: [&str; 10] = [
    "Site", "Keeper", "Limit", "Code", "Grade", "Van", "Driver", "Fee", "Term", "Desk",
];

/// One table. Each value is found nowhere else, and says by its letter which caption is its own.
#[derive(Clone, Debug)]
struct Shape {
    /// For each column, whether it has figures. The first has names.
    figures: Vec<bool>,
    rows: usize,
    /// Whether the header is bold. Absent if there is none.
    header: Option<bool>,
    /// Which cells after the first column are empty, as bits.
    holes: u64,
}

fn shape() -> impl Strategy<Value = Shape> {
    let holes = (any::<u64>(), any::<u64>(), any::<u64>()).prop_map(|(a, b, c)| a & b & c);
    (
        prop::collection::vec(any::<bool>(), 0..4),
        2..9usize,
        any::<Option<bool>>(),
        holes,
    )
        .prop_map(|(more, rows, header, holes)| Shape {
            // With only words and nothing in bold, not even a person can tell a header from a row.
            figures: [false, true].into_iter().chain(more).collect(),
            rows,
            header,
            holes,
        })
}

impl Shape {
    /// `first` is the index of its first caption.
    fn grid(&self, first: usize) -> String {
        let value = |row: usize, column: usize| match (first + column, self.figures[column]) {
            _ if column > 1 && self.holes >> (row * 5 + column) & 1 == 1 => String::new(),
            (caption, true) => format!("{}{row}7", caption + 10),
            (caption, false) => format!("{}a{}o Ltd", letter(caption).to_ascii_uppercase(), letter(row)),
        };
        let header = self.header.map(|is_bold| {
            let captions = CAPTIONS[first..first + self.figures.len()].iter();
            captions
                .map(|caption| format!("{}{caption}", if is_bold { "*" } else { "" }))
                .join("|")
        });
        let rows = (0..self.rows).map(|row| (0..self.figures.len()).map(|column| value(row, column)).join("|"));
        header.into_iter().chain(rows).join("\n")
    }
}

fn letter(index: usize) -> char {
    char::from(b'a' + index as u8)
}

fn own_caption(value: &str) -> &'static str {
    let index = value
        .get(..2)
        .unwrap()
        .parse::<usize>()
        .map_or_else(|_| usize::from(value.as_bytes()[0] - b'A'), |number| number - 10);
    CAPTIONS[index]
}

fn as_pdf(grid: &str, has_rules: bool) -> Vec<u8> {
    let mut page = String::new();
    for (index, row) in cells(grid).iter().enumerate().filter(|(_, row)| row.len() > 1) {
        let top = 100 + index * 18;
        for (column, (style, text)) in row.iter().enumerate() {
            page += &text_at(64 + column * 95, top + 13, 10, &format!("{}{text}", ["", "*"][*style]));
            if has_rules {
                page += &format!("{} {} 95 18 re S ", 60 + column * 95, 842 - top - 18);
            }
        }
    }
    pdf(&[&drawn(&page)], None)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 200, ..ProptestConfig::default() })]

    #[test]
    fn every_value_keeps_its_own_headers_or_gets_none(upper in shape(), lower in prop::option::of(shape())) {
        // A table with no header, under another, reads as more of that one.
        let lower = lower.filter(|lower| lower.header.is_some());
        let grid = [upper.grid(0)].into_iter().chain(lower.as_ref().map(|lower| lower.grid(5))).join("\n\n");
        let csv = grid.replace('*', "").replace('|', ",").replace("\n\n", "\n,\n");
        for (name, bytes) in [
            ("a.xlsx", as_xlsx(&grid)),
            ("a.docx", as_docx(&grid)),
            ("a.html", as_html(&grid)),
            ("a.csv", csv.into_bytes()),
            ("ruled.pdf", as_pdf(&grid, true)),
            ("plain.pdf", as_pdf(&grid, false)),
        ] {
            let read = text(name, &bytes);
            let values = grid.split(['|', '\n']).filter(|cell| !cell.is_empty() && !CAPTIONS.contains(&cell.trim_start_matches('*')));
            for value in values {
                let part = read.split(['\n', ';']).map(str::trim).find(|part| part.split(": ").any(|piece| piece == value));
                prop_assert!(part.is_some(), "{name} lost {value}:\n{grid}\n\n{read}");
                let caption = part.unwrap().strip_suffix(value).and_then(|rest| rest.strip_suffix(": "));
                // In two columns with no header, a row's first cell is the caption of its second.
                let is_its_row = |caption: &str| grid.lines().any(|row| row.starts_with(&format!("{caption}|{value}")));
                prop_assert!(caption.is_none_or(|caption| caption == own_caption(value) || is_its_row(caption)), "{name}: {value}\n{grid}\n\n{read}");
                let is_in_upper = CAPTIONS[..5].contains(&own_caption(value));
                if upper.header == Some(true) && is_in_upper {
                    prop_assert_eq!(caption, Some(own_caption(value)), "{}\n{}\n\n{}", name, grid, read);
                }
            }
        }
    }
}

#[test]
fn neighbours_of_the_plain_table_keep_their_headers() {
    for (grid, expected) in [
        (
            "*Team|*Cost|*Sum\nSales|Taxis|10\n|Books|20\nOps|Taxis|30\n|Books|40\n||100",
            "Team: Ops; Cost: Books; Sum: 40\nSum: 100",
        ),
        (
            "*Plan|*Single||*Family|\n|*Fee|*Cap|*Fee|*Cap\nGold|1|2|3|4\nTin|5|6|7|8",
            "Family, Fee: 7; Family, Cap: 8",
        ),
        (
            "*City|*Cap||*Van|*Rate\nOslo|9||Blue|4p\nRome|8||Red|5p",
            "City: Rome; Cap: 8\nVan: Blue; Rate: 4p\nVan: Red; Rate: 5p",
        ),
        (
            "Part|5|20|80\nBolt|0.30|0.25|0.20\nNut|0.10|0.09|0.08",
            "Part: Nut; 5: 0.10; 20: 0.09; 80: 0.08",
        ),
        (
            "Room|Keeper|Phone\nOak hall|Kim Lund|Desk one\n\nVan|Driver|Depot\nBlue van|Lee Moss|North yard\nRed van|Ash Cole|South yard",
            "Van: Red van; Driver: Ash Cole; Depot: South yard",
        ),
        (
            "Room|Keeper|Wing\nOak|Kim Lund|North\n\nElm|Lee Moss|South\nAsh|Jo Cole|East\nFir|Al Dean|West",
            "Room: Fir; Keeper: Al Dean; Wing: West",
        ),
        (
            "|May|June\nSales|1|2\nCosts|3|4\n|Start|End\nStock|5|6",
            "Stock; Start: 5; End: 6",
        ),
        ("*Role|*Safe|*Till\nClerk|^û|^ü", "Role: Clerk; Safe: ✗; Till: ✓"),
    ] {
        let read = text("a.xlsx", &as_xlsx(grid));
        assert!(read.ends_with(expected), "{read}");
    }
}

#[test]
fn a_table_in_a_cell_is_read_after_its_row() {
    let expected = "Topic: Hotels; Rule: By grade.\nHotels, Rule; Grade: Staff; Cap: 110";
    let html = "<table><tr><th>Topic<th>Rule<tr><td>Hotels<td>By grade.<table><tr><th>Grade<th>Cap<tr><td>Staff<td>110</table></table>";
    assert_eq!(text("a.html", html.as_bytes()), expected);
    let table = |captions: [&str; 2], first: &str, second: &str| {
        let header = captions
            .map(|caption| format!("<w:tc>{}</w:tc>", paragraph(caption)))
            .concat();
        format!(
            "<w:tbl><w:tr><w:trPr><w:tblHeader/></w:trPr>{header}</w:tr><w:tr><w:tc>{}</w:tc><w:tc>{second}</w:tc></w:tr></w:tbl>",
            paragraph(first)
        )
    };
    let inner = paragraph("By grade.") + &table(["Grade", "Cap"], "Staff", &paragraph("110"));
    assert_eq!(
        text("a.docx", &word(&table(["Topic", "Rule"], "Hotels", &inner), &[])),
        expected
    );
}

#[test]
fn a_table_may_be_made_of_roles_or_of_tabs() {
    let page = "<div role=table><div><div role=row><b role=columnheader>Role</b><b role=columnheader>VPN</b></div></div>\
                <div role=row><div role=cell>Clerk</div><div role=cell><p><img alt=yes></p></div></div></div>";
    assert_eq!(text("a.html", page.as_bytes()), "Role: Clerk; VPN: yes");
    let cell = |text: &str| format!("<div style='display: table-cell'>{text}</div>");
    let row = |cells: [&str; 2]| format!("<div style='display:table-row'>{}</div>", cells.map(cell).concat());
    let rows = row(["<b>Team</b>", "<b>Weekend</b>"]) + &row(["<li>Data<li>Web", "<i class='fa fa-check'></i>"]);
    assert_eq!(
        text("a.html", format!("<div style='display:table'>{rows}</div>").as_bytes()),
        "Team: • Data • Web; Weekend: ✓"
    );
    let typed = |lines: &str| {
        let line = |line: &str| {
            format!(
                "<w:p><w:r><w:t>{}</w:t></w:r></w:p>",
                line.replace('|', "</w:t><w:tab/><w:t>")
            )
        };
        text("a.docx", &word(&lines.lines().map(line).join(""), &[]))
    };
    assert_eq!(typed("Grade|Weeks|Days\nClerk||1|4"), "Grade: Clerk; Weeks: 1; Days: 4");
    assert_eq!(
        typed("4.1|Be kind.\n4.2|Be quick.\n4.3|Be fair."),
        "4.1 Be kind.\n4.2 Be quick.\n4.3 Be fair."
    );
}

#[test]
fn a_sheet_gives_its_text_boxes_but_no_hidden_one() {
    let shape = |hidden: u8, text: &str| {
        format!(
            r#"<twoCellAnchor><sp><nvSpPr><cNvPr hidden="{hidden}"/></nvSpPr><txBody><p><r><t>{text}</t></r></p></txBody></sp></twoCellAnchor>"#
        )
    };
    let parts = [
        ("xl/worksheets/_rels/a.xml.rels", links(&[("drawing", "d.xml")])),
        (
            "xl/worksheets/d.xml",
            format!("<wsDr>{}{}</wsDr>", shape(0, "Claim soon."), shape(1, "Secret.")),
        ),
    ];
    assert_eq!(
        text("a.xlsx", &workbook("Lunch|12", "", &parts)),
        "Lunch: 12\nClaim soon."
    );
}

#[test]
fn the_same_words_in_two_rows_keep_their_own_addresses() {
    let row = |name: &str| {
        format!(r#"<row><c t="inlineStr"><is><t>{name}</t></is></c><c t="inlineStr"><is><t>Open</t></is></c></row>"#)
    };
    let (first, second) = ("https://example.com/1", "https://example.com/2");
    let sheet = format!(
        r#"<worksheet {NAMESPACES}><sheetData>{}{}</sheetData><hyperlinks><hyperlink ref="B1" r:id="{first}"/><hyperlink ref="B2" r:id="{second}"/></hyperlinks></worksheet>"#,
        row("Leave"),
        row("Pay")
    );
    let workbook = zip(&[
        ("_rels/.rels", links(&[("officeDocument", "xl/workbook.xml")])),
        (
            "xl/workbook.xml",
            format!(
                r#"<workbook {NAMESPACES}><sheets><sheet name="A" sheetId="1" r:id="worksheets/a.xml"/></sheets></workbook>"#
            ),
        ),
        (
            "xl/_rels/workbook.xml.rels",
            links(&[("worksheet", "worksheets/a.xml")]),
        ),
        ("xl/worksheets/a.xml", sheet),
        (
            "xl/worksheets/_rels/a.xml.rels",
            links(&[("hyperlink", first), ("hyperlink", second)]),
        ),
    ]);
    let page =
        format!("<table><tr><td>Leave<td><a href={first}>Open</a><tr><td>Pay<td><a href={second}>Open</a></table>");
    for found in [extract("a.xlsx", &workbook), extract("a.html", page.as_bytes())] {
        let rows = found.sections.iter().flat_map(|section| &section.blocks);
        let addresses = rows
            .map(|row| row.links.iter().map(|link| &link.address).join(" "))
            .collect_vec();
        assert_eq!(addresses, [first, second]);
    }
}
