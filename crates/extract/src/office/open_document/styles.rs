//! What OpenDocument's styles make of an element.

use std::collections::HashMap;

use roxmltree::Node;

use crate::{office::colour::Colour, xml};

/// Ends a chain of styles that are based on each other in a circle.
const MAX_ANCESTORS: usize = 20;

pub struct Styles<'a> {
    by_name: HashMap<&'a str, Node<'a, 'a>>,
    /// How headings are numbered.
    pub outline: Option<Node<'a, 'a>>,
}

impl<'a> Styles<'a> {
    /// Takes the roots of `styles.xml` and `content.xml`.
    pub fn new(shared: Node<'a, 'a>, content: Node<'a, 'a>) -> Self {
        let lists = xml::children(shared, "styles").chain(xml::children(content, "automatic-styles"));
        let all: Vec<_> = lists.flat_map(|list| list.children()).collect();
        Self {
            by_name: all
                .iter()
                .filter_map(|style| Some((xml::attribute(*style, "name")?, *style)))
                .collect(),
            outline: all.into_iter().find(|style| xml::name(*style) == "outline-style"),
        }
    }

    pub fn of(&self, element: Node) -> Option<Node<'a, 'a>> {
        self.by_name.get(xml::attribute(element, "style-name")?).copied()
    }

    /// From the element's own style, or one that it is based on.
    fn own(&self, element: Node, property: &str) -> Option<&'a str> {
        let parent = |style: &Node<'a, 'a>| self.by_name.get(xml::attribute(*style, "parent-style-name")?).copied();
        let lineage = std::iter::successors(self.of(element), parent).take(MAX_ANCESTORS);
        lineage
            .flat_map(|style| style.children())
            .find_map(|properties| xml::attribute(properties, property))
    }

    /// As [`Self::own`], or else from the nearest element around it that has the property.
    fn inherited(&self, element: Node, property: &str) -> Option<&'a str> {
        element.ancestors().find_map(|node| self.own(node, property))
    }

    /// Whether a sheet or a slide is hidden.
    pub fn hides(&self, element: Node) -> bool {
        self.own(element, "display") == Some("false") || self.own(element, "visibility") == Some("hidden")
    }

    /// Whether the text directly in an element is hidden or struck through.
    pub fn voids(&self, element: Node) -> bool {
        self.inherited(element, "display") == Some("none")
            || self
                .inherited(element, "text-line-through-style")
                .is_some_and(|line| line != "none")
    }

    /// Whether the text directly in an element has the colour of what is behind it.
    pub fn covers(&self, element: Node) -> bool {
        let colour = |value: &str| Colour::from_hex(value.trim_start_matches('#'));
        let backdrop = || {
            element
                .ancestors()
                .find_map(|node| colour(self.own(node, "background-color")?))
        };
        self.inherited(element, "color")
            .and_then(colour)
            .is_some_and(|ink| backdrop().is_some_and(|backdrop| ink.is_like(backdrop)))
    }

    pub fn font(&self, element: Node) -> Option<&'a str> {
        // A second declaration of a font gets a digit after its name.
        self.inherited(element, "font-name")
            .map(|font| font.strip_suffix('1').unwrap_or(font))
    }

    pub fn is_bold(&self, element: Node) -> bool {
        self.inherited(element, "font-weight") == Some("bold")
    }

    pub fn is_raised(&self, element: Node) -> bool {
        self.own(element, "text-position")
            .is_some_and(|shift| !shift.starts_with(['-', '0']) && !shift.starts_with("sub"))
    }
}
