//! Adds to an answer what another document in force says against it.

use anyhow::Result;
use citewell_core::document::{Kind, Status};
use itertools::Itertools;

use super::{
    context::Context,
    reply::{Answer, Citation, Line, Voice},
};
use crate::store::{Contradiction, Side};

const MOST_SHOWN: usize = 2;

pub async fn add_other_sides(answer: &mut Answer, context: &Context<'_>) -> Result<()> {
    if answer.voice != Voice::Quoted || answer.report.is_some() {
        return Ok(());
    }
    let mut others = Vec::new();
    let in_force = answer
        .sources
        .iter()
        .filter(|source| source.validity.status == Status::Current);
    for document in in_force.map(|source| source.document).collect_vec() {
        let known = context.library.documents.contradictions_of(document).await?;
        for Contradiction {
            sides: [one, other], ..
        } in known.into_iter().filter(|pair| !pair.is_doubtful)
        {
            match (quotes(answer, &one), quotes(answer, &other)) {
                (true, false) => others.push(other),
                (false, true) => others.push(one),
                _ => {}
            }
        }
    }
    let mut shown = 0;
    for side in others.into_iter().unique_by(|side| side.sentence.clone()).collect_vec() {
        if shown < MOST_SHOWN && add(answer, &side, context).await? {
            shown += 1;
        }
    }
    Ok(())
}

fn quotes(answer: &Answer, side: &Side) -> bool {
    let own = answer
        .quotations()
        .filter(|quotation| quotation.source.document == side.document);
    own.flat_map(|quotation| quotation.lines)
        .any(|line| line.original() == side.sentence)
}

/// False if the audience may not read it, or its document no longer says so.
async fn add(answer: &mut Answer, side: &Side, context: &Context<'_>) -> Result<bool> {
    // The store is asked first, so that a document which is hidden costs no call and can cause no outage.
    let class = context
        .library
        .documents
        .document(side.document)
        .await?
        .and_then(|stored| stored.class);
    if !class.is_some_and(|class| context.scope.classes.contains(&class)) {
        return Ok(false);
    }
    let Some((found, passages)) = context.document(side.document).await? else {
        return Ok(false);
    };
    let Some((passage, sentence)) = passages.iter().find_map(|passage| {
        let sentence = passage
            .sentences
            .iter()
            .find(|sentence| sentence.text == side.sentence)?;
        Some((passage, sentence))
    }) else {
        return Ok(false);
    };
    let source = context.cited(&found).await?;
    if source.validity.status != Status::Current {
        return Ok(false);
    }
    let citation = Citation {
        contradicts: true,
        ..Citation::in_passage(&found, passage, &sentence.text, &context.snapshot.policy)
    };
    let cited = answer.add_citation(source, citation);
    answer.lines.push(Line {
        kind: if sentence.kind == Kind::Row {
            Kind::Row
        } else {
            Kind::Paragraph
        },
        ..Line::quoting(sentence, cited)
    });
    Ok(true)
}
