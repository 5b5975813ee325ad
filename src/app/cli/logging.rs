//! The log, on standard error: JSON lines from `serve`, and plain warnings from the other commands.

use anyhow::Result;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::{filter::Targets, fmt, prelude::*};

use crate::config::from_environment;

pub fn start(is_service: bool) -> Result<()> {
    let level = from_environment("CITEWELL_LOG")?.unwrap_or(if is_service {
        LevelFilter::INFO
    } else {
        LevelFilter::WARN
    });
    // Only Citewell's own events, since libraries log queries and request bodies.
    let log = tracing_subscriber::registry().with(Targets::new().with_target("citewell", level));
    let lines = fmt::layer().with_writer(std::io::stderr).with_target(false);
    if is_service {
        log.with(lines.json().flatten_event(true).with_span_list(false))
            .try_init()?
    } else {
        log.with(lines.without_time()).try_init()?
    }
    // A panic's message may quote the text that caused it.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(
            at = panic.location().map(ToString::to_string),
            "a bug was hit: please report it"
        )
    }));
    Ok(())
}
