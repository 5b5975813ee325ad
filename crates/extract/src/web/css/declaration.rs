//! The properties that can hide text, and whether a value of one does.

use std::rc::Rc;

use cssparser::{
    ParseError, Parser, Token,
    color::{clamp_floor_256_f32, parse_hash_color, parse_named_color},
};

use crate::colour::Colour;

/// Moved this many pixels up or to the left, an element is off the screen.
const OFF_SCREEN: f32 = -900.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Property {
    Background,
    BackgroundImage,
    Clip,
    ClipPath,
    Colour,
    ContentVisibility,
    Decoration,
    Display,
    FontSize,
    Height,
    Left,
    MarginLeft,
    MaxHeight,
    MsoHide,
    Opacity,
    Overflow,
    Position,
    TextIndent,
    Top,
    Transform,
    Visibility,
    Width,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Value {
    /// The value hides text, alone or with another: `overflow: hidden` hides what `height: 0` leaves no room for. For a
    /// colour, this means transparent.
    Hides,
    Shows,
    Inherits,
    Colour(Colour),
}

pub struct Declaration {
    pub setting: Setting,
    pub is_important: bool,
}

pub enum Setting {
    Property(Property, Declared),
    /// A custom property's name, and its text.
    Variable(Rc<str>, Rc<str>),
}

#[derive(Clone)]
pub struct Declared {
    pub value: Value,
    /// The whole declaration, if it has a `var()`. It is read again for each element.
    pub with_variables: Option<Rc<str>>,
}

/// One word, number or function of a value.
enum Term {
    Word(String),
    /// A length in pixels, or a number with no unit. It is relative if it goes by the parent's size.
    Number {
        value: f32,
        is_relative: bool,
    },
    Function(String, Vec<f32>),
    Colour(Value),
}

/// Takes `name: value`. A shorthand gives several.
pub fn read(text: &str) -> Vec<Declaration> {
    let mut parser = Parser::new(text);
    let Ok(name) = parser.expect_ident_cloned() else {
        return vec![];
    };
    if parser.expect_colon().is_err() {
        return vec![];
    }
    let start = parser.position();
    let mut terms = terms(&mut parser);
    let is_important = terms.pop_if(|last| is_among(last, &["important"])).is_some();
    if name.starts_with("--") {
        let value = parser.slice_from(start);
        let value = value
            .rsplit_once('!')
            .filter(|_| is_important)
            .map_or(value, |(value, _)| value);
        let setting = Setting::Variable(name.as_ref().into(), value.into());
        return vec![Declaration { setting, is_important }];
    }
    let with_variables = text.to_lowercase().contains("var(").then(|| Rc::from(text));
    let inherits = terms.iter().any(|term| is_among(term, &["inherit", "currentcolor"]));
    let declaration = |(property, value)| Declaration {
        setting: Setting::Property(
            property,
            Declared {
                value: if inherits { Value::Inherits } else { value },
                with_variables: with_variables.clone(),
            },
        ),
        is_important,
    };
    values(&name.to_lowercase(), &terms)
        .into_iter()
        .map(declaration)
        .collect()
}

fn values(name: &str, terms: &[Term]) -> Vec<(Property, Value)> {
    let has = |words: &[&str]| terms.iter().any(|term| is_among(term, words));
    let number = |is_fit: fn(f32) -> bool| matches!(terms.first(), Some(Term::Number { value, .. }) if is_fit(*value));
    let function = |names: &[&str], is_fit: fn(&[f32]) -> bool| {
        let fits = |term: &Term| matches!(term, Term::Function(name, numbers) if names.contains(&name.as_str()) && is_fit(numbers));
        terms.iter().any(fits)
    };
    let is_off_screen = number(|pixels| pixels <= OFF_SCREEN);
    let is_flat =
        matches!(terms, [Term::Number { value, is_relative }] if *value == 0.0 || (*value <= 1.0 && !is_relative));
    let colour = terms.iter().find_map(colour_of);
    let has_image = terms.iter().any(|term| matches!(term, Term::Function(..)));
    let (property, hides) = match name {
        "color" => return vec![(Property::Colour, colour.unwrap_or(Value::Shows))],
        "background-color" => return vec![(Property::Background, colour.unwrap_or(Value::Shows))],
        "background" => {
            return vec![
                (Property::Background, colour.unwrap_or(Value::Hides)),
                (Property::BackgroundImage, hiding(!has_image)),
            ];
        }
        "font-size" | "font" => return vec![(Property::FontSize, font_size(terms))],
        "background-image" => (Property::BackgroundImage, !has_image),
        "clip" => (
            Property::Clip,
            function(&["rect"], |edges| {
                !edges.is_empty() && edges.iter().all(|edge| *edge <= 1.0)
            }),
        ),
        "clip-path" => (
            Property::ClipPath,
            function(&["inset"], |share| matches!(share, [0.5..=1.0]))
                || function(&["circle"], |radius| radius == [0.0]),
        ),
        "content-visibility" => (Property::ContentVisibility, has(&["hidden"])),
        "display" => (Property::Display, has(&["none"])),
        "height" => (Property::Height, is_flat),
        "left" => (Property::Left, is_off_screen),
        "margin-left" => (Property::MarginLeft, is_off_screen),
        "max-height" => (Property::MaxHeight, is_flat),
        "mso-hide" => (Property::MsoHide, has(&["all"])),
        "opacity" => (Property::Opacity, number(|opacity| opacity < 0.05)),
        "overflow" | "overflow-x" | "overflow-y" => (Property::Overflow, has(&["hidden", "clip"])),
        "position" => (Property::Position, has(&["absolute", "fixed", "relative"])),
        "text-decoration" | "text-decoration-line" => (Property::Decoration, has(&["line-through"])),
        "text-indent" => (Property::TextIndent, is_off_screen),
        "top" => (Property::Top, is_off_screen),
        "transform" => (
            Property::Transform,
            function(&["scale", "scalex", "scaley"], |factors| factors.contains(&0.0)),
        ),
        "visibility" => (Property::Visibility, has(&["hidden", "collapse"])),
        "width" => (Property::Width, is_flat),
        _ => return vec![],
    };
    vec![(property, hiding(hides))]
}

fn hiding(hides: bool) -> Value {
    if hides { Value::Hides } else { Value::Shows }
}

fn font_size(terms: &[Term]) -> Value {
    match terms.iter().find(|term| matches!(term, Term::Number { .. })) {
        Some(Term::Number {
            value,
            is_relative: true,
        }) if *value > 0.0 => Value::Inherits,
        Some(Term::Number { value, .. }) => hiding(*value <= 1.0),
        _ => Value::Shows,
    }
}

fn is_among(term: &Term, words: &[&str]) -> bool {
    matches!(term, Term::Word(word) if words.contains(&word.as_str()))
}

fn colour_of(term: &Term) -> Option<Value> {
    match term {
        Term::Colour(colour) => Some(*colour),
        Term::Word(name) if name == "transparent" => Some(Value::Hides),
        Term::Word(name) => parse_named_color(name).ok().map(|(r, g, b)| painted([r, g, b], 1.0)),
        Term::Number { .. } | Term::Function(..) => None,
    }
}

/// A colour through which something else shows isn't known.
fn painted(channels: [u8; 3], alpha: f32) -> Value {
    match alpha {
        ..0.05 => Value::Hides,
        0.95.. => Value::Colour(Colour(channels)),
        _ => Value::Shows,
    }
}

fn terms(parser: &mut Parser) -> Vec<Term> {
    let mut terms = Vec::new();
    while let Ok(token) = parser.next().cloned() {
        terms.extend(match token {
            Token::Ident(word) => Some(Term::Word(word.to_lowercase())),
            Token::Hash(digits) | Token::IDHash(digits) => parse_hash_color(digits.as_bytes())
                .ok()
                .map(|(r, g, b, alpha)| Term::Colour(painted([r, g, b], alpha))),
            Token::UnquotedUrl(_) => Some(Term::Function("url".into(), vec![])),
            Token::Function(name) => Some(function(name.to_lowercase(), parser)),
            other => number(&other),
        });
    }
    terms
}

fn function(name: String, parser: &mut Parser) -> Term {
    let arguments = |inside: &mut Parser| {
        let tokens = std::iter::from_fn(|| inside.next().ok().cloned());
        let values = tokens.filter_map(|token| match number(&token)? {
            Term::Number { value, .. } => Some(value),
            _ => None,
        });
        Ok::<_, ParseError<()>>(values.collect::<Vec<_>>())
    };
    let numbers = parser.parse_nested_block(arguments).unwrap_or_default();
    match (name.as_str(), numbers.as_slice()) {
        ("rgb" | "rgba", [r, g, b, alpha @ ..]) => {
            let channels = [*r, *g, *b].map(clamp_floor_256_f32);
            Term::Colour(painted(channels, alpha.first().copied().unwrap_or(1.0)))
        }
        ("hsl" | "hsla", [_, _, 1.0]) => Term::Colour(Value::Colour(Colour::WHITE)),
        _ => Term::Function(name, numbers),
    }
}

fn number(token: &Token) -> Option<Term> {
    let (value, is_relative) = match token {
        Token::Number { value, .. } => (*value, false),
        Token::Percentage { unit_value, .. } => (*unit_value, true),
        Token::Dimension { value, unit, .. } => match unit.to_lowercase().as_str() {
            "px" => (*value, false),
            "pt" => (value * 4.0 / 3.0, false),
            // Any other unit counts as a letter's height, which is near enough to tell a size from zero.
            unit => (value * 16.0, unit == "em"),
        },
        _ => return None,
    };
    Some(Term::Number { value, is_relative })
}

pub fn pixels(length: &str) -> Option<f32> {
    match number(Parser::new(length).next().ok()?)? {
        Term::Number { value, .. } => Some(value),
        _ => None,
    }
}
