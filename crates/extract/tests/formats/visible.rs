//! What a person sees though the file doesn't have it as plain text.

use citewell_extract::extract;
use itertools::Itertools;
use lopdf::{Object, dictionary};

use crate::fixtures::*;

fn text(name: &str, bytes: &[u8]) -> String {
    let found = extract(name, bytes);
    found
        .sections
        .iter()
        .flat_map(|section| section.heading.clone().into_iter().chain([section.text()]))
        .join("\n")
}

fn word_with_part(body: &str, kind: &str, part: &str) -> Vec<u8> {
    word(
        body,
        &[
            ("word/_rels/document.xml.rels", links(&[(kind, "part.xml")])),
            ("word/part.xml", part.into()),
        ],
    )
}

#[test]
fn paragraphs_have_the_numbers_that_word_shows() {
    let level = |depth, format, pattern| {
        format!(r#"<lvl ilvl="{depth}"><numFmt val="{format}"/><lvlText val="{pattern}"/></lvl>"#)
    };
    let levels = [
        level(0, "decimal", "%1."),
        level(1, "decimal", "%1.%2"),
        level(2, "lowerRoman", "(%3)"),
    ]
    .concat();
    let list = |id, restart| format!(r#"<num numId="{id}"><abstractNumId val="0"/>{restart}</num>"#);
    let lists = [
        list(1, ""),
        list(2, ""),
        list(3, r#"<lvlOverride ilvl="0"><startOverride val="7"/></lvlOverride>"#),
    ]
    .concat();
    let numbering = format!(r#"<numbering><abstractNum abstractNumId="0">{levels}</abstractNum>{lists}</numbering>"#);
    let item = |(list, depth)| {
        format!(
            r#"<w:p><w:pPr><w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list}"/></w:numPr></w:pPr><w:r><w:t>x</w:t></w:r></w:p>"#
        )
    };
    let body = [(1, 0), (1, 1), (1, 2), (1, 2), (1, 1), (2, 0), (2, 1), (3, 0), (3, 0)]
        .map(item)
        .concat();
    assert_eq!(
        text("a.docx", &word_with_part(&body, "numbering", &numbering)),
        "1. x\n1.1 x\n- (i) x\n- (ii) x\n1.2 x\n2. x\n2.1 x\n7. x\n8. x"
    );
}

#[test]
fn symbols_emoji_and_form_fields_in_word_read_as_they_look() {
    let field = |inner: &str| format!("<w:fldChar><w:ffData>{inner}</w:ffData></w:fldChar>");
    let cases = [
        (r#"<w:sym w:font="Symbol" w:char="F0A3"/>"#.to_owned(), "≤"),
        (
            r#"<w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr><w:t>-5mW</w:t>"#.into(),
            "−5μΩ",
        ),
        (
            r#"<w:rPr><w:rFonts w:ascii="Wingdings"/></w:rPr><w:t>û</w:t>"#.into(),
            "✗",
        ),
        (r#"<w:symEx w:font="Segoe UI Emoji" w:char="1F6AB"/>"#.into(), "🚫"),
        (
            field(r#"<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>"#),
            "☐",
        ),
        (
            field(
                r#"<w:ddList><w:result w:val="1"/><w:listEntry w:val="Red"/><w:listEntry w:val="Amber"/></w:ddList>"#,
            ),
            "Amber",
        ),
    ];
    for (run, shown) in cases {
        assert_eq!(
            text(
                "a.docx",
                &word(&format!("<w:p><w:r><w:t>See </w:t></w:r><w:r>{run}</w:r></w:p>"), &[])
            ),
            format!("See {shown}")
        );
    }
}

#[test]
fn a_charts_figures_are_rows() {
    let points = |values: [&str; 2]| {
        (0..)
            .zip(values)
            .map(|(place, value)| format!(r#"<pt idx="{place}"><v>{value}</v></pt>"#))
            .join("")
    };
    let chart = format!(
        "<chartSpace><ser><tx><v>Late</v></tx><cat>{}</cat><val><formatCode>0%</formatCode>{}</val></ser></chartSpace>",
        points(["May", "June"]),
        points(["0.04", "0.1"])
    );
    let file = word_with_part(r#"<w:p><w:r><w:chart r:id="part.xml"/></w:r></w:p>"#, "chart", &chart);
    assert_eq!(text("a.docx", &file), "May; Late: 4%\nJune; Late: 10%");
}

#[test]
fn slides_read_by_columns_or_by_rows_as_they_are_laid_out() {
    let read = |boxes: [(&str, u32, u32); 4]| {
        let shape = |(text, x, y)| {
            format!(
                r#"<p:sp><p:spPr><a:xfrm><a:off x="{x}" y="{y}"/><a:ext cx="100" cy="20"/></a:xfrm></p:spPr><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:sp>"#
            )
        };
        let deck = zip(&[
            (
                "ppt/presentation.xml",
                format!(
                    r#"<p:presentation {NAMESPACES}><p:sldIdLst><p:sldId r:id="a.xml"/></p:sldIdLst></p:presentation>"#
                ),
            ),
            ("ppt/_rels/presentation.xml.rels", links(&[("slide", "a.xml")])),
            (
                "ppt/a.xml",
                format!(
                    "<p:sld {NAMESPACES}><p:cSld><p:spTree>{}</p:spTree></p:cSld></p:sld>",
                    boxes.map(shape).concat()
                ),
            ),
        ]);
        text("a.pptx", &deck)
    };
    assert_eq!(
        read([("Do", 0, 0), ("Avoid", 150, 0), ("Run", 150, 22), ("Walk", 0, 22)]),
        "Do\nWalk\nAvoid\nRun"
    );
    assert_eq!(
        read([("Do", 0, 0), ("Avoid", 0, 60), ("Run", 104, 60), ("Walk", 104, 0)]),
        "Do\nWalk\nAvoid\nRun"
    );
}

#[test]
fn a_page_shows_what_a_click_unfolds_and_not_what_is_struck_or_hidden() {
    let page = "<style>.panel { display: none } .old { text-decoration-line: line-through }</style>
        <a data-bs-toggle=collapse href=#more>Lifts</a><div class=panel id=more>Lift A <span class=old>and B </span>works.</div>
        <p hidden=until-found><input type=checkbox checked>Tested</p><div class=panel>A draft.</div>";
    assert_eq!(text("a.html", page.as_bytes()), "Lifts\nLift A works.\n☒ Tested");
}

#[test]
fn a_word_that_a_pdf_line_splits_is_whole_again() {
    let lines = [
        "Staff who move to another depot may ask for a reloca-",
        "tion grant. It is open to part- and full-time staff on a long-",
        "term contract, and is paid out by the payroll team in 4-",
        "6 weeks from the day of the move, on a pay-as-you-",
        "earn basis, by way of the most recent cost-cutting scheme.",
    ];
    let read = text("a.pdf", &pdf(&[&lines.join(") Tj 0 -14 Td (")], None));
    assert!(
        ["relocation", "part- and", "long-term", "4-6 weeks", "pay-as-you-earn"]
            .iter()
            .all(|words| read.contains(words)),
        "{read}"
    );
}

#[test]
fn a_turned_pdf_page_is_read() {
    let mut file = pdf_document(
        &[") Tj ET 0 1 -1 0 595 0 cm BT /F1 11 Tf 72 500 Td (The gate opens at six.) Tj 0 -14 Td (It closes at ten."],
        None,
    );
    file.get_dictionary_mut(file.get_pages()[&1]).unwrap().set("Rotate", 90);
    assert_eq!(text("a.pdf", &saved(file)), "The gate opens at six. It closes at ten.");
}

#[test]
fn a_box_hides_text_on_a_page_that_is_turned_either_way() {
    for (turn, degrees) in [("0 1 -1 0 595 0", 90), ("0 -1 1 0 0 842", 270)] {
        let read = |more: &str| {
            let text_and_box =
                format!("BT /F1 11 Tf 72 500 Td (The offer was 48,000 euros in all.) Tj {more} ET 140 497 35 13 re f");
            let mut file = pdf_document(&[&format!(") Tj ET {turn} cm {text_and_box} BT (")], None);
            file.get_dictionary_mut(file.get_pages()[&1])
                .unwrap()
                .set("Rotate", degrees);
            text("a.pdf", &saved(file))
        };
        assert!(!read("").contains("48,000"));
        assert_eq!(
            read("0 -14 Td (It was made in May.) Tj 0 -14 Td (It was refused.) Tj").replace('\n', " "),
            "The offer was ███ euros in all. It was made in May. It was refused."
        );
    }
}

#[test]
fn a_pdf_forms_values_follow_their_captions() {
    let mut file = pdf_document(&["Driver:\nLicence checked\nSecret:\nPay:"], None);
    let area = |corners: [i32; 4]| corners.map(Object::from).to_vec();
    let fields = [
        dictionary! { "FT" => "Tx", "V" => Object::string_literal("Kim"), "Rect" => area([150, 755, 300, 775]) },
        dictionary! { "FT" => "Btn", "AS" => "Off", "Rect" => area([55, 718, 67, 730]) },
        dictionary! { "FT" => "Tx", "V" => Object::string_literal("Lee"), "F" => 2, "Rect" => area([150, 675, 300, 695]) },
        dictionary! { "FT" => "Tx", "V" => Object::string_literal("Lee's"), "Rect" => area([150, 635, 300, 655]) },
        dictionary! { "Subtype" => "Redact", "Rect" => area([150, 635, 300, 655]) },
    ];
    let widgets: Vec<Object> = fields.into_iter().map(|field| file.add_object(field).into()).collect();
    file.get_dictionary_mut(file.get_pages()[&1])
        .unwrap()
        .set("Annots", widgets);
    let read = text("a.pdf", &saved(file));
    assert!(
        read.contains("Driver: Kim") && read.contains("☐ Licence checked") && !read.contains("Lee"),
        "{read}"
    );
}

#[test]
fn css_hides_by_the_cascade_whatever_the_order_of_its_rules() {
    let shows = |rules: &str, attributes: &str| {
        let page = format!(
            "<style>{rules}</style><p>Kept.</p><div class=box><p id=x class='a b' {attributes}>Secret.</p></div>"
        );
        let read = text("a.html", page.as_bytes());
        assert!(read.contains("Kept."), "{rules}: {read}");
        read.contains("Secret.")
    };
    for (first, second, is_shown) in [
        ("#x { display: none }", "p { display: block }", false),
        ("#x { display: block }", ".a { display: none }", true),
        (".a { display: none !important }", "#x { display: block }", false),
        (".a { visibility: hidden }", "#x { display: block }", false),
        (".box { visibility: hidden }", "#x { opacity: 1 }", false),
        (".box { visibility: hidden }", "#x { visibility: visible }", true),
        (".box { font-size: 0 }", "#x { font-size: 2em }", false),
        (".box { font-size: 0 }", "#x { font-size: 12px }", true),
        (".a { opacity: 0 }", ".a.b { opacity: 1 }", true),
        (
            "a:hover, .a.b { display: none }",
            ".a, #other { display: block }",
            false,
        ),
        ("@layer base { #x { display: block } }", ".a { display: none }", false),
        ("@media screen, print { .a { display: none } }", "", false),
        ("@media print { .a { display: none } }", "", true),
        (
            "@media (min-width: 48em) { #x { display: block } }",
            ".a { display: none }",
            true,
        ),
        ("@supports (display: grid) { .box { .a { display: none } } }", "", false),
        (".a { position: absolute }", ".b { left: -9999px }", false),
        (".box { height: 0 }", "div { overflow: hidden }", false),
        (".box { height: 100% }", "div { overflow: hidden }", true),
        (":root { --Off: none }", ".a { display: var(--Off) }", false),
        (
            ":root { --d: none } .box { --d: block }",
            ".a { display: var(--d) }",
            true,
        ),
        (
            ".a { --d: none !important } #x { --d: block }",
            ".a { display: VAR(--d, block) }",
            false,
        ),
        (".a { display: var(--unset, var(--neither, none)) }", "", false),
        (
            ".a { --d: var(--e) var(--e); --e: var(--d) var(--d) }",
            ".a { display: var(--d) }",
            true,
        ),
        (
            ":root { --c: 255; --ink: rgb(var(--c), var(--c), var(--c)) }",
            ".a { --c: 0; color: var(--ink) }",
            false,
        ),
        (
            ".a { color: white }",
            ".box { --paper: navy; background: var(--paper) }",
            true,
        ),
        (".a { color: white }", ".box { background: var(--elsewhere) }", true),
        (".a { color: #fff }", "", false),
        (".a { color: white }", ".box { background: navy }", true),
        (".a { color: rgb(0, 0, 120) }", ".box { background: navy }", false),
        (".a { color: white }", ".box { background: url(sky.png) }", true),
    ] {
        for rules in [format!("{first} {second}"), format!("{second} {first}")] {
            assert_eq!(shows(&rules, ""), is_shown, "{rules}");
        }
    }
    assert!(shows("#x { display: none }", "style='display: block'"));
    assert!(!shows(".a { display: none !important }", "style='display: block'"));
    assert!(!shows("", "style='display: block; display: none'"));
}

#[test]
fn word_text_that_a_style_makes_white_is_read_only_on_a_background() {
    let styles = format!(
        r#"<w:styles {NAMESPACES}>
        <w:style w:styleId="White"><w:rPr><w:color w:val="FEFEFE"/></w:rPr></w:style>
        <w:style w:styleId="Quiet"><w:basedOn w:val="White"/><w:pPr><w:shd w:val="clear" w:fill="auto"/></w:pPr></w:style>
        <w:style w:styleId="Banner"><w:basedOn w:val="White"/><w:pPr><w:shd w:fill="002060"/></w:pPr></w:style>
        <w:style w:styleId="Banded"><w:tblStylePr><w:tcPr><w:shd w:fill="002060"/></w:tcPr></w:tblStylePr></w:style>
        </w:styles>"#
    );
    let line = |style: &str, run: &str| {
        format!(
            r#"<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:rPr>{run}</w:rPr><w:t>Secret.</w:t></w:r></w:p>"#
        )
    };
    let table = |style: &str| {
        let cell = line("White", "");
        format!(r#"<w:tbl><w:tblPr><w:tblStyle w:val="{style}"/></w:tblPr><w:tr><w:tc>{cell}</w:tc></w:tr></w:tbl>"#)
    };
    for (body, is_shown) in [
        (line("Quiet", ""), false),
        (line("Plain", r#"<w:rStyle w:val="Quiet"/>"#), false),
        (line("Quiet", r#"<w:color w:val="auto"/>"#), true),
        (line("Banner", ""), true),
        (table("Plain"), false),
        (table("Banded"), true),
    ] {
        let parts = [
            ("word/styles.xml", styles.clone()),
            ("word/_rels/document.xml.rels", links(&[("styles", "styles.xml")])),
        ];
        let read = text("a.docx", &word(&(paragraph("Kept.") + &body), &parts));
        assert_eq!(read.contains("Secret."), is_shown, "{body}");
    }
}
