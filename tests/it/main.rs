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
mod audit_feed;
mod auth;
mod back_ends;
mod chaos;
mod cloud;
mod commands;
mod console;
mod console_truth;
mod conversation;
mod copilot;
mod credentials;
mod damage;
mod delivery;
mod demo;
mod experts;
#[allow(dead_code, reason = "shared with the format tests")]
#[path = "../../crates/extract/tests/formats/fixtures.rs"]
mod fixtures;
mod folders;
mod identity;
mod llm;
mod migration;
mod models;
mod pages;
mod push;
mod quality;
mod quotations;
mod recall;
mod reload;
mod replicas;
mod requests;
mod roles;
mod rooms;
mod sample;
mod scans;
mod selected_sites;
mod sharepoint;
mod simulation;
mod stage;
mod topics;
mod verified;
mod versions;
