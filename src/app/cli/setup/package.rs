//! `citewell package`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::{
    app::package::{self, Only, Plugin},
    config::Config,
};

#[derive(clap::Args)]
pub struct Package {
    #[arg(long, value_name = "FILE", default_value = "citewell.zip")]
    out: PathBuf,
    /// Leave the other out [default: the bot, and the agent if `auth_reference_id` is set]
    #[arg(long)]
    only: Option<Only>,
    /// How the agent calls Citewell [default: mcp]
    #[arg(long)]
    plugin: Option<Plugin>,
}

impl Package {
    pub fn run(self, config: &Config) -> Result<()> {
        let package = package::build(config, self.only, self.plugin)?;
        let is_other_file = std::fs::read(&self.out).is_ok_and(|bytes| !bytes.is_empty() && !bytes.starts_with(b"PK"));
        ensure!(
            !is_other_file,
            "{} exists, and is not a package: choose another name",
            self.out.display()
        );
        if config.package.privacy_url.is_none() || config.package.terms_url.is_none() {
            eprintln!("Before you publish it to everyone, set `privacy_url` and `terms_url` under [package].");
        }
        std::fs::write(&self.out, package.zip).with_context(|| format!("can't write {}", self.out.display()))?;
        let holds = match (package.has_bot, package.has_agent) {
            (true, true) => "the bot and the Copilot agent",
            (true, false) => "the bot",
            (false, _) => "the Copilot agent",
        };
        Ok(say!(
            "Wrote {} with {holds}. In Teams, choose Apps, Manage your apps, Upload an app.",
            self.out.display()
        ))
    }
}
