//! Running the binary: a command to its end, or a server until it is stopped.

use std::{
    fs::{self, File},
    path::PathBuf,
    process::{ExitStatus, Stdio},
};

use serde_json::Value;
use tokio::process::{Child, Command};

use super::Stage;

#[derive(Debug)]
pub struct Outcome {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Outcome {
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{self:?}");
        self.out
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    #[track_caller]
    pub fn lines(self) -> Vec<Value> {
        self.ok()
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// It exited with `code`, and its message has each of `words`.
    #[track_caller]
    pub fn fails(&self, code: i32, words: &[&str]) {
        assert!(
            self.code == code && words.iter().all(|word| self.err.contains(word)),
            "expected {code} and {words:?}: {self:?}"
        );
    }
}

pub struct Server {
    pub process: Child,
    pub url: String,
    pub admin_url: String,
    log: PathBuf,
}

impl Server {
    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    pub async fn terminate(&mut self) -> ExitStatus {
        Command::new("sh")
            .args(["-c", &format!("kill {}", self.process.id().unwrap())])
            .status()
            .await
            .unwrap();
        self.process.wait().await.unwrap()
    }
}

impl Stage {
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_citewell"));
        for inherited in [
            "PORT",
            "TENANT_ID",
            "CLIENT_ID",
            "CLIENT_SECRET",
            "CITEWELL_CONFIG",
            "CITEWELL_LOG",
            "IDENTITY_HEADER",
            "LLM_API_KEY",
        ] {
            command.env_remove(inherited);
        }
        command
            .args(arguments)
            .current_dir(self.folder.path())
            .envs(self.environment.clone())
            .stdin(Stdio::null())
            .kill_on_drop(true);
        command
    }

    pub async fn run(&self, arguments: &[&str]) -> Outcome {
        let output = self.command(arguments).output().await.unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome {
            code: output.status.code().unwrap(),
            out,
            err,
        }
    }

    /// Starts another `serve`, and waits until it is ready.
    pub async fn serve(&mut self) {
        let log = self.path(&format!("serve-{}.log", self.servers.len()));
        let process = self
            .command(&["serve"])
            .stderr(File::create(&log).unwrap())
            .spawn()
            .unwrap();
        self.servers.push(Server {
            process,
            url: String::new(),
            admin_url: String::new(),
            log,
        });
        self.until("the server to start", async || {
            self.server().log().contains("\"ready\"")
        })
        .await;
        let log = self.server().log();
        let listening: Value =
            serde_json::from_str(log.lines().find(|line| line.contains("\"listening\"")).unwrap()).unwrap();
        let server = self.servers.last_mut().unwrap();
        [server.url, server.admin_url] =
            ["listen", "admin_listen"].map(|key| format!("http://{}", listening[key].as_str().unwrap()));
    }

    pub async fn serving() -> Self {
        let mut stage = Self::new().await;
        stage.serve().await;
        stage
    }

    /// The one that was started last.
    pub fn server(&self) -> &Server {
        self.servers.last().unwrap()
    }

    pub async fn kill(&mut self) {
        self.servers.last_mut().unwrap().process.kill().await.unwrap();
    }

    pub async fn text_at(&self, url: &str) -> String {
        self.http.get(url).send().await.unwrap().text().await.unwrap()
    }

    pub async fn metrics(&self) -> String {
        self.text_at(&format!("{}/metrics", self.server().admin_url)).await
    }
}
