//! Activities that were acknowledged and are still to be answered.

use anyhow::Result;
use async_trait::async_trait;
use citewell_core::id::{Fingerprint, TurnId, UserId};
use sqlx::{AnyConnection, FromRow};

use crate::store::{Turns, admin::coordination::Replica, audit::record::Front, group_commit::Write, now};

#[derive(Clone, Debug)]
pub struct Queued {
    /// The same for a redelivery.
    pub activity: String,
    pub turn: TurnId,
    pub conversation: String,
    pub payload: String,
}

impl Queued {
    pub fn new(activity: &Fingerprint, conversation: &str, payload: String) -> Self {
        Self {
            activity: activity.as_str().into(),
            turn: TurnId::now(),
            conversation: conversation.into(),
            payload,
        }
    }
}

/// Where a stored turn stands, for one replica.
#[derive(Debug, PartialEq)]
pub enum TurnStatus {
    Due,
    /// An earlier turn of its conversation is still waiting, on any replica.
    Behind,
    /// It is done, or is another replica's now.
    Gone,
}

impl Turns {
    /// Returns once it is on disk, with `false` if it had been delivered before.
    pub async fn enqueue(
        &self,
        queued: &Queued,
        sender: Option<UserId>,
        platform: Front,
        owner: &Replica,
    ) -> Result<bool> {
        self.db
            .write(Enqueue {
                queued: queued.clone(),
                sender,
                platform,
                owner: owner.clone(),
            })
            .await
    }

    /// Takes over the turns of replicas that are gone, and gives all that `owner` has to do, oldest first.
    pub async fn adopt_orphans(&self, platform: Front, owner: &Replica) -> Result<Vec<Queued>> {
        #[derive(FromRow)]
        struct InboxRow {
            activity: String,
            turn: String,
            conversation: String,
            payload: String,
        }
        let update = "UPDATE inbox SET owner = $1 WHERE payload IS NOT NULL AND owner <> $1 AND platform = $3
                      AND owner IN (SELECT owner FROM inbox WHERE payload IS NOT NULL
                                    EXCEPT SELECT holder FROM lease WHERE expires >= $2)";
        sqlx::query(update)
            .bind(&owner.0)
            .bind(now())
            .bind(platform.as_ref())
            .execute(&self.db.writer)
            .await?;
        let select = "SELECT activity, turn, conversation, payload FROM inbox WHERE payload IS NOT NULL AND owner = $1";
        let rows: Vec<InboxRow> = sqlx::query_as(select).bind(&owner.0).fetch_all(&self.db.writer).await?;
        let mut orphans = Vec::new();
        for InboxRow {
            activity,
            turn,
            conversation,
            payload,
        } in rows
        {
            orphans.push(Queued {
                activity,
                turn: turn.parse()?,
                conversation,
                payload,
            });
        }
        orphans.sort_by_key(|queued| queued.turn);
        Ok(orphans)
    }

    pub async fn turn_status(&self, queued: &Queued, owner: &Replica) -> Result<TurnStatus> {
        let select = "SELECT (SELECT COUNT(*) FROM inbox WHERE conversation = own.conversation AND turn < own.turn AND payload IS NOT NULL)
            FROM inbox own WHERE activity = $1 AND owner = $2 AND conversation = $3 AND payload IS NOT NULL";
        let earlier: Option<i64> = sqlx::query_scalar(select)
            .bind(&queued.activity)
            .bind(&owner.0)
            .bind(&queued.conversation)
            .fetch_optional(&self.db.reader)
            .await?;
        Ok(match earlier {
            None => TurnStatus::Gone,
            Some(0) => TurnStatus::Due,
            Some(_) => TurnStatus::Behind,
        })
    }

    /// Takes a turn out of its conversation's order, so that later ones don't wait for it.
    pub async fn set_apart(&self, queued: &Queued) -> Result<Queued> {
        let conversation = format!("apart {}", queued.turn);
        let update = sqlx::query("UPDATE inbox SET conversation = $1 WHERE activity = $2");
        update
            .bind(&conversation)
            .bind(&queued.activity)
            .execute(&self.db.writer)
            .await?;
        Ok(Queued {
            conversation,
            ..queued.clone()
        })
    }

    /// Remembers for a day that something has happened, and nothing but its fingerprint.
    pub async fn note_seen(&self, event: &Fingerprint, platform: Front) -> Result<()> {
        let insert = "INSERT INTO inbox (activity, turn, conversation, owner, platform) VALUES ($1, $2, '', '', $3) ON CONFLICT DO NOTHING";
        let insert = sqlx::query(insert)
            .bind(event.as_str())
            .bind(TurnId::now().to_string())
            .bind(platform.as_ref());
        insert.execute(&self.db.writer).await?;
        Ok(())
    }

    pub async fn has_seen(&self, event: &Fingerprint) -> Result<bool> {
        let select = sqlx::query("SELECT turn FROM inbox WHERE activity = $1").bind(event.as_str());
        Ok(select.fetch_optional(&self.db.reader).await?.is_some())
    }

    pub async fn dequeue(&self, queued: &Queued) -> Result<()> {
        self.db.write(Dequeue::of(queued)).await.map(drop)
    }

    pub async fn inbox_depth(&self) -> Result<i64> {
        Ok(
            sqlx::query_scalar("SELECT COUNT(*) FROM inbox WHERE payload IS NOT NULL")
                .fetch_one(&self.db.reader)
                .await?,
        )
    }
}

struct Enqueue {
    queued: Queued,
    sender: Option<UserId>,
    platform: Front,
    owner: Replica,
}

#[async_trait]
impl Write for Enqueue {
    async fn apply(&self, connection: &mut AnyConnection) -> Result<bool> {
        let insert = "INSERT INTO inbox (activity, turn, conversation, owner, payload, platform, sender)
                      VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING";
        let insert = sqlx::query(insert)
            .bind(&self.queued.activity)
            .bind(self.queued.turn.to_string())
            .bind(&self.queued.conversation)
            .bind(&self.owner.0)
            .bind(&self.queued.payload)
            .bind(self.platform.as_ref())
            .bind(self.sender.map(|sender| sender.to_string()));
        Ok(insert.execute(connection).await?.rows_affected() == 1)
    }
}

/// The row stays for a day, to recognise a redelivery.
pub(in crate::store) struct Dequeue {
    activity: String,
}

impl Dequeue {
    pub fn of(queued: &Queued) -> Self {
        Self {
            activity: queued.activity.clone(),
        }
    }
}

#[async_trait]
impl Write for Dequeue {
    async fn apply(&self, connection: &mut AnyConnection) -> Result<bool> {
        let update = sqlx::query("UPDATE inbox SET payload = NULL WHERE activity = $1");
        update.bind(&self.activity).execute(connection).await?;
        Ok(true)
    }
}
