//! Whether text can be told from what is behind it.

/// Colours that differ by no more than this in red, green and blue can't be told apart on a page.
const ALIKE: u8 = 32;

#[derive(Clone, Copy, PartialEq)]
pub struct Colour(pub [u8; 3]);

impl Colour {
    pub const BLACK: Self = Self([0; 3]);
    pub const WHITE: Self = Self([255; 3]);

    pub fn is_like(self, other: Self) -> bool {
        self.0
            .iter()
            .zip(other.0)
            .all(|(own, other)| own.abs_diff(other) <= ALIKE)
    }
}
