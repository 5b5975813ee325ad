//! Backup, and the move from SQLite to PostgreSQL.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use futures_util::TryStreamExt;
use itertools::Itertools;
use sqlx::{AnyConnection, AssertSqlSafe, Connection, FromRow, Row, SqliteConnection};

use crate::store::{Store, database::sqlite_url, set_mode};

/// These belong to one database or to the processes that run on it. Every other table is copied.
const NOT_COPIED: [&str; 7] = [
    "format",
    "_sqlx_migrations",
    "lease",
    "replica",
    "console_token",
    "dropped_file",
    "fault",
];

#[derive(FromRow)]
struct Column {
    name: String,
    #[sqlx(rename = "type")]
    kind: String,
}

impl Store {
    /// Writes a consistent copy of an SQLite store to a new file. The store is only read, in whatever format it has.
    pub async fn backup(state_dir: &Path, file: &Path) -> Result<()> {
        ensure!(!file.exists(), "{} exists already: choose another name", file.display());
        let folder = file
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        let draft = tempfile::NamedTempFile::new_in(folder)?;
        let mut live = SqliteConnection::connect(&sqlite_url(&crate::store::sqlite_file(state_dir), "ro")).await?;
        sqlx::query("VACUUM INTO $1")
            .bind(draft.path().to_string_lossy().into_owned())
            .execute(&mut live)
            .await?;
        live.close().await?;
        let mut copy = SqliteConnection::connect(&sqlite_url(draft.path(), "rw")).await?;
        let table = sqlx::query("SELECT 1 FROM sqlite_schema WHERE name = 'dropped_file'");
        if table.fetch_optional(&mut copy).await?.is_some() {
            let delete = "PRAGMA secure_delete = ON; PRAGMA journal_mode = OFF; DELETE FROM dropped_file";
            sqlx::raw_sql(delete).execute(&mut copy).await?;
        }
        copy.close().await?;
        draft.persist_noclobber(file)?.sync_all()?;
        Ok(set_mode(file, 0o600)?)
    }

    /// Copies this SQLite store into an unused one, in one transaction. Returns the count of rows for each table.
    pub async fn copy_into(&self, target: &Store) -> Result<Vec<(String, u64)>> {
        let mut from = self.db.reader.begin().await?;
        let mut to = target.db.begin().await?;
        let used = "SELECT id FROM audit UNION ALL SELECT id FROM posted_answer UNION ALL SELECT id FROM document
                    UNION ALL SELECT id FROM verified_answer UNION ALL SELECT id FROM pushed_item UNION ALL SELECT turn FROM inbox LIMIT 1";
        if sqlx::query(used).fetch_optional(&mut *to).await?.is_some() {
            bail!("the target database is in use already: move into an empty one");
        }
        // The database lists its own tables, so none can be forgotten.
        let select = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY name";
        let tables: Vec<String> = sqlx::query_scalar(select).fetch_all(&mut *from).await?;
        let mut counts = Vec::new();
        for table in tables.into_iter().filter(|table| !NOT_COPIED.contains(&table.as_str())) {
            let count = copy_table(&table, &mut from, &mut to).await?;
            counts.push((table, count));
        }
        to.commit().await?;
        Ok(counts)
    }
}

async fn copy_table(table: &str, from: &mut AnyConnection, to: &mut AnyConnection) -> Result<u64> {
    let select = sqlx::query_as("SELECT name, type FROM pragma_table_info($1)").bind(table);
    let columns: Vec<Column> = select.fetch_all(&mut *from).await?;
    let names = columns.iter().map(|column| &column.name).join(", ");
    let insert = format!(
        "INSERT INTO {table} ({names}) VALUES (${})",
        (1..=columns.len()).join(", $")
    );

    sqlx::query(AssertSqlSafe(format!("DELETE FROM {table}")))
        .execute(&mut *to)
        .await?;
    let mut rows = sqlx::query(AssertSqlSafe(format!("SELECT {names} FROM {table}"))).fetch(from);
    let mut count = 0;
    while let Some(row) = rows.try_next().await? {
        let mut query = sqlx::query(AssertSqlSafe(insert.as_str()));
        for Column { name, kind } in &columns {
            let name = name.as_str();
            query = match kind.as_str() {
                "BIGINT" => query.bind(row.try_get::<Option<i64>, _>(name)?),
                "TEXT" => query.bind(row.try_get::<Option<String>, _>(name)?),
                "BYTEA" => query.bind(row.try_get::<Vec<u8>, _>(name)?),
                other => bail!("{table}.{name} has the type {other}, which can't be copied"),
            };
        }
        count += query.execute(&mut *to).await?.rows_affected();
    }
    Ok(count)
}
