//! What a change to the file can do to a process that is running.

use citewell_core::id::Fingerprint;
use toml::{Table, Value};

use super::Config;

/// These are used once, at the start.
const NEED_A_RESTART: [&str; 8] = [
    "state_dir",
    "listen",
    "admin_listen",
    "public_url",
    "microsoft",
    "cluster",
    "copilot",
    "teams.requests_per_second",
];

/// The replicas of a cluster may differ in these.
const OF_ONE_MACHINE: [&str; 4] = ["state_dir", "listen", "admin_listen", "teams"];

impl Config {
    pub(super) fn as_written(&self) -> Table {
        self.text.parse().unwrap_or_default()
    }

    pub fn is_written_as(&self, other: &Self) -> bool {
        self.as_written() == other.as_written()
    }

    /// Of the settings that replicas must share. Comments and the order of keys don't change it.
    pub fn fingerprint(&self) -> Fingerprint {
        let mut shared = self.as_written();
        shared.retain(|key, _| !OF_ONE_MACHINE.contains(&key));
        let mut sorted = serde_json::json!(shared);
        sorted.sort_all_objects();
        Fingerprint::of(sorted.to_string())
    }

    /// The settings in which this differs from `started_with`, and which only a restart applies.
    pub fn waiting_for_restart(&self, started_with: &Self) -> Vec<String> {
        let [own, first] = [self, started_with].map(|config| Value::Table(config.as_written()));
        let value = |file, key: &str| key.split('.').try_fold(file, |table: &Value, name| table.get(name));
        let differing = NEED_A_RESTART
            .into_iter()
            .filter(|key| value(&own, key) != value(&first, key));
        differing.map(String::from).collect()
    }

    /// With the running process's values for all that only a restart applies.
    pub fn for_running(mut self, started_with: &Self) -> Self {
        let first = started_with.clone();
        self.teams.requests_per_second = first.teams.requests_per_second;
        Self {
            state_dir: first.state_dir,
            listen: first.listen,
            admin_listen: first.admin_listen,
            public_url: first.public_url,
            microsoft: first.microsoft,
            cluster: first.cluster,
            copilot: first.copilot,
            ..self
        }
    }
}
