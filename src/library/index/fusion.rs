//! Makes one ranking of the two: by words and by meaning.

use std::sync::Arc;

use super::{DEPTH, Entry, Hit, Query};

#[derive(Clone, Copy)]
pub struct Scores {
    fused: f32,
    cosine: Option<f32>,
}

impl Scores {
    pub fn hit(self, entry: Arc<Entry>) -> Hit {
        Hit {
            entry,
            score: self.fused,
            cosine: self.cosine,
        }
    }
}

/// Averages the two lists with the query's weights. `by_words` is best first. `by_meaning` has cosines, which are
/// alike enough from one embedder to the next to be put in one order.
pub fn fuse<K: PartialEq>(by_words: Vec<(K, f32)>, mut by_meaning: Vec<(K, f32)>, query: &Query) -> Vec<(K, Scores)> {
    by_meaning.sort_by(|a, b| b.1.total_cmp(&a.1));
    by_meaning.truncate(DEPTH);
    let meaning_share = if by_meaning.is_empty() {
        0.0
    } else {
        query.meaning_share
    };
    let farthest = by_meaning.last().map(|(_, cosine)| *cosine);
    let scaled = scale(&by_meaning);
    let mut fused: Vec<(K, Scores)> = Vec::new();
    for (key, cosine) in by_meaning {
        let share = meaning_share * scaled(cosine);
        fused.push((
            key,
            Scores {
                fused: share,
                cosine: Some(cosine),
            },
        ));
    }
    let scaled = scale(&by_words);
    for (key, score) in by_words {
        let share = (1.0 - meaning_share) * scaled(score);
        match fused.iter_mut().find(|(known, _)| *known == key) {
            Some((_, scores)) => scores.fused += share,
            None => fused.push((
                key,
                Scores {
                    fused: share,
                    cosine: farthest,
                },
            )),
        }
    }
    fused.sort_by(|a, b| b.1.fused.total_cmp(&a.1.fused));
    fused.truncate(query.limit);
    fused
}

/// Takes a list's scores to 1 at its first and 0 at its end.
fn scale<K>(list: &[(K, f32)]) -> impl Fn(f32) -> f32 + use<K> {
    let best = list.first().map_or(0.0, |(_, score)| *score);
    // A short list has all that match, so whatever it lacks scored nothing.
    let floor = list.get(DEPTH - 1).map_or(0.0, |(_, score)| *score);
    move |score| {
        if best > floor {
            (score - floor).max(0.0) / (best - floor)
        } else {
            1.0
        }
    }
}
