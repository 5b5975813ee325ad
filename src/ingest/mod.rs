//! Keeps the store and the index in step with the sources.

mod commit;
mod dropped;
mod embedding;
mod indexer;
mod lock;
mod placement;
mod read;
mod scans;
mod source_tasks;
mod sync;
mod writer;

pub use self::{
    dropped::{DroppedFileReader, OwnFiles},
    indexer::{Indexer, Reach, Report},
    lock::StateLock,
};
