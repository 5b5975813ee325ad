//! An expert's answer comes before the documents, but only for the question that it was given for.

use anyhow::Result;
use itertools::Itertools;

use super::{
    Answer, Citation, CitedDocument, Line, Question, Voice,
    analysis::{Analysis, analyse},
    candidate::Candidate,
    keywords::{self, Keywords},
    pipeline::Pipeline,
    question::{Dependence, words},
    retrieve::retrieve,
    tuning::{self, VERIFIED},
};
use crate::{
    document::Kind,
    library::{Confirmed, Library, Scope},
    text::Language,
};

/// Of the verified answers that the search finds, this many are compared with the question.
const COMPARED: usize = 3;

/// Two wordings of one question often differ in these alone.
const FILLER_WORDS: &str = "allowed permitted possible ok okay may offer offers available option policy rules apply applies \
    get take bring company staff length";
/// Words that change what is asked, though most are stop words. Two questions must use the same groups of them.
const QUALIFIERS: [&str; 5] = [
    "not no never t without nicht kein ohne sin sans pas",
    "before vor antes avant",
    "after nach despues apres",
    "give",
    "must required mandatory compulsory",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    Other,
    /// It is worth showing as a closest passage.
    Near,
    Same,
}

/// The verified answer for this question, or as a closest passage one for a question like it.
pub async fn find(question: &Question, pipeline: &mut Pipeline<'_>) -> Result<Option<Answer>> {
    if pipeline.scope.verified.is_empty() {
        return Ok(None);
    }
    let question = match question.dependence() {
        Dependence::None | Dependence::Unclear => question.alone(),
        Dependence::Subject | Dependence::Elliptical => question.clone(),
    };
    let mut scope = pipeline.snapshot.with_verified(&pipeline.scope);
    let analysis = analyse(&question, pipeline.library, &scope).await?;
    scope.classes = scope.verified.clone();
    let hits = retrieve(&analysis, pipeline.library, &scope, pipeline.models.as_ref()).await?;
    let mut found = Vec::new();
    for hit in hits
        .into_iter()
        .unique_by(|hit| hit.entry.document)
        .take(COMPARED)
        .collect_vec()
    {
        let candidate = Candidate::new(hit, &analysis.keywords);
        let (likeness, score) = compare(&candidate, &analysis, &scope, pipeline).await?;
        if likeness > Likeness::Other
            && let Some(document) = pipeline.confirmer.confirm(&candidate.entry).await
        {
            // Of two that are equally alike, the later one corrects the earlier.
            let verification = document
                .document
                .item
                .as_ref()
                .and_then(|item| item.verification.as_ref());
            let day = verification.map(|verification| verification.on);
            let stored = pipeline.library.store.document(candidate.entry.document).await?;
            found.push(((likeness, score, day, stored.map(|stored| stored.changed_at)), document));
        }
    }
    let best = found
        .into_iter()
        .max_by(|(a, _), (b, _)| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
    let Some(((likeness, ..), document)) = best else {
        return Ok(None);
    };
    let answer = whole(&document, pipeline.library).await?;
    Ok(answer.map(|answer| {
        if likeness == Likeness::Same {
            answer
        } else {
            answer.into_closest()
        }
    }))
}

/// With a score by which equally alike questions are ordered.
async fn compare(
    candidate: &Candidate,
    analysis: &Analysis,
    scope: &Scope,
    pipeline: &Pipeline<'_>,
) -> Result<(Likeness, f32)> {
    let entry = &candidate.entry;
    let asked = &analysis.keywords;
    let is_content_word =
        |keyword: &keywords::Keyword| !FILLER_WORDS.split_whitespace().any(|filler| filler == keyword.word);
    let all = (asked.own | asked.subject) & asked.mask(is_content_word);
    let theirs = Keywords::new(keywords::read(&entry.title, scope), vec![]);
    let is_asked = |keyword: &keywords::Keyword| {
        asked
            .list
            .iter()
            .any(|own| own.stems.iter().any(|stem| keyword.stems.contains(stem)))
    };
    let covers_theirs = theirs.share(theirs.mask(is_asked), theirs.mask(is_content_word));
    let in_question = asked.share(candidate.context, all);
    let in_either = asked.share(candidate.keywords(), all);
    // "What is the notice period?" isn't answered by the one for interns.
    let is_broader = in_question >= 1.0 && covers_theirs < 1.0;
    // With one word swapped, as "visitors" for "contractors", the models still find two questions much alike.
    let own_left = all & !candidate.keywords();
    let theirs_left = theirs.mask(is_content_word) & !theirs.mask(is_asked);
    let is_swap = own_left.count_ones() == 1 && theirs_left.count_ones() == 1;
    let [own_sought, their_sought] = [&analysis.wording, &entry.title].map(|question| sought(question));
    let is_compatible = !is_broader
        && !is_swap
        && own_sought.may_be(their_sought)
        && qualifiers(&analysis.wording) == qualifiers(&entry.title)
        && names_alike(candidate, analysis);
    // Only the judge can tell that "how long is a sabbatical?" is answered by what was said of whether there are any.
    let asks_the_same = own_sought == their_sought;
    if is_compatible && asks_the_same && covers_theirs >= 1.0 && in_question >= 1.0 {
        return Ok((Likeness::Same, f32::MAX));
    }
    let Some(models) = &pipeline.models else {
        let likeness = if is_compatible && asks_the_same && covers_theirs >= 1.0 && in_either >= 1.0 {
            Likeness::Same
        } else if covers_theirs.min(in_either) >= VERIFIED.words_near {
            Likeness::Near
        } else {
            Likeness::Other
        };
        return Ok((likeness, covers_theirs + in_question));
    };
    let (own, other) = tokio::try_join!(models.embed(analysis.for_models()), models.embed(entry.title.clone()))?;
    let cosine: f32 = own.iter().zip(other).map(|(a, b)| a * b).sum();
    if cosine < VERIFIED.near {
        return Ok((Likeness::Other, cosine));
    }
    let judge = pipeline
        .library
        .judge()
        .filter(|_| analysis.is_english && entry.language == Language::English);
    let (is_same, is_near) = match judge {
        Some(judge) => {
            let sentences = entry.passage.sentences.iter().map(|sentence| sentence.text.clone());
            let input = (analysis.for_models(), entry.title.clone(), sentences.collect());
            let reading = analysis.readings.get(&judge, input).await?;
            let answers = reading.verdict >= tuning::judge(judge.size()).thresholds.sure;
            (answers && cosine >= VERIFIED.same_if_judged, reading.verdict > 0.0)
        }
        None => (asks_the_same && cosine >= VERIFIED.same, true),
    };
    let likeness = if is_same && is_compatible {
        Likeness::Same
    } else if is_near {
        Likeness::Near
    } else {
        Likeness::Other
    };
    Ok((likeness, cosine))
}

/// What a question's first words ask for.
#[derive(Clone, Copy, PartialEq)]
enum Sought {
    Person,
    Place,
    Time,
    Amount,
    Reason,
    Way,
    Thing,
    YesOrNo,
}

impl Sought {
    /// False if one asks who and the other when, say. "What" and "is there" could be asking for anything.
    fn may_be(self, other: Self) -> bool {
        self == other
            || [self, other]
                .iter()
                .any(|sought| matches!(sought, Self::Thing | Self::YesOrNo))
    }
}

fn sought(question: &str) -> Sought {
    let words = words(question);
    if !keywords::measures(&words).is_empty() {
        return Sought::Amount;
    }
    let named = words.iter().take(3).find_map(|word| match word.as_str() {
        "who" | "whom" | "wer" | "quien" | "qui" => Some(Sought::Person),
        "where" | "wo" | "donde" => Some(Sought::Place),
        "when" | "wann" | "cuando" | "quand" => Some(Sought::Time),
        "why" | "warum" | "pourquoi" => Some(Sought::Reason),
        "how" | "wie" | "como" | "comment" => Some(Sought::Way),
        "what" | "which" | "welche" | "cual" | "quel" | "quelle" => Some(Sought::Thing),
        _ => None,
    });
    named.unwrap_or(Sought::YesOrNo)
}

/// For each group of [`QUALIFIERS`], whether the question has one.
fn qualifiers(question: &str) -> [bool; 5] {
    let words = words(question);
    QUALIFIERS.map(|group| {
        group
            .split(' ')
            .any(|qualifier| words.iter().any(|word| word == qualifier))
    })
}

/// A place, a name or a figure in either question must be in the other's text.
fn names_alike(candidate: &Candidate, analysis: &Analysis) -> bool {
    let figures = analysis
        .keywords
        .mask(|keyword| keyword.word.contains(|c: char| c.is_ascii_digit()));
    let asked = words(&analysis.for_models());
    let is_name = |piece: &&str| piece.len() > 2 && piece.starts_with(|c: char| c.is_uppercase() || c.is_ascii_digit());
    let mut theirs = candidate.entry.title.split(' ').skip(1).filter(is_name).flat_map(words);
    // German writes every noun with a capital.
    let has_names = candidate.entry.language != Language::German;
    let own = if has_names { analysis.names | figures } else { figures };
    own & !candidate.keywords() == 0 && (!has_names || theirs.all(|name| asked.contains(&name)))
}

/// All of a verified answer, with its first sentence in bold. Nothing if it has changed meanwhile.
pub async fn whole(document: &Confirmed, library: &Library) -> Result<Option<Answer>> {
    let passages = library
        .store
        .passages_of_version(document.document.id, &document.document.content.version)
        .await?;
    let sentences = passages.iter().flat_map(|passage| &passage.sentences).collect_vec();
    let Some(first) = sentences.first() else {
        return Ok(None);
    };
    let source = CitedDocument::new(document, &library.snapshot().policy);
    let citation = Citation {
        excerpt: first.text.clone(),
        context: sentences.iter().map(|sentence| &sentence.text).join(" "),
        ..Citation::default()
    };
    let mut answer = Answer::new(Voice::Quoted);
    let cited = answer.add_citation(source, citation);
    answer.lines = sentences
        .iter()
        .map(|sentence| Line::quoting(sentence, cited))
        .collect();
    if let Some(first) = answer.lines.first_mut() {
        first.is_key = first.kind == Kind::Paragraph;
    }
    Ok(Some(answer))
}
