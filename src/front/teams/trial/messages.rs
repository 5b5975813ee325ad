//! Sends made-up answers to one person's own chat, the way real ones go, and takes them away again.

use std::collections::BTreeMap;

use anyhow::Result;
use citewell_core::{
    access::{Audience, Person, Protection, Reader, Readers, clear},
    document::{Format, Kind, Sentence},
    id::{DocumentId, UserId},
    label::{Catalog, Label},
    text::counted,
};
use parking_lot::Mutex;
use serde_json::{Value, json};
use uuid::Uuid;

use super::refused;
use crate::{
    answer::{Answer, Citation, CitedDocument, Line, Voice},
    chat::{
        Address, Body, Conversation, ConversationKind, Envelope, Framing, LiveMessage, Phrase, Platform, SendError,
    },
    front::teams::{
        Teams,
        client::{BOT, SERVICE_URL},
        render::{self, Style},
        stream::Stream,
    },
    microsoft::{REPORT_IT, Tried},
};

/// It has the characters that Markdown would take for its own.
const SENTENCE: &str = "This is a made-up answer from citewell doctor: a_b_c, *d*, [e](f), <g> and 2 # 3.";

pub struct TrialChat {
    teams: Teams,
    conversation: Conversation,
    address: Address,
    person: String,
    /// Two, the lower first.
    labels: Vec<Label>,
    /// The ids of the messages that have yet to be deleted, oldest first.
    sent: Vec<String>,
}

impl TrialChat {
    /// `routing` is that of the last activity from Teams, if there has been one.
    pub async fn open(
        teams: Teams,
        person: UserId,
        routing: Option<BTreeMap<String, String>>,
    ) -> Result<Result<Self, Tried>> {
        let library = &teams.library;
        let usual = [
            (
                SERVICE_URL.into(),
                library.config().microsoft.first_service_url().unwrap_or_default(),
            ),
            (BOT.into(), format!("28:{}", library.tenant()?.client_id)),
        ];
        let mut conversation = Conversation {
            id: "none".into(),
            kind: ConversationKind::Personal,
            routing: routing.unwrap_or(usual.into()),
        };
        let person = person.to_string();
        conversation.id = match teams.open_chat(&conversation, &person).await {
            Ok(id) => id,
            Err(error) => {
                let fix = "Add the app for that person in Teams, and check that the Azure Bot has the channel Microsoft Teams";
                return Ok(Err(refused("Personal chat", error, fix)));
            }
        };
        Ok(Ok(Self {
            address: Address::Private {
                conversation: conversation.id.clone(),
                person: person.clone(),
            },
            labels: two_labels(&library.snapshot().policy.catalog)?,
            teams,
            conversation,
            person,
            sent: vec![],
        }))
    }

    pub fn label_names(&self) -> Vec<&str> {
        self.labels.iter().map(|label| label.name.as_str()).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.sent.is_empty()
    }

    pub async fn send_each(&mut self) -> Result<Vec<Tried>> {
        Ok(vec![
            self.send("Cited, labelled message", 1).await?,
            self.send("Mixed labels", 2).await?,
            self.stream().await?,
        ])
    }

    async fn send(&mut self, step: &'static str, sources: usize) -> Result<Tried> {
        let body = self.answer(sources)?;
        let envelope = self.envelope(&body)?;
        let style = Style {
            cards: self.teams.library.config().teams.card_citations,
            ..Style::default()
        };
        let forms = Mutex::new(Vec::new());
        let post = |message: Value| {
            forms.lock().push(message.clone());
            self.teams.client.post(&self.conversation, &self.address, message)
        };
        self.teams.wait_to_post(&self.conversation.id).await;
        let posted = self.teams.in_any_form(&envelope, style, post).await;
        let forms = forms.into_inner();
        let tried = match posted {
            Ok(id) if id.is_empty() => Tried::fault(
                step,
                format!("Teams gave it no id, so it can't be recalled or deleted. {REPORT_IT}"),
            ),
            Ok(id) => {
                self.sent.push(id);
                let plainer = "Teams refused its first form, and took a plainer one, as it will for answers. The message keeps its label, \
                               and a citation may lose its own";
                if forms.len() == 1 {
                    Tried::good(step, "sent")
                } else {
                    Tried::note(step, plainer).with_status(400)
                }
            }
            Err(error) => refused(
                step,
                error,
                &format!("People would get an apology in the place of such an answer. {REPORT_IT}"),
            ),
        };
        Ok(tried.showing(&forms.last().cloned().unwrap_or_default()))
    }

    async fn stream(&mut self) -> Result<Tried> {
        const STEP: &str = "Streamed message";
        let status = self.envelope(&Body::Phrase(Phrase::Searching))?;
        let Some(mut stream) = Stream::start(self.teams.clone(), &status).await else {
            return Ok(Tried::note(
                STEP,
                "Teams didn't start a stream. If the other messages were sent, it has none here, and a slow answer comes with no status before it",
            ));
        };
        let streamed = stream.id().to_owned();
        let finished = stream.finish(&self.envelope(&self.answer(1)?)?).await;
        self.sent.push(streamed.clone());
        Ok(match finished {
            Ok(id) if id == streamed => Tried::good(STEP, "sent"),
            Ok(id) => {
                self.sent.push(id);
                Tried::note(
                    STEP,
                    "Teams wouldn't finish the stream, so the answer came as a message of its own",
                )
            }
            Err(error) => refused(
                STEP,
                error,
                &format!("Slow answers in personal chats would fail. {REPORT_IT}"),
            ),
        })
    }

    /// Edits the first message as `recall = "edit"` would.
    pub async fn edit(&self) -> Result<Option<Tried>> {
        const STEP: &str = "Recall by editing";
        let Some(id) = self.sent.first() else { return Ok(None) };
        let note = self.envelope(&Body::Phrase(Phrase::Recalled))?;
        let tried = match self.teams.edit(id, &note).await {
            Ok(()) => Tried::good(STEP, "Teams took the edit"),
            Err(error) => refused(STEP, error, "Leave `recall` under [teams] as \"delete\"").into_note(),
        };
        Ok(Some(tried.showing(&render::without_citations(render::message(
            &note,
            Style::default(),
        )))))
    }

    /// Edits the last message's text alone, as a desk's card is kept up to date.
    pub async fn edit_text(&self) -> Option<Tried> {
        const STEP: &str = "Edit";
        let message = json!({ "type": "message", "text": "This message from citewell doctor has been edited." });
        self.teams.wait_to_post(&self.conversation.id).await;
        Some(
            match self
                .teams
                .client
                .put(&self.conversation, self.sent.get(1)?, message)
                .await
            {
                Ok(()) => Tried::good(STEP, "done"),
                Err(error) => refused(
                    STEP,
                    error,
                    &format!("A desk's cards couldn't be kept up to date. {REPORT_IT}"),
                ),
            },
        )
    }

    pub async fn delete_all(&mut self) -> Option<Tried> {
        const STEP: &str = "Recall by deleting";
        let mut results = Vec::new();
        for id in std::mem::take(&mut self.sent) {
            self.teams.wait_to_post(&self.conversation.id).await;
            results.push(self.teams.client.delete(&self.conversation, &id).await);
        }
        let left = results.iter().filter(|result| result.is_err()).count();
        let first_failure: Result<(), SendError> = results.into_iter().reduce(Result::and)?;
        Some(match first_failure {
            Ok(()) => Tried::good(STEP, "each message is deleted"),
            Err(error) => refused(
                STEP,
                error,
                &format!(
                    "It leaves {} in the chat, and recall will edit answers instead. {REPORT_IT}",
                    counted(left, "message")
                ),
            ),
        })
    }

    fn envelope<'a>(&'a self, body: &'a Body) -> Result<Envelope<'a>> {
        Ok(Envelope::new(
            &self.conversation,
            &self.address,
            body,
            Framing::default(),
        )?)
    }

    fn answer(&self, sources: usize) -> Result<Body> {
        let mut answer = Answer::new(Voice::Quoted);
        for (number, label) in (1..).zip(self.labels.iter().take(sources)) {
            let source = CitedDocument {
                document: DocumentId(Uuid::from_u128(number)),
                version: Default::default(),
                source: "doctor".into(),
                path: format!("{number}.docx"),
                title: format!("Made-up document {number}"),
                format: Format::Word,
                url: None,
                protection: Protection {
                    readers: Readers::new([Reader::Anyone]),
                    label: Some(label.clone()),
                },
                validity: Default::default(),
                is_unread: false,
                verification: None,
            };
            let citation = Citation {
                excerpt: SENTENCE.into(),
                context: SENTENCE.into(),
                ..Citation::default()
            };
            let cited = answer.add_citation(source, citation);
            answer
                .lines
                .push(Line::quoting(&Sentence::new(Kind::Paragraph, SENTENCE), cited));
        }
        Ok(Body::Answer(clear(
            answer,
            &Audience::at_address(&self.person, Person::Operator),
        )?))
    }
}

/// The tenant's two lowest, or made-up ones.
fn two_labels(catalog: &Catalog) -> Result<Vec<Label>> {
    let made_up = |number: u8| json!({ "id": Uuid::from_u128(number.into()), "name": format!("Made-up label {number}"), "priority": number });
    let mut labels = match catalog.labels() {
        own @ [_, _, ..] => own.to_vec(),
        _ => Catalog::parse(json!([made_up(1), made_up(2)]).to_string().as_bytes())?
            .labels()
            .to_vec(),
    };
    labels.sort();
    labels.truncate(2);
    Ok(labels)
}
