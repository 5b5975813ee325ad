//! Fonts that show another sign than the character that they store.

/// The Symbol font, from 0x20 and from 0xA0. A space stands for a piece of a large bracket or an unused place.
const SYMBOL_LOW: &str =
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼";
const SYMBOL_HIGH: &str = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…  ↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑           〉∫";

/// What a character looks like in a font. Nothing for an ornament.
pub fn shown(font: &str, stored: u32) -> Option<char> {
    // Word moves these fonts' characters to a private range.
    let code = if (0xf000..0xf100).contains(&stored) {
        stored - 0xf000
    } else {
        stored
    } as usize;
    match (font.to_lowercase().as_str(), code) {
        (_, 0x20) => Some(' '),
        ("symbol", 0x21..0x7f) => SYMBOL_LOW.chars().nth(code - 0x20),
        ("symbol", 0xa0..0x100) => SYMBOL_HIGH.chars().nth(code - 0xa0),
        ("wingdings", 0xfc) | ("wingdings 2", 0x50) | ("webdings", 0x61) => Some('✓'),
        ("wingdings", 0xfb) | ("wingdings 2", 0x4f) | ("webdings", 0x72) => Some('✗'),
        ("wingdings", 0xfe) | ("wingdings 2", 0x52) => Some('☑'),
        ("wingdings", 0xfd | 0x78) | ("wingdings 2", 0x51 | 0x53 | 0x54) => Some('☒'),
        ("wingdings", 0xa8 | 0x6f..=0x72) | ("wingdings 2", 0xa3) => Some('☐'),
        ("wingdings", 0xe0 | 0xe8) => Some('→'),
        ("wingdings", 0xdf | 0xe7) => Some('←'),
        ("wingdings", 0xe1 | 0xe9) => Some('↑'),
        ("wingdings", 0xe2 | 0xea) => Some('↓'),
        ("wingdings", 0x43) => Some('👍'),
        ("wingdings", 0x44) => Some('👎'),
        ("wingdings", 0x28) => Some('☎'),
        ("wingdings", 0x4a) => Some('☺'),
        ("wingdings", 0x4c) => Some('☹'),
        ("symbol" | "wingdings" | "wingdings 2" | "wingdings 3" | "webdings", ..0x100) => None,
        _ => char::from_u32(stored),
    }
}

pub fn shown_text(font: Option<&str>, text: &str) -> String {
    match font.filter(|font| font.eq_ignore_ascii_case("symbol") || font.contains("dings")) {
        Some(font) => text.chars().filter_map(|stored| shown(font, stored.into())).collect(),
        None => text.to_owned(),
    }
}

/// For formats in which a symbol font applies only to characters in the private range.
pub fn with_private_signs(font: Option<&str>, text: &str) -> String {
    let sign = |c: char| {
        if ('\u{f000}'..='\u{f0ff}').contains(&c) {
            shown(font.unwrap_or("symbol"), c.into())
        } else {
            Some(c)
        }
    };
    text.chars().filter_map(sign).collect()
}

/// The sign of a bullet that says yes or no. Other bullets say nothing.
pub fn mark(font: Option<&str>, bullet: &str) -> Option<char> {
    shown_text(font, bullet)
        .chars()
        .next()
        .filter(|sign| "✓✔✅☑✗✘❌☒".contains(*sign))
}
