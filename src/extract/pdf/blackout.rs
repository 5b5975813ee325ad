//! Text that someone blacked out without removing it.

use itertools::Itertools;
use lopdf::{Dictionary, Document, Object, ObjectId};
use pdf_inspector::TextItem;

use super::paint::{Area, black_boxes, inherited, is_black, numbers};
use crate::extract::BLACKED_OUT;

/// The black boxes in a page's content and annotations, measured as its text is: from the visible corner.
pub fn bars(pdf: &Document, page: ObjectId) -> Vec<Area> {
    let corner = |name: &[u8]| inherited(pdf, page, name).and_then(Area::of);
    let (left, bottom) = [corner(b"MediaBox"), corner(b"CropBox")]
        .into_iter()
        .flatten()
        .reduce(Area::within)
        .map_or((0.0, 0.0), |visible| (visible.left, visible.bottom));
    let annotations = pdf.get_page_annotations(page).unwrap_or_default();
    let marked = annotations.into_iter().flat_map(|annotation| marked(annotation, pdf));
    let shifted = |bar: Area| {
        Area::around([
            (bar.left - left, bar.bottom - bottom),
            (bar.right - left, bar.top - bottom),
        ])
    };
    black_boxes(pdf, page).into_iter().chain(marked).map(shifted).collect()
}

/// A mark for redaction that was never applied counts too: its text was not meant to be read.
fn marked(annotation: &Dictionary, pdf: &Document) -> Vec<Area> {
    let get = |key: &[u8]| annotation.get_deref(key, pdf).ok();
    let listed = |key: &[u8]| {
        get(key)
            .and_then(|list| list.as_array().ok())
            .map_or(vec![], |list| numbers(list))
    };
    let is_opaque = get(b"CA")
        .and_then(|alpha| alpha.as_float().ok())
        .is_none_or(|alpha| alpha > 0.9);
    let hides = match get(b"Subtype").and_then(|kind| Object::as_name(kind).ok()) {
        Some(b"Redact") => true,
        Some(b"Square") => is_opaque && is_black(&listed(b"IC")),
        Some(b"Highlight") => is_opaque && is_black(&listed(b"C")),
        _ => false,
    };
    match listed(b"QuadPoints") {
        _ if !hides => vec![],
        points if points.is_empty() => get(b"Rect").and_then(Area::of).into_iter().collect(),
        points => points
            .chunks(8)
            .map(|quad| Area::around(quad.iter().copied().tuples()))
            .collect(),
    }
}

/// Replaces the words that a bar touches, and says whether there were any. Light text on black can be read.
pub fn mask(item: &mut TextItem, bars: &[Area]) -> bool {
    let middle = item.y + item.font_size * 0.3;
    let bars = bars
        .iter()
        .filter(|bar| bar.bottom < middle - 1.0 && middle + 1.0 < bar.top)
        .collect_vec();
    if bars.is_empty()
        || item
            .fill_color
            .is_some_and(|colour| colour.iter().any(|&part| part > 110))
    {
        return false;
    }
    let scale = item.width / width(&item.text);
    let mut left = item.x;
    let mut is_masked = false;
    let shown = |word| {
        let start = left;
        let end = left + width(word) * scale;
        left = end + width(" ") * scale;
        let is_hidden = !word.is_empty() && bars.iter().any(|bar| bar.left < end - 1.0 && start + 1.0 < bar.right);
        is_masked |= is_hidden;
        if is_hidden { BLACKED_OUT } else { word }
    };
    item.text = item
        .text
        .split(' ')
        .map(shown)
        .dedup_by(|a, b| *a == BLACKED_OUT && a == b)
        .join(" ");
    is_masked
}

/// Roughly, in the usual proportional fonts: only a whole line's width is known.
fn width(text: &str) -> f32 {
    let of = |c: char| match c {
        ' ' | 'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | ';' | '\'' => 0.48,
        'f' | 'r' | 't' | '-' | '(' | ')' => 0.6,
        'm' | 'w' | 'M' | 'W' => 1.5,
        _ if c.is_uppercase() => 1.25,
        _ => 1.0,
    };
    text.chars().map(of).sum()
}
