//! Colours as Word writes them.

use roxmltree::Node;

pub use crate::colour::Colour;
use crate::xml;

impl Colour {
    /// Nothing for `auto`.
    pub fn from_hex(digits: &str) -> Option<Self> {
        hex::decode(digits).ok()?.try_into().ok().map(Self)
    }

    /// A `solid` pattern hides the fill with a colour of its own, which is black unless it is set.
    pub fn of_shading(shading: Node) -> Option<Self> {
        match xml::attribute(shading, "val") {
            Some("nil") => None,
            Some("solid") => Some(
                xml::attribute(shading, "color")
                    .and_then(Self::from_hex)
                    .unwrap_or(Self::BLACK),
            ),
            _ => Self::from_hex(xml::attribute(shading, "fill")?),
        }
    }

    pub fn of_highlight(name: &str) -> Option<Self> {
        Self::from_hex(match name {
            "black" => "000000",
            "white" => "FFFFFF",
            "red" => "FF0000",
            "green" => "00FF00",
            "blue" => "0000FF",
            "yellow" => "FFFF00",
            "cyan" => "00FFFF",
            "magenta" => "FF00FF",
            "darkRed" => "800000",
            "darkGreen" => "008000",
            "darkBlue" => "000080",
            "darkYellow" => "808000",
            "darkCyan" => "008080",
            "darkMagenta" => "800080",
            "darkGray" => "808080",
            "lightGray" => "C0C0C0",
            _ => return None,
        })
    }
}
