//! Areas, shapes and transformations on a page.

use itertools::Itertools;
use lopdf::Object;

pub const EVERYWHERE: Area = Area {
    left: f32::MIN,
    bottom: f32::MIN,
    right: f32::MAX,
    top: f32::MAX,
};
/// More shapes than this in one path make a drawing.
const MAX_SHAPES: usize = 200;
/// A shape that fills this much of its bounds, as a box with round corners does, is taken to fill all.
const NEARLY_FULL: f32 = 0.85;

pub type Point = (f32, f32);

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
    pub fn is_empty(self) -> bool {
        self.right < self.left + 1.5 || self.top < self.bottom + 1.5
    }

    pub fn corners(self) -> [Point; 2] {
        [(self.left, self.bottom), (self.right, self.top)]
    }

    pub fn contains(self, (x, y): Point) -> bool {
        (self.left..=self.right).contains(&x) && (self.bottom..=self.top).contains(&y)
    }

    pub fn size(self) -> f32 {
        (self.right - self.left) * (self.top - self.bottom)
    }
}

#[derive(Clone, Copy)]
pub struct Matrix(pub [f32; 6]);

impl Matrix {
    pub const IDENTITY: Self = Self::shift(0.0, 0.0);

    pub const fn shift(x: f32, y: f32) -> Self {
        Self([1.0, 0.0, 0.0, 1.0, x, y])
    }

    pub fn place(self, (x, y): Point) -> Point {
        let [a, b, c, d, e, f] = self.0;
        (a * x + c * y + e, b * x + d * y + f)
    }

    /// Applies `inner` first.
    pub fn after(self, inner: Self) -> Self {
        let [a, b, c, d, e, f] = inner.0;
        let [p, q, r, s, ..] = self.0;
        let (x, y) = self.place((e, f));
        Self([a * p + b * r, a * q + b * s, c * p + d * r, c * q + d * s, x, y])
    }

    /// How much it stretches lengths, on average.
    pub fn scale(self) -> f32 {
        let [a, b, c, d, ..] = self.0;
        (a * d - b * c).abs().sqrt()
    }
}

/// The bounds of a path's shapes, if each nearly fills its own and none makes a hole in another. Shapes that overlap do so
/// under the even-odd rule, or if they wind in opposite ways.
pub fn boxes(path: &[Vec<Point>], is_even_odd: bool) -> Option<Vec<Area>> {
    let bounds = |shape: &Vec<Point>| {
        let bounds = Area::around(shape.iter().copied());
        let from_corner = shape.iter().map(|(x, y)| (x - bounds.left, y - bounds.bottom));
        let twice_enclosed: f32 = from_corner
            .circular_tuple_windows()
            .map(|(a, b)| a.0 * b.1 - b.0 * a.1)
            .sum();
        (shape.len() >= 4 && twice_enclosed.abs() / 2.0 >= bounds.size() * NEARLY_FULL)
            .then_some((bounds, twice_enclosed > 0.0))
    };
    let all: Vec<_> = path
        .iter()
        .map(bounds)
        .collect::<Option<_>>()
        .filter(|_| path.len() <= MAX_SHAPES)?;
    let has_hole = all
        .iter()
        .array_combinations()
        .any(|[(a, winds), (b, other_winds)]| !a.within(*b).is_empty() && (is_even_odd || winds != other_winds));
    (!has_hole).then(|| all.into_iter().map(|(bounds, _)| bounds).collect())
}

pub fn numbers(objects: &[Object]) -> Vec<f32> {
    objects.iter().filter_map(|object| object.as_float().ok()).collect()
}
