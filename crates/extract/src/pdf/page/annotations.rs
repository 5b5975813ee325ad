//! What is laid over a page: marks that hide or cross out its text, and links.

use hayro::{
    hayro_syntax::{
        object::{Dict, Object},
        page::Page,
    },
    kurbo::{Affine, Rect},
};

use super::words::Word;
use crate::pdf::objects::{self, bounds, numbers};

/// A thinner line is handwriting.
const MARKER_PEN: f64 = 6.0;
const MAX_LINKS: usize = 2000;

pub fn of<'a>(page: &Page<'a>) -> impl Iterator<Item = Dict<'a>> + use<'a> {
    objects::list(page.raw(), "Annots")
        .into_iter()
        .filter_map(Object::into_dict)
}

/// The areas that are hidden, in the page's own coordinates.
pub fn covers(page: &Page) -> Vec<Rect> {
    of(page)
        .filter(hides)
        .flat_map(|annotation| areas(&annotation))
        .collect()
}

/// The areas that are crossed out, in the page's own coordinates.
pub fn strikes(page: &Page) -> Vec<Rect> {
    let strikes = of(page).filter(|annotation| objects::name(annotation, "Subtype") == "StrikeOut");
    strikes.flat_map(|annotation| areas(&annotation)).collect()
}

pub fn add_links(words: &mut [Word], page: &Page, frame: Affine) {
    let address = |annotation: &Dict| objects::text(&annotation.get("A")?, "URI");
    let links = of(page).filter_map(|annotation| Some((address(&annotation)?, areas(&annotation))));
    for (address, areas) in links.take(MAX_LINKS) {
        let address: std::sync::Arc<str> = address.into();
        for area in areas.into_iter().map(|area| frame.transform_rect_bbox(area)) {
            for word in words.iter_mut().filter(|word| area.contains(word.area.center())) {
                word.link = Some(address.clone());
            }
        }
    }
}

/// A mark for redaction that was never applied counts too: its text was not meant to be read.
fn hides(annotation: &Dict) -> bool {
    let is_opaque = annotation.get::<f64>("CA").is_none_or(|alpha| alpha > 0.9);
    let is_black = match numbers(annotation, "C").as_slice() {
        light @ ([_] | [_, _, _]) => light.iter().all(|&part| part < 0.15),
        [_, _, _, ink] => *ink > 0.9,
        _ => false,
    };
    let pen = annotation.get::<Dict>("BS").and_then(|style| style.get::<f64>("W"));
    let pen = pen.or(numbers(annotation, "Border").get(2).copied());
    match objects::name(annotation, "Subtype").as_str() {
        "Redact" => true,
        "Square" | "Circle" | "Polygon" => is_opaque && !numbers(annotation, "IC").is_empty(),
        "Ink" | "Line" | "PolyLine" => is_opaque && is_black && pen.is_some_and(|width| width >= MARKER_PEN),
        "Highlight" => is_opaque && is_black,
        _ => false,
    }
}

fn areas(annotation: &Dict) -> Vec<Rect> {
    match numbers(annotation, "QuadPoints") {
        corners if corners.is_empty() => bounds(&numbers(annotation, "Rect")).into_iter().collect(),
        corners => corners.chunks(8).filter_map(bounds).collect(),
    }
}
