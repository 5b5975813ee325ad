//! The ways in: Teams, Copilot, the console, and the API for pushed documents.

pub mod cases;
pub mod console;
pub mod copilot;
pub mod gaps;
pub mod operator;
pub mod push;
pub mod teams;
pub mod usage;
pub mod web;
