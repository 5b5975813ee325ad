//! The last stage: makes a reply of a reader's decision.

mod cite;
pub mod quote;
pub mod section;

use std::collections::BTreeSet;

use anyhow::Result;
use citewell_core::{document::Kind, text::word_count};
use itertools::Itertools;

use self::{
    quote::Quote,
    section::{Extent, Section},
};
use super::{
    confidence::Confidence,
    context::Context,
    question::{analysis::Analysis, given::Value, keywords::Keywords, words},
    reader::{
        decision::{Considered, Decision},
        judgement::Judged,
        key_sentence::key,
    },
    reply::{Answer, Citation, CitedDocument, Line, Note, Voice},
    search::{candidate::Candidate, cells::asked_cells},
    tuning::{CLOSEST_WORDS, Length},
};
use crate::library::{Confirmed, Policy};

/// Fewer than the nine citations that a Teams message may have, since people won't read so many.
pub const MAX_VARIANTS: usize = 6;

/// A reply before it is cleared for its audience.
pub struct Composed {
    /// An answer or closest passages. Absent when nothing comes close.
    pub answer: Option<Answer>,
    pub considered: Vec<Considered>,
}

impl Composed {
    /// For a reply that no reader was asked about.
    pub fn of(answer: Option<Answer>) -> Self {
        Self {
            answer,
            considered: vec![],
        }
    }
}

/// A passage of a decision, widened to its list or table.
struct Quotable<'a> {
    judged: &'a Judged,
    section: Section,
    keywords: &'a Keywords,
}

impl Quotable<'_> {
    fn cut_wide_rows(&self, lines: &mut [Line]) {
        for line in lines.iter_mut().filter(|line| line.kind == Kind::Row) {
            let index = self.section.sentences().iter().position(|row| row.text == line.text);
            if let Some(cells) = index.and_then(|index| asked_cells(&self.section.candidate, index, self.keywords)) {
                line.whole = Some(std::mem::replace(&mut line.text, cells));
            }
        }
    }
}

pub async fn reply(decision: &Decision, analysis: &Analysis, context: &Context<'_>) -> Result<Option<Answer>> {
    let passages = widened(decision.passages(), analysis, context).await?;
    let policy = &context.snapshot.policy;
    Ok(match decision {
        Decision::Answer(_) if needs_adding_up(&passages, analysis) => Some(closest(&passages, policy)),
        Decision::Answer(_) => Some(answer(&passages, policy)),
        Decision::Variants(_) => Some(each_variant(&passages, policy)),
        Decision::Closest(_) => Some(closest(&passages, policy)),
        Decision::Nothing => None,
    })
}

/// The answers to the parts of a question, for those that have one.
pub async fn from_parts(parts: &[(Decision, &Analysis)], context: &Context<'_>) -> Result<Option<Answer>> {
    let mut passages = Vec::new();
    let mut note = None;
    for (decision, analysis) in parts {
        match decision {
            Decision::Answer(judged) => match widened(judged, analysis, context).await? {
                rows if needs_adding_up(&rows, analysis) => note = Some(Note::PartlyAnswered),
                answering => passages.extend(answering),
            },
            Decision::Variants(judged) => {
                note = note.or(Some(Note::Variants));
                passages.extend(
                    widened(judged, analysis, context)
                        .await?
                        .into_iter()
                        .take(MAX_VARIANTS / 2),
                );
            }
            Decision::Closest(_) | Decision::Nothing => note = Some(Note::PartlyAnswered),
        }
    }
    Ok((!passages.is_empty()).then(|| Answer {
        note,
        ..answer(&passages, &context.snapshot.policy)
    }))
}

async fn widened<'a>(
    passages: &'a [Judged],
    analysis: &'a Analysis,
    context: &Context<'_>,
) -> Result<Vec<Quotable<'a>>> {
    let mut widened = Vec::new();
    for judged in passages {
        let mut section = Section::new(judged.candidate.clone(), judged.judgement.shares.clone(), analysis);
        section
            .widen(Extent::ListOrTable, analysis, &context.library.documents)
            .await?;
        widened.push(Quotable {
            judged,
            section,
            keywords: &analysis.keywords,
        });
    }
    Ok(widened)
}

/// Whether the question asks for an amount in a period, and several rows fall in that period. It is checked after
/// widening, since the judged passage may have had only one of them.
fn needs_adding_up(passages: &[Quotable], analysis: &Analysis) -> bool {
    let asked = words(&analysis.wording);
    let asks_for_an_amount = asked
        .windows(2)
        .any(|pair| pair == ["how", "many"] || pair == ["how", "much"]);
    let names_a_date = analysis
        .keywords
        .given
        .iter()
        .any(|given| matches!(given.value, Value::Day(_)));
    let has_several_rows =
        |Quotable { section, .. }: &Quotable| !section.candidate.picked.is_empty() && section.rows.len() > 1;
    asks_for_an_amount && names_a_date && passages.iter().any(has_several_rows)
}

fn answer(passages: &[Quotable], policy: &Policy) -> Answer {
    let mut answer = Answer::new(Voice::Quoted);
    // Two parts that one passage answers make one quotation.
    for Quotable { judged, section, .. } in passages
        .iter()
        .unique_by(|Quotable { judged, .. }| (judged.candidate.entry.document, judged.candidate.entry.position))
    {
        let mut quote = Quote::of(section, BTreeSet::new());
        for same in passages
            .iter()
            .filter(|other| other.judged.candidate.entry == judged.candidate.entry)
        {
            let other = Quote::new(&same.section, same.judged.judgement.lengths.answer);
            // An exception is quoted after its rule, and not in bold.
            if same.judged.judgement.confidence == Confidence::Sure {
                quote.keys.extend(other.keys);
            }
            quote.sentences.extend(other.sentences);
            if quote.items.is_empty() {
                quote.items = other.items;
            }
        }
        add_quotation(&mut answer, &judged.document, &judged.candidate, &quote, policy);
        // Two parts may ask for different cells.
        if let [only] = passages {
            only.cut_wide_rows(&mut answer.lines);
        }
    }
    answer
}

/// The latest first, and otherwise by their paths, so that no one of them looks preferred.
fn each_variant(variants: &[Quotable], policy: &Policy) -> Answer {
    let note = if variants.len() > MAX_VARIANTS {
        Note::SomeVariants
    } else {
        Note::Variants
    };
    let mut answer = Answer {
        note: Some(note),
        ..Answer::new(Voice::Quoted)
    };
    let in_order = variants
        .iter()
        .take(MAX_VARIANTS)
        .sorted_by_key(|Quotable { judged, .. }| {
            let candidate = &judged.candidate;
            (
                std::cmp::Reverse(candidate.validity.date),
                &candidate.entry.path,
                candidate.entry.position,
            )
        });
    for Quotable { judged, section, .. } in in_order {
        let length = judged.judgement.lengths.closest;
        add_quotation(
            &mut answer,
            &judged.document,
            &judged.candidate,
            &Quote::new(section, Length { cover: 0.0, ..length }),
            policy,
        );
    }
    answer
}

fn closest(passages: &[Quotable], policy: &Policy) -> Answer {
    let mut answer = Answer::new(Voice::Closest);
    let mut words = 0;
    for quotable @ Quotable { judged, section, .. } in passages {
        let quote = Quote::new(section, judged.judgement.lengths.closest);
        let length = quote.words() + judged.candidate.entry.passage.heading.as_deref().map_or(0, word_count);
        // Two passages may be parts of one list.
        let mut quoted = quote
            .sentences
            .iter()
            .filter_map(|index| section.sentences().get(*index));
        let is_shown = quoted.any(|sentence| answer.lines.iter().any(|line| line.original() == sentence.text));
        if answer.lines.is_empty() || (words + length <= CLOSEST_WORDS && !is_shown) {
            add_quotation(&mut answer, &judged.document, &judged.candidate, &quote, policy);
            quotable.cut_wide_rows(&mut answer.lines);
            words += length;
        }
    }
    answer
}

pub fn add_quotation(answer: &mut Answer, document: &Confirmed, candidate: &Candidate, quote: &Quote, policy: &Policy) {
    let sentences = quote.section.sentences();
    let likeliest = Some(key(&quote.section.shares)).filter(|key| quote.keys.contains(key));
    let cited = likeliest.or(quote.keys.first().or(quote.sentences.first()).copied());
    let excerpt = cited
        .and_then(|index| sentences.get(index))
        .map_or("", |sentence| &sentence.text);
    let citation = Citation {
        items: quote.item_count(),
        ..Citation::new(document, candidate, excerpt, policy)
    };
    let cited = answer.add_citation(CitedDocument::of(document, candidate, policy), citation);
    for (&index, sentence) in quote
        .sentences
        .iter()
        .filter_map(|index| Some((index, sentences.get(*index)?)))
    {
        let follows_quoted = index
            .checked_sub(1)
            .is_some_and(|before| quote.sentences.contains(&before));
        answer.lines.push(Line {
            kind: if sentence.kind == Kind::More && !follows_quoted {
                Kind::Paragraph
            } else {
                sentence.kind
            },
            is_key: answer.is_sure() && quote.keys.contains(&index),
            ..Line::quoting(sentence, cited)
        });
    }
}
