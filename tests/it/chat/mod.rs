//! The bot in Teams.

mod auth;
mod conversation;
mod delivery;
pub mod experts;
mod identity;
mod recall;
mod rooms;
