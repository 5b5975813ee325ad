//! What a path's shapes are.

use hayro::{
    hayro_interpret::FillRule,
    kurbo::{BezPath, PathEl, Rect, Shape},
};
use itertools::Itertools;

/// Shapes in a path with more than this aren't compared for holes, and so hide nothing.
const MAX_COMPARED: usize = 200;
/// A shape that fills this much of its bounds, as a box with round corners does, is taken to fill all.
const NEARLY_FULL: f64 = 0.85;
/// Shapes that only touch may share a sliver.
const SLIVER: f64 = 1.5;

pub fn subpaths(path: &BezPath) -> impl Iterator<Item = &[PathEl]> {
    let subpaths = path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_)));
    subpaths.filter(|subpath| subpath.len() > 1 && matches!(subpath.first(), Some(PathEl::MoveTo(_))))
}

/// The bounds of a path's shapes, if each nearly fills its own and none makes a hole in another. Shapes that overlap do so
/// under the even-odd rule, or if they wind in opposite ways.
pub fn boxes(path: &BezPath, rule: FillRule) -> Option<Vec<Rect>> {
    let as_box = |subpath: &[PathEl]| {
        let closed: BezPath = subpath.iter().copied().chain([PathEl::ClosePath]).collect();
        let bounds = closed.bounding_box();
        let enclosed = closed.area();
        (enclosed.abs() >= bounds.area() * NEARLY_FULL).then_some((bounds, enclosed > 0.0))
    };
    let all: Vec<_> = subpaths(path)
        .take(MAX_COMPARED + 1)
        .map(as_box)
        .collect::<Option<_>>()?;
    let makes_hole = |[(a, winds), (b, other_winds)]: [&(Rect, bool); 2]| {
        overlap(*a, *b) && (rule == FillRule::EvenOdd || winds != other_winds)
    };
    let is_solid = all.len() <= MAX_COMPARED && !all.iter().array_combinations().any(makes_hole);
    is_solid.then(|| all.into_iter().map(|(bounds, _)| bounds).collect())
}

pub fn overlap(a: Rect, b: Rect) -> bool {
    a.intersect(b).size().min_side() >= SLIVER
}
