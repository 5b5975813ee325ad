//! A filled form's values, each put with the caption that stands beside it.

use itertools::Itertools;
use lopdf::{Dictionary, Document, Object, ObjectId};
use pdf_inspector::{TextItem, types::ItemType};

use super::{blackout, geometry::Area, paint::visible_area};
use crate::BLACKED_OUT;

const HIDDEN: i64 = 0b10_0010;
const PASSWORD: i64 = 1 << 13;
const PUSH_BUTTON: i64 = 1 << 16;
/// A caption above a field, or beside a check box, is no further from it than this, in points.
const NEAR: f32 = 24.0;
const MAX_FIELDS: usize = 2000;

struct Field {
    area: Area,
    value: String,
    is_check_box: bool,
    /// Its tooltip, for when no caption is found.
    name: Option<String>,
}

/// Replaces the library's items for a page's fields, and says whether it has any.
pub fn fill(items: &mut Vec<TextItem>, pdf: &Document, page: ObjectId) -> bool {
    let before = items.len();
    items.retain(|item| !matches!(item.item_type, ItemType::FormField));
    let had_fields = items.len() < before;
    let (left, bottom) = visible_area(pdf, page).map_or((0.0, 0.0), |visible| (visible.left, visible.bottom));
    let widgets = pdf.get_page_annotations(page).unwrap_or_default();
    let marks = blackout::marks(pdf, page);
    let mut fields = widgets
        .into_iter()
        .filter_map(|widget| field(widget, pdf))
        .take(MAX_FIELDS)
        .collect_vec();
    for field in fields
        .iter_mut()
        .filter(|field| marks.iter().any(|mark| !mark.within(field.area).is_empty()))
    {
        field.value = BLACKED_OUT.into();
    }
    let mut without_caption = Vec::new();
    for field in &fields {
        let area = Area::around([
            (field.area.left - left, field.area.bottom - bottom),
            (field.area.right - left, field.area.top - bottom),
        ]);
        let after = caption_after(area, items).filter(|_| field.is_check_box);
        match after
            .or_else(|| caption_before(area, items))
            .and_then(|index| items.get_mut(index))
        {
            Some(caption) if after.is_some() => caption.text = format!("{} {}", field.value, caption.text.trim()),
            // The bullet keeps the caption and its value on a line of their own.
            Some(caption) => {
                caption.text = format!(
                    "• {}: {}",
                    caption
                        .text
                        .trim_start_matches("• ")
                        .trim_end_matches([':', ' ', '_', '.']),
                    field.value
                )
            }
            None => {
                let text = field.name.iter().chain([&field.value]).join(": ");
                without_caption.extend(items.first().map(|model| TextItem {
                    text,
                    x: area.left,
                    y: area.bottom,
                    width: area.right - area.left,
                    ..model.clone()
                }));
            }
        }
    }
    items.append(&mut without_caption);
    had_fields || !fields.is_empty()
}

fn field(widget: &Dictionary, pdf: &Document) -> Option<Field> {
    let parent = |node: &&Dictionary| -> Option<ObjectId> { node.get(b"Parent").ok()?.as_reference().ok() };
    let lineage = || std::iter::successors(Some(widget), |node| pdf.get_dictionary(parent(node)?).ok()).take(20);
    let get = |key: &[u8]| lineage().find_map(|node| node.get_deref(key, pdf).ok());
    let has_flag = |key: &[u8], flags: i64| {
        get(key)
            .and_then(|set| set.as_i64().ok())
            .is_some_and(|set| set & flags != 0)
    };
    let text = |value: &Object| lopdf::decode_text_string(value).ok();
    if has_flag(b"F", HIDDEN) || has_flag(b"Ff", PASSWORD | PUSH_BUTTON) {
        return None;
    }
    let is_check_box = get(b"FT")?.as_name().ok()? == b"Btn";
    let value = if is_check_box {
        let state = get(b"AS").or(get(b"V")).and_then(|state| state.as_name().ok());
        if state.is_none_or(|state| state == b"Off") {
            "☐"
        } else {
            "☒"
        }
        .to_owned()
    } else {
        let stored = get(b"V")?;
        let chosen = stored
            .as_array()
            .map_or_else(|_| vec![stored], |all| all.iter().collect());
        // A list stores one text for each choice, and may show another.
        let options = get(b"Opt")
            .and_then(|options| options.as_array().ok())
            .into_iter()
            .flatten();
        let pairs = options
            .filter_map(|option| option.as_array().ok()?.iter().filter_map(text).collect_tuple())
            .collect_vec();
        let shown = |value: String| {
            pairs
                .iter()
                .find(|(stored, _)| *stored == value)
                .map_or(value.clone(), |(_, shown): &(String, String)| shown.clone())
        };
        chosen.into_iter().filter_map(text).map(shown).join(", ")
    };
    let field = Field {
        area: Area::of(get(b"Rect")?)?,
        value: citewell_core::text::tidy(&value),
        is_check_box,
        name: get(b"TU").and_then(text),
    };
    (!field.value.is_empty()).then_some(field)
}

fn is_level_with(area: Area, item: &TextItem) -> bool {
    (area.bottom..area.top).contains(&(item.y + item.font_size * 0.3))
}

fn nearest(items: &[TextItem], distance: impl Fn(&TextItem) -> Option<f32>) -> Option<usize> {
    let distances = items
        .iter()
        .enumerate()
        .filter_map(|(index, item)| Some((index, distance(item)?)));
    distances.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
}

fn caption_after(area: Area, items: &[TextItem]) -> Option<usize> {
    nearest(items, |item| {
        Some(item.x - area.right).filter(|gap| (-2.0..NEAR).contains(gap) && is_level_with(area, item))
    })
}

/// To its left, or else just above it.
fn caption_before(area: Area, items: &[TextItem]) -> Option<usize> {
    let above = |item: &TextItem| {
        Some(item.y - area.top).filter(|gap| (-2.0..NEAR).contains(gap) && (item.x - area.left).abs() < NEAR)
    };
    nearest(items, |item| {
        Some(area.left - item.x).filter(|gap| *gap > 0.0 && is_level_with(area, item))
    })
    .or_else(|| nearest(items, above))
}
