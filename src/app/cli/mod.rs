//! The command line. Each command has a file here, but for the smallest, which share one.

/// Like `println!`, but a closed pipe is an error to return and not a panic.
macro_rules! say {
    ($($text:tt)*) => { std::io::Write::write_fmt(&mut std::io::stdout(), format_args!("{}\n", format_args!($($text)*)))? };
}

mod ask;
mod audit;
mod eval;
mod explain;
mod faithfulness;
mod index;
mod inspect;
mod labels;
mod logging;
mod recall;
mod report;
pub mod setup;
mod state;
mod verified;

use std::{io, path::PathBuf, process::ExitCode, time::Duration};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use self::setup::{doctor, init, models, package};
use super::{demo, server, state::AppState};
use crate::config::{Config, ConfigError};

const EXAMPLES: &str = "Examples:
  citewell demo                       See it work, with no account
  citewell init ~/policies            Start a configuration for a folder
  citewell ask \"Who approves leave?\"  Ask those documents a question
  citewell doctor                     Check the set-up before serving";

#[derive(Parser)]
#[command(version, about, after_help = EXAMPLES)]
struct Cli {
    /// The configuration
    #[arg(
        long,
        global = true,
        value_name = "FILE",
        env = "CITEWELL_CONFIG",
        default_value = "citewell.toml"
    )]
    config: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Try the bot in a browser, on sample documents or your own
    #[command(after_help = "Example:\n  citewell demo --docs ~/policies --labels labels.csv")]
    Demo(demo::Options),
    /// Write a citewell.toml to start from
    #[command(after_help = "Example:\n  citewell init ~/policies")]
    Init(init::Init),
    /// Keep the sources in sync, and answer Teams and Copilot
    #[command(after_help = "Example:\n  CLIENT_SECRET=... citewell serve")]
    Serve,
    /// Sync the sources once, and list what can't be read
    Index(index::Index),
    /// Ask a question
    #[command(
        after_help = "Examples:\n  citewell ask \"Who approves leave?\"\n  citewell ask --as kim@example.com --json \"What is the budget?\""
    )]
    Ask(ask::Ask),
    /// Show the text and labels that Citewell reads in files
    #[command(after_help = "Example:\n  citewell inspect handbook.pdf policy.docx")]
    Inspect(inspect::Inspect),
    /// Print the label catalogue, with how many documents have each label
    Labels,
    /// Score a file of questions whose sources and answers are known
    #[command(
        after_help = "Examples:\n  citewell eval questions.csv --save before.json\n  citewell eval questions.csv --compare before.json"
    )]
    Eval(eval::Eval),
    /// Say why a person may or may not read a document
    #[command(after_help = "Example:\n  citewell explain --as kim@example.com finance/budget.xlsx")]
    Explain(explain::Explain),
    /// List who asked, who could see the answer, and what it rested on
    #[command(
        after_help = "Example:\n  citewell audit --document finance/budget.xlsx --since 2026-01-01 --csv > audit.csv"
    )]
    Audit(audit::Audit),
    /// Report what is wrong with the documents, or how much Citewell is used
    #[command(subcommand)]
    Report(report::Report),
    /// Take back every room answer that rests on a document
    #[command(after_help = "Example:\n  citewell recall --document finance/budget.xlsx --dry-run")]
    Recall(recall::Recall),
    /// Keep, change and remove the answers that experts vouch for
    #[command(subcommand)]
    Verified(verified::VerifiedCommand),
    /// Print a new token for a source that has `push = true`, and end its last one
    PushToken { source: String },
    /// Erase one person's questions and feedback
    #[command(after_help = "Example:\n  citewell erase --user kim@example.com")]
    Erase {
        /// An object id or a user principal name
        #[arg(long)]
        user: String,
    },
    /// Print a link that signs you in to the console
    Console,
    /// Write the app package to upload to Teams
    #[command(after_help = "Example:\n  citewell package --only agent --plugin api --out agent.zip")]
    Package(package::Package),
    /// Check the set-up, and say how to fix each fault
    #[command(
        after_help = "Examples:\n  citewell doctor\n  citewell doctor --live kim@example.com --report trial.json"
    )]
    Doctor(doctor::Doctor),
    /// Manage the local models
    #[command(subcommand)]
    Models(models::Models),
    /// Write a consistent copy of the database, also while serving
    Backup { file: PathBuf },
    /// Copy the database in state_dir to the PostgreSQL server under [cluster]
    Migrate,
    /// Print completions for a shell
    #[command(
        after_help = "Example:\n  citewell completions bash > ~/.local/share/bash-completion/completions/citewell"
    )]
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    #[command(name = citewell_extract::Workers::COMMAND, hide = true)]
    ReadFiles,
}

/// Exits with 0 on success, 1 on failure, and 2 on bad usage or configuration.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let is_service = matches!(cli.command, Command::Serve);
    let result = match cli.command {
        Command::ReadFiles => citewell_extract::serve_requests().map_err(Into::into),
        _ => logging::start(is_service).and_then(|()| block_on(cli.run())),
    };
    let Err(error) = result else { return ExitCode::SUCCESS };
    if error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    eprintln!("error: {error:#}");
    ExitCode::from(if error.is::<ConfigError>() { 2 } else { 1 })
}

fn block_on(work: impl Future<Output = Result<()>>) -> Result<()> {
    // Models, searches and readers have threads of their own. What is left is light, and costs least on few threads.
    let cores = citewell_models::cores();
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    let runtime = runtime
        .worker_threads(cores.div_ceil(4))
        .max_blocking_threads(cores * 4 + 4)
        .enable_all()
        .build()?;
    let result = runtime.block_on(Box::pin(work));
    // A scan of a share that hangs must not keep the process alive.
    runtime.shutdown_timeout(Duration::from_millis(500));
    result
}

impl Cli {
    async fn run(self) -> Result<()> {
        let config = || Config::load(&self.config);
        let app = async || -> Result<AppState> { AppState::open(config()?, None).await };
        match self.command {
            Command::Demo(options) => demo::run(options).await,
            Command::Init(init) => init.run(&self.config),
            Command::Serve => server::serve(config()?).await,
            Command::Index(index) => index.run(config()?).await,
            Command::Ask(ask) => ask.run(config()?).await,
            Command::Inspect(inspect) => inspect.run().await,
            Command::Labels => labels::run(&app().await?.library).await,
            Command::Eval(eval) => eval.run(config()?).await,
            Command::Explain(explain) => async { explain.run(&app().await?).await }.await.map_err(while_serving),
            Command::Audit(audit) => audit.run(&app().await?).await,
            Command::Report(report) => report.run(config()?).await,
            Command::Recall(recall) => recall.run(config()?).await,
            Command::Verified(verified) => verified.run(&app().await?).await,
            Command::Erase { user } => state::erase(config()?, &user).await,
            Command::PushToken { source } => state::push_token(&config()?, &source).await,
            Command::Console => state::console(&config()?).await,
            Command::Package(package) => package.run(&config()?),
            Command::Doctor(doctor) => async { doctor.run(config()?).await }.await.map_err(while_serving),
            Command::Models(models) => {
                let has_config = self.config.exists() || self.config.as_os_str() != "citewell.toml";
                models.run(has_config.then(config).transpose()?).await
            }
            Command::Backup { file } => state::backup(&config()?, &file).await,
            Command::Migrate => state::migrate(&config()?).await,
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "citewell", &mut script);
                Ok(io::Write::write_all(&mut io::stdout(), &script)?)
            }
            Command::ReadFiles => Ok(()),
        }
    }
}

/// Adds to a configuration error that a running `serve` keeps its last good configuration.
fn while_serving(error: anyhow::Error) -> anyhow::Error {
    match error.downcast() {
        Ok(ConfigError(problem)) => ConfigError(format!(
            "{}\nIf `citewell serve` is running, its last good configuration stays in force.",
            problem.trim_end()
        ))
        .into(),
        Err(other) => other,
    }
}

/// A file that the command line names.
fn read(file: &std::path::Path) -> Result<Vec<u8>, ConfigError> {
    std::fs::read(file).map_err(|error| ConfigError(format!("can't read {}: {error}", file.display())))
}
