//! A question from someone who has sent files: whether it is about them, about the organisation's documents, or both.

mod compare;
mod wording;

use citewell_core::{access::Audience, id::DocumentId};
use tokio::time::Instant;

pub use self::wording::asks_to_forget;
use self::wording::{Pointing, Points, is_general};
use super::{
    answerer::{Answerer, Finding, finish},
    compose::Composed,
    error::AskError,
    question::{Dependence, Question, dependence, intent::Intent, reference::Reference},
    reply::{Answer, Note, Voice, shown::LastReply},
};
use crate::ingest::OwnFiles;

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
            answer.cite_whole(&source);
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
