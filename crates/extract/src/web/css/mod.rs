//! Just enough CSS to tell what a page hides or strikes through, on a desktop screen.

mod cascade;
mod declaration;
mod sheet;
mod variables;

use std::collections::HashSet;

use ego_tree::NodeId;
use scraper::{ElementRef, Html};

use self::{
    cascade::{Cascade, Style},
    declaration::{Property, Value},
    variables::Variables,
};
use crate::colour::Colour;

#[derive(Default)]
pub struct Styled {
    /// Elements that aren't shown, with all that is in them.
    pub hidden: HashSet<NodeId>,
    pub struck: HashSet<NodeId>,
    /// Text that can't be seen, in an element whose other children may be.
    pub invisible_text: Vec<NodeId>,
}

/// What an element passes on to its children.
#[derive(Clone, Copy)]
struct Inherited {
    is_invisible: bool,
    has_no_size: bool,
    /// `Shows` where it isn't known.
    colour: Value,
    backdrop: Option<Colour>,
}

/// By the page's own style sheets and attributes. An element that `unfolds` counts as shown.
pub fn apply(html: &Html, unfolds: impl Fn(&ElementRef) -> bool) -> Styled {
    let mut cascade = Cascade::of(html);
    let is_linked_sheet = |element: ElementRef| {
        element
            .attr("rel")
            .is_some_and(|kind| kind.eq_ignore_ascii_case("stylesheet"))
    };
    // A sheet that isn't in the file may give any element a background or a font size.
    let has_all_sheets = !html.root_element().descendent_elements().any(is_linked_sheet);
    let page = Inherited {
        is_invisible: false,
        has_no_size: false,
        colour: Value::Shows,
        backdrop: has_all_sheets.then_some(Colour::WHITE),
    };
    let mut styled = Styled::default();
    let mut waiting = vec![(html.root_element(), page, Variables::default())];
    while let Some((element, parent, variables)) = waiting.pop() {
        let style = cascade.take_style(element, &variables);
        let mut own = parent.under(&style, element);
        if style.hides(Property::Decoration) {
            styled.struck.insert(element.id());
        }
        if unfolds(&element) {
            own.is_invisible = false;
        } else if hides_its_content(&style) || (own.hides_text() && element.child_elements().next().is_none()) {
            styled.hidden.insert(element.id());
        }
        if own.hides_text() {
            let texts = element.children().filter(|child| child.value().is_text());
            let words = texts.filter(|text| text.value().as_text().is_some_and(|text| !text.trim().is_empty()));
            styled.invisible_text.extend(words.map(|text| text.id()));
        }
        own.has_no_size &= has_all_sheets;
        waiting.extend(
            element
                .child_elements()
                .map(|child| (child, own, style.variables.clone())),
        );
    }
    styled
}

fn hides_its_content(style: &Style) -> bool {
    let any = |properties: &[Property]| properties.iter().any(|property| style.hides(*property));
    any(&[
        Property::Display,
        Property::ContentVisibility,
        Property::MsoHide,
        Property::Opacity,
        Property::Clip,
        Property::ClipPath,
        Property::Transform,
        Property::TextIndent,
        Property::MarginLeft,
    ]) || (style.hides(Property::Position) && any(&[Property::Left, Property::Top]))
        || (style.hides(Property::Overflow) && any(&[Property::Height, Property::MaxHeight, Property::Width]))
}

impl Inherited {
    fn under(self, style: &Style, element: ElementRef) -> Self {
        let own = |property| style.get(property).filter(|value| *value != Value::Inherits);
        Self {
            is_invisible: own(Property::Visibility).map_or(self.is_invisible, |value| value == Value::Hides),
            has_no_size: own(Property::FontSize).map_or(self.has_no_size, |value| value == Value::Hides),
            colour: own(Property::Colour).unwrap_or(self.colour),
            backdrop: match own(Property::Background) {
                _ if own(Property::BackgroundImage) == Some(Value::Shows) => None,
                Some(Value::Colour(colour)) => Some(colour),
                Some(Value::Shows) => None,
                // A part of a page, such as a wiki sends, leaves the shading of its headers to the wiki's sheet.
                _ if element.value().name() == "th" => None,
                _ => self.backdrop,
            },
        }
    }

    fn hides_text(&self) -> bool {
        let is_lost = match self.colour {
            Value::Colour(ink) => self.backdrop.is_some_and(|backdrop| ink.is_like(backdrop)),
            other => other == Value::Hides,
        };
        self.is_invisible || self.has_no_size || is_lost
    }
}
