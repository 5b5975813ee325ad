//! A question from someone who has sent files: whether it is about them, about the organisation's documents, or both.

mod compare;

use citewell_core::{
    access::Audience,
    id::DocumentId,
    text,
    version::{is_document_noun, subject_words},
};
use itertools::Itertools;
use tokio::time::Instant;

use super::{
    answerer::{Answerer, Finding, finish},
    compose::Composed,
    error::AskError,
    question::{Dependence, Question, content_words, dependence, intent::Intent, reference::Reference, words},
    reply::{Answer, Citation, Note, Voice, shown::LastReply},
    word_lists::{FILES, FORGET, GIST, KINDS_OF_FILE, PRONOUNS, SENT, THIS},
};
use crate::ingest::OwnFiles;

/// "Forget it", "delete my file", or "delete the contract I uploaded".
pub fn asks_to_forget(message: &str) -> bool {
    let said = words(text::split_courtesies(message).1);
    let is_filler = |word: &String| {
        [THIS, FILES, KINDS_OF_FILE, PRONOUNS, FORGET]
            .iter()
            .any(|list| list.has(word))
            || ["please", "about", "all", "now", "can", "you", "sie", "es"].contains(&word.as_str())
    };
    let rest = said.iter().skip_while(|word| is_filler(word)).collect_vec();
    let is_what_was_sent =
        matches!(rest.as_slice(), [.., who, verb] if ["i", "just"].contains(&who.as_str()) && SENT.has(verb));
    said.iter()
        .take_while(|word| is_filler(word))
        .any(|word| FORGET.has(word))
        && (rest.is_empty() || is_what_was_sent)
}

impl Answerer {
    /// Says which files have been read.
    pub async fn files_read(
        &self,
        own: &OwnFiles,
        ids: &[DocumentId],
        audience: &Audience,
    ) -> Result<Finding, AskError> {
        let answerer = self.over(own.library.clone());
        let context = answerer.context(own.library.snapshot(), audience, None);
        let mut answer = Answer {
            note: Some(Note::FilesRead),
            ..Answer::new(Voice::Document)
        };
        for id in ids {
            let Some(file) = context.confirm(*id).await else {
                continue;
            };
            if !file.document.content.unread.is_empty() {
                answer.note = Some(Note::FilesPartlyRead);
            }
            let source = context.cited(&file).await?;
            answer.add_citation(source.clone(), Citation::of_whole(&source));
        }
        Ok(finish(
            Composed::of(Some(answer).filter(|answer| !answer.sources.is_empty())),
            context,
        )?)
    }

    /// What is plainly about the files is answered from them alone. Any other question goes to the organisation's
    /// documents too, and first, unless the last reply came from a file.
    pub(super) async fn ask_with_files(
        &self,
        question: &Question,
        own: &OwnFiles,
        audience: &Audience,
        deadline: Option<Instant>,
    ) -> Result<Finding, AskError> {
        let in_files = self.over(own.library.clone());
        let last = match &question.last_reply {
            LastReply::Showed(shown) => shown.document().map(|id| (id, shown.voice)),
            LastReply::Empty | LastReply::Unrecorded => None,
        };
        let last_file = last.filter(|(id, _)| own.files.iter().any(|(own, _)| own == id));
        // Nothing that was asked before a file came is about it.
        let is_first = question.came_with_a_file || matches!(last_file, Some((_, Voice::Document)));
        let question = &if is_first {
            question.with_earlier(vec![])
        } else {
            question.clone()
        };

        let is_after_a_document = last.is_some() && last_file.is_none() && !question.came_with_a_file;
        let Pointing { rest, named, points } = Pointing::of(&question.text, own, is_after_a_document);
        let newest = own.files.last().map(|(id, _)| *id);
        let current = last_file.filter(|_| !question.came_with_a_file).map(|(id, _)| id);
        let file = named.or(current).or(newest);
        let follows_on = (is_first || last_file.is_some()) && dependence(&rest) == Dependence::Subject;
        let wants_the_gist = !is_after_a_document && is_general(&rest);
        let is_about_a_file = points == Points::Surely || follows_on || wants_the_gist || question.came_with_a_file;

        if let Some(file) = file.filter(|_| is_about_a_file || last_file.is_some())
            && let Some(request) = compare::Request::read(&rest, is_about_a_file)
            && let Some(finding) = Box::pin(self.compare(&request, file, &in_files, audience, deadline)).await?
        {
            return Ok(finding);
        }
        let of_files = about(
            file.filter(|_| is_about_a_file),
            named.is_some(),
            question.reworded(&rest),
        );
        if is_about_a_file {
            let mut found = in_files.ask_library(&of_files, audience, deadline).await?;
            found.caveats.is_about_own_files = true;
            return Ok(found);
        }
        let mut places = [(self, question), (&in_files, &of_files)];
        if !is_after_a_document || points == Points::Perhaps {
            places.reverse();
        }
        let [(first, asked_first), (second, asked_second)] = places;
        let found = first.ask_library(asked_first, audience, deadline).await?;
        if worth(&found).is_some_and(|(is_sure, _)| is_sure) || Question::is_command(&question.text) {
            return Ok(found);
        }
        let other = second.ask_library(asked_second, audience, deadline).await?;
        Ok(if worth(&other) > worth(&found) { other } else { found })
    }
}

/// Whether it is sure, and else how well its best passage fits. The reranker's scores hold across libraries.
fn worth(finding: &Finding) -> Option<(bool, Option<f32>)> {
    let answer = finding.answer.as_ref()?;
    let relevance = finding.considered.first().and_then(|best| best.ranked.relevance);
    Some((answer.is_sure() && answer.note != Some(Note::NotStated), relevance))
}

/// "What is it about?", or "key points?"
fn is_general(message: &str) -> bool {
    content_words(message).iter().all(|word| GIST.has(word))
}

/// Ties the question to one file where it must be about a single one. With nothing left to ask, it asks for a summary.
fn about(file: Option<DocumentId>, is_named: bool, question: Question) -> Question {
    let Some(file) = file
        .map(Reference::to_document)
        .filter(|_| !Question::is_command(&question.text))
    else {
        return question;
    };
    match question.intent() {
        _ if question.text.contains('#') => question,
        Intent::Ask if is_general(&question.text) => question.reworded(&format!("Summarise {file}")),
        Intent::Ask | Intent::Clause(_) if !is_named => question,
        _ => question.reworded(&format!("{} {file}", question.text)),
    }
}

/// The words with which a message points at a file: "in this file", "the attached contract", or its name.
struct Pointing {
    /// The message with "it" in their place.
    rest: String,
    named: Option<DocumentId>,
    points: Points,
}

#[derive(Clone, Copy, PartialEq)]
enum Points {
    No,
    /// "The attachment" may begin "the attachment size limit".
    Perhaps,
    Surely,
}

impl Pointing {
    /// After a reply from one of the organisation's documents, "this policy" is that one.
    fn of(message: &str, own: &OwnFiles, is_after_a_document: bool) -> Self {
        let mut rest = message.to_owned();
        let mut named = None;
        for (id, name) in &own.files {
            if let Some(start) = rest.to_ascii_lowercase().find(&name.to_ascii_lowercase()) {
                rest.replace_range(start..start + name.len(), "this file");
                named = Some(*id);
            }
        }
        let pieces = rest.split(' ').collect_vec();
        let word_at = |index: usize| {
            pieces
                .get(index)
                .map(|piece| words(piece).join(" "))
                .unwrap_or_default()
        };
        let is_in_a_name = |word: &str| {
            let word = subject_words(word);
            !word.is_empty() && own.files.iter().any(|(_, name)| word.is_subset(&subject_words(name)))
        };
        let span_at = |start: usize| {
            let noun = (start..pieces.len())
                .find(|index| !THIS.has(&word_at(*index)))
                .filter(|noun| *noun > start)?;
            let is_near = (start..noun)
                .map(word_at)
                .any(|word| SENT.has(&word) || (word == "this" && !is_after_a_document));
            let word = word_at(noun);
            let is_its_kind = KINDS_OF_FILE.has(&word) || is_document_noun(&word) || is_in_a_name(&word);
            (FILES.has(&word) || (is_near && is_its_kind)).then_some((start, noun))
        };
        let Some((start, noun)) = (0..pieces.len()).find_map(span_at) else {
            return Self {
                rest,
                named,
                points: Points::No,
            };
        };
        // "In this file" says only where to look.
        let is_a_place =
            start > 0 && ["in", "from", "of"].contains(&word_at(start - 1).as_str()) && word_at(0) != "summary";
        let mark = pieces
            .get(noun)
            .map_or("", |piece| piece.trim_start_matches(char::is_alphanumeric));
        let next = word_at(noun + 1);
        let goes_on = word_at(noun - 1) == "the" && mark.is_empty() && !is_general(&next);
        let before = pieces.iter().take(start - usize::from(is_a_place)).join(" ");
        let after = pieces.iter().skip(noun + 1).join(" ");
        let it = if is_a_place { "" } else { " it" };
        let rest = format!("{before}{it}{mark} {after}")
            .trim_start_matches([',', ' '])
            .trim_end()
            .to_owned();
        Self {
            rest,
            named,
            points: if goes_on { Points::Perhaps } else { Points::Surely },
        }
    }
}
