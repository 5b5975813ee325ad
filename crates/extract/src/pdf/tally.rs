//! The most common value, such as the size of a page's text.

use std::{cmp::Reverse, hash::Hash};

use itertools::Itertools;

/// The value whose weights add up to the most. Of two that tie, it is the lesser.
pub fn commonest<T: Ord + Hash>(weighted: impl Iterator<Item = (T, usize)>) -> Option<T> {
    let totals = weighted.into_grouping_map().sum().into_iter();
    totals
        .map(|(value, weight)| (weight, Reverse(value)))
        .max()
        .map(|(_, value)| value.0)
}
