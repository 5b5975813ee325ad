//! Text that someone blacked out or covered without removing it.

use itertools::Itertools;
use lopdf::{Dictionary, Document, Object, ObjectId};
use pdf_inspector::{PageRotation, TextItem};

use super::{
    geometry::{Area, Matrix, numbers},
    paint::{self, Paint, TextStart, is_black, visible_area},
};
use crate::BLACKED_OUT;

/// Positions that differ by less than this, in points, are the same.
const SAME_PLACE: f32 = 1.0;
/// A thinner line is handwriting.
const MARKER_PEN: f32 = 6.0;

/// All that hides text on one page.
#[derive(Default)]
pub struct Blackout {
    pub paint: Paint,
    /// Annotations, which lie over all of the content.
    marks: Vec<Area>,
}

impl Blackout {
    pub fn of_page(pdf: &Document, page: ObjectId, turned: Option<&PageRotation>) -> Self {
        let (left, bottom) = visible_area(pdf, page).map_or((0.0, 0.0), |visible| (visible.left, visible.bottom));
        // The library measures text from the visible corner, and turns it upright about that.
        let turn = match turned {
            Some(PageRotation::Ccw) => Matrix([0.0, -1.0, 1.0, 0.0, 0.0, 0.0]),
            Some(PageRotation::Cw) => Matrix([0.0, 1.0, -1.0, 0.0, 0.0, 0.0]),
            _ => Matrix::IDENTITY,
        };
        let frame = turn.after(Matrix::shift(-left, -bottom));
        let placed = |mark: Area| Area::around(mark.corners().map(|corner| frame.place(corner)));
        Self {
            paint: paint::of_page(pdf, page, frame),
            marks: marks(pdf, page).into_iter().map(placed).collect(),
        }
    }

    /// Whether anything may hide part of a scan.
    pub fn marks_a_scan(&self) -> bool {
        !self.marks.is_empty() || !self.paint.bars.is_empty() || self.paint.covers.iter().any(|cover| !cover.is_picture)
    }

    /// Replaces the words that can't be seen, and says whether there were any.
    pub fn mask(&self, items: &mut [TextItem]) -> bool {
        let starts = items.iter().map(|item| (item.x, item.y)).collect_vec();
        let mut is_masked = false;
        for item in items {
            let is_level = item.rotation.to_radians().sin().abs() < 0.5;
            is_masked |= if is_level {
                self.mask_item(item, &starts)
            } else {
                self.mask_whole(item)
            };
        }
        is_masked
    }

    /// For text that runs up or down the page, whose single words can't be placed.
    fn mask_whole(&self, item: &mut TextItem) -> bool {
        let grown = |by: f32| {
            Area::around([
                (item.x - by, item.y - by),
                (item.x + item.width + by, item.y + item.height + by),
            ])
        };
        let overlaps = |area: &Area| !area.within(grown(-SAME_PLACE)).is_empty();
        let order = self
            .paint
            .texts
            .iter()
            .position(|piece| grown(SAME_PLACE).contains(piece.at));
        let covers = self
            .paint
            .covers
            .iter()
            .filter(|cover| order.is_some_and(|order| order < cover.texts_before));
        let bars = self.paint.bars.iter().filter(|_| !is_light(item));
        let is_hidden = bars
            .chain(&self.marks)
            .chain(covers.map(|cover| &cover.area))
            .any(overlaps);
        if is_hidden {
            item.text = BLACKED_OUT.into();
        }
        is_hidden
    }

    fn mask_item(&self, item: &mut TextItem, item_starts: &[(f32, f32)]) -> bool {
        let middle = item.y + item.font_size * 0.3;
        let crosses = |area: &Area| area.bottom < middle - 1.0 && middle + 1.0 < area.top;
        let bars = self
            .paint
            .bars
            .iter()
            .filter(|_| !is_light(item))
            .chain(&self.marks)
            .filter(|bar| crosses(bar))
            .collect_vec();
        let covers = self
            .paint
            .covers
            .iter()
            .filter(|cover| crosses(&cover.area))
            .collect_vec();
        if bars.is_empty() && covers.is_empty() {
            return false;
        }
        let pieces = self.pieces_of(item, item_starts);
        let is_hidden = |start: f32, end: f32| {
            let touches = |area: &Area| area.left < end - 1.0 && start + 1.0 < area.right;
            // The word is in the last piece that starts before it. Of pieces in one place, the first painted counts.
            let before = pieces
                .iter()
                .rev()
                .filter(|(_, piece)| piece.at.0 <= start.midpoint(end));
            let is_covered = before
                .max_by(|a, b| a.1.at.0.total_cmp(&b.1.at.0))
                .is_some_and(|(order, piece)| {
                    let later = covers
                        .iter()
                        .filter(|cover| *order < cover.texts_before && !(cover.is_picture && piece.is_invisible));
                    later
                        .map(|cover| &cover.area)
                        .any(|area| (area.left..area.right).contains(&start.midpoint(end)))
                });
            is_covered || bars.iter().any(|bar| touches(bar))
        };
        let scale = item.width / width(&item.text);
        let mut left = item.x;
        let mut is_masked = false;
        let mut shown = Vec::new();
        for word in item.text.split(' ') {
            let right = left + width(word) * scale;
            let hides = word.contains(char::is_alphanumeric) && is_hidden(left, right);
            shown.push(if hides { BLACKED_OUT } else { word });
            is_masked |= hides;
            left = right + width(" ") * scale;
        }
        item.text = shown.into_iter().dedup_by(|a, b| *a == BLACKED_OUT && a == b).join(" ");
        is_masked
    }

    /// The painted pieces of text on an item's line that start no other item, each with its place in the order.
    fn pieces_of(&self, item: &TextItem, item_starts: &[(f32, f32)]) -> Vec<(usize, &TextStart)> {
        let is_same = |a: f32, b: f32| (a - b).abs() < SAME_PLACE;
        let others = item_starts
            .iter()
            .filter(|(x, y)| is_same(*y, item.y) && !is_same(*x, item.x))
            .collect_vec();
        let on_its_line = self
            .paint
            .texts
            .iter()
            .enumerate()
            .filter(|(_, piece)| is_same(piece.at.1, item.y));
        let (own, of_others): (Vec<_>, Vec<_>) =
            on_its_line.partition(|(_, piece)| !others.iter().any(|(x, _)| is_same(*x, piece.at.0)));
        // One piece with a wide gap in it gives several items.
        if own.iter().any(|(_, piece)| piece.at.0 < item.x + SAME_PLACE) {
            own
        } else {
            own.into_iter()
                .chain(of_others.into_iter().filter(|(_, piece)| piece.at.0 < item.x))
                .collect()
        }
    }
}

/// Light text on black can be read.
fn is_light(item: &TextItem) -> bool {
    item.fill_color
        .is_some_and(|colour| colour.iter().any(|&part| part > 110))
}

/// The areas that a page's annotations hide, in the page's own coordinates.
pub fn marks(pdf: &Document, page: ObjectId) -> Vec<Area> {
    let annotations = pdf.get_page_annotations(page).unwrap_or_default();
    annotations
        .into_iter()
        .flat_map(|annotation| marked(annotation, pdf))
        .collect()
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
    let pen_width = get(b"BS")
        .and_then(|style| style.as_dict().ok()?.get(b"W").ok()?.as_float().ok())
        .or(listed(b"Border").get(2).copied());
    let hides = match get(b"Subtype").and_then(|kind| Object::as_name(kind).ok()) {
        Some(b"Redact") => true,
        Some(b"Square" | b"Circle" | b"Polygon") => is_opaque && !listed(b"IC").is_empty(),
        Some(b"Ink" | b"Line" | b"PolyLine") => {
            is_opaque && is_black(&listed(b"C")) && pen_width.is_some_and(|width| width >= MARKER_PEN)
        }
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

/// Estimates a text's relative width in a usual proportional font, since only a whole line's width is known.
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
