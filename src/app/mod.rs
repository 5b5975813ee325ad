//! What an operator runs: the commands, the server and the demo. It opens the store, and gives each part its share.

pub mod cli;
pub mod demo;
pub mod doctor;
pub mod eval;
pub mod package;
mod sample;
pub mod server;
mod state;

pub use self::state::AppState;
