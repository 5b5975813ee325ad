//! Reads style sheets into the rules that hold on a desktop screen.

use std::rc::Rc;

use cssparser::{ParseError, Parser, Token};
use itertools::Itertools;
use scraper::Selector;

use super::declaration::{self, Declaration};

const SCREEN_PIXELS: f32 = 1280.0;
/// Deeper blocks are passed over. A nested rule's selector repeats its parent's, so its length is limited too.
const MAX_DEPTH: usize = 8;
const LONGEST_SELECTOR: usize = 20_000;

pub struct Rule {
    pub selector: Selector,
    pub specificity: u32,
    /// A class or id that every match has.
    pub required_name: Option<String>,
    pub layer: Option<usize>,
    pub declarations: Rc<[Declaration]>,
}

#[derive(Default)]
pub struct Sheets {
    /// In the order in which they are written.
    pub rules: Vec<Rule>,
    layers: Vec<String>,
}

/// What a block is inside.
#[derive(Clone, Copy, Default)]
struct Context<'a> {
    selectors: &'a [String],
    layer: Option<usize>,
    depth: usize,
}

impl Sheets {
    pub fn add(&mut self, sheet: &str) {
        self.block(&mut Parser::new(sheet), Context::default());
    }

    fn block(&mut self, parser: &mut Parser, context: Context) {
        let mut declarations = Vec::new();
        while let Some((text, has_block)) = next_statement(parser) {
            if has_block && context.depth < MAX_DEPTH {
                self.add_rules(std::mem::take(&mut declarations), context);
                let nested = |block: &mut Parser| {
                    self.nested_block(&text, block, context);
                    Ok::<_, ParseError<()>>(())
                };
                parser.parse_nested_block(nested).ok();
            } else if let Some(names) = text.strip_prefix("@layer") {
                for name in names.split(',') {
                    self.layer(name);
                }
            } else {
                declarations.extend(declaration::read(&text));
            }
        }
        self.add_rules(declarations, context);
    }

    fn nested_block(&mut self, prelude: &str, block: &mut Parser, outer: Context) {
        let mut context = Context {
            depth: outer.depth + 1,
            ..outer
        };
        let selectors;
        if let Some(at_rule) = prelude.to_lowercase().strip_prefix('@') {
            let end = at_rule.find([' ', '(', '\n', '\t']).unwrap_or(at_rule.len());
            match at_rule.split_at(end) {
                ("media", queries) if is_for_screen(queries) => {}
                ("supports", condition) if !condition.trim_start().starts_with("not") => {}
                ("layer", name) => context.layer = Some(self.layer(name)),
                _ => return,
            }
        } else {
            selectors = nested_in(outer.selectors, prelude);
            context.selectors = &selectors;
        }
        self.block(block, context);
    }

    fn layer(&mut self, name: &str) -> usize {
        let name = name.trim().to_lowercase();
        let known = self.layers.iter().position(|known| *known == name && !name.is_empty());
        known.unwrap_or_else(|| {
            self.layers.push(name);
            self.layers.len() - 1
        })
    }

    fn add_rules(&mut self, declarations: Vec<Declaration>, context: Context) {
        if declarations.is_empty() {
            return;
        }
        let declarations: Rc<[_]> = declarations.into();
        // Each selector of a list has its own specificity. One such as `:hover` doesn't parse, and holds for no page at rest.
        self.rules.extend(context.selectors.iter().filter_map(|text| {
            let parsed = selectors::parser::Selector::parse(&scraper::selector::Parser, &mut Parser::new(text));
            Some(Rule {
                specificity: parsed.ok()?.specificity(),
                selector: Selector::parse(text).ok()?,
                required_name: required_name(text),
                layer: context.layer,
                declarations: declarations.clone(),
            })
        }));
    }
}

/// The declarations in a `style` attribute.
pub fn declarations(text: &str) -> Vec<Declaration> {
    let mut parser = Parser::new(text);
    let statements = std::iter::from_fn(|| next_statement(&mut parser));
    statements.flat_map(|(text, _)| declaration::read(&text)).collect()
}

/// The text up to the next semicolon or block, and whether a block follows.
fn next_statement(parser: &mut Parser) -> Option<(String, bool)> {
    parser.skip_whitespace();
    let mut start = parser.position();
    loop {
        let (end, has_block) = match parser.next() {
            Ok(Token::CurlyBracketBlock) => ("{", true),
            Ok(Token::Semicolon) => (";", false),
            Ok(Token::CDO | Token::CDC) => {
                parser.skip_whitespace();
                start = parser.position();
                continue;
            }
            Ok(_) => continue,
            Err(_) => ("", false),
        };
        let text = parser.slice_from(start);
        return (!text.is_empty()).then(|| (text.strip_suffix(end).unwrap_or(text).trim().to_owned(), has_block));
    }
}

/// The selectors of a list, each written so that it stands without its parents.
fn nested_in(parents: &[String], list: &str) -> Vec<String> {
    let one = |parser: &mut Parser| {
        let start = parser.position();
        while parser.next().is_ok() {}
        Ok::<_, ParseError<()>>(parser.slice_from(start).trim().to_owned())
    };
    let own = Parser::new(list).parse_comma_separated(one).unwrap_or_default();
    if parents.is_empty() {
        return own;
    }
    let parent = format!(":is({})", parents.join(","));
    let longest = LONGEST_SELECTOR / own.len().max(1);
    let whole = |own: String| match own.matches('&').count() {
        uses if (uses + 1) * parent.len() > longest => "*:not(*)".to_owned(),
        0 => format!("{parent} {own}"),
        _ => own.replace('&', &parent),
    };
    own.into_iter().map(whole).collect()
}

/// From the selector's last part, which describes the element itself.
fn required_name(selector: &str) -> Option<String> {
    let mut parser = Parser::new(selector);
    let mut name = None;
    let mut follows_dot = false;
    while let Ok(token) = parser.next_including_whitespace() {
        match token {
            Token::IDHash(id) => name = Some(id.to_string()),
            Token::Ident(class) if follows_dot => name = Some(class.to_string()),
            Token::WhiteSpace(_) | Token::Delim('>' | '+' | '~') => name = None,
            _ => {}
        }
        follows_dot = *token == Token::Delim('.');
    }
    name
}

/// Takes a list of media queries. Any feature but the width counts as absent.
pub fn is_for_screen(queries: &str) -> bool {
    let holds = |condition: &str| match condition.trim_matches(['(', ')']).split_once(':') {
        Some(("min-width", length)) => declaration::pixels(length).is_some_and(|least| SCREEN_PIXELS >= least),
        Some(("max-width", length)) => declaration::pixels(length).is_some_and(|most| SCREEN_PIXELS <= most),
        _ => ["", "all", "screen"].contains(&condition),
    };
    queries.to_lowercase().split(',').any(|query| {
        let query = query.split_whitespace().join("");
        let query = query.trim_start_matches("only");
        let (is_negated, conditions) = query.strip_prefix("not").map_or((false, query), |rest| (true, rest));
        conditions.split("and(").all(holds) != is_negated
    })
}
