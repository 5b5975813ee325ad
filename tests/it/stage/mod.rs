//! The binary in a scratch folder, with the fake cloud around it. Dropping it fails the test on any leak.

mod chat;
mod console;
mod process;

use std::{
    collections::BTreeMap,
    fs::{self, File},
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::{Mutex, MutexGuard};
use serde_json::Value;
use tempfile::TempDir;

pub use self::{
    chat::{PERSONAL, only},
    console::{Browser, value_of},
    process::Server,
};
use crate::{
    cloud::{self, World, identity},
    sample::*,
};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Stage {
    pub folder: TempDir,
    pub http: reqwest::Client,
    pub servers: Vec<Server>,
    pub environment: Vec<(&'static str, String)>,
    /// The fake cloud's.
    pub url: String,
    /// Teams' token for this bot.
    pub token: String,
    world: Arc<Mutex<World>>,
}

impl Stage {
    pub async fn new() -> Self {
        let world = cloud::start().await;
        let url = world.lock().url.clone();
        let stage = Self {
            folder: tempfile::tempdir().unwrap(),
            http: reqwest::Client::builder()
                .no_proxy()
                .redirect(reqwest::redirect::Policy::none())
                .build()
                .unwrap(),
            servers: vec![],
            environment: vec![("CLIENT_SECRET", SECRET.into())],
            token: identity::sign(0, "first", &identity::channel_claims(&url)),
            url,
            world,
        };
        let config = include_str!("citewell.toml").replace("{cloud}", &stage.url);
        stage.write("citewell.toml", config);
        stage.write("labels.json", catalog().to_string());
        DOCUMENTS.into_iter().for_each(|document| stage.publish(document));
        stage
    }

    pub async fn clustered() -> Self {
        let stage = Self::new().await;
        stage.join_cluster().await;
        stage
    }

    /// Serves with the scripted language model.
    pub async fn with_model(prepare: impl FnOnce(&Self)) -> Self {
        let mut stage = Self::new().await;
        let llm = format!(
            "'llm'\n[answers.llm]\nurl = '{}/llm'\nmodel = 'scripted'\nceiling = 'General'\ntimeout_seconds = 9",
            stage.url
        );
        stage.configure("\"keyword\"", &llm);
        stage.environment.extend([
            ("LLM_API_KEY", "key".into()),
            ("CITEWELL_MODELS", stage.path("no models").display().to_string()),
        ]);
        prepare(&stage);
        stage.serve().await;
        stage
    }

    /// Gives it a database and an index of its own on the servers that the environment names.
    pub async fn join_cluster(&self) {
        let [postgres, opensearch] = ["POSTGRES", "OPENSEARCH"]
            .map(|server| std::env::var(format!("CITEWELL_TEST_{server}")).expect("see .ci/servers"));
        let name = format!("test_{}", uuid::Uuid::new_v4().simple());
        let mut connection = <sqlx::PgConnection as sqlx::Connection>::connect(&format!("{postgres}/postgres"))
            .await
            .unwrap();
        sqlx::raw_sql(sqlx::AssertSqlSafe(format!("CREATE DATABASE {name}")))
            .execute(&mut connection)
            .await
            .unwrap();
        self.configure("[labels]", &format!("[cluster]\nopensearch = '{opensearch}'\nopensearch_index = '{name}'\npostgres = '{postgres}/{name}'\n[labels]"));
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// In one step, so that a running bot never sees half a file.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path("draft"), content).unwrap();
        fs::rename(self.path("draft"), self.path(name)).unwrap();
    }

    pub fn publish(&self, document: Document) {
        self.write(document.path, document.markdown());
    }

    /// Replaces a piece of `citewell.toml`.
    pub fn configure(&self, old: &str, new: &str) {
        let text = fs::read_to_string(self.path("citewell.toml")).unwrap();
        assert!(text.contains(old), "the configuration has no {old}");
        self.write("citewell.toml", text.replacen(old, new, 1));
    }

    pub fn config(&self) -> citewell::config::Config {
        citewell::config::Config::parse(
            fs::read_to_string(self.path("citewell.toml")).unwrap(),
            &self.path("citewell.toml"),
        )
        .unwrap()
    }

    /// Changes the database behind the binary's back, as when time is to pass.
    pub async fn sql(&self, statement: &str) {
        let url = match self.config().cluster {
            Some(cluster) => cluster.postgres.get_ref().to_string(),
            None => format!("sqlite:{}", self.path("state/citewell.db").display()),
        };
        sqlx::any::install_default_drivers();
        let mut connection = <sqlx::AnyConnection as sqlx::Connection>::connect(&url).await.unwrap();
        sqlx::raw_sql(sqlx::AssertSqlSafe(statement))
            .execute(&mut connection)
            .await
            .unwrap();
    }

    /// The reply of `citewell ask --json`, as the operator or as a person.
    pub async fn answer(&self, person: Option<Person>, question: &str) -> Value {
        let user = person.map(|person| format!("--as={}", object_id(person)));
        self.run(
            &["ask", "--json", question]
                .into_iter()
                .chain(user.as_deref())
                .collect::<Vec<_>>(),
        )
        .await
        .json()
    }

    /// The whole reply that the operator gets.
    pub async fn reply(&self, question: &str) -> String {
        self.answer(None, question).await["text"].as_str().unwrap().to_owned()
    }

    pub async fn index(&self) -> Value {
        self.run(&["index", "--json"]).await.json()
    }

    /// Without the entries that these exports make themselves.
    pub async fn audit(&self, filters: &[&str]) -> Vec<Value> {
        let mut entries = self.run(&[&["audit", "--json"], filters].concat()).await.lines();
        entries.retain(|entry| entry["front"] != "cli" || !entry["reasons"].to_string().contains("exported the audit"));
        entries
    }

    /// The JSON files of the app package, by name. Any other file is null.
    pub async fn package(&self, options: &[&str]) -> BTreeMap<String, Value> {
        self.run(&[&["package"], options].concat()).await.ok();
        let mut zip = zip::ZipArchive::new(File::open(self.path("citewell.zip")).unwrap()).unwrap();
        let indexes = 0..zip.len();
        let entry = |index| {
            let file = zip.by_index(index).unwrap();
            (
                String::from_utf8_lossy(file.name_raw()).into_owned(),
                serde_json::from_reader(file).unwrap_or_default(),
            )
        };
        indexes.map(entry).collect()
    }

    pub async fn until(&self, what: &str, mut condition: impl AsyncFnMut() -> bool) {
        let began = Instant::now();
        while !condition().await {
            assert!(
                began.elapsed() < PATIENCE,
                "gave up waiting for {what}\n{}",
                self.log().lines().rev().take(20).collect::<Vec<_>>().join("\n")
            );
            tokio::time::sleep(Duration::from_millis(30)).await;
        }
    }

    pub fn log(&self) -> String {
        self.servers.iter().map(Server::log).collect()
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.world().teams.violations, Vec::<String>::new());
            let log = self.log();
            let private = DOCUMENTS
                .into_iter()
                .flat_map(|document| [document.marker, document.question, document.title]);
            for text in private.chain([SECRET, ADDRESS_SECRET, &self.token, "a bug was hit"]) {
                assert!(!log.contains(text), "the log has `{text}`");
            }
        }
    }
}
