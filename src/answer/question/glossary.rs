//! Makes an acronym and what it stands for find each other.

use std::collections::BTreeMap;

use anyhow::Result;
use citewell_core::text;
use itertools::Itertools;

use super::{
    keywords::{self, Keyword},
    spelling::replace_word,
};
use crate::library::{Scope, index::Index};

/// Gives the keywords of either form the stems of both, and puts both forms in the wording.
pub async fn apply(
    glossary: &BTreeMap<String, String>,
    keywords: &mut Vec<Keyword>,
    wording: &mut String,
    scope: &Scope,
    index: &dyn Index,
) -> Result<()> {
    let question = wording.clone();
    for (short, long) in glossary {
        let Some(token) = text::tokens(short).into_iter().next() else {
            continue;
        };
        let acronym = Keyword::new(token, scope);
        let meaning = keywords::read(long, scope);
        let is_keyword = |wanted: &Keyword| keywords.iter().any(|keyword| keyword.word == wanted.word);
        // "WHO" is a stop word unless it is written as an acronym.
        let has_acronym =
            is_keyword(&acronym) || question.split(|c: char| !c.is_alphanumeric()).contains(&short.as_str());
        if meaning.is_empty() || !(has_acronym || meaning.iter().all(is_keyword)) {
            continue;
        }
        keywords.retain(|keyword| keyword.word != acronym.word && meaning.iter().all(|word| word.word != keyword.word));
        for word in meaning {
            keywords.push(Keyword {
                stems: [word.stems, acronym.stems.clone()].concat(),
                ..word
            });
        }
        *wording = if !has_acronym {
            format!("{wording} ({short})")
        } else if index
            .frequencies(acronym.stems, scope.classes.clone())
            .await?
            .iter()
            .any(|&count| count > 0)
        {
            format!("{wording} ({long})")
        } else {
            // To the reranker, a word that the passage lacks counts against it, even with its meaning beside it.
            replace_word(wording, &acronym.word, long)
        };
    }
    Ok(())
}
