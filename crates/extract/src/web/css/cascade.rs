//! Which declaration counts for each property of an element.

use std::{collections::HashMap, hash::Hash, rc::Rc};

use ego_tree::NodeId;
use scraper::{ElementRef, Html};

use super::{
    declaration::{self, Declaration, Declared, Property, Setting, Value},
    sheet::{self, Rule, Sheets},
    variables::Variables,
};

/// Of two declarations the greater counts, and of equal ones the later.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Precedence {
    is_important: bool,
    is_inline: bool,
    layer: i64,
    specificity: u32,
}

/// The declarations that count for one element.
#[derive(Default)]
struct Winners {
    properties: HashMap<Property, (Precedence, Declared)>,
    variables: HashMap<Rc<str>, (Precedence, Rc<str>)>,
}

impl Winners {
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
            match &declaration.setting {
                Setting::Property(property, value) => keep_winner(&mut self.properties, property, value, precedence),
                Setting::Variable(name, text) => keep_winner(&mut self.variables, name, text, precedence),
            }
        }
    }
}

fn keep_winner<K: Clone + Eq + Hash, V: Clone>(
    winners: &mut HashMap<K, (Precedence, V)>,
    key: &K,
    value: &V,
    precedence: Precedence,
) {
    if winners.get(key).is_none_or(|(known, _)| *known <= precedence) {
        winners.insert(key.clone(), (precedence, value.clone()));
    }
}

pub struct Style {
    values: HashMap<Property, Value>,
    pub variables: Variables,
}

impl Style {
    pub fn get(&self, property: Property) -> Option<Value> {
        self.values.get(&property).copied()
    }

    pub fn hides(&self, property: Property) -> bool {
        self.get(property) == Some(Value::Hides)
    }
}

/// A variable that isn't known leaves the value as it was read without it.
fn computed(property: Property, declared: &Declared, variables: &Variables) -> Value {
    let text = declared
        .with_variables
        .as_ref()
        .and_then(|text| variables.substitute(text));
    let mut declarations = text.iter().flat_map(|text| declaration::read(text));
    let found = declarations.find_map(|declaration| match declaration.setting {
        Setting::Property(own, declared) if own == property => Some(declared.value),
        _ => None,
    });
    found.unwrap_or(declared.value)
}

/// What the page's style sheets give each element.
pub struct Cascade(HashMap<NodeId, Winners>);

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
        let mut styles = HashMap::<NodeId, Winners>::new();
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

    /// Removes the element's declarations from the cascade, so call it only once for each element.
    pub fn take_style(&mut self, element: ElementRef, inherited: &Variables) -> Style {
        let mut style = self.0.remove(&element.id()).unwrap_or_default();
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
        let variables = inherited.with(
            style
                .variables
                .into_iter()
                .map(|(name, (_, text))| (name, text))
                .collect(),
        );
        let values = style
            .properties
            .iter()
            .map(|(property, (_, declared))| (*property, computed(*property, declared, &variables)));
        Style {
            values: values.collect(),
            variables,
        }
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
