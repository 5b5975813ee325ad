//! `citewell demo`: the real bot, between a chat page and a stand-in for Teams and the directory.

mod api;
mod cloud;
mod organisation;
mod setup;
mod state;
mod transcript;

use std::{net::Ipv4Addr, path::PathBuf, sync::Arc};

use anyhow::{Context, Result};
use axum::middleware::from_fn_with_state;
use itertools::Itertools;
use parking_lot::Mutex;

use self::{organisation::Organisation, transcript::Transcript};
use crate::{
    config::Engine,
    console,
    ingest::StateLock,
    library::Library,
    operator,
    server::{self, Service},
    text::counted,
    web::{self, Site},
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
}

struct Demo {
    service: Arc<Service>,
    /// Of the page and the stand-in, with no slash at its end.
    address: String,
    console: std::net::SocketAddr,
    is_sample: bool,
    organisation: Mutex<Organisation>,
    transcript: Mutex<Transcript>,
    notices: Mutex<Vec<String>>,
    /// Questions take turns, so that whatever the bot sends belongs to the one that has the floor.
    floor: tokio::sync::Mutex<()>,
}

impl Demo {
    fn library(&self) -> &Library {
        &self.service.answerer.library
    }

    fn notify(&self, notice: String) {
        eprintln!("{notice}");
        self.notices.lock().push(notice);
    }

    /// Tells of the files that won't answer as their owner expects.
    async fn review_documents(&self) -> Result<()> {
        let unknown = operator::unknown_labels(self.library()).await?;
        let held = self.library().store.held().await?;
        if !unknown.is_empty() {
            let found = unknown
                .iter()
                .map(|(label, documents)| format!("{label} ({})", counted(*documents, "file")))
                .join(", ");
            self.notify(format!(
                "These labels are in your files but not in a catalogue: {found}. {}, and add --labels labels.csv.",
                operator::HOW_TO_EXPORT_LABELS
            ));
        }
        if held.is_empty() && self.library().snapshot().classes.is_empty() {
            self.notify("That folder has no documents.".into());
        }
        if !held.is_empty() {
            self.notify(format!(
                "Citewell can't read {}. The console's Documents page says why.",
                counted(held.len(), "file")
            ));
        }
        Ok(())
    }
}

pub async fn run(options: Options) -> Result<()> {
    let stop = server::stop_signal()?;
    // Closing the terminal must not leave the documents' text in the scratch folder.
    #[cfg(unix)]
    server::stop_on(tokio::signal::unix::SignalKind::hangup(), &stop)?;
    let page = server::bind((Ipv4Addr::LOCALHOST, options.port).into(), "--port").await?;
    let console = server::bind((Ipv4Addr::LOCALHOST, 0).into(), "--port").await?;
    let address = format!("http://{}", page.local_addr()?);
    let scratch = tempfile::Builder::new().prefix("citewell-demo-").tempdir()?;
    let (mut config, tenant) = setup::configure(&options, scratch.path(), &address)?;
    config.answers.engine = if options.engine == "keyword" {
        Engine::Keyword
    } else {
        Engine::Local
    };
    let lock = StateLock::take(&config)?.context("the demo's own folder is in use")?;
    let demo = Arc::new(Demo {
        service: Service::new(Library::open(config, Some(tenant)).await?, lock).await?,
        address,
        console: console.local_addr()?,
        is_sample: options.docs.is_none(),
        organisation: Mutex::new(Organisation::sample()?),
        transcript: Mutex::default(),
        notices: Mutex::default(),
        floor: tokio::sync::Mutex::default(),
    });
    let routes = api::routes()
        .nest("/cloud", cloud::routes())
        .layer(from_fn_with_state(Site::Demo, web::guard));
    tokio::spawn(server::listen(page, routes.with_state(demo.clone()), stop.clone()));
    tokio::spawn(server::listen(
        console,
        console::routes(demo.service.answerer.clone()),
        stop.clone(),
    ));
    let start = async {
        if demo.service.warm_up().await.is_err() {
            demo.notify("The local models can't be fetched, so the demo answers by keyword. `citewell models fetch` shows the cause.".into());
        }
        demo.introduce_rooms().await?;
        demo.service.open();
        demo.review_documents().await?;
        println!("The demo is at {}/ (Ctrl-C stops it)", demo.address);
        std::future::pending().await
    };
    tokio::select! { failed = start => failed, failed = demo.service.run() => failed, () = stop.cancelled() => Ok(()) }
}
