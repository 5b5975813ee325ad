//! Each page of the console, with 100,000 documents and a million deliveries over the last 100 days.

use std::{sync::Arc, time::Instant};

use anyhow::{Result, ensure};
use citewell::{
    app::{AppState, server},
    config::{Endpoints, SecureUrl},
    front::console,
    microsoft::Tenant,
    store::{self, Change, ConsoleToken, DocumentFilter},
};
use citewell_core::{
    access::Reader,
    id::{ClientId, TenantId},
};
use sqlx::Connection;

use crate::{spread, synthetic};

/// In SQL, because recording each would wait for the disk a million times. 2,000 people ask, in rooms of 50, about
/// 1,000 documents, and one question in ten finds nothing.
const AUDIT: &str = r#"
    CREATE TEMP TABLE number AS WITH RECURSIVE up(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM up WHERE n + 1 < {rows}) SELECT n FROM up;
    CREATE TEMP TABLE cited AS SELECT id, path FROM document ORDER BY path LIMIT 1000;
    CREATE TEMP TABLE turn AS
        SELECT n, at, printf('%012x%020xa0', at, n) AS id, printf('00000000-0000-0000-0000-%012x', n % 2000) AS person
        FROM (SELECT n, unixepoch() * 1000 - ({rows} - n) * 8640 AS at FROM number);
    INSERT INTO audience (id, record) SELECT n % 40, json_object('people', json_group_array(person), 'unknown', json('false'), 'all_members', json('false'))
        FROM turn WHERE n < 2000 GROUP BY n % 40;
    INSERT INTO audience_member SELECT person, n % 40 FROM turn WHERE n < 2000;
    INSERT INTO audit (id, sent_at, outcome, millis, asker, question, message, audience, record)
        SELECT turn.id, at, iif(n % 10 = 0, 'none', iif(n % 3 = 0, 'room', 'private')), 200, person,
            printf('Where is form f%d for the t%d team?', n % 977, n % 31), n, iif(n % 3 = 0, n % 40, NULL),
            json_object('front', 'teams', 'route', 'room', 'reasons', json_array(), 'amendments', json_array(), 'documents',
                json_array(json_object('document', cited.id, 'source', 'site', 'path', path, 'version', '')))
        FROM turn CROSS JOIN cited ON cited.rowid = n % 1000 + 1;
    UPDATE audit SET activity = id;
    INSERT INTO audit_source
        SELECT cited.id, turn.id, printf('00000000-0000-0000-0000-%012x', iif(n % 10000 = 0, 2, 1)) FROM turn CROSS JOIN cited ON cited.rowid = n % 1000 + 1;
"#;

/// As examining the documents would leave them: a tenth are retired, a tenth overdue, a tenth copies, a twentieth partly
/// read, and there are 5,000 contradictions.
const HEALTH: &str = r#"
    INSERT INTO document_health
        SELECT id, iif(rowid % 10 = 0, 'superseded', 'current'), 'its name says so', NULL, date('2020-01-01', (rowid % 2000) || ' days'),
            iif(rowid % 10 = 1, '2021-01-01', ''), printf('%032x', rowid - (rowid % 20 = 3)), rowid % 20 = 4, 1, 1, ''
        FROM document;
    INSERT INTO contradiction
        SELECT printf('%032x', d.rowid), d.id, e.id, json_object('sides', json_array(
            json_object('document', d.id, 'version', d.version, 'sentence', 'Give 15 days of notice.'),
            json_object('document', e.id, 'version', e.version, 'sentence', 'Give two weeks of notice.')))
        FROM document d JOIN document e ON e.rowid = d.rowid + 1 WHERE d.rowid % 20 = 5;
"#;

async fn fill_audit(app: &AppState, rows: usize) -> Result<()> {
    run_sql(app, AUDIT.replace("{rows}", &rows.to_string())).await
}

async fn run_sql(app: &AppState, script: String) -> Result<()> {
    let file = store::sqlite_file(&app.library.config().state_dir);
    let mut database = sqlx::SqliteConnection::connect(&format!("sqlite:{}", file.display())).await?;
    sqlx::raw_sql(sqlx::AssertSqlSafe(script))
        .execute(&mut database)
        .await?;
    Ok(())
}

/// Everything that one person could see, as `citewell audit --user` reads it.
pub async fn audit_of_one_person() -> Result<()> {
    for rows in [10_000, 100_000] {
        let folder = tempfile::tempdir()?;
        let app = AppState::open(synthetic::config(folder.path())?, None).await?;
        synthetic::fill(&app, 1000, 1, false).await?;
        fill_audit(&app, rows).await?;
        let mut times = Vec::new();
        let mut entries = 0;
        for person in 0..20 {
            let id = citewell_core::id::UserId(uuid::Uuid::from_u128(person));
            let mut filter = citewell::store::AuditFilter {
                person: Some(citewell::store::AuditPerson { id, is_member: true }),
                ..Default::default()
            };
            let began = Instant::now();
            while let Some(page) = app.store.audit.audit_page(&mut filter).await? {
                entries += page.len();
            }
            times.push(began.elapsed());
        }
        println!("{rows} rows, {} for each person: {}", entries / 20, spread(times));
    }
    Ok(())
}

pub async fn run() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let mut config = synthetic::config(folder.path())?;
    // No page here calls Microsoft. If one did, it would stay on this machine.
    let nowhere = SecureUrl::try_from("http://127.0.0.1:1".to_owned()).ok();
    config.microsoft.endpoints = Endpoints {
        login: nowhere.clone(),
        graph: nowhere,
        ..Endpoints::default()
    };
    config.microsoft.tenant_id = Some(TenantId(uuid::Uuid::max()));
    config.microsoft.client_id = Some(ClientId(uuid::Uuid::max()));
    let tenant = Tenant::with_secret(&config, Some("unused".into()))?;
    let app = AppState::open(config, Some(tenant)).await?;
    synthetic::fill(&app, 100_000, 1, false).await?;
    fill_audit(&app, 1_000_000).await?;
    run_sql(&app, HEALTH.into()).await?;
    let began = Instant::now();
    while app.store.audit.tally_a_past_day().await? {}
    println!(
        "summing the past days, which `serve` does in the background: {:.1?}",
        began.elapsed()
    );

    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let address = listener.local_addr()?;
    tokio::spawn(server::listen(
        listener,
        console::routes(
            Arc::new(app.bots(&app.answerer())?.remove(0)),
            (&app.store).into(),
            app.loader.clone(),
        )?,
        Default::default(),
    ));
    let cookie = format!(
        "citewell_{}={}",
        address.port(),
        app.store
            .console_tokens
            .issue_token(ConsoleToken::Session, None)
            .await?
    );
    let mut document = app
        .library
        .documents
        .find_documents(&DocumentFilter::default(), 0, 1)
        .await?
        .remove(0)
        .document;
    // Its page would ask Entra for the name of a group.
    document.item.as_mut().unwrap().grants.as_mut().unwrap().readers = [Reader::Members].into();
    let change = Change {
        placement: app.library.snapshot().policy.place(&document),
        document: document.clone(),
        body: None,
    };
    app.store.document_writer.save(&[change]).await?;
    app.library.refresh().await?;
    let http = reqwest::Client::builder().no_proxy().build()?;
    let id = |number| uuid::Uuid::from_u128(number);
    let pages = [
        "/",
        "/documents",
        "/documents?page=1000",
        "/documents?words=document+99999",
        "/documents?state=held",
        &format!("/documents/{}", document.id),
        "/oversharing",
        "/documents?status=superseded&since=2024-01-01",
        "/content",
        "/content?kind=stale&page=20",
        "/usage",
        "/usage?since=2020-01-01",
        "/gaps",
        "/audit",
        &format!("/audit?document={}", document.path),
        &format!("/audit?user={}", id(7)),
        &format!("/audit?label={}", id(1)),
        &format!("/audit?label={}", id(2)),
    ];
    for page in pages {
        let mut times = Vec::new();
        for _ in 0..5 {
            let began = Instant::now();
            let html = http
                .get(format!("http://{address}{page}"))
                .header("cookie", &cookie)
                .send()
                .await?
                .error_for_status()?
                .text()
                .await?;
            times.push(began.elapsed());
            let is_empty = ["role=\"alert\"", "Nothing is on record"]
                .iter()
                .any(|sign| html.contains(sign));
            ensure!(
                !is_empty && html.len() < 200_000,
                "{page} found nothing, or isn't paged"
            );
        }
        println!("{page}: {}", spread(times));
    }
    Ok(())
}
