//! What a follow-up keeps of the calculation before it.

use std::mem::discriminant;

use itertools::Itertools;

use super::{columns::ColumnMention, cues::Cue, limits::Limits, mentions::Mention, values::Match};

/// "And at the depot?" keeps all but what it names anew.
pub fn with_changes<'a>(mut earlier: Vec<Mention<'a>>, own: Vec<Mention<'a>>) -> Vec<Mention<'a>> {
    for mention in own
        .into_iter()
        .filter(|mention| !matches!(mention, Mention::Cue(Cue::List)))
    {
        match earlier.iter_mut().find(|old| takes_the_place_of(&mention, old)) {
            Some(old) => *old = mention,
            None => earlier.push(mention),
        }
    }
    earlier
}

/// "How many of them are open?" keeps the table and the filters.
pub fn on_the_same_rows<'a>(earlier: &[Mention<'a>], own: Vec<Mention<'a>>) -> Vec<Mention<'a>> {
    let is_limit = |index: usize| {
        matches!(
            earlier.get(index),
            Some(Mention::Limits(Limits::Amounts(_) | Limits::Days(_)) | Mention::Cue(Cue::Compared(_)))
        )
    };
    let is_kept = |(index, mention): &(usize, &Mention)| match mention {
        Mention::Values(_) | Mention::Cue(Cue::Not) | Mention::WholeName | Mention::Unknown => true,
        Mention::Columns(_) => is_limit(index.wrapping_sub(1)) || is_limit(index + 1),
        _ => is_limit(*index),
    };
    let kept = earlier
        .iter()
        .enumerate()
        .filter(is_kept)
        .map(|(_, mention)| mention.clone());
    // "Them" stands for the rows.
    own.into_iter().chain([Mention::RowNoun]).chain(kept).collect()
}

fn takes_the_place_of(new: &Mention, old: &Mention) -> bool {
    let is_operation = |cue: &Cue| cue.needs_all_rows() || matches!(cue, Cue::HowMany | Cue::HowMuch);
    let is_number = |columns: &[ColumnMention]| columns.iter().any(|column| column.field.column.is_number());
    let names = |matches: &[Match]| matches.iter().map(|(field, _)| field.name()).collect_vec();
    match (new, old) {
        (Mention::Cue(Cue::Extreme(..)), Mention::Cue(old)) => matches!(old, Cue::Extreme(..)),
        (Mention::Cue(new), Mention::Cue(old)) => new == old || (is_operation(new) && is_operation(old)),
        (Mention::Columns(new), Mention::Columns(old)) => is_number(new) == is_number(old),
        (Mention::Values(new), Mention::Values(old)) => names(new).iter().any(|name| names(old).contains(name)),
        (Mention::Limits(new), Mention::Limits(old)) => discriminant(new) == discriminant(old),
        _ => false,
    }
}
