//! Citewell from the outside: the built binary, with real tokens, in a fake Microsoft cloud on loopback.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::indexing_slicing,
    reason = "a test fails by panicking"
)]

/// Runs each test on tantivy and SQLite, and, when asked to include ignored tests, on OpenSearch and PostgreSQL.
macro_rules! on_both_back_ends {
    ($($test:ident),* $(,)?) => {
        mod embedded {
            $(#[tokio::test] async fn $test() { super::$test(crate::stage::Stage::new().await).await })*
        }
        mod cluster {
            $(#[tokio::test] #[ignore = "needs the servers that .ci/servers starts"]
            async fn $test() { super::$test(crate::stage::Stage::clustered().await).await })*
        }
    };
}

mod answers;
mod architecture;
mod audit;
mod auth;
mod back_ends;
mod chaos;
mod cloud;
mod commands;
mod console;
mod conversation;
mod copilot;
mod credentials;
mod damage;
mod delivery;
mod demo;
mod experts;
mod fixtures;
mod folders;
mod formats;
mod llm;
mod migration;
mod models;
mod open_formats;
mod quality;
mod quotations;
mod recall;
mod replicas;
mod requests;
mod rooms;
mod sample;
mod scans;
mod sharepoint;
mod stage;
mod tables;
mod verified;
mod versions;
mod visible;
