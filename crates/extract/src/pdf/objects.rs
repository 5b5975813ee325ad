//! Reads a PDF's own kinds of value.

use hayro::{
    hayro_syntax::object::{Array, Dict, Name, Object},
    kurbo::{Point, Rect},
};
use itertools::Itertools;

/// PDFDocEncoding from 0x80 to 0xA0. The rest of it is Latin-1.
const ABOVE_ASCII: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž €";

pub fn decode(bytes: &[u8]) -> String {
    let character = |&byte: &u8| {
        let special = byte
            .checked_sub(0x80)
            .and_then(|index| ABOVE_ASCII.chars().nth(index.into()));
        special.unwrap_or(byte.into())
    };
    match encoding_rs::Encoding::for_bom(bytes) {
        Some((encoding, _)) => encoding.decode(bytes).0.into_owned(),
        None => bytes.iter().map(character).collect(),
    }
}

pub fn text_of(object: Object) -> Option<String> {
    Some(decode(&object.into_string()?))
}

pub fn text(dict: &Dict, key: &str) -> Option<String> {
    text_of(dict.get(key)?)
}

/// Empty if there is none.
pub fn name(dict: &Dict, key: &str) -> String {
    dict.get::<Name>(key)
        .map(|name| String::from_utf8_lossy(&name).into_owned())
        .unwrap_or_default()
}

/// Many entries may be one value or an array of them.
pub fn list<'a>(dict: &Dict<'a>, key: &str) -> Vec<Object<'a>> {
    match dict.get::<Object>(key) {
        Some(Object::Array(array)) => array.filter_iter().collect(),
        one => one.into_iter().collect(),
    }
}

pub fn numbers(dict: &Dict, key: &str) -> Vec<f64> {
    dict.get::<Array>(key)
        .map(|array| array.filter_iter().collect())
        .unwrap_or_default()
}

/// The bounds of points that are listed as x, y, x, y.
pub fn bounds(coordinates: &[f64]) -> Option<Rect> {
    let points = coordinates.iter().tuples().map(|(x, y)| Point::new(*x, *y));
    points
        .map(|point| Rect::from_points(point, point))
        .reduce(|a, b| a.union(b))
}
