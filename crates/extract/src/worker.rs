//! Files are read in child processes, so that a hang, a crash or a huge allocation costs that one file.
//!
//! The parent writes a line of JSON with the job and the length, then the bytes. The child replies with a line of JSON.

use std::{
    io::{self, BufRead, Read, Write},
    path::PathBuf,
    process::{ExitStatus, Stdio},
};

use anyhow::{Context, Result};
use citewell_core::document::{Hold, Reason};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::{Child, ChildStdin, ChildStdout, Command},
    sync::Semaphore,
};

use crate::{Extraction, Recognised, Tesseract, damaged, extract_with, limits};

/// A pool of processes, started as they are needed.
pub struct Workers {
    idle: Mutex<Vec<Worker>>,
    permits: Semaphore,
}

/// An error of the machine. What is wrong with a file is part of its [`Extraction`].
#[derive(Debug, thiserror::Error)]
pub enum WorkerError {
    /// The file may be sound, and should be read again.
    #[error("the system ended the process that was reading it, perhaps for lack of memory")]
    Killed,
    #[error(transparent)]
    Failed(#[from] anyhow::Error),
}

#[derive(Serialize, Deserialize)]
enum Job {
    Extract { name: String, recognised: Recognised },
    Recognise { page: u32, tesseract: Tesseract },
}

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

    /// Stops the idle child processes, to free their memory.
    pub fn stop_idle(&self) {
        self.idle.lock().clear();
    }

    pub async fn extract(&self, name: &str, bytes: &[u8]) -> Result<Extraction, WorkerError> {
        self.extract_with(name, bytes, Recognised::new()).await
    }

    /// Takes the text of scanned pages from `recognised`.
    pub async fn extract_with(
        &self,
        name: &str,
        bytes: &[u8],
        recognised: Recognised,
    ) -> Result<Extraction, WorkerError> {
        let job = Job::Extract {
            name: name.to_owned(),
            recognised,
        };
        Ok(self
            .run(&job, bytes)
            .await?
            .unwrap_or_else(|hold| Extraction::held(name, hold)))
    }

    /// The text of one page of a PDF. It is empty if the page has none, or is past a limit.
    pub async fn recognise(&self, bytes: &[u8], page: u32, tesseract: &Tesseract) -> Result<String> {
        let job = Job::Recognise {
            page,
            tesseract: tesseract.clone(),
        };
        let reply: Result<String, String> = self.run(&job, bytes).await?.unwrap_or(Ok(String::new()));
        reply.map_err(anyhow::Error::msg)
    }

    async fn run<T: DeserializeOwned>(&self, job: &Job, bytes: &[u8]) -> Result<Result<T, Hold>, WorkerError> {
        let _permit = self.permits.acquire().await.context("the workers have stopped")?;
        let idle = self.idle.lock().pop();
        let mut worker = idle
            .map_or_else(Worker::start, Ok)
            .context("can't start a process to read files")?;
        let hold = match tokio::time::timeout(limits::TIME, worker.ask(job, bytes)).await {
            Ok(Ok(reply)) => {
                self.idle.lock().push(worker);
                return Ok(Ok(reply));
            }
            Ok(Err(_)) => {
                drop(worker.requests);
                cause_of_death(worker.process.wait().await.context("can't tell why a worker ended")?)?
            }
            Err(_) => Reason::TooLarge.because(format!("reading it takes over {} seconds", limits::TIME.as_secs())),
        };
        Ok(Err(hold))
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

    async fn ask<T: DeserializeOwned>(&mut self, job: &Job, bytes: &[u8]) -> io::Result<T> {
        self.requests
            .write_all(format!("{}\n", serde_json::to_string(&(job, bytes.len()))?).as_bytes())
            .await?;
        self.requests.write_all(bytes).await?;
        let mut reply = Vec::new();
        self.replies.read_until(b'\n', &mut reply).await?;
        Ok(serde_json::from_slice(&reply)?)
    }
}

fn cause_of_death(status: ExitStatus) -> Result<Hold, WorkerError> {
    #[cfg(unix)]
    match std::os::unix::process::ExitStatusExt::signal(&status) {
        // Rust aborts when it runs out of memory or stack.
        Some(6) => {
            return Ok(limits::exceeded(
                "the memory that it takes to read",
                limits::MEMORY_BYTES,
            ));
        }
        Some(1 | 2 | 9 | 15) => return Err(WorkerError::Killed),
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
    // The lowest priority, so that questions come first. Tesseract inherits it. Failing to set it costs only speed.
    thread_priority::set_current_thread_priority(thread_priority::ThreadPriority::Min).ok();
    let mut requests = io::stdin().lock();
    let mut replies = io::BufWriter::new(io::stdout().lock());
    loop {
        let mut head = String::new();
        if requests.read_line(&mut head)? == 0 {
            return Ok(());
        }
        let (job, length): (Job, usize) = serde_json::from_str(&head)?;
        let mut bytes = vec![0; length];
        requests.read_exact(&mut bytes)?;
        match job {
            Job::Extract { name, recognised } => {
                serde_json::to_writer(&mut replies, &extract_with(&name, &bytes, recognised))?
            }
            Job::Recognise { page, tesseract } => serde_json::to_writer(
                &mut replies,
                &tesseract.recognise(&bytes, page).map_err(|error| error.to_string()),
            )?,
        }
        replies.write_all(b"\n")?;
        replies.flush()?;
    }
}
