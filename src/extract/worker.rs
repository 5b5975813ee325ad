//! Files are read in child processes, so that a hang, a crash or a huge allocation costs that one file.
//!
//! The parent writes a line of JSON with the name and the length, then the bytes. The child replies with a line of JSON.

use std::{
    io::{self, BufRead, Read, Write},
    path::PathBuf,
    process::{ExitStatus, Stdio},
};

use anyhow::{Context, Result, bail};
use parking_lot::Mutex;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::{Child, ChildStdin, ChildStdout, Command},
    sync::Semaphore,
};

use super::{Extraction, damaged, extract, limits};
use crate::document::{Hold, Reason};

/// A pool of processes, started as they are needed.
pub struct Workers {
    idle: Mutex<Vec<Worker>>,
    permits: Semaphore,
}

/// That says nothing about the file, which should be read again.
#[derive(Debug, thiserror::Error)]
#[error("the system ended the process that was reading it, perhaps for lack of memory")]
pub struct Killed;

struct Worker {
    process: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

impl Workers {
    /// The hidden command that runs [`serve_requests`].
    pub const COMMAND: &str = "read-files";

    pub fn new(at_most: usize) -> Self {
        Self {
            idle: Mutex::default(),
            permits: Semaphore::new(at_most),
        }
    }

    /// Frees the memory of those that have nothing to do.
    pub fn stop_idle(&self) {
        self.idle.lock().clear();
    }

    /// What is wrong with the file is part of the result. An error is an error of the machine.
    pub async fn extract(&self, name: &str, bytes: &[u8]) -> Result<Extraction> {
        let _permit = self.permits.acquire().await?;
        let idle = self.idle.lock().pop();
        let mut worker = idle
            .map_or_else(Worker::start, Ok)
            .context("can't start a process to read files")?;
        let hold = match tokio::time::timeout(limits::TIME, worker.ask(name, bytes)).await {
            Ok(Ok(extraction)) => {
                self.idle.lock().push(worker);
                return Ok(extraction);
            }
            Ok(Err(_)) => {
                drop(worker.requests);
                cause_of_death(worker.process.wait().await?)?
            }
            Err(_) => Reason::TooLarge.because(format!("reading it takes over {} seconds", limits::TIME.as_secs())),
        };
        Ok(Extraction::held(name, hold))
    }
}

impl Worker {
    fn start() -> io::Result<Self> {
        // On Linux this still works after an upgrade has replaced the file.
        let program = if cfg!(target_os = "linux") {
            PathBuf::from("/proc/self/exe")
        } else {
            std::env::current_exe()?
        };
        let mut command = Command::new(program);
        // No secrets go in, and no panic message, which may quote the document, comes out.
        command
            .arg(Workers::COMMAND)
            .env_clear()
            .env("RAYON_NUM_THREADS", "1")
            .stderr(Stdio::null());
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .kill_on_drop(true)
            .spawn()?;
        let (requests, replies) = process
            .stdin
            .take()
            .zip(process.stdout.take())
            .ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self {
            process,
            requests,
            replies: BufReader::new(replies),
        })
    }

    async fn ask(&mut self, name: &str, bytes: &[u8]) -> io::Result<Extraction> {
        self.requests
            .write_all(format!("{}\n", serde_json::json!([name, bytes.len()])).as_bytes())
            .await?;
        self.requests.write_all(bytes).await?;
        let mut reply = Vec::new();
        self.replies.read_until(b'\n', &mut reply).await?;
        Ok(serde_json::from_slice(&reply)?)
    }
}

fn cause_of_death(status: ExitStatus) -> Result<Hold> {
    #[cfg(unix)]
    match std::os::unix::process::ExitStatusExt::signal(&status) {
        // Rust aborts when it runs out of memory or stack.
        Some(6) => {
            return Ok(limits::exceeded(
                "the memory that it takes to read",
                limits::MEMORY_BYTES,
            ));
        }
        Some(1 | 2 | 9 | 15) => bail!(Killed),
        _ => {}
    }
    Ok(damaged("its reader crashed, so it is probably damaged"))
}

/// The child's side: answers requests until the parent goes away.
pub fn serve_requests() -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        let (_, allowed) = rlimit::Resource::AS.get()?;
        rlimit::Resource::AS.set(limits::MEMORY_BYTES.min(allowed), allowed)?;
        rlimit::Resource::CORE.set(0, 0)?;
    }
    let mut requests = io::stdin().lock();
    let mut replies = io::BufWriter::new(io::stdout().lock());
    loop {
        let mut head = String::new();
        if requests.read_line(&mut head)? == 0 {
            return Ok(());
        }
        let (name, length): (String, usize) = serde_json::from_str(&head)?;
        let mut bytes = vec![0; length];
        requests.read_exact(&mut bytes)?;
        serde_json::to_writer(&mut replies, &extract(&name, &bytes))?;
        replies.write_all(b"\n")?;
        replies.flush()?;
    }
}
