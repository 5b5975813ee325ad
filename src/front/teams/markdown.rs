//! Makes any text safe to put in a Markdown message: it shows as written, and does nothing.

use citewell_core::text;

use crate::answer::without_markers;

/// For fields that Teams shows as they are, such as a citation's name.
pub fn plain(text: &str) -> String {
    without_markers(&text::tidy(text))
}

pub fn escape(text: &str) -> String {
    let text = plain(text);
    // At the start of a line, `#`, `-`, `+` or a number such as `1.` would begin a heading or a list.
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let mut escaped = String::with_capacity(text.len() + 16);
    for (offset, c) in text.char_indices() {
        match c {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '~' => escaped.push_str("&#126;"),
            '|' => escaped.push_str("&#124;"),
            '\\' | '`' | '*' | '_' | '[' | ']' => escaped.extend(['\\', c]),
            '#' | '-' | '+' if offset == 0 => escaped.extend(['\\', c]),
            '.' | ')' if offset == digits && digits > 0 => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    use super::*;

    proptest! {
            #[test]
            fn escaped_text_renders_as_itself(text in r"([\[\]()!*_`~|<>&#\\\-+=.:; \n\t1a]|<at>|http|\u{202e}){1,24}") {
    let escaped = escape(&text);
    let mut shown = String::new();
                for event in Parser::new_ext(&escaped, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
                    match event {
                        Event::Text(piece) => shown.push_str(&piece),
                        Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph) => {}
                        other => prop_assert!(false, "{other:?}"),
                    }
                }
                prop_assert_eq!(shown, plain(&text));
            }
        }
}
