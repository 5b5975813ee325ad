//! Damaged state and misbehaving clients are named, and never look like "no answer".

use std::fs;

use citewell::store::Store;
use jiff::{SignedDuration, Timestamp};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::{
    sample::*,
    stage::{PERSONAL, Stage, only},
};

/// The database of a bot that has answered once and stopped, all in one file.
async fn database(stage: &mut Stage) -> Vec<u8> {
    stage.serve().await;
    stage.ask(ENGINEER, PERSONAL, "Where do zeppelins moor?").await;
    stage.kill().await;
    stage.run(&["backup", "copy.db"]).await.ok();
    for leftover in ["state/citewell.db-wal", "state/citewell.db-shm"] {
        fs::remove_file(stage.path(leftover)).ok();
    }
    fs::read(stage.path("copy.db")).unwrap()
}

#[tokio::test]
async fn a_database_that_is_cut_off_empty_or_gone_is_named() {
    let mut stage = Stage::new().await;
    let whole = database(&mut stage).await;
    for (length, named) in [(whole.len() / 2, "damaged"), (50, "damaged"), (0, "gone or empty")] {
        stage.write("state/citewell.db", &whole[..length]);
        stage.run(&["audit"]).await.fails(1, &[named, "backup"]);
    }
    fs::remove_file(stage.path("state/citewell.db")).unwrap();
    stage.run(&["index"]).await.fails(1, &["gone or empty"]);
}

#[tokio::test]
async fn with_a_damaged_page_the_asker_is_told_and_doctor_notices() {
    let mut stage = Stage::new().await;
    let mut bytes = database(&mut stage).await;
    for page in bytes
        .chunks_mut(4096)
        .filter(|page| page.windows(9).any(|text| text == b"zeppelins"))
    {
        page.fill(0);
    }
    stage.write("state/citewell.db", bytes);
    assert!(stage.run(&["doctor"]).await.out.contains("the database is damaged"));
    stage.serve().await;
    assert!(
        only(stage.ask(ACCOUNTANT, PERSONAL, TRAVEL.question).await)
            .text()
            .contains("unavailable")
    );
    assert!(stage.metrics().await.contains("citewell_store_up 0"));
}

#[tokio::test]
async fn an_index_that_vanishes_while_serving_is_rebuilt() {
    let stage = Stage::serving().await;
    fs::remove_dir_all(stage.path("state/index")).unwrap();
    stage.write("staff/gym.md", "The gym is on the third floor.");
    let is_answered = async || {
        stage.ask(ENGINEER, PERSONAL, "Which floor is the gym on?").await[0]
            .text()
            .contains("third")
    };
    stage.until("the new file", is_answered).await;
    assert!(only(stage.ask(ACCOUNTANT, PERSONAL, TRAVEL.question).await).shows(TRAVEL));
}

#[tokio::test]
async fn retention_follows_a_clock_that_jumps_ahead_only_slowly() {
    let stage = Stage::new().await;
    let store = Store::open(&stage.config()).await.unwrap();
    let now = Timestamp::now();
    let later = |hours| now + SignedDuration::from_hours(hours);
    for (clock, expected) in [(0, 0), (1, 1), (9000, 7), (9001, 13), (2, 2)] {
        assert_eq!(
            store.retention.advance_retention_time(later(clock)).await.unwrap(),
            later(expected)
        );
    }
}

#[tokio::test]
async fn a_client_that_never_finishes_its_headers_is_dropped() {
    let stage = Stage::serving().await;
    let mut connection = tokio::net::TcpStream::connect(stage.server().url.trim_start_matches("http://"))
        .await
        .unwrap();
    connection.write_all(b"POST /api/messages HTTP/1.1\r\n").await.unwrap();
    let mut reply = Vec::new();
    let closed = tokio::time::timeout(std::time::Duration::from_secs(120), connection.read_to_end(&mut reply));
    assert!(closed.await.is_ok());
}
