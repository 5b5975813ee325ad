//! Where documents come from.

mod folders;
mod pages;
mod push;
mod scans;
mod selected_sites;
mod sharepoint;
