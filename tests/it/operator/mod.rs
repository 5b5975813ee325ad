//! Setting Citewell up and looking after it.

mod audit;
mod audit_feed;
mod commands;
mod console;
mod console_truth;
pub mod credentials;
mod demo;
mod live;
mod migration;
mod reload;
mod roles;
