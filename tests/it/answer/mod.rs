//! Questions and what they get.

mod answers;
mod calculations;
mod follow_ups;
mod llm;
mod models;
mod quality;
mod quotations;
mod reports;
mod requests;
mod rows;
mod topics;
mod verified;
mod versions;
