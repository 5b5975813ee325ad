//! OpenDocument, RTF and Word 97-2003: their text and labels, and nothing that is hidden or deleted.

use citewell_core::document::Reason;
use citewell_extract::{Extraction, extract};
use itertools::Itertools;
use proptest::{collection::vec, prelude::*, sample::select};

use crate::{
    GENERAL,
    fixtures::{TENANT, label_properties, zip},
};

const STYLES: &str = r##"<style name="Hidden"><text-properties display="none"/></style>
    <style name="Struck"><text-properties text-line-through-style="solid"/></style>
    <style name="AlsoStruck" parent-style-name="Struck"/>
    <style name="Black"><text-properties color="#000000" background-color="#000000"/></style>
    <style name="Bold"><text-properties font-weight="bold"/></style>
    <style name="NoSheet"><table-properties display="false"/></style>
    <style name="NoSlide"><drawing-page-properties visibility="hidden"/></style>
    <list-style name="Clauses"><level level="1" num-format="1" num-suffix="."/><level level="2" num-format="1" display-levels="2"/></list-style>"##;

fn open_document(name: &str, body: &str) -> Extraction {
    let label = label_properties(TENANT, GENERAL)
        .map(|(name, value)| format!(r#"<user-defined name="{name}">{value}</user-defined>"#));
    let content = format!("<content><automatic-styles>{STYLES}</automatic-styles><body>{body}</body></content>");
    extract(
        name,
        &zip(&[
            ("content.xml", content),
            ("meta.xml", format!("<meta>{}</meta>", label.concat())),
        ]),
    )
}

fn text(found: &Extraction) -> String {
    assert_eq!(
        found.labels.iter().map(|label| label.label_id.0).collect_vec(),
        [GENERAL]
    );
    found
        .sections
        .iter()
        .map(|section| format!("{}|{}", section.heading.iter().join(""), section.text()))
        .join("\n")
}

#[test]
fn an_open_document_text_has_its_numbers_and_nothing_unseen() {
    let body = r#"<text><tracked-changes><p>Deleted.</p></tracked-changes><h outline-level="1">Keys</h>
        <p>Keys cost<s/><span style-name="AlsoStruck">4</span>5 euros<span style-name="Hidden"> or less</span><annotation><p>Why?</p></annotation>.</p>
        <p>The code is <span style-name="Black">7731</span>.</p><section display="none"><p>A draft.</p></section>
        <list style-name="Clauses"><list-item><p>Sign.</p><list><list-item><p>In ink.</p></list-item></list></list-item></list>
        <list style-name="Clauses" continue-numbering="true"><list-item><p>Pay.</p></list-item></list></text>"#;
    assert_eq!(
        text(&open_document("a.odt", body)),
        "Keys|Keys cost 5 euros.\nThe code is ███.\n1. Sign.\n1.1 In ink.\n2. Pay."
    );
}

#[test]
fn an_open_document_sheet_and_deck_leave_out_what_is_hidden() {
    let row = |attributes: &str, style: &str, cells: [&str; 3]| {
        format!(
            "<table-row {attributes}>{}</table-row>",
            cells
                .map(|cell| format!(r#"<table-cell style-name="{style}"><p>{cell}</p></table-cell>"#))
                .concat()
        )
    };
    let rows = [
        row("", "Bold", ["Van", "Pay", "Driver"]),
        row(r#"visibility="collapse""#, "", ["Red", "1", "Ash"]),
        row("", "", ["Blue", "2", "Lee"]),
    ]
    .concat();
    let columns = r#"<table-column/><table-column visibility="collapse"/>"#;
    let sheets = format!(
        r#"<spreadsheet><table style-name="NoSheet">{rows}</table><table name="Vans">{columns}{rows}</table></spreadsheet>"#
    );
    assert_eq!(text(&open_document("a.ods", &sheets)), "Vans|Van: Blue; Driver: Lee");
    let endless = r#"<spreadsheet><table><table-row number-rows-repeated="999999"><table-cell number-columns-repeated="999"><p>x</p></table-cell></table-row></table></spreadsheet>"#;
    assert_eq!(open_document("a.ods", endless).hold.unwrap().reason, Reason::TooLarge);

    let slide =
        r#"<frame class="title"><p>Exits</p></frame><frame><p>Use the stairs.</p></frame><notes><p>Smile.</p></notes>"#;
    let deck = format!(
        r#"<presentation><page style-name="NoSlide"><frame><p>Old.</p></frame></page><page>{slide}</page></presentation>"#
    );
    assert_eq!(text(&open_document("a.odp", &deck)), "Exits|Use the stairs.");
}

#[test]
fn rich_text_is_read_whatever_its_name() {
    let label = label_properties(TENANT, GENERAL)
        .map(|(name, value)| format!(r"{{\propname {name}}}\proptype30{{\staticval {value}}}"));
    let head = r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}{\f1\fcharset204 Arial;}{\f2\fcharset2 Symbol;}}{\colortbl;\red0\green0\blue0;}";
    let body = r"{\header Page 1}{\*\unknown x}\pard\outlinelevel0 Caf\'e9\par
        \pard Tea is {\deleted not }{\strike rarely }free{\v  for some} at {\f2 \'b3}20\u8364? {\f1\'e4\'e0}.{\pict\bin2 }}}\par
        The code is {\highlight1 7731}.\par
        \pard\intbl{\b Cup}\cell{\b Kept}\cell\row\intbl Mug\cell Shelf\cell\row\pard}";
    let file = format!(r"{head}{{\*\userprops{}}}{body}", label.concat());
    for name in ["a.rtf", "a.doc"] {
        assert_eq!(
            text(&extract(name, file.as_bytes())),
            "Café|Tea is free at ≥20€ да.\nThe code is ███.\nCup: Mug; Kept: Shelf"
        );
    }
}

/// Both files were saved by LibreOffice. The first has struck, hidden and deleted words and a comment, and the second also
/// has a word that is black on black.
#[test]
fn an_old_word_file_leaves_out_what_is_unseen_or_is_held() {
    assert_eq!(
        text(&extract("a.doc", include_bytes!("data/unseen.doc"))),
        "Café keys|Keys cost 5 € each.\nCash only."
    );
    assert_eq!(
        extract("a.doc", include_bytes!("data/blacked-out.doc"))
            .hold
            .unwrap()
            .reason,
        Reason::Unreadable
    );
}

proptest! {
    #[test]
    fn hidden_rich_text_stays_hidden_whatever_is_around_it(
        pieces in vec(select(&["{", "}", r"\par ", r"\cell ", r"\row ", r"\u-10179?", r"\'8a", "x", r"\uc0 ", r"\b0 ", r"\*\x ", r"\f9 ", r"{\v secret}"][..]), 0..40)
    ) {
        let found = extract("a.rtf", format!(r"{{\rtf1 {}}}", pieces.concat()).as_bytes());
        prop_assert!(found.sections.iter().all(|section| !section.text().contains("secret")));
    }
}
