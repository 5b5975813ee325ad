//! A passage that the search proposed, its version, and which keywords stand where in it.

use std::sync::{Arc, OnceLock};

use anyhow::Result;
use citewell_core::{
    document::{Kind, Passage, Sentence, Validity},
    id::{DocumentId, Fingerprint},
    text::{self, Language},
    version::{Vocabulary, subject_words},
};
use itertools::Itertools;

use super::{
    cells::asked_cells,
    pick::{Item, Pick, pick},
};
use crate::{
    answer::{
        context::Context,
        question::{
            given::Value,
            keywords::{Keywords, Mask},
        },
        reply::shown::ShownPassage,
        tuning::CONTEXT_WEIGHT,
        word_lists::REFERRING_BACK,
    },
    library::{
        Confirmed,
        index::{Entry, Hit},
    },
};

/// A shorter word occurs inside others by chance.
const SHORTEST_PART: usize = 5;

#[derive(Clone, Debug)]
pub struct Candidate {
    pub entry: Arc<Entry>,
    /// From 0 to 1, relative to the other candidates.
    pub search_score: f32,
    /// How near it is to the question in meaning, if there are vectors yet.
    pub cosine: Option<f32>,
    /// Its document's, with the other versions that the audience may read counted in.
    pub validity: Validity,
    /// Whether it is from the version that the question asks about.
    pub applies: bool,
    /// Its document's later versions.
    pub successors: Vec<DocumentId>,
    /// What tells its document from others of the same title, such as its folder.
    pub variant: Option<String>,
    /// The keywords in the names of its folders and its file.
    pub location: Mask,
    /// The folder or file name that the question names and the passage doesn't.
    named_location: Option<String>,
    /// The keywords in its location, title and heading.
    pub context: Mask,
    /// The year that the question names, if this is the version for that year.
    year: Option<i16>,
    /// One for each sentence.
    pub matches: Vec<SentenceMatch>,
    /// The sentences whose band or date fits the question, each with its index and as the models read it.
    pub picked: Vec<(usize, String)>,
    vocabulary: OnceLock<Vocabulary>,
}

#[derive(Clone, Copy, Debug)]
pub struct SentenceMatch {
    pub keywords: Mask,
    /// For a sentence that refers back to the one before it, that one's keywords.
    pub inherited: Mask,
    /// It is about another code, band or date than the one that was asked for, as the next row of a table is.
    pub is_ruled_out: bool,
}

impl Candidate {
    /// Of its passage. It is kept, since each candidate is compared with many.
    pub fn vocabulary(&self) -> &Vocabulary {
        self.vocabulary
            .get_or_init(|| Vocabulary::of(&self.entry.passage.text()))
    }

    pub fn new(Hit { entry, score, cosine }: Hit, keywords: &Keywords) -> Self {
        let mut matches: Vec<SentenceMatch> = Vec::new();
        for sentence in &entry.passage.sentences {
            let found = keywords_in(&sentence.text, entry.language, keywords);
            let before = matches.last().filter(|_| refers_back(&sentence.text));
            matches.push(SentenceMatch {
                keywords: found,
                inherited: before.map_or(0, |before| before.keywords),
                is_ruled_out: found & keywords.codes() == 0 && has_code_like(&sentence.text, keywords),
            });
        }
        let in_text = |text: &str| keywords_in(text, entry.language, keywords);
        let location = entry.location().map(in_text).fold(0, |all, name| all | name);
        let context = in_text(&entry.context());
        let in_passage = matches.iter().fold(context, |all, sentence| all | sentence.keywords);
        let is_named = |name: &&str| {
            let found = in_text(name) & keywords.own;
            found & !in_passage != 0 && found.count_ones() as usize >= subject_words(name).len()
        };
        let named_location = entry.location().find(is_named).map(String::from);
        let picked = pick_rows(&entry, &mut matches, keywords);
        Self {
            picked,
            year: None,
            vocabulary: OnceLock::new(),
            named_location,
            validity: Validity::default(),
            applies: true,
            successors: vec![],
            variant: None,
            location,
            context: context | location,
            matches,
            entry,
            search_score: score,
            cosine,
        }
    }

    /// For a passage that no search has found.
    pub async fn at(
        found: &Confirmed,
        position: usize,
        passage: Passage,
        keywords: &Keywords,
        context: &Context<'_>,
    ) -> Result<Self> {
        let profile = context.library.profile_for(&found.document, context.audience).await?;
        Ok(Self::of(found, position, passage, keywords, profile.validity))
    }

    /// The same, where its document's validity is known.
    pub fn of(found: &Confirmed, position: usize, passage: Passage, keywords: &Keywords, validity: Validity) -> Self {
        let hit = Hit {
            entry: Arc::new(Entry::new(&found.document, position, passage)),
            score: 1.0,
            cosine: None,
        };
        Self {
            validity,
            ..Self::new(hit, keywords)
        }
    }

    pub fn is_english(&self) -> bool {
        self.entry.language == Language::English
    }

    /// As a reply that showed it would be recorded.
    pub fn as_shown(&self) -> ShownPassage {
        ShownPassage {
            document: self.entry.document,
            text: Fingerprint::of(self.entry.passage.text()),
        }
    }

    /// Where it stands, as the models are told.
    pub fn context_for_models(&self) -> String {
        let year = self.year.map(|year| format!("In force in {year}"));
        year.iter()
            .chain(&self.named_location)
            .chain([&self.entry.context()])
            .join(": ")
    }

    /// Its sentences as the models read them. Those that are ruled out are empty.
    pub fn sentences_for_models(&self, keywords: &Keywords) -> Vec<String> {
        let text = |(index, (sentence, found)): (usize, (&Sentence, &SentenceMatch))| {
            let picked = self.picked.iter().find(|(picked, _)| *picked == index);
            match picked {
                _ if found.is_ruled_out => String::new(),
                Some((_, restated)) => restated.clone(),
                None => asked_cells(self, index, keywords).unwrap_or_else(|| sentence.text.clone()),
            }
        };
        self.entry
            .passage
            .sentences
            .iter()
            .zip(&self.matches)
            .enumerate()
            .map(text)
            .collect()
    }

    /// Has it count as naming the year, which a policy that is still in force seldom does.
    pub fn hold_in(&mut self, year: i16, keywords: &Keywords) {
        let named = keywords.mask(|keyword| keyword.word == year.to_string());
        if named & !self.keywords() != 0 {
            self.context |= named;
            self.year = Some(year);
        }
    }

    /// With every sentence ruled out but those that are `kept`.
    pub fn only(&self, kept: impl Fn(usize) -> bool) -> Self {
        let mut narrowed = self.clone();
        for (index, found) in narrowed.matches.iter_mut().enumerate() {
            found.is_ruled_out |= !kept(index);
        }
        narrowed.picked.retain(|(index, _)| kept(*index));
        narrowed
    }

    /// The keywords anywhere in it.
    pub fn keywords(&self) -> Mask {
        self.matches
            .iter()
            .fold(self.context, |all, sentence| all | sentence.keywords)
    }

    /// For each sentence, the share of the question's own keywords that it has, from 0 to 1.
    pub fn overlaps(&self, keywords: &Keywords) -> Vec<f32> {
        let overlap = |sentence: &SentenceMatch| {
            if sentence.is_ruled_out {
                return 0.0;
            }
            let nearby = (self.context | sentence.inherited) & !sentence.keywords;
            keywords.share(sentence.keywords, keywords.own) + CONTEXT_WEIGHT * keywords.share(nearby, keywords.own)
        };
        self.matches.iter().map(overlap).collect()
    }

    pub fn best_overlap(&self, keywords: &Keywords) -> f32 {
        self.overlaps(keywords).into_iter().fold(0.0, f32::max)
    }
}

/// Gives the row whose band or date fits the keywords that say so, and rules out the others.
fn pick_rows(entry: &Entry, matches: &mut [SentenceMatch], keywords: &Keywords) -> Vec<(usize, String)> {
    let found = keywords.given.iter().find_map(|given| {
        let sentences = entry.passage.sentences.iter().enumerate();
        let items = sentences
            .filter(|(_, sentence)| sentence.kind == Kind::Row || sentence.kind == Kind::Bullet)
            .collect_vec();
        // The next fire drill is picked among the fire drills, while every row of a scale of bands counts.
        let is_band = matches!(given.value, Value::Amount(_));
        let fit = |(index, _): &Item| {
            let found = matches
                .get(*index)
                .filter(|_| !is_band)
                .map_or(0, |found| found.keywords);
            (found & keywords.own & !given.keywords).count_ones()
        };
        Some((
            given,
            pick(&items.into_iter().max_set_by_key(fit), given, keywords, entry.language)?,
        ))
    });
    let Some((given, Pick { compared, fitting })) = found else {
        return vec![];
    };
    for (index, found) in matches
        .iter_mut()
        .enumerate()
        .filter(|(index, _)| compared.binary_search(index).is_ok())
    {
        found.is_ruled_out = fitting.binary_search_by_key(&index, |(picked, _)| *picked).is_err();
        found.keywords = if found.is_ruled_out {
            found.keywords & !given.keywords
        } else {
            found.keywords | given.keywords
        };
    }
    fitting
}

pub fn keywords_in(text: &str, language: Language, keywords: &Keywords) -> Mask {
    let mut found = 0;
    text::for_each_token(text, |word, _| {
        if language.joins_words() {
            let is_part = |stem: &String| stem.len() >= SHORTEST_PART && word.contains(stem.as_str());
            found |= keywords.mask(|keyword| keyword.stems.iter().any(is_part));
        }
        // Stemming would be most of the cost of a candidate, and few words need it.
        let mut wanted = keywords.list.iter().flat_map(|keyword| &keyword.stems);
        if wanted.any(|stem| language.may_stem_to(word, stem)) {
            let stem = language.stem(word);
            found |= keywords.mask(|keyword| keyword.stems.iter().any(|wanted| *wanted == stem));
        }
    });
    found
}

/// Whether a token differs from a code in the question by its digits alone.
fn has_code_like(sentence: &str, keywords: &Keywords) -> bool {
    if keywords.codes() == 0 {
        return false;
    }
    let pattern = |code: &str| code.replace(|c: char| c.is_ascii_digit(), "#");
    let tokens = text::tokens(sentence);
    keywords.among(keywords.codes()).any(|code| {
        tokens
            .iter()
            .any(|token| token.is_like_a_code() && pattern(&token.text) == pattern(&code.word))
    })
}

/// Whether a sentence can't be understood without the one before it.
pub fn refers_back(sentence: &str) -> bool {
    sentence.starts_with(char::is_lowercase)
        || sentence
            .split([' ', ','])
            .next()
            .is_some_and(|first| REFERRING_BACK.has(first))
}
