//! Text in a PDF that is no part of what a reader reads: off the page, white on white, or a watermark.

use itertools::Itertools;
use lopdf::{Document, ObjectId};
use pdf_inspector::TextItem;

use super::{geometry::Area, paint::inherited};

const SMALLEST_FONT: f32 = 1.5;

/// The unseen items of a page, and the others.
pub fn separate(
    items: Vec<TextItem>,
    pdf: &Document,
    page: Option<ObjectId>,
    is_turned: bool,
) -> (Vec<TextItem>, Vec<TextItem>) {
    let is_white = |item: &TextItem| {
        item.fill_color
            .is_some_and(|colour| colour.iter().all(|&part| part >= 250))
    };
    let is_blank = items.iter().any(is_white) && page.is_some_and(|page| !has_backdrop(pdf, page));
    // The library may turn a page about its corner, so only what is past its longer side is surely off it.
    let reach = page.and_then(|page| longer_side(pdf, page)).unwrap_or(f32::MAX);
    let is_off =
        |start: f32, length: f32| start > reach || start + length.abs() < if is_turned { -reach } else { -1.0 };
    items.into_iter().partition(|item| {
        let is_tiny = item.font_size < SMALLEST_FONT
            && item.height > 0.0
            && item.height < SMALLEST_FONT
            && item.width < item.text.len() as f32;
        (is_blank && is_white(item))
            || is_off(item.x, item.width)
            || is_off(item.y, item.height)
            || is_tiny
            || is_watermark(item)
    })
}

/// The page without those items, or nothing if they can't be told from its other text.
pub fn cut_out(mut page: String, unseen: &[TextItem]) -> Option<String> {
    for (text, items) in unseen
        .iter()
        .into_group_map_by(|item| item.text.trim())
        .into_iter()
        .sorted_by_key(|(text, _)| (std::cmp::Reverse(text.len()), *text))
    {
        match page.matches(text).count() {
            _ if text.is_empty() || page.is_empty() => {}
            found if found == items.len() => page = page.replace(text, ""),
            _ if items.iter().all(|item| is_watermark(item)) => {
                page = page
                    .lines()
                    .filter(|line| line.trim_matches(['#', '*', ' ']) != text)
                    .join("\n");
            }
            _ => return None,
        }
    }
    Some(page)
}

fn is_watermark(item: &TextItem) -> bool {
    (15.0..75.0).contains(&item.rotation.rem_euclid(90.0)) && item.font_size >= 24.0
}

fn longer_side(pdf: &Document, page: ObjectId) -> Option<f32> {
    let Area {
        left,
        bottom,
        right,
        top,
    } = Area::of(inherited(pdf, page, b"MediaBox")?)?;
    Some((right - left).max(top - bottom))
}

/// Whether anything is painted that white text could stand on. In doubt, something is.
fn has_backdrop(pdf: &Document, page: ObjectId) -> bool {
    let Ok(content) = pdf.get_and_decode_page_content(page) else {
        return true;
    };
    content.operations.iter().any(|step| {
        matches!(
            step.operator.as_str(),
            "f" | "F" | "f*" | "B" | "B*" | "b" | "b*" | "sh" | "Do" | "BI"
        )
    })
}
