//! Looking after the database and the processes that share it.

pub mod console_tokens;
pub mod coordination;
pub mod copy;
pub mod erasure;
pub mod faults;
pub mod health;
pub mod llm_usage;
pub mod replicas;
pub mod retention;
pub mod settings;
