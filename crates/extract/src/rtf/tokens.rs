//! The syntax of RTF.

#[derive(Debug, PartialEq)]
pub enum Token<'a> {
    Open,
    Close,
    /// A control word or symbol, with its number if it has one.
    Control(&'a [u8], Option<i32>),
    /// Of text, in the code page of the font.
    Byte(u8),
}

pub struct Tokens<'a>(pub &'a [u8]);

impl<'a> Tokens<'a> {
    fn take(&mut self, count: usize) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(count.min(self.0.len()));
        self.0 = rest;
        taken
    }

    fn take_while(&mut self, is_wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        self.take(self.0.iter().take_while(|byte| is_wanted(byte)).count())
    }

    /// What follows a backslash.
    fn control(&mut self) -> Option<Token<'a>> {
        let word = self.take_while(u8::is_ascii_alphabetic);
        if word.is_empty() {
            return Some(match self.take(1) {
                b"'" => Token::Byte(
                    hex::decode(self.take(2))
                        .ok()
                        .and_then(|bytes| bytes.first().copied())
                        .unwrap_or(b'?'),
                ),
                [byte @ (b'\\' | b'{' | b'}')] => Token::Byte(*byte),
                b"\n" | b"\r" => Token::Control(b"par", None),
                b"" => return None,
                symbol => Token::Control(symbol, None),
            });
        }
        let sign = usize::from(matches!(self.0, [b'-', b'0'..=b'9', ..]));
        let digits = self
            .0
            .iter()
            .skip(sign)
            .take_while(|byte| byte.is_ascii_digit())
            .count();
        let number = str::from_utf8(self.take(sign + digits))
            .ok()
            .and_then(|digits| digits.parse().ok());
        self.take(usize::from(self.0.starts_with(b" ")));
        // Binary data may have braces of its own.
        if word == b"bin" {
            self.take(number.and_then(|count: i32| count.try_into().ok()).unwrap_or(0));
        }
        Some(Token::Control(word, number))
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        self.take_while(|byte| matches!(byte, b'\r' | b'\n' | 0));
        match *self.take(1).first()? {
            b'{' => Some(Token::Open),
            b'}' => Some(Token::Close),
            b'\\' => self.control(),
            byte => Some(Token::Byte(byte)),
        }
    }
}
