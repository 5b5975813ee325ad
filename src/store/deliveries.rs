//! The record of each send. It is written before the send, so nothing goes out unrecorded.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    time::Duration,
};

use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::{AnyConnection, AssertSqlSafe, Connection};

use super::{Lane, Standing, Store, from_now, json, now, parsed, placeholders};
use crate::{
    access::{Audience, Person},
    id::{DocumentId, Fingerprint, LabelId, TurnId, UserId},
};

/// Closes the gap in which a room can change after its answer was cleared and before this record exists.
const FIRST_REVIEW: Duration = Duration::from_secs(30);

/// A turn sends a reply where it was asked, and perhaps an aside to the asker alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Reply,
    Aside,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DeliveryId(pub(super) String);

impl DeliveryId {
    /// `doubts` counts the earlier sends of this part whose outcome is unknown. Each keeps its own record.
    pub fn new(turn: TurnId, part: Part, doubts: usize) -> Self {
        Self(format!("{turn}{}{doubts}", if part == Part::Reply { 'a' } else { 'b' }))
    }
}

impl fmt::Display for DeliveryId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

macro_rules! named {
    ($($(#[$doc:meta])* enum $name:ident { $($(#[$about:meta])* $variant:ident = $text:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum $name { $($(#[$about])* #[serde(rename = $text)] $variant,)* }

        impl $name {
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }

            pub fn named(name: &str) -> Option<Self> {
                match name { $($text => Some(Self::$variant),)* _ => None }
            }
        }
    )*};
}
pub(super) use named;

named! {
    enum Outcome {
        Room = "room",
        Private = "private",
        /// Passages that may not answer the question.
        Closest = "closest",
        NoAnswer = "none",
        /// The room got the notice, and the asker an answer.
        Referred = "referred",
        Outage = "outage",
        /// A greeting, help, or a refusal: no search was made.
        Courtesy = "courtesy",
        /// The first sentences of an answer, ahead of its final message.
        Streamed = "streamed",
        /// The operator asked, rehearsed, exported or erased something.
        Operator = "operator",
    }

    enum Front {
        Teams = "teams",
        Mcp = "mcp",
        Rest = "rest",
        Cli = "cli",
        Console = "console",
    }

    enum Route {
        Room = "room",
        Private = "private",
        Targeted = "targeted",
    }
}

/// Everyone who could see a message.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Listeners {
    pub people: BTreeSet<UserId>,
    /// Also someone without an object id, or whom the roster didn't show.
    pub unknown: bool,
    /// Also every member of the tenant, since the team is public.
    pub all_members: bool,
}

impl fmt::Display for Listeners {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let people = match self.people.len() {
            0 => None,
            1 => Some("1 person".to_owned()),
            count => Some(format!("{count} people")),
        };
        let others = [self.unknown.then(|| "unknown people".into()), self.all_members.then(|| "all members".into())];
        out.pad(&people.into_iter().chain(others.into_iter().flatten()).collect::<Vec<_>>().join(" and "))
    }
}

impl Listeners {
    pub fn of(audience: &Audience) -> Self {
        let people = audience.people();
        Self {
            people: people.iter().filter_map(Person::id).collect(),
            unknown: people.contains(&Person::Unknown(None)),
            all_members: people.contains(&Person::AnyMember),
        }
    }

    /// Stores a roster once, however many answers it hears, and returns its id.
    pub(super) async fn intern(&self, connection: &mut AnyConnection) -> Result<String> {
        let record = json(self)?;
        let id = Fingerprint::of(&record).as_str().to_owned();
        let insert = sqlx::query("INSERT INTO audience VALUES ($1, $2) ON CONFLICT DO NOTHING").bind(&id).bind(record);
        if insert.execute(&mut *connection).await?.rows_affected() == 1 {
            let everyone = self.all_members.then(|| "*".to_owned());
            for person in self.people.iter().map(UserId::to_string).chain(everyone) {
                let insert = sqlx::query("INSERT INTO audience_member VALUES ($1, $2)");
                insert.bind(person).bind(&id).execute(&mut *connection).await?;
            }
        }
        Ok(id)
    }
}

/// A document as it was when it shaped an answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceRecord {
    pub document: DocumentId,
    pub source: String,
    pub path: String,
    pub version: Fingerprint,
    pub label_id: Option<LabelId>,
    pub label: Option<String>,
}

/// A later edit of a message by recall.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Amendment {
    pub at: Timestamp,
    pub action: String,
    pub reason: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub front: Front,
    pub route: Route,
    pub documents: Vec<SourceRecord>,
    pub reasons: Vec<String>,
    pub amendments: Vec<Amendment>,
}

#[derive(Clone, Debug)]
pub struct Delivery {
    pub id: DeliveryId,
    pub outcome: Outcome,
    pub took: Duration,
    pub asker: Option<UserId>,
    pub question: Option<String>,
    /// The id of the message that asked.
    pub activity: Option<String>,
    /// Set on questions that later ones may follow up.
    pub thread: Option<String>,
    pub conversation: Option<String>,
    /// Absent for the asker alone.
    pub listeners: Option<Listeners>,
    pub standing: Option<Standing>,
    pub record: Record,
}

impl Delivery {
    /// A reply to one person, with nothing else yet known about it.
    pub fn new(front: Front, outcome: Outcome, asker: Option<UserId>) -> Self {
        Self {
            id: DeliveryId::new(TurnId::now(), Part::Reply, 0),
            outcome,
            took: Duration::ZERO,
            asker,
            question: None,
            activity: None,
            thread: None,
            conversation: None,
            listeners: None,
            standing: None,
            record: Record { front, route: Route::Private, documents: vec![], reasons: vec![], amendments: vec![] },
        }
    }
}

impl Store {
    pub async fn record(&self, delivery: &Delivery) -> Result<()> {
        ensure!(self.record_all(std::slice::from_ref(delivery)).await? == [true], "the delivery is already on record");
        Ok(())
    }

    /// Gives `false` for each whose id is taken, which keeps two replicas from making the same send.
    pub async fn record_all(&self, deliveries: &[Delivery]) -> Result<Vec<bool>> {
        self.promptly(self.insert_deliveries(deliveries)).await
    }

    async fn insert_deliveries(&self, deliveries: &[Delivery]) -> Result<Vec<bool>> {
        let mut connection = self.lane(Lane::Durable).await?;
        let mut transaction = connection.begin_with(self.opening()).await?;
        // In one order on every replica, so that two never wait for each other.
        let mut audiences = BTreeMap::new();
        for listeners in deliveries.iter().flat_map(|delivery| &delivery.listeners).collect::<BTreeSet<_>>() {
            audiences.insert(listeners, listeners.intern(&mut transaction).await?);
        }
        let mut insert = sqlx::query_scalar::<_, String>(AssertSqlSafe(format!(
            "INSERT INTO delivery (id, sent_at, outcome, millis, asker, question, activity, thread, conversation, audience,
                                   room, standing, review_at, record)
             VALUES {} ON CONFLICT DO NOTHING RETURNING id",
            placeholders(deliveries.len(), 14)
        )));
        for delivery @ Delivery { id, record, standing, .. } in deliveries {
            let audience = delivery.listeners.as_ref().and_then(|listeners| audiences.get(listeners)).cloned();
            insert = insert
                .bind(&id.0)
                .bind(now())
                .bind(delivery.outcome.name())
                .bind(i64::try_from(delivery.took.as_millis())?)
                .bind(delivery.asker.map(|asker| asker.to_string()))
                .bind(delivery.question.as_deref())
                .bind(delivery.activity.as_deref())
                .bind(delivery.thread.as_deref())
                .bind(delivery.conversation.as_deref())
                .bind(audience)
                .bind(standing.as_ref().map(|standing| standing.room.as_str()))
                .bind(standing.as_ref().map(|standing| standing.message.as_str()))
                .bind(standing.as_ref().map(|_| from_now(FIRST_REVIEW)))
                .bind(json(record)?);
        }
        let new = insert.fetch_all(&mut *transaction).await?;
        let is_new = |delivery: &Delivery| new.contains(&delivery.id.0);
        let recorded: Vec<_> = deliveries.iter().filter(|delivery| is_new(delivery)).collect();
        index_by_source(&mut transaction, &recorded).await?;
        transaction.commit().await?;
        Ok(deliveries.iter().map(is_new).collect())
    }

    /// The send went through. Teams may give no id, and then `message` is empty.
    pub async fn confirm(&self, delivery: &DeliveryId, message: &str) -> Result<()> {
        let update = sqlx::query("UPDATE delivery SET message = $1 WHERE id = $2");
        update.bind(message).bind(&delivery.0).execute(&mut *self.lane(Lane::Quick).await?).await?;
        Ok(())
    }

    /// The send is known to have posted nothing.
    pub async fn retract(&self, delivery: &Delivery) -> Result<()> {
        let mut transaction = self.begin().await?;
        sqlx::query("DELETE FROM delivery WHERE id = $1").bind(&delivery.id.0).execute(&mut *transaction).await?;
        for source in &delivery.record.documents {
            let delete = sqlx::query("DELETE FROM delivery_source WHERE document = $1 AND delivery = $2");
            delete.bind(source.document.to_string()).bind(&delivery.id.0).execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// Each earlier send of this part, and whether it was confirmed.
    pub async fn earlier_sends(&self, turn: TurnId, part: Part) -> Result<Vec<(Record, bool)>> {
        let select = sqlx::query_as::<_, (String, Option<String>)>(
            "SELECT record, message FROM delivery WHERE id BETWEEN $1 AND $2",
        );
        let select = select.bind(DeliveryId::new(turn, part, 0).0).bind(DeliveryId::new(turn, part, 9).0);
        select
            .fetch_all(&self.reader)
            .await?
            .iter()
            .map(|(record, message)| Ok((parsed(record)?, message.is_some())))
            .collect()
    }

    /// The room's notice was not the end of it: the asker got an answer.
    pub async fn note_referred(&self, turn: TurnId) -> Result<()> {
        let update =
            sqlx::query("UPDATE delivery SET outcome = 'referred' WHERE id BETWEEN $1 AND $2 AND outcome = 'none'");
        let update = update.bind(DeliveryId::new(turn, Part::Reply, 0).0).bind(DeliveryId::new(turn, Part::Reply, 9).0);
        update.execute(&self.writer).await?;
        Ok(())
    }

    /// The asker's last few questions in a thread before this turn, oldest first.
    pub async fn history(&self, asker: UserId, thread: &str, since: Timestamp, before: TurnId) -> Result<Vec<String>> {
        // Given bare parameters, SQLite would plan this again for each new value.
        let select = "SELECT id, question FROM delivery WHERE asker = $1 || '' AND id > $2 || '' AND id < $3 || ''
                      AND thread = $4 || '' AND question IS NOT NULL ORDER BY id DESC LIMIT 24";
        let select = sqlx::query_as::<_, (String, String)>(select)
            .bind(asker.to_string())
            .bind(TurnId::first_at(since).to_string());
        let mut sends =
            select.bind(before.to_string()).bind(thread).fetch_all(&mut *self.lane(Lane::Quick).await?).await?;
        // A send's id begins with its turn's, and one turn may have several.
        let turn_length = before.to_string().len();
        sends.dedup_by(|(a, _), (b, _)| a.get(..turn_length) == b.get(..turn_length));
        Ok(sends.into_iter().rev().map(|(_, question)| question).collect())
    }

    /// Ends follow-ups in a conversation and its threads. The audit keeps its record.
    pub async fn forget_history(&self, conversation: &str, since: Timestamp) -> Result<()> {
        let update = "UPDATE delivery SET thread = NULL WHERE id > $1 AND SUBSTR(thread, 1, LENGTH($2)) = $2";
        sqlx::query(update).bind(TurnId::first_at(since).to_string()).bind(conversation).execute(&self.writer).await?;
        Ok(())
    }

    /// Drops the text of a question that its author deleted.
    pub async fn forget_question(&self, asker: UserId, activity: &str) -> Result<()> {
        let mut transaction = self.begin().await?;
        for update in [
            "UPDATE feedback SET question = NULL WHERE subject IN (SELECT id FROM delivery WHERE asker = $1 AND activity = $2)",
            "UPDATE delivery SET question = NULL WHERE asker = $1 AND activity = $2",
        ] {
            sqlx::query(update).bind(asker.to_string()).bind(activity).execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }
}

/// Lets the audit and recall find deliveries by their documents.
async fn index_by_source(connection: &mut AnyConnection, deliveries: &[&Delivery]) -> Result<()> {
    let sources =
        deliveries.iter().flat_map(|delivery| std::iter::repeat(&delivery.id).zip(&delivery.record.documents));
    for rows in sources.collect::<Vec<_>>().chunks(100) {
        let insert =
            format!("INSERT INTO delivery_source VALUES {} ON CONFLICT DO NOTHING", placeholders(rows.len(), 3));
        let mut insert = sqlx::query(AssertSqlSafe(insert));
        for (delivery, source) in rows {
            let label = source.label_id.map(|label| label.to_string());
            insert = insert.bind(source.document.to_string()).bind(&delivery.0).bind(label);
        }
        insert.execute(&mut *connection).await?;
    }
    Ok(())
}
