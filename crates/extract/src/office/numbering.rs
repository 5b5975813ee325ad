//! The numbers that Word shows before paragraphs. The file has only the rules, so they are counted here.

use std::collections::{HashMap, HashSet};

use roxmltree::Node;

use super::symbols;
use crate::xml;

const LEVELS: usize = 9;

pub enum Marker {
    /// With a tick or a cross, if it is one.
    Bullet(Option<char>),
    /// A plain "3." or "3)".
    Step(u32),
    /// Such as "(b)" or "iv.".
    Item(String),
    /// Such as "2.1" or "Article 4".
    Clause(String),
}

impl Marker {
    /// As text, to go before a heading or in a cell.
    pub fn text(&self) -> String {
        match self {
            Self::Bullet(mark) => mark.map(String::from).unwrap_or_default(),
            Self::Step(number) => format!("{number}."),
            Self::Item(text) | Self::Clause(text) => text.clone(),
        }
    }
}

pub struct Numbering<'a> {
    /// Each list's own element, and its definition.
    lists: HashMap<&'a str, (Node<'a, 'a>, Node<'a, 'a>)>,
    /// The last number at each level. Lists with one definition count on from each other.
    counters: HashMap<roxmltree::NodeId, [Option<u32>; LEVELS]>,
    /// The lists and levels that have had their first paragraph.
    begun: HashSet<(&'a str, usize)>,
}

impl<'a> Numbering<'a> {
    pub fn new(root: Node<'a, 'a>) -> Self {
        let definitions = || xml::children(root, "abstractNum");
        let by_id: HashMap<_, _> = definitions()
            .filter_map(|node| Some((xml::attribute(node, "abstractNumId")?, node)))
            .collect();
        let by_style: HashMap<_, _> = definitions()
            .filter_map(|node| Some((xml::value(node, &["styleLink"])?, node)))
            .collect();
        let list = |list: Node<'a, 'a>| {
            let own = *by_id.get(xml::value(list, &["abstractNumId"])?)?;
            let linked = xml::value(own, &["numStyleLink"]).and_then(|style| by_style.get(style));
            Some((xml::attribute(list, "numId")?, (list, linked.copied().unwrap_or(own))))
        };
        Self {
            lists: xml::children(root, "num").filter_map(list).collect(),
            counters: HashMap::new(),
            begun: HashSet::new(),
        }
    }

    /// Counts a paragraph, so call it once for each, in order.
    pub fn next(&mut self, id: &'a str, depth: usize) -> Option<Marker> {
        let (list, definition) = *self.lists.get(id)?;
        let at_depth = |parent, name, depth: usize| {
            xml::children(parent, name).find(|node| number(xml::attribute(*node, "ilvl")) == Some(depth as u32))
        };
        let level = |depth| {
            at_depth(list, "lvlOverride", depth)
                .and_then(|own| xml::child(own, "lvl"))
                .or(at_depth(definition, "lvl", depth))
        };
        let start = |depth| {
            level(depth)
                .and_then(|level| number(xml::value(level, &["start"])))
                .unwrap_or(1)
        };
        let restart = at_depth(list, "lvlOverride", depth).and_then(|own| number(xml::value(own, &["startOverride"])));
        let restart = restart.filter(|_| self.begun.insert((id, depth)));
        let counters = self.counters.entry(definition.id()).or_default();
        for (other, counter) in counters.iter_mut().enumerate() {
            let never_restarts = || level(other).and_then(|level| xml::value(level, &["lvlRestart"])) == Some("0");
            if other < depth {
                *counter = counter.or(Some(start(other)));
            } else if other == depth {
                *counter = restart.or(counter.map(|last| last + 1)).or(Some(start(depth)));
            } else if counter.is_some() && !never_restarts() {
                *counter = None;
            }
        }
        let own = level(depth)?;
        let format = xml::value(own, &["numFmt"]).unwrap_or("decimal");
        let pattern = xml::value(own, &["lvlText"]).map_or_else(|| format!("%{}.", depth + 1), String::from);
        if format == "bullet" {
            let font = xml::at(own, &["rPr", "rFonts"]).and_then(|fonts| xml::attribute(fonts, "ascii"));
            return Some(Marker::Bullet(symbols::mark(font, &pattern)));
        }
        let mut text = pattern.clone();
        for (other, counter) in counters.iter().enumerate() {
            let format = level(other)
                .and_then(|level| xml::value(level, &["numFmt"]))
                .filter(|_| xml::switch(own, &["isLgl"]) != Some(true));
            text = text.replace(
                &format!("%{}", other + 1),
                &spelt(counter.unwrap_or(0), format.unwrap_or("decimal")),
            );
        }
        let count = (*counters.get(depth)?)?;
        Some(if text == format!("{count}.") || text == format!("{count})") {
            Marker::Step(count)
        } else if pattern.matches('%').count() == 1 && !pattern.contains(char::is_alphabetic) {
            Marker::Item(text)
        } else {
            Marker::Clause(text)
        })
    }
}

fn number(text: Option<&str>) -> Option<u32> {
    text?.parse::<u16>().ok().map(u32::from)
}

/// Takes the format by its name in Word.
pub fn spelt(number: u32, format: &str) -> String {
    match format {
        "none" | "bullet" => String::new(),
        "decimalZero" => format!("{number:02}"),
        "lowerLetter" => letters(number),
        "upperLetter" => letters(number).to_uppercase(),
        "lowerRoman" => roman(number),
        "upperRoman" => roman(number).to_uppercase(),
        _ => number.to_string(),
    }
}

/// After z come aa and bb.
fn letters(number: u32) -> String {
    let index = number.saturating_sub(1) as usize;
    ('a'..='z')
        .nth(index % 26)
        .unwrap_or('a')
        .to_string()
        .repeat(index / 26 % 30 + 1)
}

fn roman(number: u32) -> String {
    let values = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
    let numerals = ["m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"];
    let mut left = number as usize;
    let mut text = String::new();
    for (value, numeral) in values.into_iter().zip(numerals) {
        text.push_str(&numeral.repeat(left / value));
        left %= value;
    }
    text
}
