//! A PDF's headings, lists, columns and tables, from its tags or from the places of its words.

use citewell_core::document::Reason;
use citewell_extract::{Extraction, extract};
use itertools::Itertools;
use lopdf::{Dictionary, Object, dictionary};

use crate::fixtures::{drawn, pdf, pdf_document, saved, text_at};

/// Each section as `page|heading|text`, without those that have no text.
fn sections(found: &Extraction) -> Vec<String> {
    let with_text = found.sections.iter().filter(|section| !section.blocks.is_empty());
    with_text
        .map(|section| {
            format!(
                "{}|{}|{}",
                section.page.unwrap(),
                section.heading.as_deref().unwrap_or_default(),
                section.text()
            )
        })
        .collect()
}

/// Lines of one column, 14 points apart.
fn column(left: usize, top: usize, lines: &str) -> String {
    lines
        .lines()
        .enumerate()
        .map(|(index, line)| text_at(left, top + index * 14, 11, line))
        .collect()
}

fn read(pages: &[String]) -> Extraction {
    let pages = pages.iter().map(|page| drawn(page)).collect_vec();
    extract("a.pdf", &pdf(&pages.iter().map(String::as_str).collect_vec(), None))
}

fn marked(number: i64, operators: &str) -> String {
    format!("/P <</MCID {number}>> BDC {operators} EMC ")
}

fn element(kind: &str, children: Vec<Object>) -> Object {
    dictionary! { "S" => kind, "K" => children }.into()
}

fn leaf(kind: &str, number: i64) -> Object {
    element(kind, vec![number.into()])
}

fn tagged(page: &str, elements: Vec<Object>) -> Vec<u8> {
    let mut file = pdf_document(&[&drawn(page)], None);
    let document = file.add_object(dictionary! { "S" => "Document", "Pg" => file.get_pages()[&1], "K" => elements });
    let root = file.add_object(dictionary! { "K" => document, "RoleMap" => dictionary! { "Chapter" => "H1" } });
    file.catalog_mut().unwrap().set("StructTreeRoot", root);
    saved(file)
}

fn tagged_page() -> (String, Vec<Object>) {
    let texts = [
        (300, 100, "Doors close at six."),
        (72, 100, "Hours"),
        (72, 130, "Bring your badge"),
        (72, 200, "Site"),
        (200, 200, "Code"),
        (72, 220, "North"),
        (200, 220, "11"),
        (200, 240, "12"),
    ];
    let page: String = (0..)
        .zip(texts)
        .map(|(number, (left, top, text))| marked(number, &text_at(left, top, 11, text)))
        .collect();
    let mut spanning: Dictionary = leaf("TD", 5).as_dict().unwrap().clone();
    spanning.set("A", dictionary! { "RowSpan" => 2 });
    let rows = [
        vec![leaf("TH", 3), leaf("TH", 4)],
        vec![spanning.into(), leaf("TD", 6)],
        vec![leaf("TD", 7)],
    ];
    let table = element("Table", rows.map(|cells| element("TR", cells)).into());
    (
        page,
        vec![
            leaf("Chapter", 1),
            leaf("P", 0),
            element("L", vec![leaf("LI", 2)]),
            table,
        ],
    )
}

#[test]
fn tags_give_the_order_the_headings_the_lists_and_the_spans() {
    let (page, elements) = tagged_page();
    assert_eq!(
        sections(&extract("a.pdf", &tagged(&page, elements))),
        ["1|Hours|Doors close at six.\n- Bring your badge\nSite: North; Code: 11\nSite: North; Code: 12"]
    );
}

#[test]
fn tags_add_no_text_that_is_not_shown_and_lose_none_that_is() {
    let shown = format!(
        "/Span <</ActualText (The fee is 90.)>> BDC {} EMC",
        text_at(72, 100, 11, "The fee for a new badge is 10.")
    );
    let hidden = format!("1 g {} 0 g", text_at(72, 130, 11, "The code is 4711."));
    let page = marked(0, &shown) + &marked(1, &hidden) + &text_at(72, 160, 11, "Ask first.");
    let mut described = leaf("P", 0).as_dict().unwrap().clone();
    described.set("Alt", Object::string_literal("The fee is 80."));
    let found = extract("a.pdf", &tagged(&page, vec![described.into(), leaf("P", 1)]));
    assert_eq!(sections(&found), ["1||The fee for a new badge is 10.\nAsk first."]);
}

#[test]
fn numbered_clauses_stand_apart_under_their_own_headings() {
    let page = text_at(72, 80, 18, "*Badge rules")
        + &column(72, 120, "*2.1\n2.1.1\n\n2.1.2\n*2.2\n2.2.1")
        + &column(
            120,
            120,
            "*Getting one\nA badge is given to each member of staff on the first day that\nthey come to the site\nVisitors get a paper one\n*Losing one\nTell the desk",
        );
    let found = read(&[page]);
    assert_eq!(found.title.as_deref(), Some("Badge rules"));
    assert_eq!(
        sections(&found),
        [
            "1|Badge rules › 2.1 Getting one|2.1.1 A badge is given to each member of staff on the first day that they come to the site\n2.1.2 Visitors get a paper one",
            "1|Badge rules › 2.2 Losing one|2.2.1 Tell the desk",
        ]
    );
}

#[test]
fn columns_are_read_one_after_the_other_and_typed_bullets_are_items() {
    let page = column(
        72,
        100,
        "Staff who cycle to work may use the\nshowers on the first floor, and may\nleave their bicycles in the shed that",
    ) + &column(
        320,
        100,
        "stands behind the main building, if\nthey have asked the desk for a key\nand signed for it in the book there.",
    ) + &column(72, 170, "- Lock the shed\no Return the key");
    let expected = "1||Staff who cycle to work may use the showers on the first floor, and may leave their bicycles in the shed that \
                    stands behind the main building, if they have asked the desk for a key and signed for it in the book there.\n\
                    - Lock the shed\n- Return the key";
    assert_eq!(sections(&read(&[page])), [expected]);
}

#[test]
fn a_sentence_and_a_table_go_on_past_the_footer() {
    let margins =
        |number: usize| text_at(72, 40, 9, "Form SOP-0077") + &text_at(280, 800, 9, &format!("Page {number} of 3"));
    let row = |top: usize, city: &str, cap: &str| text_at(72, top, 11, city) + &text_at(250, top, 11, cap);
    let found = read(&[
        text_at(280, 800, 9, "Page 1 of 3")
            + &column(
                72,
                772,
                "A late claim is paid only if a director agrees, and the claimant is then charged",
            ),
        margins(2)
            + &column(72, 100, "5 euros. These are the caps.")
            + &row(740, "*City", "*Cap")
            + &row(756, "Oslo", "190"),
        margins(3) + &row(100, "Rome", "150") + &row(116, "Riga", "90"),
    ]);
    assert_eq!(
        sections(&found),
        [
            "1||Form SOP-0077\nA late claim is paid only if a director agrees, and the claimant is then charged 5 euros.",
            "2||These are the caps.\nCity: Oslo; Cap: 190",
            "3||City: Rome; Cap: 150\nCity: Riga; Cap: 90",
        ]
    );
}

#[test]
fn a_version_is_a_cell_and_a_centred_caption_keeps_its_column() {
    let row = |top: usize, cells: [(usize, &str); 4]| cells.map(|(left, text)| text_at(left, top, 10, text)).concat();
    let page = row(
        100,
        [(72, "*Date"), (140, "*Version"), (215, "*Pages"), (280, "*Change")],
    ) + &row(
        120,
        [(72, "May 2030"), (140, "1.0"), (195, "All"), (280, "First issue")],
    ) + &row(140, [(72, "June 2030"), (140, "1.1"), (195, "6"), (280, "New caps")]);
    assert_eq!(
        sections(&read(&[page])),
        [
            "1||Date: May 2030; Version: 1.0; Pages: All; Change: First issue\nDate: June 2030; Version: 1.1; Pages: 6; Change: New caps"
        ]
    );
}

#[test]
fn tables_side_by_side_are_read_apart() {
    let table = |left: usize, title: &str, stops: &str| {
        column(left, 100, &format!("*{title}\n*Stop\n{stops}")) + &column(left + 90, 114, "*Fare\n2\n3")
    };
    let found = read(&[table(72, "North line", "Old mill road\nLower quay")
        + &table(320, "South line", "Victoria park\nHome farm lane")]);
    assert_eq!(
        sections(&found),
        [
            "1|North line|Stop: Old mill road; Fare: 2\nStop: Lower quay; Fare: 3",
            "1|South line|Stop: Victoria park; Fare: 2\nStop: Home farm lane; Fare: 3"
        ]
    );
}

#[test]
fn rows_whose_figures_rise_with_the_page_are_no_footer() {
    let page = |number: usize| {
        column(
            72,
            100,
            &format!("Opens 0{number}/0{number}/2030\nCloses 1{number}/0{number}/2030"),
        )
    };
    assert_eq!(sections(&read(&[page(1), page(2)])).concat().matches("2030").count(), 4);
}

#[test]
fn light_text_on_shading_is_read_and_struck_text_is_not() {
    let shaded = format!(
        "0 0 0.3 rg 70 738 200 16 re f 1 g {} 0.8 g 70 708 200 16 re f 0 g {}",
        text_at(72, 100, 11, "White on navy."),
        text_at(72, 130, 11, "Black on grey.")
    );
    let struck = text_at(72, 160, 11, "Pay")
        + &text_at(95, 160, 11, "forty")
        + &text_at(122, 160, 11, "fifty.")
        + "94 685 25 0.6 re f ";
    let on_black = format!("70 648 200 16 re f {}", text_at(72, 190, 11, "Black on black."));
    let text = sections(&read(&[shaded + &struck + &on_black]))
        .concat()
        .replace('\n', " ");
    assert_eq!(text, "1||White on navy. Black on grey. Pay fifty.");
}

#[test]
fn a_link_keeps_its_address() {
    let mut file = pdf_document(&["Claim here today."], None);
    let action = dictionary! { "URI" => Object::string_literal("https://example.com/claim") };
    let link =
        dictionary! { "Subtype" => "Link", "Rect" => [102, 755, 127, 772].map(Object::from).to_vec(), "A" => action };
    file.get_dictionary_mut(file.get_pages()[&1])
        .unwrap()
        .set("Annots", vec![link.into()]);
    let found = extract("a.pdf", &saved(file));
    let link = &found.sections[0].blocks[0].links[0];
    assert_eq!(
        (link.words.as_str(), link.address.as_str()),
        ("here", "https://example.com/claim")
    );
}

#[test]
fn text_with_no_encoding_waits_for_ocr() {
    let mut file = pdf_document(&["abcabc abcabc abcabc"], None);
    let names: Vec<Object> = vec![97.into(), "shape1".into(), "shape2".into(), "shape3".into()];
    for font in file
        .objects
        .values_mut()
        .filter_map(|object| object.as_dict_mut().ok())
        .filter(|object| object.has(b"BaseFont"))
    {
        font.set("Encoding", dictionary! { "Differences" => names.clone() });
    }
    let found = extract("a.pdf", &saved(file));
    assert_eq!(
        (found.hold.map(|hold| hold.reason), found.scans.waiting),
        (Some(Reason::NoText), vec![1])
    );
}

/// `FUZZ_ROUNDS=100000` makes it a long run.
#[test]
fn no_change_to_a_pages_operators_or_tags_makes_it_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let (page, elements) = tagged_page();
    let page = page
        + "60 590 250 70 re S 190 590 m 190 660 l S 60 635 m 310 635 l S 0.5 g 60 700 90 30 re f "
        + &column(72, 300, "1. One-\ntwo\n- three ....... 4");
    for _ in 0..std::env::var("FUZZ_ROUNDS").map_or(300, |rounds| rounds.parse().unwrap()) {
        let mut pieces = page.split(' ').collect_vec();
        for _ in 0..random.usize(1..12) {
            let (a, b) = (random.usize(..pieces.len()), random.usize(..pieces.len()));
            pieces[a] = match pieces[a].parse::<f64>() {
                Ok(_) => random
                    .choice(["0", "-1", "3", "200", "620", "99999999999", "0.00001"])
                    .unwrap(),
                Err(_) => pieces[b],
            };
        }
        let mut elements = elements.clone();
        random.shuffle(&mut elements);
        elements.truncate(random.usize(..5));
        let found = extract("a.pdf", &tagged(&pieces.join(" "), elements));
        assert!(found.hold.is_none_or(|hold| hold.reason == Reason::NoText));
    }
}
