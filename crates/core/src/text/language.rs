//! The languages that have rules of their own for stemming and stop words.

use std::{borrow::Cow, cell::RefCell, num::NonZeroUsize, sync::OnceLock};

use foldhash::HashSet;
use frostem::{Algorithm, Stemmer};
use lru::LruCache;
use serde::{Deserialize, Serialize};
use whatlang::Lang;

use super::fold;

const STEMS_KEPT: NonZeroUsize = NonZeroUsize::new(10_000).unwrap();

thread_local! {
    /// Stemming is slow, and texts share most of their words. Each word has its stem in the language last asked for.
    static STEMS: RefCell<LruCache<String, (Language, String)>> = RefCell::new(LruCache::new(STEMS_KEPT));
}

macro_rules! languages {
    ($($name:ident $code:literal $detected:ident $stemmer:expr;)*) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Language {
            #[default]
            $(#[serde(rename = $code)] $name,)*
            #[serde(rename = "und")]
            Other,
        }

        impl Language {
            pub const ALL: &[Self] = &[$(Self::$name,)* Self::Other];

            pub fn code(self) -> &'static str {
                match self { $(Self::$name => $code,)* Self::Other => "und" }
            }

            /// What its speakers call it.
            pub fn own_name(self) -> &'static str {
                match self { $(Self::$name => Lang::$detected.name(),)* Self::Other => "" }
            }

            fn from_detected(lang: Lang) -> Self {
                match lang { $(Lang::$detected => Self::$name,)* _ => Self::Other }
            }

            fn algorithm(self) -> Option<Algorithm> {
                match self { $(Self::$name => $stemmer,)* Self::Other => None }
            }
        }
    };
}

languages! {
    English "en" Eng Some(Algorithm::English);
    Arabic "ar" Ara Some(Algorithm::Arabic);
    Chinese "zh" Cmn None;
    Czech "cs" Ces Some(Algorithm::Czech);
    Danish "da" Dan Some(Algorithm::Danish);
    Dutch "nl" Nld Some(Algorithm::Dutch);
    Finnish "fi" Fin Some(Algorithm::Finnish);
    French "fr" Fra Some(Algorithm::French);
    German "de" Deu Some(Algorithm::German);
    Greek "el" Ell Some(Algorithm::Greek);
    Hungarian "hu" Hun Some(Algorithm::Hungarian);
    Italian "it" Ita Some(Algorithm::Italian);
    Japanese "ja" Jpn None;
    Korean "ko" Kor None;
    Norwegian "no" Nob Some(Algorithm::Norwegian);
    Polish "pl" Pol Some(Algorithm::Polish);
    Portuguese "pt" Por Some(Algorithm::Portuguese);
    Romanian "ro" Ron Some(Algorithm::Romanian);
    Russian "ru" Rus Some(Algorithm::Russian);
    Spanish "es" Spa Some(Algorithm::Spanish);
    Swedish "sv" Swe Some(Algorithm::Swedish);
    Turkish "tr" Tur Some(Algorithm::Turkish);
}

/// From its code.
impl From<String> for Language {
    fn from(code: String) -> Self {
        Self::ALL
            .iter()
            .copied()
            .find(|language| language.code() == code)
            .unwrap_or(Self::Other)
    }
}

impl Language {
    /// Those in which Citewell has words of its own, and knows how questions are put.
    pub const SPOKEN: [Self; 4] = [Self::Spanish, Self::French, Self::German, Self::English];

    /// The language of a document or a sentence. Latin script that gives too little to go on counts as English.
    pub fn of(text: &str) -> Self {
        let Some(found) = whatlang::detect(text) else {
            return Self::English;
        };
        let language = Self::from_detected(found.lang());
        if found.script() != whatlang::Script::Latin {
            return language;
        }
        // Lists of names and figures fool the detector, so a language must also show its small words.
        let words: Vec<_> = super::tokens(text).into_iter().map(|token| token.text).collect();
        let small_words = |of: Self| {
            words
                .iter()
                .filter(|word| word.len() > 1 && of.is_stop_word(word))
                .count()
        };
        let convincing = if language.stop_words().is_empty() {
            found.is_reliable() && !text.is_ascii() && small_words(Self::English) * 10 < words.len()
        } else {
            small_words(language) > small_words(Self::English) && small_words(language) * 30 > words.len()
        };
        if convincing { language } else { Self::English }
    }

    /// Takes a folded word.
    pub fn stem(self, word: &str) -> Cow<'_, str> {
        match self.algorithm() {
            Some(algorithm) if word.chars().all(char::is_alphabetic) => STEMS.with_borrow_mut(|stems| {
                let stem = || (self, Stemmer::new(algorithm).stem(word).into_owned());
                let known = stems.get_or_insert_mut_ref(word, stem);
                if known.0 != self {
                    *known = stem();
                }
                known.1.clone().into()
            }),
            _ => word.into(),
        }
    }

    /// Whether it writes compounds as one word, as "Reisekostenabrechnung".
    pub fn joins_words(self) -> bool {
        matches!(
            self,
            Self::German | Self::Dutch | Self::Swedish | Self::Danish | Self::Norwegian | Self::Finnish
        )
    }

    /// A quick test that rules out most words. An English stem begins with its word's first letter, and without its
    /// last two letters it is a prefix of the word.
    pub fn may_stem_to(self, word: &str, stem: &str) -> bool {
        let (word, stem) = (word.as_bytes(), stem.as_bytes());
        let kept = ..stem.len().saturating_sub(2);
        self != Self::English || (word.first() == stem.first() && word.get(kept) == stem.get(kept))
    }

    /// Takes a folded word.
    pub fn is_stop_word(self, word: &str) -> bool {
        self.stop_words().contains(word)
    }

    fn stop_words(self) -> &'static HashSet<String> {
        static LISTS: [OnceLock<HashSet<String>>; Language::ALL.len()] =
            [const { OnceLock::new() }; Language::ALL.len()];
        #[expect(clippy::indexing_slicing, reason = "there is a slot for each variant")]
        LISTS[self as usize].get_or_init(|| {
            let listed = stop_words::lookup(self.code()).unwrap_or_default().iter().copied();
            listed.chain(self.asking_words().split_whitespace()).map(fold).collect()
        })
    }

    /// Words that make a sentence a question and say nothing of its subject, which the usual lists lack.
    fn asking_words(self) -> &'static str {
        match self {
            Self::English => "whose could would shall many much please tell us also",
            Self::Spanish => "cuál cuáles cuánto cuánta cuántos cuántas cuándo dónde quién puedo",
            Self::French => "quel quelle quels quelles quoi quand combien comment pourquoi où puis peut",
            Self::German => "wer wen wem wessen wann warum wieso wieviel viele wofür womit",
            Self::Italian => "quale quali quando quanti quante cosa",
            Self::Portuguese => "quais quanto quantos quantas onde",
            Self::Dutch => "welke welk waar wanneer waarom hoeveel",
            Self::Russian => "сколько каком какие каких какое какую каким каков какова почему",
            Self::Turkish => "hangi hangisi kaç nedir kimdir kaçtır neydi",
            _ => "",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_has_its_own_stem_in_each_language() {
        let stems = [Language::English, Language::German, Language::English].map(|language| language.stem("garden"));
        assert_eq!(stems, ["garden", "gard", "garden"]);
    }

    #[test]
    fn the_quick_test_never_rules_out_a_words_own_stem() {
        let roots =
            "d l ski sk id gentl ugl earl onl singl new hop hopp luxuriat abl possib sens analog gener commun e y café";
        let endings = " s es ies ied ed ing ying y ly e eed eedly ingly ility ilities iviti ization izer ational ation ator \
            alism ality fulness ously iveness ency ancy ably ist icate ical alize ative ement ible";
        for root in roots.split(' ') {
            for (first, second) in itertools::iproduct!(endings.split(' '), endings.split(' ')) {
                let word = format!("{root}{first}{second}");
                assert!(
                    Language::English.may_stem_to(&word, &Language::English.stem(&word)),
                    "{word}"
                );
            }
        }
        assert!(!Language::English.may_stem_to("lunch", "leav"));
    }
}
