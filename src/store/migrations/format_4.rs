//! The part of format 4 that rewrites JSON, for which SQLite and PostgreSQL share no SQL.

use anyhow::Result;
use citewell_core::id::Fingerprint;
use serde_json::{Map, Value, json};
use sqlx::AnyConnection;

pub async fn rewrite(connection: &mut AnyConnection) -> Result<()> {
    let mut last = String::new();
    loop {
        let select = sqlx::query_as("SELECT id, record FROM posted_answer WHERE id > $1 ORDER BY id LIMIT 500");
        let page: Vec<(String, String)> = select.bind(&last).fetch_all(&mut *connection).await?;
        if page.is_empty() {
            break;
        }
        for (id, record) in page {
            if let Ok(Value::Object(mut record)) = serde_json::from_str(&record) {
                rename_place(&mut record);
                let answer = record.remove("answer").unwrap_or_default();
                let is_demanded = record.remove("is_demanded") == Some(json!(true));
                let sources = answer.get("sources").and_then(Value::as_array).into_iter().flatten();
                record.insert("sources".into(), sources.map(without_text).collect());
                sqlx::query("UPDATE posted_answer SET record = $1, answer = $2, is_demanded = $3 WHERE id = $4")
                    .bind(Value::Object(record).to_string())
                    .bind(answer.to_string())
                    .bind(i64::from(is_demanded))
                    .bind(&id)
                    .execute(&mut *connection)
                    .await?;
            }
            last = id;
        }
    }
    let select = sqlx::query_as("SELECT activity, payload FROM inbox WHERE payload IS NOT NULL");
    let waiting: Vec<(String, String)> = select.fetch_all(&mut *connection).await?;
    for (activity, payload) in waiting {
        let Ok(Value::Object(mut event)) = serde_json::from_str(&payload) else {
            continue;
        };
        rename_place(&mut event);
        let event = Value::Object(event);
        sqlx::query("UPDATE inbox SET sender = $1, payload = $2 WHERE activity = $3")
            .bind(event.pointer("/sender/id").and_then(Value::as_str))
            .bind(event.to_string())
            .bind(activity)
            .execute(&mut *connection)
            .await?;
    }
    Ok(())
}

fn rename_place(record: &mut Map<String, Value>) {
    if let Some(conversation) = record.remove("place") {
        record.insert("conversation".into(), conversation);
    }
}

fn without_text(source: &Value) -> Value {
    json!({
        "document": source.get("document"),
        "version": source.get("version"),
        "protection": source.get("protection"),
        "is_unread": source.get("is_unread") == Some(&json!(true)),
        "title": Fingerprint::of(source.get("title").and_then(Value::as_str).unwrap_or_default()),
    })
}
