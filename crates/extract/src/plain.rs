//! Plain text, where only line ends show the structure.

use citewell_core::document::Kind;

use crate::Outline;

/// A shorter line was ended by its writer, not by wrapping.
const WRAPPED_BYTES: usize = 45;

pub fn read(text: &str, outline: &mut Outline) {
    let mut kind = Kind::Paragraph;
    let mut block = String::new();
    let mut wrapped = false;
    for line in text.lines().map(str::trim) {
        let item = Kind::of_typed_item(line);
        if line.is_empty() || item.is_some() || !(wrapped || line.starts_with(char::is_lowercase)) {
            outline.block(kind, &std::mem::take(&mut block));
            kind = item.map_or(Kind::Paragraph, |(kind, _)| kind);
        }
        block.extend([item.map_or(line, |(_, text)| text), " "]);
        wrapped = line.len() >= WRAPPED_BYTES;
    }
    outline.block(kind, &block);
}
