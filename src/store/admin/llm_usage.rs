//! The language model's tokens, counted for all replicas together.

use anyhow::Result;
use jiff::civil::Date;
use sqlx::FromRow;

use crate::store::{LlmUsage, today};

const FAILURES: &str = "language model failures";

#[derive(FromRow)]
pub struct DayUsage {
    /// As `2030-01-31`, in UTC.
    pub day: String,
    pub calls: i64,
    pub input_tokens: i64,
    pub output_tokens: i64,
}

impl DayUsage {
    pub fn tokens(&self) -> i64 {
        self.input_tokens + self.output_tokens
    }
}

impl LlmUsage {
    pub async fn add_call(&self, input_tokens: u32, output_tokens: u32) -> Result<()> {
        let upsert = "INSERT INTO llm_usage VALUES ($1, 1, $2, $3) ON CONFLICT (day) DO UPDATE SET
                      calls = llm_usage.calls + 1,
                      input_tokens = llm_usage.input_tokens + excluded.input_tokens,
                      output_tokens = llm_usage.output_tokens + excluded.output_tokens";
        sqlx::query(upsert)
            .bind(today().to_string())
            .bind(i64::from(input_tokens))
            .bind(i64::from(output_tokens))
            .execute(&self.db.writer)
            .await?;
        Ok(())
    }

    /// How many calls in a row have failed, on any replica.
    pub async fn failures(&self) -> Result<i64> {
        self.db.counter(FAILURES).await
    }

    pub async fn note_outcome(&self, has_failed: bool) -> Result<()> {
        let upsert = match (has_failed, self.failures().await?) {
            (true, _) => {
                "INSERT INTO counter VALUES ($1, 1) ON CONFLICT (name) DO UPDATE SET value = counter.value + 1"
            }
            (false, 0) => return Ok(()),
            (false, _) => "DELETE FROM counter WHERE name = $1",
        };
        sqlx::query(upsert).bind(FAILURES).execute(&self.db.writer).await?;
        Ok(())
    }

    /// The days with any call, oldest first.
    pub async fn since(&self, first: Date) -> Result<Vec<DayUsage>> {
        let select = "SELECT day, calls, input_tokens, output_tokens FROM llm_usage WHERE day >= $1 ORDER BY day";
        let select = sqlx::query_as(select).bind(first.to_string());
        Ok(select.fetch_all(&self.db.reader).await?)
    }

    pub async fn tokens_today(&self) -> Result<u64> {
        let tokens: i64 = self.since(today()).await?.iter().map(DayUsage::tokens).sum();
        Ok(tokens.unsigned_abs())
    }
}
