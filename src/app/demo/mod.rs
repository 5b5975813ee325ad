//! `citewell demo`: the real bot, between a chat page and a stand-in for Teams and the directory.

mod api;
mod cloud;
mod files;
pub mod handler;
mod organisation;
mod playground;
mod setup;
mod start;
mod state;
mod transcript;
mod uploads;

use std::{net::Ipv4Addr, path::PathBuf, sync::Arc};

use anyhow::{Context, Result};
use axum::middleware::from_fn;
use citewell_core::id;
use parking_lot::Mutex;

use self::{organisation::Organisation, transcript::Transcript};
use super::{
    server::{self, Service},
    state::AppState,
};
use crate::{
    config::SecureUrl,
    front::web::{self, Site},
    ingest::StateLock,
    library::Library,
};

#[derive(clap::Args)]
pub struct Options {
    /// The page's port, or 0 for any that is free
    #[arg(long, default_value_t = 3978)]
    port: u16,
    /// Answer from this folder, and not from the sample. Nothing in it is changed
    #[arg(long, value_name = "FOLDER")]
    docs: Option<PathBuf>,
    /// The label catalogue for --docs, as JSON or CSV
    #[arg(long, value_name = "FILE", requires = "docs")]
    labels: Option<PathBuf>,
    /// `keyword` needs no models
    #[arg(long, default_value = "local", value_parser = ["keyword", "local"])]
    engine: String,
    /// Answer with the language model at this OpenAI-compatible address. Its key is read from LLM_API_KEY
    #[arg(long, value_name = "URL", requires = "model", conflicts_with = "engine")]
    llm: Option<String>,
    /// The model's name at --llm
    #[arg(long, value_name = "NAME", requires = "llm")]
    model: Option<String>,
}

struct Demo {
    service: Arc<Service>,
    /// Of the page and the stand-in, with no slash at its end. For a visitor's own files it ends in a secret.
    address: String,
    console: std::net::SocketAddr,
    is_sample: bool,
    organisation: Mutex<Organisation>,
    transcript: Mutex<Transcript>,
    notices: Mutex<Vec<String>>,
    uploads: Mutex<std::collections::HashMap<uuid::Uuid, axum::body::Bytes>>,
    /// Where the Agents Playground takes replies, once it has written.
    playground: Mutex<Option<SecureUrl>>,
    /// Held while a question is answered, so that whatever the bot sends meanwhile belongs to that question.
    floor: tokio::sync::Mutex<()>,
}

impl Demo {
    fn library(&self) -> &Library {
        &self.service.answerer.library
    }
}

pub async fn run(options: Options) -> Result<()> {
    let stop = server::stop_signal()?;
    // Closing the terminal must not leave the documents' text in the scratch folder.
    #[cfg(unix)]
    server::stop_on(tokio::signal::unix::SignalKind::hangup(), &stop)?;
    let page = server::bind((Ipv4Addr::LOCALHOST, options.port).into(), "--port").await?;
    let console = server::bind((Ipv4Addr::LOCALHOST, 0).into(), "--port").await?;
    // Any account on this machine can reach the port.
    let prefix = if options.docs.is_some() {
        format!("/{}", id::secret()?)
    } else {
        String::new()
    };
    let address = format!("http://{}{prefix}", page.local_addr()?);
    let scratch = tempfile::Builder::new().prefix("citewell-demo-").tempdir()?;
    let (config, tenant) = setup::configure(&options, scratch.path(), &address)?;
    let lock = StateLock::take(&config)?.context("the demo's own folder is in use")?;
    let demo = Arc::new(Demo {
        service: Service::new(AppState::open(config, Some(tenant)).await?, lock).await?,
        address,
        console: console.local_addr()?,
        is_sample: options.docs.is_none(),
        organisation: Mutex::new(Organisation::sample()?),
        transcript: Mutex::default(),
        notices: Mutex::default(),
        uploads: Mutex::default(),
        playground: Mutex::default(),
        floor: tokio::sync::Mutex::default(),
    });
    let routes = api::routes(&prefix).layer(from_fn(|request, next| web::guard(Site::Demo, request, next)));
    tokio::spawn(server::listen(page, routes.with_state(demo.clone()), stop.clone()));
    tokio::spawn(server::listen(console, demo.service.console()?, stop.clone()));
    let start = async {
        demo.start().await?;
        std::future::pending().await
    };
    tokio::select! { failed = start => failed, failed = demo.service.run() => failed, () = stop.cancelled() => Ok(()) }
}
