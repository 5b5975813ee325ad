//! A filled form's values, each put with the caption that stands beside it.

use citewell_core::text;
use hayro::{
    hayro_syntax::{
        object::{Dict, Object},
        page::Page,
    },
    kurbo::{Affine, Rect},
};
use itertools::Itertools;

use super::{annotations, shapes::overlap, words::Word};
use crate::{BLACKED_OUT, pdf::objects};

const HIDDEN: u32 = 0b10_0010;
const PASSWORD: u32 = 1 << 13;
const PUSH_BUTTON: u32 = 1 << 16;
/// A caption above a field, or beside a check box, is no further from it than this, in points.
const NEAR: f64 = 24.0;
const MAX_FIELDS: usize = 2000;
const USUAL_SIZE: f64 = 10.0;

struct Field {
    area: Rect,
    value: String,
    is_check_box: bool,
    /// Its tooltip, for when no caption is found.
    name: Option<String>,
}

pub fn fill(words: &mut Vec<Word>, page: &Page, frame: Affine, covers: &[Rect]) {
    let mut without_caption = Vec::new();
    for mut field in annotations::of(page)
        .filter_map(|widget| field(&widget, frame))
        .take(MAX_FIELDS)
    {
        if covers.iter().any(|cover| overlap(*cover, field.area)) {
            field.value = BLACKED_OUT.into();
        }
        let after = caption_after(field.area, words).filter(|_| field.is_check_box);
        let caption = after.or_else(|| caption_before(field.area, words));
        match caption.and_then(|index| words.get_mut(index)) {
            Some(first) if after.is_some() => first.text = format!("{} {}", field.value, first.text),
            Some(last) => {
                last.text = format!("{}: {}", last.text.trim_end_matches([':', '_', '.']), field.value);
                last.ends_paragraph = true;
            }
            None => {
                let Rect { x0, x1, .. } = field.area;
                let baseline = field.area.center().y + USUAL_SIZE * 0.3;
                without_caption.push(Word {
                    text: field.name.iter().chain([&field.value]).join(": "),
                    area: Rect::new(x0, baseline - USUAL_SIZE * 0.7, x1, baseline),
                    baseline,
                    size: USUAL_SIZE,
                    order: words.len() + without_caption.len(),
                    ends_paragraph: true,
                    ..Word::default()
                });
            }
        }
    }
    words.append(&mut without_caption);
}

fn field(widget: &Dict, frame: Affine) -> Option<Field> {
    let lineage = std::iter::successors(Some(widget.clone()), |node| node.get("Parent"))
        .take(20)
        .collect_vec();
    let owner = |key: &str| lineage.iter().find(|node| node.contains_key(key));
    let has_flag = |key: &str, flags: u32| {
        owner(key)
            .and_then(|node| node.get::<u32>(key))
            .is_some_and(|set| set & flags != 0)
    };
    let name = |key: &str| owner(key).map(|node| objects::name(node, key));
    let list = |key: &str| owner(key).map(|node| objects::list(node, key)).unwrap_or_default();
    let is_check_box = name("FT")? == "Btn";
    if has_flag("F", HIDDEN) || has_flag("Ff", PASSWORD | PUSH_BUTTON) {
        return None;
    }
    let value = if is_check_box {
        let is_off = name("AS")
            .or(name("V"))
            .is_none_or(|state| state == "Off" || state.is_empty());
        if is_off { "☐" } else { "☒" }.to_owned()
    } else {
        // A list stores one text for each choice, and may show another.
        let pair = |option: Object| {
            option
                .into_array()?
                .filter_iter()
                .filter_map(objects::text_of)
                .collect_tuple()
        };
        let pairs: Vec<(String, String)> = list("Opt").into_iter().filter_map(pair).collect();
        let shown = |value: String| {
            pairs
                .iter()
                .find(|(stored, _)| *stored == value)
                .map_or(value, |(_, shown)| shown.clone())
        };
        list("V").into_iter().filter_map(objects::text_of).map(shown).join(", ")
    };
    let field = Field {
        area: frame.transform_rect_bbox(objects::bounds(&objects::numbers(widget, "Rect"))?),
        value: text::tidy(&value),
        is_check_box,
        name: owner("TU").and_then(|node| objects::text(node, "TU")),
    };
    (!field.value.is_empty()).then_some(field)
}

fn is_level_with(area: Rect, word: &Word) -> bool {
    (area.y0..area.y1).contains(&word.area.center().y)
}

fn nearest(words: &[Word], distance: impl Fn(&Word) -> Option<f64>) -> Option<usize> {
    let captions = words
        .iter()
        .enumerate()
        .filter(|(_, word)| word.text.contains(char::is_alphanumeric));
    let distances = captions.filter_map(|(index, word)| Some((index, distance(word)?)));
    distances.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
}

/// Its first word.
fn caption_after(area: Rect, words: &[Word]) -> Option<usize> {
    nearest(words, |word| {
        Some(word.area.x0 - area.x1).filter(|gap| (-2.0..NEAR).contains(gap) && is_level_with(area, word))
    })
}

/// The last word of the one to its left, or else of the one just above it.
fn caption_before(area: Rect, words: &[Word]) -> Option<usize> {
    let left = nearest(words, |word| {
        Some(area.x0 - word.area.x0).filter(|gap| *gap > 0.0 && is_level_with(area, word))
    });
    left.or_else(|| {
        let above = |word: &Word| {
            let aside = (word.area.x0 - area.x0).abs();
            Some(area.y0 - word.baseline)
                .filter(|gap| (-2.0..NEAR).contains(gap) && aside < NEAR)
                .map(|gap| gap + aside)
        };
        let first = nearest(words, above)?;
        let goes_on = |(a, b): &(&Word, &Word)| {
            (a.baseline - b.baseline).abs() < 1.0 && (0.0..a.size).contains(&(b.area.x0 - a.area.x1))
        };
        Some(first + words.iter().skip(first).tuple_windows().take_while(goes_on).count())
    })
}
