//! The bot in Teams.

mod auth;
mod conversation;
mod delivery;
mod dropped;
pub mod experts;
mod help_channel;
mod identity;
mod recall;
mod rooms;
