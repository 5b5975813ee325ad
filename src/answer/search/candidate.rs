//! A passage that the search proposed, its version, and which keywords stand where in it.

use std::sync::{Arc, OnceLock};

use anyhow::Result;
use citewell_core::{
    document::{Passage, Validity},
    id::{DocumentId, Fingerprint},
    text::{self, Language},
    version::{Vocabulary, subject_words},
};
use itertools::Itertools;

use crate::{
    answer::{
        context::Context,
        question::keywords::{Keywords, Mask},
        reply::shown::ShownPassage,
        tuning::CONTEXT_WEIGHT,
    },
    library::{
        Confirmed,
        index::{Entry, Hit},
    },
};

#[derive(Clone, Debug)]
pub struct Candidate {
    pub entry: Arc<Entry>,
    /// From 0 to 1, relative to the other candidates.
    pub search_score: f32,
    /// How near it is to the question in meaning.
    pub cosine: f32,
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
    /// One for each sentence.
    pub matches: Vec<SentenceMatch>,
    vocabulary: OnceLock<Vocabulary>,
}

#[derive(Clone, Copy, Debug)]
pub struct SentenceMatch {
    pub keywords: Mask,
    /// For a sentence that refers back to the one before it, that one's keywords.
    pub inherited: Mask,
    /// It has another code of the kind that was asked for, as the next row of a table has.
    pub has_other_code: bool,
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
                has_other_code: found & keywords.codes() == 0 && has_code_like(&sentence.text, keywords),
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
        Self {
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
        let entry = Arc::new(Entry::new(&found.document, position, passage));
        let profile = context.library.profile_for(&found.document, context.audience).await?;
        Ok(Self {
            validity: profile.validity,
            ..Self::new(
                Hit {
                    entry,
                    score: 1.0,
                    cosine: 0.0,
                },
                keywords,
            )
        })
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
        self.named_location.iter().chain([&self.entry.context()]).join(": ")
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
            if sentence.has_other_code {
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

fn keywords_in(text: &str, language: Language, keywords: &Keywords) -> Mask {
    let mut found = 0;
    text::for_each_token(text, |word, _| {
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
    keywords
        .among(keywords.codes())
        .any(|code| tokens.iter().any(|token| pattern(&token.text) == pattern(&code.word)))
}

/// In digits, or in the commonest English words for one.
pub fn has_figure(sentence: &str) -> bool {
    #[rustfmt::skip]
    const WORDS: &[&str] = &[
        "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "twelve", "twenty", "once", "twice",
        "daily", "weekly", "monthly", "quarterly", "annually", "yearly",
    ];
    sentence.contains(|c: char| c.is_ascii_digit())
        || sentence
            .split(|c: char| !c.is_alphabetic())
            .any(|word| WORDS.contains(&word))
}

/// Whether a sentence can't be understood without the one before it.
pub fn refers_back(sentence: &str) -> bool {
    #[rustfmt::skip]
    const OPENERS: &[&str] = &[
        "It", "Its", "They", "Their", "This", "These", "That", "Those", "He", "She", "His", "Her", "Such", "However", "But",
        "Otherwise", "Therefore", "Then", "Both",
    ];
    sentence.starts_with(char::is_lowercase)
        || sentence
            .split([' ', ','])
            .next()
            .is_some_and(|first| OPENERS.contains(&first))
}
