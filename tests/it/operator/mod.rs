//! Setting Citewell up and looking after it.

mod alerts;
mod audit;
mod audit_feed;
mod commands;
mod console;
mod console_forms;
mod console_truth;
mod content;
pub mod credentials;
mod demo;
mod live;
mod migration;
mod reload;
mod roles;
mod usage;
