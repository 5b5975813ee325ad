//! Makes one ranking of the two: by words and by meaning.

use super::{DEPTH, Query};

/// Takes lists that are best first. Each is scaled from 1 at its first to 0 at its end, and they are averaged with the
/// query's weights.
pub fn fuse<K: PartialEq>(by_words: Vec<(K, f32)>, by_meaning: Vec<(K, f32)>, query: &Query) -> Vec<(K, f32)> {
    let meaning_share = if by_meaning.is_empty() {
        0.0
    } else {
        query.meaning_share
    };
    let mut fused: Vec<(K, f32)> = Vec::new();
    for (list, weight) in [(by_words, 1.0 - meaning_share), (by_meaning, meaning_share)] {
        let best = list.first().map_or(0.0, |(_, score)| *score);
        // A short list has all that match, so whatever it lacks scored nothing.
        let floor = list.get(DEPTH - 1).map_or(0.0, |(_, score)| *score);
        for (key, score) in list {
            let share = if best > floor {
                (score - floor).max(0.0) / (best - floor)
            } else {
                1.0
            } * weight;
            match fused.iter_mut().find(|(known, _)| *known == key) {
                Some((_, sum)) => *sum += share,
                None => fused.push((key, share)),
            }
        }
    }
    fused.sort_by(|a, b| b.1.total_cmp(&a.1));
    fused.truncate(query.limit);
    fused
}
