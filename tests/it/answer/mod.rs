//! Questions and what they get.

mod answers;
mod llm;
mod models;
mod quality;
mod quotations;
mod requests;
mod topics;
mod verified;
mod versions;
