//! A PDF's structure tree, with only what is needed of it.

use std::collections::{HashMap, HashSet};

use hayro::hayro_syntax::{
    Pdf,
    object::{Dict, Object, ObjectIdentifier},
};
use itertools::Itertools;

use crate::pdf::{objects, region::Role};

const MAX_DEPTH: usize = 60;
const MAX_SPAN: usize = 100;
const INLINE: [&str; 14] = [
    "Span",
    "Link",
    "Reference",
    "Em",
    "Strong",
    "Quote",
    "Code",
    "Lbl",
    "Annot",
    "Sub",
    "Form",
    "Ruby",
    "BibEntry",
    "Formula",
];

pub struct Element {
    /// One of the standard ones, where the file maps its own to them.
    pub kind: String,
    pub children: Vec<Child>,
    pub columns: usize,
    pub rows: usize,
}

pub enum Child {
    Element(Element),
    /// A page's number, and the number of a marked piece of it.
    Content(u32, u32),
}

pub struct Tree<'a> {
    roles: Dict<'a>,
    page_numbers: HashMap<ObjectIdentifier, u32>,
    seen: HashSet<ObjectIdentifier>,
}

impl<'a> Tree<'a> {
    pub fn read(pdf: &'a Pdf) -> Option<Element> {
        let catalog: Dict = pdf.xref().get(pdf.xref().root_id())?;
        let root: Dict = catalog.get("StructTreeRoot")?;
        let pages = pdf.pages().iter().zip(1..);
        let mut tree = Self {
            roles: root.get("RoleMap").unwrap_or_default(),
            page_numbers: pages
                .filter_map(|(page, number)| Some((page.raw().obj_id()?, number)))
                .collect(),
            seen: HashSet::new(),
        };
        Some(tree.element(&root, None, 0))
    }

    fn page_of(&self, node: &Dict) -> Option<u32> {
        self.page_numbers.get(&node.get_ref("Pg")?.into()).copied()
    }

    fn element(&mut self, node: &Dict<'a>, page: Option<u32>, depth: usize) -> Element {
        let page = self.page_of(node).or(page);
        let mut children = Vec::new();
        for child in objects::list(node, "K") {
            match child {
                Object::Dict(child) if child.contains_key("S") => {
                    // An element that is written in place has the number of the one around it.
                    let is_new = child.obj_id().is_none_or(|id| {
                        (Some(id) == node.obj_id() && child.data() != node.data()) || self.seen.insert(id)
                    });
                    if is_new && depth < MAX_DEPTH {
                        children.push(Child::Element(self.element(&child, page, depth + 1)));
                    }
                }
                Object::Dict(reference) => {
                    let content = self.page_of(&reference).or(page).zip(reference.get("MCID"));
                    children.extend(content.map(|(page, number)| Child::Content(page, number)));
                }
                number => {
                    let content = page.zip(number.into_i32().and_then(|number| number.try_into().ok()));
                    children.extend(content.map(|(page, number)| Child::Content(page, number)));
                }
            }
        }
        let attributes = objects::list(node, "A")
            .into_iter()
            .filter_map(Object::into_dict)
            .collect_vec();
        let span = |key: &str| {
            attributes
                .iter()
                .find_map(|attributes| attributes.get::<usize>(key))
                .unwrap_or(1)
                .clamp(1, MAX_SPAN)
        };
        Element {
            kind: self.standard_kind(objects::name(node, "S")),
            children,
            columns: span("ColSpan"),
            rows: span("RowSpan"),
        }
    }

    fn standard_kind(&self, own: String) -> String {
        let mapped = |kind: &String| {
            Some(objects::name(&self.roles, kind)).filter(|mapped| !mapped.is_empty() && kind != "Title")
        };
        std::iter::successors(Some(own), mapped)
            .take(5)
            .last()
            .unwrap_or_default()
    }
}

impl Element {
    pub fn heading_level(&self) -> Option<u8> {
        match self.kind.as_str() {
            "Title" => Some(0),
            "H" => Some(1),
            kind => kind.strip_prefix('H')?.parse().ok(),
        }
    }

    pub fn elements(&self) -> impl Iterator<Item = &Self> {
        self.children.iter().filter_map(|child| match child {
            Child::Element(element) => Some(element),
            Child::Content(..) => None,
        })
    }

    pub fn contents(&self) -> Vec<(u32, u32)> {
        let of = |child: &Child| match child {
            Child::Element(element) => element.contents(),
            Child::Content(page, number) => vec![(*page, *number)],
        };
        self.children.iter().flat_map(of).collect()
    }

    pub fn has(&self, is_wanted: &impl Fn(&str) -> bool) -> bool {
        self.elements()
            .any(|inner| is_wanted(&inner.kind) || inner.has(is_wanted))
    }

    /// Whether it goes on with the text around it, in an element of this role.
    pub fn is_inline(&self, within: Role) -> bool {
        let is_of_text = |kind: &str| INLINE.contains(&kind) || (kind == "NonStruct" && within != Role::Unknown);
        is_of_text(&self.kind) && !self.has(&|kind| !is_of_text(kind))
    }

    pub fn table_rows(&self) -> Vec<&Self> {
        self.elements()
            .flat_map(|inner| {
                if inner.kind == "TR" {
                    vec![inner]
                } else {
                    inner.table_rows()
                }
            })
            .collect()
    }
}

/// Each cell's row and column. Absent unless the rows come out equally wide.
pub fn places<'a>(rows: &[&'a Element]) -> Option<Vec<(usize, usize, &'a Element)>> {
    let mut places = Vec::new();
    // For each column, the first row that no cell from above reaches into.
    let mut free_from: Vec<usize> = Vec::new();
    let mut widths = HashSet::new();
    for (index, row) in rows.iter().enumerate() {
        let mut column = 0;
        for cell in row.elements() {
            column += free_from.iter().skip(column).take_while(|free| **free > index).count();
            free_from.resize(free_from.len().max(column + cell.columns), 0);
            free_from
                .iter_mut()
                .skip(column)
                .take(cell.columns)
                .for_each(|free| *free = index + cell.rows);
            places.push((index, column, cell));
            column += cell.columns;
        }
        // A lone cell is a title or a note, whatever its span.
        if row.elements().count() > 1 {
            widths.insert(free_from.iter().filter(|free| **free > index).count());
        }
    }
    (widths.len() == 1).then_some(places)
}
