//! Questions and what they get.

mod answers;
mod follow_ups;
mod llm;
mod models;
mod quality;
mod quotations;
mod requests;
mod rows;
mod topics;
mod verified;
mod versions;
