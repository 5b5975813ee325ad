//! Citewell answers questions in Microsoft Teams and Copilot from an organisation's documents. Every answer cites its
//! sources, carries their sensitivity labels, and reaches only people who may read them.
//!
//! `docs/architecture.md` has the map. The library exists for the binary, its tests and its benchmarks, and has no
//! stable interface.

pub mod answer;
pub mod chat;
pub mod cli;
pub mod config;
pub mod connector;
pub mod console;
pub mod copilot;
pub mod demo;
pub mod doctor;
pub mod eval;
pub mod gaps;
pub mod http;
pub mod index;
pub mod ingest;
pub mod library;
pub mod microsoft;
pub mod operator;
pub mod package;
pub mod push;
pub mod server;
pub mod store;
pub mod teams;
pub mod verified;
pub mod web;
