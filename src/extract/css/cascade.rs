//! Which declaration counts for each property of an element.

use std::collections::HashMap;

use ego_tree::NodeId;
use scraper::{ElementRef, Html};

use super::{
    declaration::{Declaration, Property, Value},
    sheet::{self, Rule, Sheets},
};

/// Of two declarations the greater counts, and of equal ones the later.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Precedence {
    is_important: bool,
    is_inline: bool,
    layer: i64,
    specificity: u32,
}

#[derive(Clone, Default)]
pub struct Style(HashMap<Property, (Precedence, Value)>);

impl Style {
    pub fn get(&self, property: Property) -> Option<Value> {
        self.0.get(&property).map(|(_, value)| *value)
    }

    pub fn hides(&self, property: Property) -> bool {
        self.get(property) == Some(Value::Hides)
    }

    fn add(&mut self, declarations: &[Declaration], origin: Precedence) {
        for declaration in declarations {
            let precedence = Precedence {
                is_important: declaration.is_important,
                // Among important declarations, the first layer wins.
                layer: if declaration.is_important {
                    -origin.layer
                } else {
                    origin.layer
                },
                ..origin
            };
            let known = self.0.get(&declaration.property);
            if known.is_none_or(|(known, _)| *known <= precedence) {
                self.0.insert(declaration.property, (precedence, declaration.value));
            }
        }
    }
}

/// What the page's style sheets give each element.
pub struct Cascade(HashMap<NodeId, Style>);

impl Cascade {
    pub fn of(html: &Html) -> Self {
        let elements: Vec<_> = html.root_element().descendent_elements().collect();
        let mut sheets = Sheets::default();
        let mut by_name = HashMap::<&str, Vec<ElementRef>>::new();
        for element in &elements {
            let tag = element.value();
            if tag.name() == "style" && tag.attr("media").is_none_or(sheet::is_for_screen) {
                sheets.add(&element.text().collect::<String>());
            }
            for name in tag.classes().chain(tag.id()) {
                by_name.entry(name).or_default().push(*element);
            }
        }
        let mut styles = HashMap::<NodeId, Style>::new();
        for rule in &sheets.rules {
            let candidates = match &rule.required_name {
                Some(name) => by_name.get(name.as_str()).map_or(&[][..], Vec::as_slice),
                None => &elements,
            };
            for element in candidates.iter().filter(|element| rule.selector.matches(element)) {
                let style = styles.entry(element.id()).or_default();
                style.add(&rule.declarations, precedence(rule));
            }
        }
        Self(styles)
    }

    pub fn style(&self, element: ElementRef) -> Style {
        let mut style = self.0.get(&element.id()).cloned().unwrap_or_default();
        for (attribute, property) in [("color", "color"), ("bgcolor", "background-color")] {
            if let Some(value) = element.attr(attribute) {
                style.add(
                    &sheet::declarations(&format!("{property}: {value}")),
                    Precedence::default(),
                );
            }
        }
        if let Some(inline) = element.attr("style") {
            let origin = Precedence {
                is_inline: true,
                ..Precedence::default()
            };
            style.add(&sheet::declarations(inline), origin);
        }
        style
    }
}

fn precedence(rule: &Rule) -> Precedence {
    Precedence {
        // Rules in no layer come after all layers, and attributes such as `bgcolor` before them.
        layer: rule.layer.map_or(i64::MAX, |layer| layer as i64 + 1),
        specificity: rule.specificity,
        ..Precedence::default()
    }
}
