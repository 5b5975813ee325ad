//! The first stage's output: each thing that a message may be asking, analysed once.

use anyhow::Result;

use super::{
    Dependence, Question,
    analysis::{Analysis, analyse},
    aside,
};
use crate::answer::{context::Context, figures::Figure};

pub struct Request {
    pub whole: Interpretations,
    /// Present if the message is two questions in one.
    pub parts: Option<[Interpretations; 2]>,
    /// With the words of verified answers counted in. Absent if the audience may read none.
    pub for_verified: Option<Analysis>,
}

pub struct Interpretations {
    /// As a follow-up, if it may be one.
    pub likely: Analysis,
    /// Tried if the likely one has no sure answer.
    pub other: Option<(Alternative, Analysis)>,
}

pub enum Alternative {
    /// Without the earlier questions, since it is unclear whether it follows them up.
    Alone,
    /// Without a detail about the asker, which had this figure.
    WithoutAside(Figure),
}

impl Request {
    pub async fn understand(question: &Question, context: &Context<'_>) -> Result<Self> {
        let parts = match question.parts() {
            Some([first, second]) => Some([
                Interpretations::of(&first, context).await?,
                Interpretations::of(&second, context).await?,
            ]),
            None => None,
        };
        let for_verified = if context.scope.verified.is_empty() {
            None
        } else {
            let question = match question.dependence() {
                Dependence::None | Dependence::Unclear => &question.alone(),
                Dependence::Subject | Dependence::Elliptical => question,
            };
            Some(analyse(question, &context.snapshot.with_verified(&context.scope), context).await?)
        };
        Ok(Self {
            whole: Interpretations::of(question, context).await?,
            parts,
            for_verified,
        })
    }
}

impl Interpretations {
    pub async fn of(question: &Question, context: &Context<'_>) -> Result<Self> {
        let other = if matches!(question.dependence(), Dependence::Unclear | Dependence::Elliptical) {
            Some((Alternative::Alone, question.alone()))
        } else {
            aside::split_off(&question.text)
                .map(|(rest, figure)| (Alternative::WithoutAside(figure), question.reworded(&rest)))
        };
        Ok(Self {
            likely: analyse(question, &context.scope, context).await?,
            other: match other {
                Some((alternative, question)) => {
                    Some((alternative, analyse(&question, &context.scope, context).await?))
                }
                None => None,
            },
        })
    }
}
