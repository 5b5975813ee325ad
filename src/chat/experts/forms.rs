//! The cards and forms that askers and experts see.

use std::hash::{DefaultHasher, Hash, Hasher};

use citewell_core::label::Catalog;

use super::ticket::{Ticket, TicketState};
use crate::{
    chat::{
        message::card::{Action, Button, Card, CardPart, FieldName, Input, Press},
        wording::phrases::{Phrase, Words},
    },
    config::Desk,
    library::verified::draft::Draft,
    store::Names,
};

/// The value of a choice that stands for nothing.
pub const NONE: &str = "none";

/// Who may read an answer, as a form offers it.
#[derive(Clone, Copy, PartialEq, strum::AsRefStr, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Sharing {
    Unchanged,
    Asker,
    Desk,
    Members,
}

/// What is in an expert's form.
pub struct AnswerForm {
    pub question: String,
    pub answer: String,
    pub sharing: Option<Sharing>,
    pub label: String,
    pub review_by: String,
    pub rests_on: String,
    pub passage: String,
}

/// What an answer might rest on or be, each with its value in the form and its caption.
#[derive(Default)]
pub struct Suggestions {
    pub documents: Vec<(String, String)>,
    pub passages: Vec<(String, String)>,
}

fn field(name: FieldName, caption: String, value: &str, input: Input) -> CardPart {
    CardPart::Field {
        name,
        caption,
        value: value.to_owned(),
        input,
    }
}

pub fn button(words: &Words, title: Phrase, action: Action) -> Button {
    Button {
        title: words.say(title),
        action,
    }
}

/// A form stays open while desks are renamed, and its question must not go to another channel than the asker chose.
pub fn checksum(desks: &[Desk]) -> u32 {
    let mut hasher = DefaultHasher::new();
    for desk in desks {
        (&desk.name, desk.channel.as_str()).hash(&mut hasher);
    }
    hasher.finish() as u32
}

/// Says what will be sent and to whom. `desk` is the one that is chosen.
pub fn ask_form(desks: &[Desk], desk: &str, question: &str, words: &Words) -> Card {
    let mut parts = vec![
        CardPart::Title(words.say(Phrase::AskExpert)),
        field(
            FieldName::Question,
            words.say(Phrase::YourQuestion),
            question,
            Input::Text,
        ),
    ];
    if let [only] = desks {
        parts.push(CardPart::Note(words.naming(Phrase::GoesToDesk, &only.name)));
    } else {
        let choices = desks
            .iter()
            .map(|desk| (desk.name.clone(), desk.name.clone()))
            .collect();
        parts.push(field(
            FieldName::Desk,
            words.say(Phrase::WhichDesk),
            desk,
            Input::Choice(choices),
        ));
        parts.push(CardPart::Note(words.say(Phrase::GoesToChosenDesk)));
    }
    let form = uuid::Uuid::new_v4();
    Card {
        parts,
        buttons: vec![button(
            words,
            Phrase::SendQuestion,
            Action::Ask {
                form,
                desks: checksum(desks),
            },
        )],
    }
}

/// A line about a question of the reader's own.
pub fn about_question(line: String, question: &str) -> Card {
    Card {
        parts: vec![CardPart::Text(line), CardPart::Note(question.to_owned())],
        buttons: vec![],
    }
}

/// What a ticket's card says until it is known where the card is.
pub fn blank_ticket(words: &Words) -> Card {
    Card {
        parts: vec![CardPart::Text(words.say(Phrase::QuestionFromConsole))],
        buttons: vec![],
    }
}

/// A ticket with its question, its asker and its buttons.
pub fn full_ticket(ticket: &Ticket, names: &Names, words: &Words) -> Card {
    let id = ticket.stored.id;
    let title = match ticket.stored.asker {
        Some(asker) => words.naming(Phrase::QuestionFrom, names.now(asker).unwrap_or(&asker.to_string())),
        None => words.say(Phrase::QuestionFromConsole),
    };
    let take = (ticket.progress.state == TicketState::Open)
        .then(|| button(words, Phrase::TakeTicket, Action::Take { ticket: id }));
    let others = [
        button(words, Phrase::AnswerTicket, Action::OpenAnswer { ticket: id }),
        button(words, Phrase::DeclineTicket, Action::Decline { ticket: id }),
    ];
    Card {
        parts: vec![
            CardPart::Title(title),
            CardPart::Text(ticket.stored.question.clone().unwrap_or_default()),
            CardPart::Note(state(ticket, names, words)),
        ],
        buttons: take.into_iter().chain(others).collect(),
    }
}

/// A ticket as anyone may see it: what has become of it, and nothing of the question or the asker.
pub fn bare_ticket(ticket: &Ticket, names: &Names, words: &Words) -> Card {
    let line = if ticket.progress.state.is_closed() {
        state(ticket, names, words)
    } else {
        words.say(Phrase::TicketHidden)
    };
    let undelivered = ticket
        .progress
        .is_undelivered
        .then(|| CardPart::Problem(words.say(Phrase::TicketUndelivered)));
    Card {
        parts: [CardPart::Note(line)].into_iter().chain(undelivered).collect(),
        buttons: vec![],
    }
}

fn state(ticket: &Ticket, names: &Names, words: &Words) -> String {
    let by = |phrase, expert| words.naming(phrase, names.now(expert).unwrap_or(&words.say(Phrase::AnExpert)));
    match ticket.progress.state {
        TicketState::Open => words.say(Phrase::TicketOpen),
        TicketState::Taken { by: expert } => by(Phrase::TicketTaken, expert),
        TicketState::Answered { by: expert, .. } => by(Phrase::TicketAnswered, expert),
        TicketState::Declined { by: expert } => by(Phrase::TicketDeclined, expert),
        TicketState::Lapsed => words.say(Phrase::TicketLapsed),
        TicketState::Withdrawn => words.say(Phrase::TicketWithdrawn),
    }
}

impl AnswerForm {
    pub fn of(draft: &Draft, sharing: Sharing) -> Self {
        Self {
            question: draft.question.clone(),
            answer: draft.answer.clone(),
            sharing: Some(sharing),
            label: draft.label.map_or_else(|| NONE.into(), |label| label.to_string()),
            review_by: draft.review_by.clone(),
            rests_on: NONE.into(),
            passage: NONE.into(),
        }
    }

    pub fn filled_in(press: &Press) -> Self {
        Self {
            question: press.field(FieldName::Question).into(),
            answer: press.field(FieldName::Answer).into(),
            sharing: press.field(FieldName::Readers).parse().ok(),
            label: press.field(FieldName::Label).into(),
            review_by: press.field(FieldName::ReviewBy).into(),
            rests_on: press.field(FieldName::RestsOn).into(),
            passage: press.field(FieldName::Passage).into(),
        }
    }

    pub fn fields(
        &self,
        offered: &[Sharing],
        catalog: &Catalog,
        Suggestions { documents, passages }: Suggestions,
        words: &Words,
    ) -> Vec<CardPart> {
        let sharing = |sharing: &Sharing| {
            let phrase = match sharing {
                Sharing::Unchanged => Phrase::ShareUnchanged,
                Sharing::Asker => Phrase::ShareAsker,
                Sharing::Desk => Phrase::ShareDesk,
                Sharing::Members => Phrase::ShareMembers,
            };
            (sharing.as_ref().to_owned(), words.say(phrase))
        };
        let or_none =
            |phrase, choices: Vec<_>| Input::Choice([vec![(NONE.to_owned(), words.say(phrase))], choices].concat());
        let chosen = self.sharing.as_ref().map_or("", AsRef::as_ref);
        let mut parts = vec![
            field(
                FieldName::Question,
                words.say(Phrase::QuestionForReaders),
                &self.question,
                Input::Text,
            ),
            field(
                FieldName::Answer,
                words.say(Phrase::YourAnswer),
                &self.answer,
                Input::Text,
            ),
            field(
                FieldName::Readers,
                words.say(Phrase::WhoMayRead),
                chosen,
                Input::Choice(offered.iter().map(sharing).collect()),
            ),
        ];
        if !passages.is_empty() {
            let choice = or_none(Phrase::NoPassage, passages);
            parts.insert(
                2,
                field(
                    FieldName::Passage,
                    words.say(Phrase::PointAtPassage),
                    &self.passage,
                    choice,
                ),
            );
        }
        let mut labels: Vec<_> = catalog
            .labels()
            .iter()
            .map(|label| (label.id.to_string(), label.name.clone()))
            .collect();
        // A label that has left the catalogue must not turn into none unasked.
        if self.label.parse().is_ok_and(|id| catalog.get(id).is_none()) {
            labels.push((self.label.clone(), self.label.clone()));
        }
        if !labels.is_empty() {
            parts.push(field(
                FieldName::Label,
                words.say(Phrase::WhichLabel),
                &self.label,
                or_none(Phrase::NoLabel, labels),
            ));
        }
        parts.push(field(
            FieldName::ReviewBy,
            words.say(Phrase::ReviewBy),
            &self.review_by,
            Input::Date,
        ));
        if !documents.is_empty() {
            parts.push(field(
                FieldName::RestsOn,
                words.say(Phrase::RestsOn),
                &self.rests_on,
                or_none(Phrase::NoDocument, documents),
            ));
        }
        parts.push(CardPart::Note(words.say(Phrase::NameIsShown)));
        parts
    }
}
