//! Files that aren't quite what their names or properties say.

use citewell_core::document::Reason;
use citewell_extract::extract;

use crate::{
    fixtures::{NAMESPACES, links, paragraph, zip},
    tables::text,
};

const ARCHIVE: &str = "MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary=b\r\n\r\n--b\r\n\
    Content-Type: text/html\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n<p>Tea is fr=\r\nee.</p>\r\n--b--\r\n";

fn word_with(body: &str, kind: &str, part: (&str, String), title: &str) -> Vec<u8> {
    zip(&[
        (
            "word/document.xml",
            format!("<w:document {NAMESPACES}><w:body>{body}</w:body></w:document>"),
        ),
        ("word/_rels/document.xml.rels", links(&[(kind, part.0)])),
        (&format!("word/{}", part.0), part.1),
        ("docProps/core.xml", format!("<core><title>{title}</title></core>")),
    ])
}

#[test]
fn a_web_page_is_read_under_an_office_name_or_inside_word_unless_it_has_a_label() {
    assert_eq!(text("a.doc", ARCHIVE.as_bytes()), "Tea is free.");
    assert_eq!(
        text("a.xls", b"<table><tr><th>Tea<th>Cake<tr><td>0<td>2</table>"),
        "Tea: 0; Cake: 2"
    );
    let host = word_with(
        r#"<w:altChunk r:id="b.mht"/>"#,
        "aFChunk",
        ("b.mht", ARCHIVE.into()),
        "",
    );
    assert_eq!(text("a.docx", &host), "Tea is free.");
    let labelled = extract("a.doc", b"<html><!--<o:MSIP_Label_1_Enabled>true--><p>Tea is free.");
    assert_eq!(labelled.hold.map(|hold| hold.reason), Some(Reason::Unreadable));
}

#[test]
fn a_transcript_is_its_speakers_turns() {
    let transcript = "WEBVTT\r\n\r\nNOTE left out\r\n\r\n1\r\n00:01.000 --> 00:02.000\r\n<v Chair>We move</v>\r\n\r\n\
                      00:02.000 --> 00:03.000 align:start\r\n<v Chair>in June.\r\n\r\n00:03.000 --> 00:04.000\r\n<v.loud Clerk>R&amp;D too?";
    assert_eq!(
        text("a.vtt", transcript.as_bytes()),
        "Chair: We move in June.\nClerk: R&D too?"
    );
}

#[test]
fn a_header_gives_only_the_documents_number_and_a_title_must_be_its_own() {
    let header = format!(
        "<w:hdr {NAMESPACES}>{}{}</w:hdr>",
        paragraph("SOP-0077, issue 2"),
        paragraph("Printed copies are stale")
    );
    let file = |title| {
        word_with(
            &paragraph("Check each pallet."),
            "header",
            ("h.xml", header.clone()),
            title,
        )
    };
    assert_eq!(text("a.docx", &file("")), "SOP-0077, issue 2\nCheck each pallet.");
    for (name, title, is_kept) in [
        ("a.docx", "Car parking policy", false),
        ("goods in.docx", "Goods in", true),
        ("a.docx", "Pallet check", true),
    ] {
        assert_eq!(extract(name, &file(title)).title.as_deref(), is_kept.then_some(title));
    }
}

#[test]
fn a_table_of_contents_is_no_parent_of_the_chapters() {
    let found = extract("a.md", b"# Contents\n\nLeave\n\n## Leave\n\n### Parents\n\nTen weeks.");
    let headings: Vec<_> = found
        .sections
        .iter()
        .map(|section| section.heading.as_deref())
        .collect();
    assert_eq!(headings.last(), Some(&Some("Leave › Parents")));
}
