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

mod answer;
mod architecture;
mod chat;
mod cloud;
mod copilot;
mod failures;
#[allow(dead_code, reason = "shared with the format tests")]
#[path = "../../crates/extract/tests/formats/fixtures.rs"]
mod fixtures;
mod operator;
mod purview;
mod sample;
mod simulation;
mod snapshots;
mod sources;
mod stage;
