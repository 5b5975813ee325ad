//! `citewell models`

use std::path::PathBuf;

use anyhow::Result;
use citewell_models::{Announce, Bundle, Download, JudgeSize, ModelCache, Pair};

use crate::{
    config::{Answers, Config},
    models::{chosen_pair, judge_size},
};

#[derive(clap::Subcommand)]
pub enum Models {
    /// Download models, and check them
    #[command(after_help = "Example, for a machine with no network:\n  citewell models fetch --to /media/usb/models")]
    Fetch {
        /// [default: the configuration's pair and judge, or english and large-judge]
        names: Vec<Name>,
        /// Keep them here, and not in your cache
        #[arg(long, value_name = "FOLDER")]
        to: Option<PathBuf>,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Name {
    English,
    Small,
    Multilingual,
    LargeJudge,
    SmallJudge,
}

impl Name {
    fn bundle(self) -> Bundle {
        match self {
            Self::English => Bundle::Pair(Pair::English),
            Self::Small => Bundle::Pair(Pair::Small),
            Self::Multilingual => Bundle::Pair(Pair::Multilingual),
            Self::LargeJudge => Bundle::Judge(JudgeSize::Large),
            Self::SmallJudge => Bundle::Judge(JudgeSize::Small),
        }
    }
}

impl Models {
    pub async fn run(self, config: Option<Config>) -> Result<()> {
        let Self::Fetch { names, to } = self;
        let settings = config.unwrap_or_default().answers;
        let cache = to.map_or_else(|| ModelCache::new(settings.models_dir.as_deref()), ModelCache);
        let bundles = if names.is_empty() {
            configured(&settings)
        } else {
            names.into_iter().map(Name::bundle).collect()
        };
        for bundle in bundles {
            cache
                .fetch(bundle, &Download::new(Announce::Terminal, crate::http::client_for))
                .await?;
            say!("{} has {bundle}.", cache.0.display());
        }
        Ok(())
    }
}

fn configured(settings: &Answers) -> Vec<Bundle> {
    let pair = chosen_pair(settings.models).unwrap_or(Pair::English);
    [Bundle::Pair(pair)]
        .into_iter()
        .chain(judge_size(settings.judge).map(Bundle::Judge))
        .collect()
}
