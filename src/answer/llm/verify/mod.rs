//! Whether a passage bears out a sentence: its figures, names and negations must agree, and the rest must be there.

mod lexicon;
mod qualifiers;
mod words;

use std::collections::HashSet;

use citewell_core::{
    document::Passage,
    text::{self, Language},
};
use itertools::Itertools;

use self::words::{Role, Word, clauses, meaningful, words};

/// The shares of a sentence's and of a clause's words that may be new.
const NEW_IN_A_SENTENCE: f32 = 0.4;
const NEW_IN_A_CLAUSE: f32 = 0.6;

/// `language` is the passage's. This works on words alone, with no model.
pub fn is_supported(sentence: &str, passage: &str, language: Language) -> bool {
    let claim = &words(sentence, language);
    let evidence = &words(passage, language);
    let holds = |clause| {
        keeps_names(clause, evidence)
            && keeps_figures(clause, claim, evidence)
            && keeps_negation(clause, claim, evidence)
            && qualifiers::keeps_qualifiers(clause, evidence)
    };
    rest_is_there(claim, evidence)
        && !lengthens_a_list(claim, evidence)
        && exact_words_fit(claim, evidence)
        && clauses(claim).all(holds)
}

/// What can be checked of a translation without a model: its figures, and whether it says no.
pub fn agrees_across_languages(sentence: &str, own: Language, passage: &str, language: Language) -> bool {
    let claim = words(sentence, own);
    let evidence = words(passage, language);
    let has_figures = |source: &[Word]| claim.iter().all(|word| word.role != Role::Figure || word.is_in(source));
    evidence
        .chunk_by(|a, b| a.sentence == b.sentence)
        .any(|source| has_figures(source) && is_negated(source) == is_negated(&claim))
}

/// The passage's sentence that shares the most words with this one.
pub fn closest<'a>(sentence: &str, passage: &'a Passage) -> &'a str {
    let own: HashSet<_> = text::tokens(sentence).into_iter().map(|token| token.text).collect();
    let shared = |text: &&'a String| {
        text::tokens(text)
            .iter()
            .filter(|token| own.contains(&token.text))
            .count()
    };
    passage
        .sentences
        .iter()
        .rev()
        .map(|sentence| &sentence.text)
        .max_by_key(shared)
        .map_or("", String::as_str)
}

/// Rewording scatters new words through a sentence. An added claim puts them side by side.
fn rest_is_there(claim: &[Word], evidence: &[Word]) -> bool {
    let news = |words: &[Word]| meaningful(words).map(|word| !word.is_in(evidence)).collect_vec();
    let count = |news: &[bool]| news.iter().filter(|is_new| **is_new).count();
    let is_invented = |news: Vec<bool>| {
        matches!(news.as_slice(), [_, .., true, true])
            || (count(&news) >= 2 && count(&news) as f32 >= news.len() as f32 * NEW_IN_A_CLAUSE)
    };
    let all = news(claim);
    !all.is_empty()
        && count(&all) as f32 <= all.len() as f32 * NEW_IN_A_SENTENCE
        && !all.windows(3).any(|run| run == [true; 3])
        && !clauses(claim).map(news).any(is_invented)
}

/// "Fees and books", where the passage has the fees in mid-statement and nothing beside them.
fn lengthens_a_list(claim: &[Word], evidence: &[Word]) -> bool {
    claim
        .iter()
        .enumerate()
        .tuple_windows()
        .any(|((_, known), (at, joiner))| {
            let mut followers = evidence
                .iter()
                .tuple_windows()
                .filter(|(word, _)| word.is(known))
                .peekable();
            joiner.joins
                && known.role == Role::Content
                && claim
                    .iter()
                    .skip(at)
                    .find(|word| word.carries_meaning())
                    .is_some_and(|next| !next.is_in(evidence))
                && followers.peek().is_some()
                && followers.all(|(word, next)| word.clause == next.clause)
        })
}

/// Each figure and name must be in the passage, and no other of its kind may fit the words around it clearly better.
fn exact_words_fit(claim: &[Word], evidence: &[Word]) -> bool {
    let fit = |at: usize, source: usize| {
        let nearest = |word: &Word| {
            evidence
                .iter()
                .positions(|other| word.is(other))
                .map(|index| closeness(evidence, source, index))
                .fold(0.0, f32::max)
        };
        let neighbours = claim.iter().enumerate().filter(|(_, word)| word.carries_meaning());
        neighbours
            .map(|(index, word)| closeness(claim, at, index) * nearest(word))
            .sum::<f32>()
    };
    claim.iter().enumerate().all(|(at, word)| {
        let best = |wanted: &dyn Fn(&Word) -> bool| {
            evidence
                .iter()
                .positions(wanted)
                .map(|source| fit(at, source))
                .reduce(f32::max)
        };
        match word.role {
            // Where it counts nothing, a word such as "day" is only a turn of phrase.
            Role::Measure => {
                let is_counted = claim.iter().take(at).next_back().is_some_and(|before| {
                    before.role == Role::Figure || ["a", "per", "everi", "each"].contains(&before.stem.as_str())
                });
                word.is_in(evidence)
                    || (!is_counted
                        && ["minut", "hour", "day", "week", "month", "year", "half"].contains(&word.stem.as_str()))
            }
            Role::Figure | Role::Name => {
                let is_rival = |other: &Word| {
                    other.role == word.role
                        && other.stem != word.stem
                        && !(word.role == Role::Name && other.is_in(claim))
                };
                best(&|other| other.stem == word.stem)
                    .is_some_and(|own| own * 1.2 + 0.1 >= best(&is_rival).unwrap_or(0.0))
            }
            _ => true,
        }
    })
}

/// From 1 for neighbours in a clause to 0 for words in different sentences.
fn closeness(words: &[Word], a: usize, b: usize) -> f32 {
    let Some((first, second)) = words
        .get(a)
        .zip(words.get(b))
        .filter(|(first, second)| a != b && first.sentence == second.sentence)
    else {
        return 0.0;
    };
    let between = meaningful(words.get(a.min(b) + 1..a.max(b)).unwrap_or_default()).count() as f32;
    (if first.clause == second.clause { 1.0 } else { 0.6 }) / (1.0 + between / 2.0)
}

/// The statement that the clause restates best must not be about someone else.
fn keeps_names(clause: &[Word], evidence: &[Word]) -> bool {
    let shared = |source: &[Word]| {
        meaningful(clause)
            .filter(|word| word.role != Role::Name && word.is_in(source))
            .count()
    };
    // A subject may be an office that the lexicon lacks.
    let has_own_subject = |source: &[Word]| matches!(source, [article, subject, ..] if article.stem == "the" && subject.role == Role::Content && !subject.is_in(clause));
    let names_another = |source: &&[Word]| {
        source.iter().any(|word| word.may_be_name && !word.is_in(clause))
            || (has_own_subject(source) && shared(source) > 2)
    };
    let best = clauses(evidence).max_set_by_key(|source| shared(source));
    if clause.iter().any(|word| word.may_be_name && !word.is_in(evidence))
        && best
            .iter()
            .all(|source| source.iter().any(|word| word.role == Role::Name && !word.is_in(clause)))
    {
        return false;
    }
    // A name between commas belongs to the statement around it.
    let stands_alone = |source: &[Word]| source.iter().all(|word| matches!(word.role, Role::Name | Role::Small));
    clause.iter().filter(|word| word.role == Role::Name).all(|name| {
        let elsewhere = clauses(evidence)
            .filter(|source| !name.is_in(source))
            .filter(names_another)
            .map(shared)
            .max();
        let is_at_home =
            |source: &[Word]| name.is_in(source) && (stands_alone(source) || Some(shared(source)) >= elsewhere);
        clauses(evidence).any(is_at_home) || elsewhere < clauses(evidence).map(shared).max()
    })
}

/// A figure must keep its unit and its subject: "laptops last four years and phones three" doesn't give phones four.
fn keeps_figures(clause: &[Word], claim: &[Word], evidence: &[Word]) -> bool {
    fn counts(words: &[Word]) -> impl Iterator<Item = (&Word, &Word)> {
        words.iter().tuple_windows().filter(|(figure, unit): &(&Word, &Word)| {
            figure.role == Role::Figure && unit.carries_meaning() && figure.clause == unit.clause
        })
    }
    let is_recounted = |(figure, unit): (&Word, &Word)| {
        let matches = counts(evidence)
            .map(|stated| (stated.0.stem == figure.stem, stated.1.stem == unit.stem))
            .collect_vec();
        // Of two figures with that unit, the one whose sentence, then clause, shares more with the claim is meant.
        let shared = |with: &Word| {
            let among = |words: &[Word], is_near: &dyn Fn(&Word) -> bool| {
                meaningful(words)
                    .filter(|word| {
                        word.role != Role::Figure && evidence.iter().any(|other| is_near(other) && word.is(other))
                    })
                    .count()
            };
            (
                among(claim, &|other| other.sentence == with.sentence),
                among(clause, &|other| other.clause == with.clause),
            )
        };
        let best = |wanted: &dyn Fn(&Word) -> bool| {
            counts(evidence)
                .filter(|stated| stated.1.stem == unit.stem && wanted(stated.0))
                .map(|stated| shared(stated.0))
                .max()
        };
        let is_outweighed =
            best(&|stated| stated.is(figure)).is_some_and(|own| Some(own) < best(&|stated| !stated.is_in(claim)));
        is_outweighed
            || (!matches.contains(&(true, true))
                && matches.contains(&(true, false))
                && matches.contains(&(false, true)))
    };
    let is_crossed = |(own, other): (&[Word], &[Word])| {
        own.first().map(|word| word.sentence) == other.first().map(|word| word.sentence)
            && clause
                .iter()
                .any(|word| word.role == Role::Figure && word.is_in(own) && !word.is_in(other))
            && meaningful(own).next().is_some_and(|subject| !subject.is_in(claim))
            && meaningful(clause)
                .next()
                .is_some_and(|subject| subject.is_in(other) && !subject.is_in(own))
            && other.iter().any(|word| word.role == Role::Figure && !word.is_in(claim))
    };
    !counts(clause).any(is_recounted) && !clauses(evidence).cartesian_product(clauses(evidence)).any(is_crossed)
}

/// The clause must say no exactly when the one that it restates does.
fn keeps_negation(clause: &[Word], claim: &[Word], evidence: &[Word]) -> bool {
    let implies_no = |here: &[Word], there: &[Word]| here.iter().any(|word| word.says_no && !word.is_in(there));
    let agrees = |source: &[Word]| match (is_negated(clause), is_negated(source)) {
        (true, false) => implies_no(source, clause),
        (false, true) => implies_no(clause, source) || !denied(source).iter().any(|word| word.is_in(clause)),
        // "Can start without" is not "cannot start without".
        (true, true) => negations(source) < 2 || negations(claim) >= 2 || implies_no(claim, source),
        (false, false) => true,
    };
    // What is denied can't be stated plainly, even with a subject from another sentence.
    let is_contradicted = |source: &[Word]| {
        let denied = Some(denied(source))
            .filter(|denied| denied.len() > 1)
            .unwrap_or_else(|| meaningful(source).collect());
        let is_only_here = |word: &Word| {
            evidence
                .iter()
                .all(|other| !word.is(other) || other.clause == word.clause)
        };
        (denied.len() > 1 && denied.iter().all(|word| word.is_in(clause)))
            || denied.iter().any(|word| is_only_here(word) && word.is_in(clause))
    };
    let is_plain = !claim.iter().any(|word| word.role == Role::Negation || word.says_no);
    let restated =
        clauses(evidence).max_set_by_key(|source| meaningful(clause).filter(|word| word.is_in(source)).count());
    restated.into_iter().any(agrees)
        && !(is_plain
            && clauses(evidence)
                .filter(|source| is_negated(source))
                .any(is_contradicted))
}

fn negations(words: &[Word]) -> usize {
    words.iter().filter(|word| word.role == Role::Negation).count()
}

fn is_negated(words: &[Word]) -> bool {
    negations(words) > 0
}

fn denied(clause: &[Word]) -> Vec<&Word> {
    clause
        .iter()
        .skip_while(|word| word.role != Role::Negation)
        .filter(|word| word.carries_meaning())
        .collect()
}
