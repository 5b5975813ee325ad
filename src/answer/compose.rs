//! The last stage: makes a reply of the judged passages.

use super::{
    Answer, Citation, Confidence, Line, Source, Voice,
    judge::Judged,
    quote::Quote,
    tuning::{CLOSEST_PASSAGES, CLOSEST_WORDS},
};
use crate::{document::Kind, source::Policy, text::word_count};

/// An answer, closest passages or nothing, as the best passage deserves.
pub fn reply(judged: &[Judged], policy: &Policy) -> Option<Answer> {
    let best = judged.first()?;
    match best.judgement.confidence {
        Confidence::Sure => Some(answer(&[best], policy)),
        Confidence::Close => Some(closest(judged, policy)),
        Confidence::Distant | Confidence::Unrelated => None,
    }
}

/// The answers to the parts of a question, for those that have one.
pub fn from_parts(parts: &[Vec<Judged>], policy: &Policy) -> Option<Answer> {
    let best = parts.iter().filter_map(|judged| judged.first());
    let sure: Vec<_> = best.filter(|best| best.judgement.confidence == Confidence::Sure).collect();
    (!sure.is_empty()).then(|| Answer { is_partial: sure.len() < parts.len(), ..answer(&sure, policy) })
}

fn answer(passages: &[&Judged], policy: &Policy) -> Answer {
    let quotes: Vec<_> = passages
        .iter()
        .map(|judged| Quote::new(&judged.candidate, &judged.judgement.shares, judged.judgement.lengths.answer))
        .collect();
    let mut answer = Answer::new(Voice::Quoted);
    for (place, judged) in passages.iter().enumerate() {
        // Two parts that one passage answers make one quotation.
        let is_same = |quote: &&Quote| quote.candidate.entry == judged.candidate.entry;
        if !quotes.iter().take(place).any(|quote| is_same(&quote)) {
            add_quotation(&mut answer, judged, &quotes.iter().filter(is_same).collect::<Vec<_>>(), policy);
        }
    }
    answer
}

fn closest(judged: &[Judged], policy: &Policy) -> Answer {
    let mut answer = Answer::new(Voice::Closest);
    let mut words = 0;
    let worth_showing = judged.iter().filter(|judged| judged.judgement.confidence > Confidence::Unrelated);
    for (place, judged) in worth_showing.take(CLOSEST_PASSAGES).enumerate() {
        let quote = Quote::new(&judged.candidate, &judged.judgement.shares, judged.judgement.lengths.closest);
        let length = quote.words() + judged.candidate.entry.passage.heading.as_deref().map_or(0, word_count);
        if place == 0 || words + length <= CLOSEST_WORDS {
            add_quotation(&mut answer, judged, &[&quote], policy);
            words += length;
        }
    }
    answer
}

/// Adds the sentences that any of the quotes has. All the quotes are from the judged passage.
fn add_quotation(answer: &mut Answer, judged: &Judged, quotes: &[&Quote], policy: &Policy) {
    let passage = &judged.candidate.entry.passage;
    let key = quotes.first().and_then(|quote| passage.sentences.get(quote.key));
    let citation = Citation::new(&judged.document, passage, key.map_or("", |key| &key.text), policy);
    let cited = answer.add_citation(Source::new(&judged.document, policy), citation);
    let mut follows_quoted = false;
    for (place, sentence) in passage.sentences.iter().enumerate() {
        let is_quoted = quotes.iter().any(|quote| quote.sentences.contains(&place));
        if is_quoted {
            answer.lines.push(Line {
                kind: if sentence.kind == Kind::More && !follows_quoted { Kind::Paragraph } else { sentence.kind },
                text: sentence.text.clone(),
                is_key: answer.is_sure() && quotes.iter().any(|quote| quote.key == place),
                cites: vec![cited],
            });
        }
        follows_quoted = is_quoted;
    }
}
