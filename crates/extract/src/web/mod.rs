//! Web pages and Markdown.

pub mod css;
pub mod export;
pub mod front_matter;
pub mod html;
pub mod markdown;
pub mod template_tags;
