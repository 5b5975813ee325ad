//! Custom properties, and putting their values in the place of `var()`.

use std::{collections::HashMap, rc::Rc};

use cssparser::{ParseError, Parser, Token};

/// Variables may name each other, in a circle or ever more often. So one value takes at most this many look-ups and functions.
const MAX_STEPS: usize = 32;
const LONGEST_VALUE: usize = 2000;

/// The custom properties that apply to one element.
#[derive(Clone, Default)]
pub struct Variables(Option<Rc<Scope>>);

struct Scope {
    own: HashMap<Rc<str>, Rc<str>>,
    outer: Variables,
}

impl Variables {
    pub fn with(&self, own: HashMap<Rc<str>, Rc<str>>) -> Self {
        let outer = self.clone();
        if own.is_empty() {
            outer
        } else {
            Self(Some(Rc::new(Scope { own, outer })))
        }
    }

    /// Nothing if it names a variable that has no value.
    pub fn substitute(&self, text: &str) -> Option<String> {
        self.in_text(text, &mut 0)
    }

    fn in_text(&self, text: &str, steps: &mut usize) -> Option<String> {
        (text.len() <= LONGEST_VALUE).then(|| self.in_tokens(&mut Parser::new(text), steps))?
    }

    fn in_tokens(&self, parser: &mut Parser, steps: &mut usize) -> Option<String> {
        let mut text = String::new();
        loop {
            let start = parser.position();
            match parser.next_including_whitespace().cloned() {
                Ok(Token::Function(name)) => {
                    *steps += 1;
                    let inside = |block: &mut Parser| {
                        let inside = match *steps {
                            MAX_STEPS.. => None,
                            _ if name.eq_ignore_ascii_case("var") => self.value(block, steps),
                            _ => self.in_tokens(block, steps).map(|inside| format!("{name}({inside})")),
                        };
                        // A fallback that wasn't needed is still unread.
                        while block.next().is_ok() {}
                        Ok::<_, ParseError<()>>(inside)
                    };
                    text.push_str(&parser.parse_nested_block(inside).ok()??);
                }
                Ok(_) => text.push_str(parser.slice_from(start)),
                Err(_) => return Some(text),
            }
        }
    }

    /// Takes the arguments of `var()`: a name, and perhaps a fallback.
    fn value(&self, arguments: &mut Parser, steps: &mut usize) -> Option<String> {
        let name = arguments.expect_ident_cloned().ok()?;
        let mut scopes = std::iter::successors(Some(self), |variables| Some(&variables.0.as_ref()?.outer));
        // A variable's own variables are those of the element that set it.
        let set = scopes.find_map(|variables| Some((variables, variables.0.as_ref()?.own.get(name.as_ref())?)));
        set.and_then(|(variables, text)| variables.in_text(text, steps))
            .or_else(|| {
                arguments.expect_comma().ok()?;
                self.in_tokens(arguments, steps)
            })
    }
}
