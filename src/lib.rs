//! Citewell answers questions in Microsoft Teams and Copilot from an organisation's documents. Every answer cites its
//! sources, carries their sensitivity labels, and reaches only people who may read them.
//!
//! `docs/architecture.md` has the map. The library exists for the binary, its tests and its benchmarks, and has no
//! stable interface.

pub mod answer;
pub mod app;
pub mod chat;
pub mod config;
pub mod connector;
pub mod front;
pub mod health;
pub mod http;
pub mod ingest;
pub mod language_model;
pub mod library;
pub mod microsoft;
pub mod models;
pub mod purview;
pub mod store;
