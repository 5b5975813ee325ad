//! Stands in for OneDrive, which holds a file that someone sends in Teams until the bot fetches it.

use axum::{
    Json,
    body::Bytes,
    extract::{Path, State},
    http::StatusCode,
};
use serde::Deserialize;
use serde_json::{Value, json};
use uuid::Uuid;

use super::handler::Shared;

pub const MOST_BYTES: usize = 64 << 20;

#[derive(Deserialize)]
pub struct Upload {
    id: Uuid,
    pub name: String,
}

impl Upload {
    pub fn attachment(&self, address: &str) -> Value {
        json!({
            "contentType": "application/vnd.microsoft.teams.file.download.info",
            "name": self.name,
            "content": { "downloadUrl": format!("{address}/cloud/sharepoint/{}", self.id) },
        })
    }
}

pub async fn keep(State(demo): Shared, bytes: Bytes) -> Json<Value> {
    let id = Uuid::new_v4();
    demo.uploads.lock().insert(id, bytes);
    Json(json!({ "id": id }))
}

/// An address works once.
pub async fn download(State(demo): Shared, Path(id): Path<Uuid>) -> Result<Bytes, StatusCode> {
    demo.uploads.lock().remove(&id).ok_or(StatusCode::UNAUTHORIZED)
}
