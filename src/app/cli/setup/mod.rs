//! The commands that set Citewell up.

pub mod doctor;
pub mod init;
pub mod models;
pub mod package;
