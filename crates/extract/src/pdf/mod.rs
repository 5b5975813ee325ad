//! PDF.
//!
//! 1. `page` finds the words that a reader sees on each page, and `running` takes out its header and footer.
//! 2. `tags` groups them into regions as the file's structure tree says. Where there is no sound tree, `layout` does.
//! 3. `paragraphs` and `headings` say what each region's lines are, and `write` puts them in the outline.

mod headings;
mod hyphens;
mod layout;
mod line;
mod markers;
mod objects;
mod page;
mod paragraphs;
mod properties;
mod region;
pub mod render;
mod running;
mod tables;
mod tags;
mod tally;
mod write;

use citewell_core::{
    document::{Format, Hold},
    text::word_count,
};
use hayro::{
    hayro_interpret::InterpreterCache,
    hayro_syntax::{LoadPdfError, Pdf},
};

use self::{page::Page, paragraphs::Block};
use crate::{Outline, damaged, limits, password_protected};

/// A scanner may stamp a few words of real text on its picture.
const WORDS_OF_A_STAMP: usize = 12;

pub fn read(bytes: &[u8], outline: &mut Outline) -> Result<(), Hold> {
    outline.format = Format::Pdf;
    let pdf = Pdf::new(bytes.to_vec()).map_err(|error| match error {
        LoadPdfError::Decryption(_) => password_protected(),
        LoadPdfError::Invalid => damaged("it is not a whole PDF file"),
    })?;
    properties::read(&pdf, bytes, outline)?;
    let mut pages = pages_of(&pdf)?;
    let recognised = recognise(&mut pages, outline);
    let running = running::remove(&mut pages);
    let regions = tags::regions(&pdf, pages);
    let mut blocks = paragraphs::blocks(regions);
    headings::find(&mut blocks);
    blocks.extend(recognised);
    blocks.sort_by_key(Block::page);
    tables::join_across_pages(&mut blocks);
    write::write(blocks, &running, outline);
    Ok(())
}

fn pages_of(pdf: &Pdf) -> Result<Vec<Page>, Hold> {
    let cache = InterpreterCache::new();
    let mut pages = Vec::new();
    let mut bytes = 0;
    for (number, page) in (1..).zip(pdf.pages().iter()) {
        let page = Page::read(page, number, &cache);
        bytes += page.words.iter().map(|word| word.text.len() as u64).sum::<u64>();
        if bytes > limits::TEXT_BYTES {
            return Err(limits::exceeded("its text", limits::TEXT_BYTES));
        }
        pages.push(page);
    }
    Ok(pages)
}

/// Gives what OCR has found for the pages that need it, and notes those that are still waiting.
fn recognise(pages: &mut [Page], outline: &mut Outline) -> Vec<Block> {
    let mut blocks = Vec::new();
    for page in pages {
        let words = page.words.len();
        if !(page.has_undecodable_text || (page.has_picture && words <= WORDS_OF_A_STAMP)) {
            continue;
        }
        outline.page = Some(page.number);
        match outline.recognised.remove(&page.number) {
            Some(text) if word_count(&text) > words => {
                page.words.clear();
                blocks.extend(paragraphs::recognised(&text, page.number));
                outline.scans.recognised.push(page.number);
            }
            tried => {
                outline.scans.waiting.extend(tried.is_none().then_some(page.number));
                if page.has_undecodable_text {
                    outline.skip("text in a font that doesn't say which letters it has");
                } else if words == 0 {
                    outline.skip("a scan or picture");
                }
            }
        }
    }
    blocks
}
