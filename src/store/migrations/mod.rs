//! Brings a database to the latest format.

mod format_4;

use anyhow::{Result, ensure};
use sqlx::{
    SqlSafeStr,
    migrate::{Migration, MigrationType, Migrator},
};

use super::database::Database;

/// The position in this list, from 1, is the format. A migration that has been released is never edited.
const MIGRATIONS: &[&str] = &[
    include_str!("1.sql"),
    include_str!("2.sql"),
    include_str!("3.sql"),
    include_str!("4.sql"),
    include_str!("5.sql"),
    include_str!("6.sql"),
    include_str!("7.sql"),
    include_str!("8.sql"),
    include_str!("9.sql"),
];

impl Database {
    pub(super) async fn migrated(self) -> Result<Self> {
        let latest = i64::try_from(MIGRATIONS.len())?;
        // A new database has no such table.
        let select = sqlx::query_scalar::<_, i64>("SELECT COALESCE(MAX(version), 0) FROM format");
        let found = select.fetch_one(&self.writer).await.unwrap_or(0);
        ensure!(
            found <= latest,
            "it has format {found}, and this Citewell knows {latest}: upgrade Citewell"
        );
        if found == latest {
            return Ok(self);
        }
        // One transaction, which a second process waits for: sqlx has no lock of its own on SQLite.
        let mut transaction = self.begin().await?;
        if self.is_shared() {
            sqlx::raw_sql("DO 'BEGIN PERFORM pg_advisory_xact_lock(7231); END'")
                .execute(&mut *transaction)
                .await?;
        }
        // Another process may have migrated it while this one waited.
        let select = sqlx::query_scalar::<_, i64>("SELECT COALESCE(MAX(version), 0) FROM format");
        let found = if found == 0 {
            0
        } else {
            select.fetch_one(&mut *transaction).await?
        };
        let migration = |(version, sql): (i64, &&'static str)| {
            Migration::new(
                version,
                format!("format {version}").into(),
                MigrationType::Simple,
                sql.into_sql_str(),
                false,
            )
        };
        let mut migrator = Migrator::with_migrations((1..).zip(MIGRATIONS).map(migration).collect());
        migrator
            .set_locking(false)
            .run_direct(None, &mut *transaction, false)
            .await?;
        if (1..4).contains(&found) {
            format_4::rewrite(&mut transaction).await?;
        }
        if self.is_shared() {
            // This keeps it out of the write-ahead log, and so out of standbys and physical backups.
            sqlx::raw_sql("ALTER TABLE dropped_file SET UNLOGGED")
                .execute(&mut *transaction)
                .await?;
        }
        let identity = sqlx::query("INSERT INTO setting VALUES ('identity', $1) ON CONFLICT DO NOTHING");
        identity
            .bind(uuid::Uuid::new_v4().to_string())
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await?;
        Ok(self)
    }
}
