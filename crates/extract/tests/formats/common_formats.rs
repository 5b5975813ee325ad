//! Office files, PDF, web pages, text and mail.

use citewell_core::document::Reason;
use citewell_extract::{Extraction, extract};
use itertools::Itertools;
use lopdf::{Stream, dictionary};
use uuid::Uuid;

use crate::{FINANCE, GENERAL, RESTRICTED, fixtures::*};

/// Each section as `page|heading|text`.
fn sections(found: &Extraction) -> Vec<String> {
    assert_eq!(found.hold, None);
    let shown = found.sections.iter().filter(|section| !section.blocks.is_empty());
    shown
        .map(|section| {
            format!(
                "{}|{}|{}",
                section.page.iter().join(""),
                section.heading.iter().join(""),
                section.text()
            )
        })
        .collect()
}

fn labels(found: &Extraction) -> Vec<Uuid> {
    found.labels.iter().map(|label| label.label_id.0).collect()
}

fn word_body() -> String {
    let text_box = format!("<w:txbxContent>{}</w:txbxContent>", paragraph("In a box."));
    let row = |cells: [&str; 2]| {
        format!(
            "<w:tr>{}</w:tr>",
            cells.map(|cell| format!("<w:tc>{}</w:tc>", paragraph(cell))).concat()
        )
    };
    [
        r#"<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr><w:r><w:t>Leave</w:t></w:r></w:p>"#.to_owned(),
        r#"<w:p><w:r><w:t>It lasts </w:t></w:r><w:del><w:r><w:delText>ten</w:delText></w:r></w:del><w:ins><w:r><w:t>twenty</w:t></w:r></w:ins>
           <w:r><w:rPr><w:vanish/></w:rPr><w:t> hidden</w:t></w:r><w:r><w:t> weeks.</w:t><w:footnoteReference w:id="2"/></w:r></w:p>"#.into(),
        format!("<w:p><w:r><mc:AlternateContent><mc:Choice>{text_box}</mc:Choice><mc:Fallback>{text_box}</mc:Fallback></mc:AlternateContent></w:r></w:p>"),
        r#"<w:p><w:r><w:br w:type="page"/></w:r></w:p>"#.into(),
        format!("<w:tbl>{}{}</w:tbl>", row(["Grade", "Days"]), row(["Senior", "30"])),
    ]
    .concat()
}

fn word_file(body: &str) -> Vec<u8> {
    let notes = format!(
        r#"<w:footnotes {NAMESPACES}><w:footnote w:id="2">{}</w:footnote></w:footnotes>"#,
        paragraph("A footnote.")
    );
    let rels = links(&[
        ("footnotes", "footnotes.xml"),
        ("comments", "comments.xml"),
        ("header", "header1.xml"),
    ]);
    let aside = format!("<w:hdr {NAMESPACES}>{}</w:hdr>", paragraph("Not part of the text."));
    word(
        body,
        &[
            ("word/_rels/document.xml.rels", rels),
            ("word/footnotes.xml", notes),
            ("word/comments.xml", aside.clone()),
            ("word/header1.xml", aside),
        ],
    )
}

#[test]
fn word_reads_with_changes_accepted_and_nothing_hidden() {
    let found = extract("leave.docx", &word_file(&word_body()));
    assert_eq!(
        sections(&found),
        [
            "1|Leave|It lasts twenty weeks.\nA footnote.\nIn a box.",
            "2|Leave|Grade: Senior; Days: 30"
        ]
    );
}

#[test]
fn the_newer_label_store_overrules_the_older_even_to_remove() {
    for (attributes, expected) in [
        (
            format!(r#"id="{{{RESTRICTED}}}" enabled="1" removed="0""#),
            vec![RESTRICTED],
        ),
        (format!(r#"id="{{{TENANT}}}" enabled="0" removed="1""#), vec![]),
    ] {
        let info = (
            "docMetadata/LabelInfo.xml",
            format!(r#"<labelList><label {attributes} siteId="{{{TENANT}}}"/></labelList>"#),
        );
        assert_eq!(
            labels(&extract(
                "a.docx",
                &word(&paragraph("Text."), &[custom_properties(TENANT, GENERAL), info])
            )),
            expected
        );
    }
}

fn slide(text: &str) -> String {
    let shape = |properties: &str, text: &str| {
        format!(
            "<p:sp><p:nvSpPr>{properties}</p:nvSpPr><p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>"
        )
    };
    let title = shape(r#"<p:nvPr><p:ph type="title"/></p:nvPr>"#, "Plan");
    let footer = shape(r#"<p:nvPr><p:ph type="ftr"/></p:nvPr>"#, "Footer");
    format!(
        "<p:cSld><p:spTree><p:grpSp>{}</p:grpSp>{title}{footer}{}</p:spTree></p:cSld>",
        shape("", text),
        shape(r#"<p:cNvPr hidden="1"/>"#, "Hidden")
    )
}

fn deck(first_slide: &str) -> Vec<u8> {
    let part = |shown: u8, slide: &str| format!(r#"<p:sld {NAMESPACES} show="{shown}">{slide}</p:sld>"#);
    let order = ["c.xml", "b.xml", "a.xml"]
        .map(|id| format!(r#"<p:sldId r:id="{id}"/>"#))
        .concat();
    zip(&[
        (
            "ppt/presentation.xml",
            format!("<p:presentation {NAMESPACES}><p:sldIdLst>{order}</p:sldIdLst></p:presentation>"),
        ),
        (
            "ppt/_rels/presentation.xml.rels",
            links(&[("slide", "a.xml"), ("slide", "b.xml"), ("slide", "c.xml")]),
        ),
        ("ppt/a.xml", part(1, &slide("Last."))),
        ("ppt/b.xml", part(0, &slide("Skipped."))),
        ("ppt/c.xml", part(1, first_slide)),
    ])
}

#[test]
fn slides_come_in_the_order_shown() {
    assert_eq!(
        sections(&extract("plan.pptx", &deck(&slide("First.")))),
        ["1|Plan|First.", "3|Plan|Last."]
    );
}

fn prices() -> String {
    let header = ["Item", "From", "Tax", "Price", "Margin"].map(text_cell).concat();
    let row = |number: usize| {
        let cells = format!(
            r#"{}<c s="1"><v>46023</v></c><c s="2"><v>0.19</v></c><c s="3"><v>1234.5</v></c><c><v>77</v></c>"#,
            text_cell(&format!("Part {number}"))
        );
        format!(r#"<row hidden="{}">{cells}</row>"#, u8::from(number == 2))
    };
    format!(
        r#"<cols><col min="5" max="5" hidden="1"/></cols><sheetData><row>{}</row><row>{header}</row>{}</sheetData>"#,
        text_cell("Price list"),
        (1..=180).map(row).join("")
    )
}

#[test]
fn every_row_of_a_sheet_carries_its_headers_and_reads_as_displayed() {
    let secret = format!("<sheetData><row>{}</row></sheetData>", text_cell("Hidden sheet"));
    let found = sections(&extract(
        "prices.xlsx",
        &xlsx(&[("Old", "hidden", secret), ("Prices", "visible", prices())]),
    ));
    let [sheet] = found.as_slice() else { panic!("{found:?}") };
    assert!(
        sheet.ends_with("\nItem: Part 180; From: 2026-01-01; Tax: 19%; Price: €1,234.50") && !sheet.contains("Part 2;"),
        "{sheet}"
    );
}

#[test]
fn a_pdf_keeps_its_pages_and_loses_its_running_lines_and_its_leftover_title() {
    let pages = ["Tea is free.", "Cake is not.", "Soup is hot."]
        .iter()
        .zip(1..)
        .map(|(text, page)| format!("Staff handbook\n{text}\nPage {page}"))
        .collect_vec();
    let found = extract(
        "handbook.pdf",
        &pdf(&pages.iter().map(String::as_str).collect_vec(), Some(GENERAL)),
    );
    assert_eq!(
        sections(&found),
        ["1||Staff handbook\nTea is free.", "2||Cake is not.", "3||Soup is hot."]
    );
    assert_eq!(
        (labels(&found), found.title),
        (vec![GENERAL], Some("Staff handbook".into()))
    );
}

#[test]
fn a_pdf_may_have_its_label_in_xmp() {
    let mut pdf = pdf_document(&["Tea is free."], None);
    let properties = label_properties(TENANT, FINANCE)
        .map(|(name, value)| format!("<x:{name}>{value}</x:{name}>"))
        .concat();
    let xmp = pdf.add_object(Stream::new(
        dictionary! {},
        format!(r#"<x:meta xmlns:x="urn:x">{properties}</x:meta>"#).into_bytes(),
    ));
    pdf.catalog_mut().unwrap().set("Metadata", xmp);
    assert_eq!(labels(&extract("a.pdf", &saved(pdf))), [FINANCE]);
}

#[test]
fn a_pdf_reads_neither_markdown_into_its_text_nor_what_cannot_be_seen() {
    let page = "The area is 5*3*2 metres.\n) Tj 1 g (White words.) Tj 0 g (\n) Tj 2000 0 Td (Words off the page.\nFiles end in _old_ here.";
    let text = extract("a.pdf", &pdf(&[page], None))
        .sections
        .iter()
        .map(|section| section.text())
        .join(" ")
        .replace('\n', " ");
    assert_eq!(text, "The area is 5*3*2 metres. Files end in _old_ here.");
}

#[test]
fn what_is_blacked_out_in_a_pdf_is_not_read() {
    // The figure stands from 140 to 174 across the page, on a line at 760.
    let line = "The offer was 48,000 euros in all.";
    let area = "140 757 35 13 re";
    let read = |pdf| {
        extract("a.pdf", &saved(pdf))
            .sections
            .iter()
            .map(|section| section.text())
            .join(" ")
    };
    let painted = |paint: &str| read(pdf_document(&[&format!("{line}) Tj ET q {paint} Q BT (")], None));
    let masked = "The offer was ███ euros in all.";
    for paint in [
        format!("0 g {area} f"),
        format!("0 0 0 1 k {area} f*"),
        "2 0 0 2 100 700 cm 0 0 0 rg 20 28 m 37.5 28 l 37.5 35 l 20 35 l h f".into(),
        format!("{area} W n 0 700 500 100 re f"),
        format!("1 g {area} f"),
        "140 757 25 13 re 150 757 25 13 re f".into(),
        format!("0 750 300 30 re 0 100 9 9 re W n {area} f"),
        format!("1 1 0 rg {area} f"),
        "0.8 0 0 RG 13 w 140 763 m 175 763 l S".into(),
        "1 g 143 757 m 172 757 l 175 757 175 757 175 760 c 175 770 l 140 770 l 140 757 140 757 143 757 c f".into(),
    ] {
        assert_eq!(painted(&paint), masked, "{paint}");
    }
    let underline = "140 758 35 1 re f".to_owned();
    let frame = format!("138 755 39 17 re {area} f*");
    for paint in [underline, frame] {
        assert_eq!(painted(&paint), line, "{paint}");
    }
    let on_a_background = |paint: &str| {
        read(pdf_document(
            &[&format!(
                "Note.) Tj ET q 1 0 0 1 0 -100 cm q {paint} Q BT /F1 11 Tf 72 760 Td ({line}) Tj ET Q BT ("
            )],
            None,
        ))
    };
    for paint in [format!("1 1 0 rg {area} f"), format!("{area} f 1 g {area} f")] {
        assert!(on_a_background(&paint).contains(line), "{paint}");
    }
    let mut marked = pdf_document(&[line], None);
    let corners = [140, 757, 175, 770].map(lopdf::Object::from).to_vec();
    let mark = marked.add_object(dictionary! { "Subtype" => "Square", "IC" => vec![0.into()], "Rect" => corners });
    marked
        .get_dictionary_mut(marked.get_pages()[&1])
        .unwrap()
        .set("Annots", vec![mark.into()]);
    assert_eq!(read(marked), masked);
}

#[test]
fn what_is_blacked_out_in_word_is_not_read() {
    let highlight = r#"<w:highlight w:val="black"/>"#;
    let shading = r#"<w:shd w:fill="000000"/>"#;
    let colour = |colour: &str| format!(r#"<w:color w:val="{colour}"/>"#);
    let cases = [
        (highlight.to_owned(), "███"),
        (colour("000000") + shading, "███"),
        (colour("FFFFFF") + highlight, "48,000"),
        (shading.to_owned(), "48,000"),
    ];
    for (style, shown) in cases {
        let figure = ["48", ",000"]
            .map(|part| format!("<w:r><w:rPr>{style}</w:rPr><w:t>{part}</w:t></w:r>"))
            .concat();
        let body = format!("<w:p><w:r><w:t>We offered </w:t></w:r>{figure}<w:r><w:t> euros.</w:t></w:r></w:p>");
        let found = extract("a.docx", &word_file(&body));
        assert_eq!(
            found.sections.iter().map(|section| section.text()).join(""),
            format!("We offered {shown} euros.")
        );
    }
}

#[test]
fn word_text_in_the_colour_of_its_paragraph_or_cell_is_not_read() {
    let run = |ink: &str| format!(r#"<w:r><w:rPr><w:color w:val="{ink}"/></w:rPr><w:t>48,000</w:t></w:r>"#);
    let in_paragraph = |ink, shading: &str| format!("<w:p><w:pPr><w:shd {shading}/></w:pPr>{}</w:p>", run(ink));
    let in_cell = |ink, shading: &str| {
        format!(
            "<w:tbl><w:tr><w:tc><w:tcPr><w:shd {shading}/></w:tcPr><w:p>{}</w:p></w:tc></w:tr></w:tbl>",
            run(ink)
        )
    };
    let cases = [
        ("000000", r#"w:fill="0D0D0D""#, false),
        ("C00000", r#"w:fill="C00000""#, false),
        ("000000", r#"w:val="solid" w:fill="FFFFFF""#, false),
        ("FFFFFF", r#"w:fill="000000""#, true),
        ("auto", r#"w:fill="000000""#, true),
    ];
    for (ink, shading, is_read) in cases {
        for body in [in_paragraph(ink, shading), in_cell(ink, shading)] {
            let found = extract("a.docx", &word_file(&body));
            assert_eq!(
                found.sections.iter().any(|section| section.text().contains("48,000")),
                is_read,
                "{body}"
            );
        }
    }
}

#[test]
fn pages_that_are_nested_very_deeply_are_refused() {
    for (name, text) in [
        ("a.html", "<div>".repeat(100_000)),
        ("a.md", ">".repeat(100_000) + " The end."),
    ] {
        assert_eq!(
            extract(name, text.as_bytes()).hold.unwrap().reason,
            citewell_core::document::Reason::TooLarge
        );
    }
}

#[test]
fn tables_get_the_headers_that_they_have_and_no_others() {
    let cases = [
        (
            "<tr><td>Owner<td>Kim<tr><td>Approver<td>Lee<tr><td>Version<td>2",
            "Owner: Kim\nApprover: Lee\nVersion: 2",
        ),
        (
            "<tr><th>Cover<th>Basic<th>Plus<tr><td>Dental<td colspan=2>Yes<tr><td>Gym<td><img alt=No><td>Yes",
            "Cover: Dental; Basic / Plus: Yes\nCover: Gym; Basic: No; Plus: Yes",
        ),
        (
            "<tr><th rowspan=2>Plan<th colspan=2>Fee<tr><th>Single<th>Family<tr><td>Gold<td>10<sup>2</sup><td>200",
            "Plan: Gold; Fee, Single: 10^2; Fee, Family: 200",
        ),
    ];
    for (rows, expected) in cases {
        assert_eq!(
            sections(&extract("a.html", format!("<table>{rows}</table>").as_bytes())),
            [format!("||{expected}")]
        );
    }
}

#[test]
fn styles_hide_and_show_as_on_a_screen() {
    let styles = "@charset 'utf-8'; /* } */ .tab { display: none } .tab.open { display: block } @media screen { .a { font-size: 0pt } } @media print { p { display: none } }";
    let page = format!(
        "<style>{styles}</style><p class=tab>No.<p class='tab open'>Open.<p class=a>No.<div style='font-size:0'><p>No.<p style='font-size:14px'>Inside.</div>"
    );
    assert_eq!(sections(&extract("a.html", page.as_bytes())), ["||Open.\nInside."]);
}

#[test]
fn markdown_keeps_its_placeholders_and_finds_its_label_on_the_next_line() {
    let found = extract("a.md", b"---\nsensitivity_label:\n  - Confidential\n---\nCopy the <template> for \xa325.\n\nThen send it.<script>no</script>");
    assert_eq!(
        (sections(&found), found.label_name),
        (
            vec!["||Copy the <template> for £25.\nThen send it.".into()],
            Some("Confidential".into())
        )
    );
}

const PAGE: &str = "<title>Café</title><style>.off { display: none }</style><nav>Home</nav><script>alert(1)</script><h2>Crème</h2>\
    <p class=off>No.<p hidden>No.<!-- No. --><ol start=2><li>Mélanger à côté.</ol><table><tr><th>Size<th>Price<tr><td rowspan=2>Small<td>3 €<tr><td>4 €</table>";
const MARKDOWN: &str = "---\nsensitivity_label: Général\n---\n# Café\n\nLa crème est à côté de l'entrée.\n\n- Thé\n";
const TABLE: &str = "Café,Prix\nCrème brûlée à côté,3 €\nThé glacé,4 €\n";

#[test]
fn html_reads_as_a_browser_shows_it() {
    assert_eq!(
        sections(&extract("a.html", PAGE.as_bytes())),
        ["|Crème|2. Mélanger à côté.\nSize: Small; Price: 3 €\nSize: Small; Price: 4 €"]
    );
}

#[test]
fn text_formats_read_the_same_however_they_were_saved() {
    for (name, text) in [
        ("a.html", PAGE),
        ("a.md", MARKDOWN),
        ("a.TXT", MARKDOWN),
        ("a.csv", TABLE),
    ] {
        let clean = extract(name, text.as_bytes());
        let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert!(!sections(&clean).is_empty());
        for bytes in [
            marked.clone().into_bytes(),
            utf16(&marked),
            encoding_rs::WINDOWS_1252.encode(text).0.into_owned(),
        ] {
            assert_eq!(extract(name, &bytes), clean, "{name}");
        }
    }
    let untidy = format!("Menu;\n;\n{}", TABLE.replace(',', ";"));
    assert_eq!(
        sections(&extract("a.csv", untidy.as_bytes())),
        ["||Menu\nCafé: Crème brûlée à côté; Prix: 3 €\nCafé: Thé glacé; Prix: 4 €"]
    );
}

fn label_header() -> String {
    label_properties(TENANT, GENERAL)
        .map(|(name, value)| format!("{name}={value}"))
        .join(";\r\n ")
}

fn mail() -> String {
    let parts = "--b\r\nContent-Type: text/plain\r\n\r\nWe move in May.\r\n--b\r\nContent-Type: text/plain\r\n\
        Content-Disposition: attachment; filename=salaries.txt\r\n\r\nAttached figures.\r\n--b--";
    format!(
        "Subject: The move\r\nmsip_labels: {}\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n{parts}",
        label_header()
    )
}

fn outlook_mail() -> Vec<u8> {
    let texts = [
        ("__substg1.0_0037001F", "The move".into()),
        ("__substg1.0_1000001F", "We move in May.".into()),
        ("__substg1.0_8003001F", label_header()),
    ];
    compound(
        &texts
            .map(|(name, text)| (name, utf16(&text)))
            .into_iter()
            .chain([("__properties_version1.0", vec![])])
            .collect_vec(),
    )
}

#[test]
fn mail_gives_its_label_and_its_body_but_not_its_attachments() {
    for found in [extract("a.eml", mail().as_bytes()), extract("a.msg", &outlook_mail())] {
        assert_eq!(
            (sections(&found), labels(&found), found.title),
            (vec!["||We move in May.".into()], vec![GENERAL], Some("The move".into()))
        );
    }
}

#[test]
fn what_cannot_be_read_is_held_for_the_right_reason() {
    let mut wrapper = pdf_document(&["This PDF is protected. Use a supported reader."], Some(RESTRICTED));
    wrapper.add_object(dictionary! { "Type" => "Filespec", "AFRelationship" => "EncryptedPayload" });
    let wrapper = saved(wrapper);
    assert_eq!(labels(&extract("a.pdf", &wrapper)), [RESTRICTED]);
    let cases = [
        ("wrapper.pdf", wrapper, Reason::Encrypted),
        (
            "password.docx",
            compound(&[("EncryptionInfo", vec![4]), ("EncryptedPackage", vec![0])]),
            Reason::Encrypted,
        ),
        (
            "placeholder.doc",
            compound(&[("WordDocument", vec![0; 64]), ("\u{9}DRMContent", vec![0])]),
            Reason::Encrypted,
        ),
        ("notes.txt", b".pfile\x03\0\0\0".into(), Reason::Encrypted),
        (
            "sealed.eml",
            b"Content-Type: application/pkcs7-mime\r\n\r\nAAAA".into(),
            Reason::Encrypted,
        ),
        ("scan.pdf", pdf(&[""], None), Reason::NoText),
        ("cut.docx", docx("Text.", None)[..60].into(), Reason::Unreadable),
        (
            "old.doc",
            compound(&[("WordDocument", vec![0; 64])]),
            Reason::Unreadable,
        ),
        ("deep.html", "<div>".repeat(1000).into(), Reason::TooLarge),
        (
            "deep.docx",
            word(&("<w:sdt>".repeat(5000) + &"</w:sdt>".repeat(5000)), &[]),
            Reason::TooLarge,
        ),
    ];
    for (name, bytes, reason) in cases {
        let found = extract(name, &bytes);
        assert_eq!(
            (found.hold.map(|hold| hold.reason), found.sections.len()),
            (Some(reason), 0),
            "{name}"
        );
    }
}

/// Swaps, repeats and drops pieces, and puts awkward numbers in, so that much of the result still parses.
fn mutated(text: &str, random: &mut fastrand::Rng) -> String {
    let mut pieces = text
        .split_inclusive(['>', '"', '\n', ','])
        .map(String::from)
        .collect_vec();
    for _ in 0..random.usize(1..4) {
        let a = random.usize(..pieces.len());
        let b = random.usize(..pieces.len());
        let number = random
            .choice(["0", "-1", "255", "65536", "4294967295", "1e400", "é", ""])
            .unwrap();
        match random.u8(..5) {
            0 => pieces.swap(a, b),
            1 => pieces[a] = pieces[b].clone(),
            2 => pieces[a].clear(),
            _ => pieces
                .iter_mut()
                .skip(a)
                .filter(|piece| piece.contains(char::is_numeric))
                .take(1)
                .for_each(|piece| *piece = piece.replacen(char::is_numeric, number, 1)),
        }
    }
    pieces.concat()
}

/// `FUZZ_ROUNDS=100000` makes it a long run.
#[test]
fn mutated_files_never_panic_a_reader() {
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(150, |rounds| rounds.parse().unwrap());
    let short_sheet = prices().split_inclusive("</row>").take(5).join("") + "</sheetData>";
    for seed in 0..rounds {
        let random = &mut fastrand::Rng::with_seed(seed);
        let mut message = outlook_mail();
        let place = random.usize(512..message.len());
        message[place] = random.u8(..);
        let files = [
            ("a.docx", word_file(&mutated(&word_body(), random))),
            ("a.pptx", deck(&mutated(&slide("First."), random))),
            ("a.xlsx", xlsx(&[("Prices", "visible", mutated(&short_sheet, random))])),
            ("a.html", mutated(PAGE, random).into()),
            ("a.md", mutated(MARKDOWN, random).into()),
            ("a.csv", mutated(TABLE, random).into()),
            ("a.eml", mutated(&mail(), random).into()),
            ("a.msg", message),
        ];
        for (name, bytes) in files {
            let read = std::panic::catch_unwind(|| extract(name, &bytes).into_body(Default::default()));
            let (content, body) = read.unwrap_or_else(|_| panic!("{name} with seed {seed}"));
            assert!(
                content.hold.is_none() || body.passages.is_empty(),
                "{name} with seed {seed} is held, yet has text"
            );
        }
    }
}
