//! A cell's text as a number, such as `$1,200.50`, `(300)`, `1.234,5 kg` or `12%`.

const CURRENCY_SIGNS: [char; 5] = ['$', '€', '£', '¥', '₹'];
/// Each code or name, with the sign that stands for it.
const CURRENCY_CODES: [(&str, &str); 7] = [
    ("USD", "$"),
    ("dollar", "$"),
    ("dollars", "$"),
    ("EUR", "€"),
    ("euro", "€"),
    ("euros", "€"),
    ("GBP", "£"),
];
const LONGEST_UNIT: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DecimalMark {
    Point,
    Comma,
}

/// A number as it is written. Its value may depend on the decimal mark.
pub struct Written<'a> {
    digits: &'a str,
    /// Negative for a negative number, and a thousand for `50k`.
    factor: f64,
    pub unit: String,
}

impl<'a> Written<'a> {
    pub fn of(text: &'a str) -> Option<Self> {
        let start = text.find(|c: char| c.is_ascii_digit())?;
        let start = start - usize::from(text.get(..start)?.ends_with('.'));
        let (before, rest) = text.split_at_checked(start)?;
        let is_in_digits = |c: char| c.is_ascii_digit() || matches!(c, '.' | ',' | ' ' | '\'');
        let digits = rest.split(|c| !is_in_digits(c)).next()?.trim_end();
        let after = rest.get(digits.len()..)?;

        let is_sign = |c: char| matches!(c, '-' | '−' | '+' | '(' | ')' | ' ');
        // In `100,-` the dash stands for no cents.
        let has_trailing_minus = after.ends_with('-') && !digits.ends_with([',', '.']);
        let is_negative = before.contains(['-', '−', '(']) || has_trailing_minus;
        let prefix = before.trim_matches(is_sign);
        let suffix = after.trim_matches(is_sign);
        // `INV-1042` and `00123` are codes.
        let is_code = (before.ends_with('-') && prefix.contains(char::is_alphabetic))
            || matches!(digits.as_bytes(), [b'0', b'0'..=b'9', ..]);
        if is_code || !(prefix.is_empty() || is_currency(prefix)) {
            return None;
        }
        let (scale, suffix) = match suffix.to_lowercase().as_str() {
            "k" => (1e3, ""),
            "m" | "mm" if !prefix.is_empty() => (1e6, ""),
            "b" if !prefix.is_empty() => (1e9, ""),
            "million" | "mn" | "mio" => (1e6, ""),
            "billion" | "bn" => (1e9, ""),
            other if other.starts_with("e+") || other.starts_with("e-") => (format!("1{other}").parse().ok()?, ""),
            _ => (1.0, suffix),
        };
        let is_unit = |c: char| c.is_alphabetic() || matches!(c, '%' | '/' | '°' | '²') || CURRENCY_SIGNS.contains(&c);
        if suffix.chars().count() > LONGEST_UNIT || !suffix.chars().all(is_unit) {
            return None;
        }
        let unit = match (prefix, suffix) {
            (only, "") | ("", only) => standard_unit(only),
            // `$100 CAD`.
            _ if is_currency(suffix) => standard_unit(suffix),
            _ => format!("{}{suffix}", standard_unit(prefix)),
        };
        Some(Self {
            digits,
            factor: if is_negative { -scale } else { scale },
            unit,
        })
    }

    /// The value, and how many decimals it is written with.
    pub fn read(&self, mark: DecimalMark) -> Option<(f64, usize)> {
        let (decimal, thousands) = match mark {
            DecimalMark::Point => ('.', ','),
            DecimalMark::Comma => (',', '.'),
        };
        let (whole, fraction) = self.digits.split_once(decimal).unwrap_or((self.digits, ""));
        let groups: Vec<_> = whole.split([thousands, ' ', '\'']).collect();
        // In India only the last group has three digits.
        let is_grouped = match groups.as_slice() {
            [first, middle @ .., last] => {
                (1..=3).contains(&first.len())
                    && *first != "0"
                    && middle.iter().all(|group| (2..=3).contains(&group.len()))
                    && last.len() == 3
            }
            _ => true,
        };
        let value: f64 = format!("0{}.{fraction}0", groups.concat()).parse().ok()?;
        (is_grouped && value.is_finite()).then_some((value * self.factor, fraction.len()))
    }

    /// The mark that it must have, if only one gives a number.
    pub fn evident_mark(&self) -> Option<DecimalMark> {
        match (self.read(DecimalMark::Point), self.read(DecimalMark::Comma)) {
            (Some(_), None) => Some(DecimalMark::Point),
            (None, Some(_)) => Some(DecimalMark::Comma),
            _ => None,
        }
    }

    /// With any separators.
    pub fn digits(&self) -> &str {
        self.digits
    }
}

fn is_currency(unit: &str) -> bool {
    let letters = unit.trim_matches(CURRENCY_SIGNS);
    let has_sign = letters.len() < unit.len();
    let is_code = [
        "USD", "EUR", "GBP", "CHF", "JPY", "CAD", "AUD", "INR", "CNY", "SEK", "NOK", "DKK", "PLN",
    ];
    is_code.contains(&letters) || (has_sign && letters.len() <= 2)
}

/// "Day" and "days" are one unit, and so are `€` and `EUR`.
pub fn standard_unit(written: &str) -> String {
    let sign = CURRENCY_CODES
        .iter()
        .find(|(code, _)| code.eq_ignore_ascii_case(written));
    match sign {
        Some((_, sign)) => (*sign).to_owned(),
        None if ["hour", "day", "week", "month", "year", "lb"].contains(&written) => format!("{written}s"),
        None => written.to_owned(),
    }
}
