//! Where a page paints solid black boxes. In doubt, such as under an odd clip, it doesn't.

use itertools::Itertools;
use lopdf::{Document, Object, ObjectId, content::Operation};

/// Thinner boxes are rules, and taller ones backgrounds.
const HEIGHT_OF_A_BOX: std::ops::Range<f32> = 4.0..400.0;
const EVERYWHERE: Area = Area {
    left: f32::MIN,
    bottom: f32::MIN,
    right: f32::MAX,
    top: f32::MAX,
};
/// More shapes than this in one path make a drawing.
const MAX_SHAPES: usize = 200;

#[derive(Clone, Copy)]
pub struct Area {
    pub left: f32,
    pub bottom: f32,
    pub right: f32,
    pub top: f32,
}

impl Area {
    pub fn around(points: impl IntoIterator<Item = (f32, f32)>) -> Self {
        let nowhere = Self {
            left: f32::MAX,
            bottom: f32::MAX,
            right: f32::MIN,
            top: f32::MIN,
        };
        points.into_iter().fold(nowhere, |area, (x, y)| Self {
            left: area.left.min(x),
            bottom: area.bottom.min(y),
            right: area.right.max(x),
            top: area.top.max(y),
        })
    }

    pub fn of(rectangle: &Object) -> Option<Self> {
        Some(Self::around(numbers(rectangle.as_array().ok()?).into_iter().tuples())).filter(|area| !area.is_empty())
    }

    pub fn within(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            bottom: self.bottom.max(other.bottom),
            right: self.right.min(other.right),
            top: self.top.min(other.top),
        }
    }

    /// Shapes that only touch may share a sliver.
    fn is_empty(self) -> bool {
        self.right < self.left + 1.5 || self.top < self.bottom + 1.5
    }
}

#[derive(Clone, Copy)]
struct Brush {
    matrix: [f32; 6],
    is_black: bool,
    is_opaque: bool,
    /// Absent when it is no plain rectangle.
    clip: Option<Area>,
}

impl Brush {
    fn place(&self, (x, y): (f32, f32)) -> (f32, f32) {
        let [a, b, c, d, e, f] = self.matrix;
        (a * x + c * y + e, b * x + d * y + f)
    }

    fn transform(&mut self, [a, b, c, d, e, f]: [f32; 6]) {
        let [p, q, r, s, ..] = self.matrix;
        let (x, y) = self.place((e, f));
        self.matrix = [a * p + b * r, a * q + b * s, c * p + d * r, c * q + d * s, x, y];
    }
}

/// Those that nothing else is painted over.
pub fn black_boxes(pdf: &Document, page: ObjectId) -> Vec<Area> {
    let mut brush = Brush {
        matrix: [1.0, 0.0, 0.0, 1.0, 0.0, 0.0],
        is_black: true,
        is_opaque: true,
        clip: Some(EVERYWHERE),
    };
    let mut saved = Vec::new();
    let mut path = Vec::<Vec<(f32, f32)>>::new();
    let mut boxes = Vec::<Area>::new();
    let steps = pdf
        .get_and_decode_page_content(page)
        .map_or(vec![], |content| content.operations);
    for Operation { operator, operands } in &steps {
        let values = numbers(operands);
        let points = || values.iter().copied().tuples().map(|point| brush.place(point));
        match (operator.as_str(), values.as_slice()) {
            ("q", _) => saved.push(brush),
            ("Q", _) => brush = saved.pop().unwrap_or(brush),
            ("cm", &[a, b, c, d, e, f]) => brush.transform([a, b, c, d, e, f]),
            ("g" | "rg" | "k", _) | ("sc" | "scn", [_, _, _, ..]) => brush.is_black = is_black(&values),
            // A single value may be a grey or the tint of any ink.
            ("cs" | "sc" | "scn", _) => brush.is_black = false,
            ("gs", _) => brush.is_opaque = opacity(pdf, page, operands).map_or(brush.is_opaque, |alpha| alpha > 0.9),
            ("m", _) => path.push(points().collect()),
            ("l" | "c" | "v" | "y", _) => path.last_mut().into_iter().for_each(|shape| shape.extend(points())),
            ("re", &[x, y, across, up]) => path.push(
                [(x, y), (x + across, y), (x + across, y + up), (x, y + up)]
                    .map(|at| brush.place(at))
                    .into(),
            ),
            ("W" | "W*", _) => {
                let only = rectangles(&path).and_then(|all| all.into_iter().exactly_one().ok());
                brush.clip = brush.clip.zip(only).map(|(clip, only)| clip.within(only));
            }
            ("f" | "F" | "f*" | "B" | "B*" | "b" | "b*", _) => {
                let filled = std::mem::take(&mut path);
                match rectangles(&filled)
                    .zip(brush.clip)
                    .filter(|_| brush.is_black && brush.is_opaque)
                {
                    Some((all, clip)) => boxes.extend(all.into_iter().map(|area| area.within(clip)).filter(is_box)),
                    None if brush.is_black => {}
                    None => paint_over(&mut boxes, Area::around(filled.into_iter().flatten())),
                }
            }
            ("Do", _) => paint_over(
                &mut boxes,
                Area::around([(0.0, 0.0), (1.0, 1.0)].map(|at| brush.place(at))),
            ),
            ("n" | "S" | "s", _) => path.clear(),
            _ => {}
        }
    }
    boxes
}

fn is_box(area: &Area) -> bool {
    HEIGHT_OF_A_BOX.contains(&(area.top - area.bottom)) && area.right - area.left >= HEIGHT_OF_A_BOX.start
}

fn paint_over(boxes: &mut Vec<Area>, area: Area) {
    boxes.retain(|black| black.within(area).is_empty());
}

/// The path's shapes, if all are upright rectangles and none makes a hole in another.
fn rectangles(path: &[Vec<(f32, f32)>]) -> Option<Vec<Area>> {
    let upright = |shape: &Vec<(f32, f32)>| {
        let is_straight = |(a, b): (&(f32, f32), &(f32, f32))| (a.0 - b.0).abs() < 0.1 || (a.1 - b.1).abs() < 0.1;
        let is_rectangle = (4..=5).contains(&shape.len()) && shape.iter().circular_tuple_windows().all(is_straight);
        is_rectangle.then(|| Area::around(shape.iter().copied()))
    };
    let all: Vec<_> = path
        .iter()
        .map(upright)
        .collect::<Option<_>>()
        .filter(|_| path.len() <= MAX_SHAPES)?;
    all.iter()
        .array_combinations()
        .all(|[a, b]| a.within(*b).is_empty())
        .then_some(all)
}

/// The opacity that a named graphics state sets, if it sets one. A soft mask may hide any part.
fn opacity(pdf: &Document, page: ObjectId, operands: &[Object]) -> Option<f32> {
    let states = inherited(pdf, page, b"Resources")?
        .as_dict()
        .ok()?
        .get_deref(b"ExtGState", pdf)
        .ok()?;
    let state = states
        .as_dict()
        .ok()?
        .get_deref(operands.first()?.as_name().ok()?, pdf)
        .ok()?
        .as_dict()
        .ok()?;
    match state.get_deref(b"SMask", pdf).and_then(Object::as_dict) {
        Ok(_) => Some(0.0),
        Err(_) => state.get_deref(b"ca", pdf).ok()?.as_float().ok(),
    }
}

/// Takes a grey, RGB or CMYK colour.
pub fn is_black(colour: &[f32]) -> bool {
    match colour {
        [_] | [_, _, _] => colour.iter().all(|&light| light < 0.15),
        [_, _, _, ink] => *ink > 0.9,
        _ => false,
    }
}

pub fn numbers(objects: &[Object]) -> Vec<f32> {
    objects.iter().filter_map(|object| object.as_float().ok()).collect()
}

/// An attribute of a page, or of the nearest node above it that has one.
pub fn inherited<'a>(pdf: &'a Document, page: ObjectId, name: &[u8]) -> Option<&'a Object> {
    let parent = |node: &&'a lopdf::Dictionary| node.get_deref(b"Parent", pdf).and_then(Object::as_dict).ok();
    let lineage = std::iter::successors(pdf.get_dictionary(page).ok(), parent);
    lineage.take(50).find_map(|node| node.get_deref(name, pdf).ok())
}
