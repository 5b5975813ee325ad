//! A passage that the search proposed, and which keywords stand where in it.

use itertools::izip;

use super::keywords::{Keywords, Mask};
use crate::{
    index::{Entry, Hit},
    text::{self, Language},
};

#[derive(Clone, Debug)]
pub struct Candidate {
    pub entry: Entry,
    /// The search's score, from 0 to 1.
    pub found: f32,
    /// The reranker's logit, if it looked.
    pub relevance: Option<f32>,
    /// Whether it is good enough to answer with.
    pub answers: bool,
    /// The keywords in its title and heading.
    pub(super) context: Mask,
    pub(super) sentences: Vec<Mask>,
    /// For a sentence that leans on the one before it, that one's keywords.
    inherited: Vec<Mask>,
    /// The sentences that are about a sibling of a code that was asked for, such as the next row of a table.
    pub(super) about_siblings: Vec<bool>,
}

impl Candidate {
    pub(super) fn new(Hit { entry, score }: Hit, keywords: &Keywords) -> Self {
        let codes = keywords.mask(|keyword| keyword.is_code);
        let family = |code: &str| code.replace(|c: char| c.is_ascii_digit(), "#");
        let openings = Openings::of(keywords, entry.language);
        let match_text = |text: &str| {
            let tokens: Vec<_> =
                text.split_ascii_whitespace().filter(|word| openings.may_match(word)).flat_map(text::tokens).collect();
            let mask = tokens.iter().fold(0, |mask, token| mask | matching(&token.text, entry.language, keywords));
            let has_sibling = || {
                tokens.iter().any(|token| keywords.among(codes).any(|code| family(&code.word) == family(&token.text)))
            };
            (mask, codes != 0 && mask & codes == 0 && has_sibling())
        };
        let (sentences, about_siblings): (Vec<_>, _) =
            entry.passage.sentences.iter().map(|sentence| match_text(&sentence.text)).unzip();
        let context =
            match_text(&entry.title).0 | entry.passage.heading.as_deref().map_or(0, |heading| match_text(heading).0);
        let before = [0].iter().chain(&sentences);
        let inherited = entry
            .passage
            .sentences
            .iter()
            .zip(before)
            .map(|(sentence, &before)| if leans(&sentence.text) { before } else { 0 })
            .collect();
        Self { entry, found: score, relevance: None, answers: false, context, sentences, inherited, about_siblings }
    }

    /// The keywords anywhere in it.
    pub(super) fn all(&self) -> Mask {
        self.sentences.iter().fold(self.context, |all, sentence| all | sentence)
    }

    /// How well each sentence fits the question. A word in the heading counts for less than one in the sentence itself.
    pub(super) fn fits(&self, keywords: &Keywords) -> Vec<f32> {
        let wanted = keywords.own;
        let fit = |(&sentence, &inherited, &is_sibling): (&Mask, &Mask, &bool)| match is_sibling {
            true => 0.0,
            false => {
                keywords.share(sentence, wanted) + 0.7 * keywords.share((self.context | inherited) & !sentence, wanted)
            }
        };
        izip!(&self.sentences, &self.inherited, &self.about_siblings).map(fit).collect()
    }

    pub(super) fn best_fit(&self, keywords: &Keywords) -> f32 {
        self.fits(keywords).into_iter().fold(0.0, f32::max)
    }

    /// The best fit among its sentences that give a figure.
    pub(super) fn best_fit_with_figure(&self, keywords: &Keywords) -> f32 {
        let fits = self.fits(keywords).into_iter().zip(&self.entry.passage.sentences);
        fits.filter(|(_, sentence)| has_figure(&sentence.text)).map(|(fit, _)| fit).fold(0.0, f32::max)
    }
}

/// In digits, or in the commonest English words for one.
pub fn has_figure(sentence: &str) -> bool {
    #[rustfmt::skip]
    const WORDS: &[&str] = &[
        "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "twelve", "twenty", "once", "twice",
        "daily", "weekly", "monthly", "quarterly", "annually", "yearly",
    ];
    sentence.contains(|c: char| c.is_ascii_digit())
        || sentence.split(|c: char| !c.is_alphabetic()).any(|word| WORDS.contains(&word))
}

/// Whether a sentence can't be understood without the one before it.
pub fn leans(sentence: &str) -> bool {
    #[rustfmt::skip]
    const OPENERS: &[&str] = &[
        "It", "Its", "They", "Their", "This", "These", "That", "Those", "He", "She", "His", "Her", "Such", "However", "But",
        "Otherwise", "Therefore", "Then", "Both",
    ];
    sentence.starts_with(char::is_lowercase)
        || sentence.split([' ', ',']).next().is_some_and(|first| OPENERS.contains(&first))
}

/// How a word must begin to be one of the keywords. Folding and stemming are costly, and this spares most words both.
struct Openings<'a> {
    list: Vec<&'a [u8]>,
    /// Their first letters, a bit for each.
    initials: u32,
}

impl<'a> Openings<'a> {
    fn of(keywords: &'a Keywords, language: Language) -> Self {
        // English stemming changes only a stem's last two letters. Elsewhere only the first two are safe.
        let opening = |stem: &'a String| {
            let length = if language == Language::English { stem.len().saturating_sub(2).max(2) } else { 2 };
            stem.as_bytes().get(..length).unwrap_or(stem.as_bytes())
        };
        let list: Vec<_> = keywords.list.iter().flat_map(|keyword| &keyword.stems).map(opening).collect();
        Self { initials: list.iter().fold(0, |all, opening| all | initial(opening)), list }
    }

    fn may_match(&self, word: &str) -> bool {
        match word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            true => self.opens(word.as_bytes()),
            false if !word.is_ascii() || word.bytes().any(|byte| byte.is_ascii_digit()) => true,
            false => word.as_bytes().split(u8::is_ascii_punctuation).any(|part| self.opens(part)),
        }
    }

    fn opens(&self, word: &[u8]) -> bool {
        let starts_with =
            |opening: &&[u8]| word.get(..opening.len()).is_some_and(|own| own.eq_ignore_ascii_case(opening));
        self.initials & initial(word) != 0 && self.list.iter().any(starts_with)
    }
}

/// The same bit for a letter in either case.
fn initial(word: &[u8]) -> u32 {
    word.first().map_or(0, |letter| 1 << (letter % 32))
}

fn matching(word: &str, language: Language, keywords: &Keywords) -> Mask {
    let stem = language.stem(word);
    keywords.mask(|keyword| keyword.stems.iter().any(|wanted| *wanted == stem))
}
