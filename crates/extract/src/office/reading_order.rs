//! The order in which the eye takes the boxes on a slide.

use std::ops::Range;

use itertools::Itertools;

/// With more boxes it is a drawing, which has no order.
const MAX_BOXES: usize = 300;
/// Boxes are larger than their text, and often overlap by a little. This share of each side is ignored.
const MARGIN: f64 = 0.08;

#[derive(Clone, Debug)]
pub struct Frame {
    pub across: Range<f64>,
    pub down: Range<f64>,
}

/// Cuts the slide at its widest gap, into top and bottom or left and right, and each part again.
pub fn sort<T>(boxes: &mut [(Frame, T)]) {
    if boxes.len() < 2 || boxes.len() > MAX_BOXES {
        return;
    }
    let between_rows = widest_gap(boxes.iter().map(|(frame, _)| &frame.down));
    let between_columns = widest_gap(boxes.iter().map(|(frame, _)| &frame.across));
    let width = |gap: Option<(f64, usize)>| gap.map_or(f64::MIN, |(width, _)| width);
    let cut = if width(between_columns) > width(between_rows) {
        boxes.sort_by(|a, b| inner(&a.0.across).start.total_cmp(&inner(&b.0.across).start));
        between_columns
    } else {
        boxes.sort_by(|a, b| inner(&a.0.down).start.total_cmp(&inner(&b.0.down).start));
        between_rows
    };
    if let Some((first, second)) = cut.and_then(|(_, before)| boxes.split_at_mut_checked(before)) {
        sort(first);
        sort(second);
    }
}

fn inner(extent: &Range<f64>) -> Range<f64> {
    let margin = (extent.end - extent.start) * MARGIN;
    extent.start + margin..extent.end - margin
}

/// The width of the widest gap between the extents, and how many extents lie before that gap.
fn widest_gap<'a>(extents: impl Iterator<Item = &'a Range<f64>>) -> Option<(f64, usize)> {
    let mut widest = None;
    let mut reach: Option<Range<f64>> = None;
    for (before, extent) in extents
        .sorted_by(|a, b| inner(a).start.total_cmp(&inner(b).start))
        .enumerate()
    {
        if let Some(reach) = reach.as_ref().filter(|reach| inner(reach).end < inner(extent).start) {
            let gap = extent.start - reach.end;
            if widest.is_none_or(|(widest, _)| gap > widest) {
                widest = Some((gap, before));
            }
        }
        if reach.as_ref().is_none_or(|reach| inner(reach).end < inner(extent).end) {
            reach = Some(extent.clone());
        }
    }
    widest
}
