//! PDF. A library lays each page out as Markdown, which is then read like any other.

mod blackout;
mod form;
mod geometry;
mod grid;
mod hyphens;
mod page_breaks;
mod paint;
mod properties;
pub mod render;
mod unseen;

use std::collections::HashSet;

use citewell_core::{
    document::{Format, Hold},
    text::word_count,
};
use itertools::Itertools;
use pdf_inspector::{MarkdownOptions, PageMarkdown, TextItem};
use pulldown_cmark::{Event, Options, Parser};

use self::blackout::Blackout;
use crate::{Outline, damaged, web::markdown};

const WORDS_OF_A_STAMP: usize = 12;

pub fn read(bytes: &[u8], outline: &mut Outline) -> Result<(), Hold> {
    outline.format = Format::Pdf;
    let pdf = properties::read(bytes, outline)?;
    let mut pages = page_texts(bytes, &pdf, outline)?;
    page_breaks::remove_running_lines(&mut pages);
    page_breaks::continue_tables(&mut pages);
    for (number, page) in (1..).zip(&pages) {
        outline.page = Some(number);
        let page = literal(page);
        // The library's own tags mark underlining and the like. Any other is the document's text.
        let events = Parser::new_ext(&page, Options::ENABLE_TABLES).map(|event| match event {
            Event::InlineHtml(tag) if ["u", "s", "sup", "sub", "br"].contains(&tag.trim_matches(['<', '/', '>'])) => {
                Event::InlineHtml(tag)
            }
            Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
            event => event,
        });
        markdown::write(events, outline)?;
    }
    Ok(())
}

fn page_texts(bytes: &[u8], pdf: &lopdf::Document, outline: &mut Outline) -> Result<Vec<String>, Hold> {
    let pages = pdf_inspector::extract_pages_markdown_mem(bytes, None)
        .map_err(damaged)?
        .pages;
    let (items, turned) = pdf_inspector::extract_text_with_positions_and_rotations_mem(bytes).map_err(damaged)?;
    let last_words = items.iter().filter_map(|item| item.text.split_whitespace().next_back());
    let mut line_ends: HashSet<_> = last_words
        .filter(|word| word.len() > 1 && word.ends_with('-'))
        .map(String::from)
        .collect();
    let mut items = items.into_iter().into_group_map_by(|item| item.page);
    let ids = pdf.get_pages();
    let is = |page: &PageMarkdown, reason: &str| page.ocr_reason.as_deref() == Some(reason);
    // A scan that has been through OCR shows what its invisible text says.
    let recognised = pages
        .iter()
        .filter(|page| is(page, pdf_inspector::OCR_REASON_INVISIBLE_TEXT_LAYER));
    let recognised = recognised
        .map(|page| (page.page, vec![[0.0, 0.0, 14_400.0, 14_400.0]]))
        .collect_vec();
    let layers = if recognised.is_empty() {
        vec![]
    } else {
        pdf_inspector::extract_text_in_regions_mem(bytes, &recognised).map_err(damaged)?
    };
    let mut needs_ocr = Vec::new();
    let text = |page: PageMarkdown| {
        let number = page.page + 1;
        let id = ids.get(&(page.page + 1)).copied();
        let blackout = id.map_or_else(Blackout::default, |id| Blackout::of_page(pdf, id, turned.get(&number)));
        needs_ocr.push(page.ocr_reason.is_some() || blackout.paint.has_picture);
        if let Some(layer) = layers.iter().find(|layer| layer.page == page.page) {
            // This text comes without positions, so there is no telling which of it a bar covers.
            return layer
                .regions
                .iter()
                .filter(|_| !blackout.marks_a_scan())
                .map(|region| &region.text)
                .join("\n");
        }
        let items: Vec<TextItem> = items.remove(&number).unwrap_or_default();
        let (unseen, mut seen) = unseen::separate(items, pdf, id, turned.contains_key(&number));
        let is_masked = blackout.mask(&mut seen);
        let has_fields = id.is_some_and(|id| form::fill(&mut seen, pdf, id));
        // The library drops a page with a full-page picture as a scan, though its text may be real, as on a cover.
        let is_pictorial =
            is(&page, pdf_inspector::OCR_REASON_SCANNED) || is(&page, pdf_inspector::OCR_REASON_VECTOR_TEXT);
        // Laying out the items again is the last resort, since it knows nothing of a table's rules.
        let is_usable = !is_pictorial && !is_masked && !has_fields && !page.markdown.trim().is_empty();
        match unseen::cut_out(page.markdown, &unseen).filter(|_| is_usable) {
            Some(kept) => grid::split_merged_rows(kept, &blackout.paint.rules, &seen),
            None => pdf_inspector::to_markdown_from_items(seen, MarkdownOptions::default()),
        }
    };
    let mut texts = pages.into_iter().map(text).collect_vec();
    for ((number, text), needs_ocr) in (1..).zip(&mut texts).zip(needs_ocr) {
        // A scanner may stamp a few words of real text on its picture.
        if !needs_ocr || word_count(text) > WORDS_OF_A_STAMP {
            continue;
        }
        outline.page = Some(number);
        match outline.recognised.remove(&number) {
            Some(recognised) if word_count(&recognised) > word_count(text) => {
                line_ends.extend(
                    recognised
                        .split_whitespace()
                        .filter(|word| word.len() > 1 && word.ends_with('-'))
                        .map(String::from),
                );
                *text = recognised;
                outline.scans.recognised.push(number);
            }
            tried => {
                outline.scans.waiting.extend(tried.is_none().then_some(number));
                if word_count(text) == 0 {
                    outline.skip("a scan or picture");
                }
            }
        }
    }
    hyphens::join(&mut texts, &line_ends);
    Ok(texts)
}

/// Spells out ligatures, and escapes what only looks like Markdown, such as `5*3*2`.
fn literal(page: &str) -> String {
    let mut literal = String::with_capacity(page.len());
    let mut in_code = false;
    for line in page.lines() {
        in_code ^= line.starts_with("```");
        // The library takes a sentence that stands alone for a heading.
        let is_sentence = line.trim_end().ends_with('.') && line.split(' ').count() > 3 && !in_code;
        let line = if is_sentence {
            line.trim_start_matches('#')
        } else {
            line
        };
        for (before, c, after) in [' '].into_iter().chain(line.chars()).chain([' ']).tuple_windows() {
            match c {
                'ﬀ'..='ﬆ' => literal.extend(unicode_normalization::UnicodeNormalization::nfkc(c)),
                '*' if !in_code && before.is_alphanumeric() && after.is_alphanumeric() => literal.push_str("\\*"),
                '_' | '\\' if !in_code && after != '|' => literal.extend(['\\', c]),
                _ => literal.push(c),
            }
        }
        literal.push('\n');
    }
    literal
}
