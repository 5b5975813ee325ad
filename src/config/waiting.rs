//! A file that has just changed may be half written. So what it narrows holds at once, and what it widens waits.

use itertools::Itertools;
use serde_json::json;
use toml::Value;

use super::{Config, Desk, Engine, Location, Source};

/// The settings that have stood long enough to hold in full, and the versions of the file since then.
#[derive(Clone)]
pub struct Changes {
    settled: Config,
    /// Oldest first. Each one narrows access.
    waiting: Vec<Config>,
}

impl Changes {
    pub fn none(settled: Config) -> Self {
        Self {
            settled,
            waiting: vec![],
        }
    }

    pub fn with(mut self, latest: Config) -> Self {
        // An earlier version whose text is a prefix of the latest was the same file half written, so it is dropped.
        self.waiting.retain(|earlier| !latest.text.starts_with(&earlier.text));
        self.waiting.push(latest);
        let settled = access_settings(&self.settled);
        if self.waiting.iter().all(|version| access_settings(version) == settled) {
            return self.settle();
        }
        self
    }

    /// For when the latest version has stood unchanged.
    pub fn settle(mut self) -> Self {
        Self::none(self.waiting.pop().unwrap_or(self.settled))
    }

    pub fn is_settled(&self) -> bool {
        self.waiting.is_empty()
    }

    /// The versions whose readers, labels and ceilings hold on top of [`Self::in_force`]. Each comes with whether it
    /// has every key of the settled version, which suggests that its file wasn't cut short.
    pub fn waiting(&self) -> impl Iterator<Item = (&Config, bool)> {
        let settled = Value::Table(self.settled.as_written());
        self.waiting
            .iter()
            .map(move |version| (version, has_keys_of(&Value::Table(version.as_written()), &settled)))
    }

    /// The latest version, but for what would widen access or delete something.
    pub fn in_force(&self) -> Config {
        let settled = &self.settled;
        let Some(mut config) = self.waiting.last().cloned() else {
            return settled.clone();
        };
        let versions = || self.waiting.iter().chain([settled]);
        if !versions().map(sources).all_equal() {
            config.sources.clone_from(&settled.sources);
        }
        config.labels = settled.labels.clone();
        config.audit = settled.audit.clone();
        config.purview.enabled = versions().any(|version| version.purview.enabled);
        config.rooms = versions().flat_map(|version| version.rooms.clone()).collect();
        for room in &mut config.rooms {
            room.listen = versions().all(|version| version.listens_in(room.id.as_str()));
        }
        config
            .desks
            .retain(|desk| versions().all(|version| !has_other_experts(version, desk)));
        for version in versions() {
            match (&mut config.console, &version.console) {
                (Some(own), Some(other)) => own.limit_to(other),
                _ => config.console = None,
            }
        }
        if config.answers.engine == Engine::Llm {
            let without_model = versions()
                .map(|version| version.answers.engine)
                .find(|engine| *engine != Engine::Llm);
            config.answers.engine = without_model.unwrap_or(Engine::Llm);
        }
        if versions().map(language_model).all_equal() {
            return config;
        }
        config.answers.llm.clone_from(&settled.answers.llm);
        config
    }
}

/// All that decides who may see what, or what is deleted.
fn access_settings(config: &Config) -> serde_json::Value {
    let rooms = config
        .rooms
        .iter()
        .map(|room| (room.id.as_str(), &room.sources, room.listen));
    let roles = config.console.iter().flat_map(|console| console.grants());
    json!([
        sources(config),
        format!("{:?}", config.labels.catalog),
        config.labels.room_ceiling,
        language_model(config),
        config.audit.retention_days,
        config.purview.enabled,
        rooms.collect_vec(),
        roles.map(|(role, group)| format!("{role:?} {group}")).collect_vec(),
        config.desks.iter().map(|desk| desk.experts).collect_vec(),
    ])
}

fn sources(config: &Config) -> serde_json::Value {
    let settings = |source: &Source| {
        let mut location = source.location.clone();
        if let Location::Folder(folder) = &mut location {
            folder.url_base = None;
        }
        let rules = source
            .rules
            .iter()
            .filter(|rule| rule.readers.is_some() || rule.label.is_some());
        let rules = rules.map(|rule| (&rule.glob, &rule.readers, &rule.label)).collect_vec();
        json!([source.name, location, source.default_label, source.exclude, rules])
    };
    config.sources.iter().map(settings).collect()
}

/// Where passages go, and which.
fn language_model(config: &Config) -> serde_json::Value {
    json!(config.answers.llm_in_use().map(|llm| (&llm.url, &llm.ceiling)))
}

fn has_other_experts(version: &Config, desk: &Desk) -> bool {
    let same = || {
        version
            .desks
            .iter()
            .filter(|other| other.name == desk.name || other.channel == desk.channel)
    };
    same().next().is_some() && same().all(|other| other.experts != desk.experts)
}

fn has_keys_of(own: &Value, other: &Value) -> bool {
    match (own, other) {
        (Value::Table(own), Value::Table(other)) => other
            .iter()
            .all(|(key, value)| own.get(key).is_some_and(|own| has_keys_of(own, value))),
        (Value::Array(own), Value::Array(other)) if other.iter().any(Value::is_table) => {
            own.len() >= other.len() && other.iter().all(|table| own.iter().any(|own| has_keys_of(own, table)))
        }
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    const SOURCE: &str = "[[source]]\nname = 'a'\nfolder = 'a'\nreaders = ['members']\n";
    const RULE: &str = "[[source.rule]]\nglob = 'x'\nreaders = []\n";

    fn after(versions: &[&[&str]]) -> Changes {
        let mut versions = versions
            .iter()
            .map(|parts| Config::parse(parts.concat(), Path::new("c.toml")).unwrap());
        let settled = Changes::none(versions.next().unwrap());
        versions.fold(settled, Changes::with)
    }

    fn wholeness(changes: &Changes) -> Vec<bool> {
        changes.waiting().map(|(_, is_whole)| is_whole).collect()
    }

    #[test]
    fn what_does_not_touch_access_holds_at_once() {
        let changes = after(&[
            &[SOURCE],
            &[
                "[bot]\nname = 'B'\n",
                SOURCE,
                "sync_seconds = 2\nurl_base = 'https://x.example/'",
            ],
        ]);
        assert!(changes.is_settled() && changes.in_force().sources[0].sync_every.as_secs() == 2);
    }

    #[test]
    fn a_copy_that_stalls_widens_nothing_and_leaves_no_trace_once_it_is_whole() {
        let whole = [SOURCE, RULE, "[audit]\nretention_days = 0\n"];
        let stalled = after(&[&whole, &[SOURCE]]);
        let in_force = stalled.in_force();
        assert_eq!((in_force.sources[0].rules.len(), in_force.audit.retention_days), (1, 0));
        assert_eq!(wholeness(&stalled), [false]);
        assert!(after(&[&whole, &[SOURCE], &whole]).is_settled());
    }

    #[test]
    fn a_narrowing_outlasts_a_later_copy_that_stalls_before_it() {
        let changes = after(&[&[SOURCE], &[SOURCE, RULE], &[SOURCE]]);
        assert_eq!(
            changes
                .waiting()
                .map(|(version, _)| version.sources[0].rules.len())
                .collect_vec(),
            [1, 0]
        );
        assert!(changes.settle().in_force().sources[0].rules.is_empty());
    }

    #[test]
    fn a_language_model_a_role_and_a_rooms_other_sources_wait() {
        let group = "90000000-0000-4000-8000-000000000001";
        let widened = format!(
            "[console]\nurl = 'https://c.example'\neditors = ['{group}']\n[answers]\nengine = 'llm'\n\
             [answers.llm]\nurl = 'https://m.example'\nmodel = 'm'\nceiling = 'General'\n"
        );
        let changes = after(&[
            &[SOURCE, "[[room]]\nid = '19:r@thread.v2'\nsources = ['a']\n"],
            &[SOURCE, &widened],
        ]);
        let in_force = changes.in_force();
        assert!(in_force.console.is_none() && in_force.answers.engine == Engine::Local && in_force.rooms.len() == 1);
        let settled = changes.settle().in_force();
        assert!(settled.console.is_some() && settled.answers.engine == Engine::Llm && settled.rooms.is_empty());
    }
}
