//! The plain data that all of Citewell shares, and the decision of who may read what. It does no input or output.

pub mod access;
pub mod document;
pub mod id;
pub mod label;
pub mod table;
pub mod text;
pub mod version;
