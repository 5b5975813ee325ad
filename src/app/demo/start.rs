//! Getting ready to answer, and saying how far that is.

use std::{pin::pin, time::Duration};

use anyhow::Result;
use citewell_core::text::counted;
use itertools::Itertools;
use tokio::time::{sleep, timeout};

use super::Demo;
use crate::{
    config::{Changes, Config, Engine},
    front::operator,
};

const REPORT_EVERY: Duration = Duration::from_secs(2);

impl Demo {
    /// Prints the address as soon as the demo is ready, or as soon as it is clear that this will take a while.
    pub(super) async fn start(&self) -> Result<()> {
        let mut preparing = pin!(self.prepare());
        let mut prepared = timeout(REPORT_EVERY, &mut preparing).await;
        println!("The demo is at {}/ (Ctrl-C stops it)", self.address);
        if !self.is_sample {
            eprintln!(
                "That address is the key to your files. The Agents Playground's is {}/api/messages",
                self.address
            );
        }
        let mut reported = None;
        while prepared.is_err() {
            let progress = self.progress().await?;
            if let Some(line) = progress.as_ref().filter(|_| progress != reported) {
                eprintln!("{line}");
            }
            reported = progress;
            prepared = timeout(REPORT_EVERY, &mut preparing).await;
        }
        if reported.is_some() {
            eprintln!("Ready.");
        }
        prepared?
    }

    async fn prepare(&self) -> Result<()> {
        let library = self.library();
        while library.is_unsynced().await? {
            sleep(Duration::from_millis(50)).await;
        }
        library.refresh().await?;
        if self.service.warm_up().await.is_err() {
            let mut config = Config::clone(&library.config());
            config.answers.engine = Engine::Keyword;
            library.reconfigure(&Changes::none(config)).await?;
            self.notify("The local models can't be fetched, so the demo answers by keyword. `citewell models fetch` shows the cause.".into());
        }
        if library.config().answers.engine == Engine::Llm {
            let sent = if self.is_sample {
                "the sample's passages up to General"
            } else {
                "passages of your unlabelled files"
            };
            self.notify(format!("Questions, and {sent}, go to the language model."));
            if self.service.app.loader.models().is_none() {
                self.notify("It searches by keyword alone. `citewell models fetch` adds search by meaning.".into());
            }
        }
        self.introduce_rooms().await?;
        self.review_documents().await?;
        self.service.open();
        Ok(())
    }

    /// What is still to be done before answers are as good as they get.
    pub(super) async fn progress(&self) -> Result<Option<String>> {
        let library = self.library();
        if self.service.is_open() {
            let Some(models) = self.service.app.loader.models() else {
                return Ok(None);
            };
            let left = library
                .documents
                .unembedded_passages(models.pair().embedder_id())
                .await?;
            return Ok((left > 0).then(|| {
                format!(
                    "{} can be found only by their words until the models have read them.",
                    counted(left, "passage")
                )
            }));
        }
        let states = library.documents.sources().await?;
        let doing = match (
            states.values().find_map(|state| state.progress),
            self.service.app.loader.download_percent(),
        ) {
            (Some(progress), _) => format!("Reading the documents: {progress}"),
            (None, Some(percent)) => format!("Fetching the models: {percent}%"),
            (None, None) if library.is_unsynced().await? => "Reading the documents".into(),
            (None, None) => "Fetching or loading the models".into(),
        };
        Ok(Some(format!("{doing}. Questions wait until that is done.")))
    }

    fn notify(&self, notice: String) {
        eprintln!("{notice}");
        self.notices.lock().push(notice);
    }

    /// Tells of the files that won't answer as their owner expects.
    async fn review_documents(&self) -> Result<()> {
        let unknown = operator::unknown_labels(self.library()).await?;
        let held = self.library().documents.held().await?;
        if !unknown.is_empty() {
            let found = unknown
                .iter()
                .map(|(label, documents)| format!("{label} ({})", counted(*documents, "file")))
                .join(", ");
            self.notify(format!(
                "These labels are in your files but not in a catalogue: {found}. {}, and add `--labels labels.csv`.",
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
