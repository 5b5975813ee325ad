//! Just enough CSS to tell which elements a page hides or strikes through.

use std::collections::HashSet;

use cssparser::{Delimiter, ParseError, Parser, Token};
use ego_tree::NodeId;
use scraper::{ElementRef, Html, Selector};

/// What a declaration does to an element. Of several in one block, the last listed here counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    Shows,
    /// On a container, a font size of zero only closes the gaps between its children.
    HidesUnlessContainer,
    Hides,
    /// Nothing undoes this, not even unfolding the element.
    Strikes,
}

type Parsed<T> = Result<T, ParseError<()>>;

#[derive(Default)]
pub struct Styled {
    pub hidden: HashSet<NodeId>,
    pub struck: HashSet<NodeId>,
}

/// By the page's own style sheets and `style` attributes. Where rules disagree, the later one counts.
pub fn apply(html: &Html) -> Styled {
    let elements = || html.root_element().descendent_elements();
    let mut styled = Styled::default();
    let mut apply = |element: ElementRef, effects: &[Effect]| {
        let is_container = element.child_elements().next().is_some();
        match effects
            .iter()
            .filter(|effect| !(is_container && **effect == Effect::HidesUnlessContainer))
            .max()
        {
            Some(Effect::Shows) => drop(styled.hidden.remove(&element.id())),
            Some(Effect::Strikes) => drop(styled.struck.insert(element.id())),
            Some(_) => drop(styled.hidden.insert(element.id())),
            None => {}
        }
    };
    for style in elements().filter(|element| element.value().name() == "style") {
        for (selector, effects) in rules(&mut Parser::new(&style.text().collect::<String>())) {
            html.select(&selector).for_each(|element| apply(element, &effects));
        }
    }
    for element in elements() {
        if let Some(style) = element.attr("style") {
            apply(element, &effects(&mut Parser::new(style)));
        }
    }
    styled
}

/// Those that hide or show something on any screen. Rules for print or for some widths are passed over.
fn rules(parser: &mut Parser) -> Vec<(Selector, Vec<Effect>)> {
    let mut found = Vec::new();
    parser.skip_whitespace();
    let mut start = parser.position();
    while let Ok(token) = parser.next().cloned() {
        match token {
            Token::CurlyBracketBlock => {
                let prelude = parser.slice_from(start).trim_end_matches('{').trim();
                let block = |block: &mut Parser| -> Parsed<_> {
                    if ["@media screen", "@media all", "@media only screen"].contains(&prelude.to_lowercase().as_str())
                    {
                        return Ok(rules(block));
                    }
                    let effects = Some(effects(block)).filter(|effects| !effects.is_empty());
                    Ok(effects
                        .and_then(|effects| Some((Selector::parse(prelude).ok()?, effects)))
                        .into_iter()
                        .collect())
                };
                found.extend(parser.parse_nested_block(block).unwrap_or_default());
            }
            Token::Semicolon | Token::CDO | Token::CDC => {}
            _ => continue,
        }
        parser.skip_whitespace();
        start = parser.position();
    }
    found
}

fn effects(declarations: &mut Parser) -> Vec<Effect> {
    let mut found = Vec::new();
    while !declarations.is_exhausted() {
        found.extend(
            declarations
                .parse_until_after(Delimiter::Semicolon, effect)
                .unwrap_or_default(),
        );
    }
    found
}

fn effect(declaration: &mut Parser) -> Parsed<Option<Effect>> {
    let property = declaration.expect_ident()?.to_lowercase();
    declaration.expect_colon()?;
    let value = match declaration.next()? {
        Token::Ident(name) => name.to_lowercase(),
        Token::Number { value, .. } | Token::Dimension { value, .. } | Token::Percentage { unit_value: value, .. } => {
            value.to_string()
        }
        _ => String::new(),
    };
    let mut has_line_through = value == "line-through";
    while let Ok(token) = declaration.next() {
        has_line_through |= matches!(token, Token::Ident(name) if name.eq_ignore_ascii_case("line-through"));
    }
    Ok(match (property.as_str(), value.as_str()) {
        ("display", "none") | ("visibility", "hidden") | ("mso-hide", "all") | ("opacity", "0") => Some(Effect::Hides),
        ("text-decoration" | "text-decoration-line", _) if has_line_through => Some(Effect::Strikes),
        ("display", _) => Some(Effect::Shows),
        ("font-size", "0") => Some(Effect::HidesUnlessContainer),
        _ => None,
    })
}
