//! Rich Text Format, as it reads with all changes accepted.

mod tokens;

use std::{collections::HashMap, mem::take};

use citewell_core::document::{Format, Hold, Kind};
use encoding_rs::Encoding;

use self::tokens::{Token, Tokens};
use crate::{
    BLACKED_OUT, Outline, limits,
    office::{colour::Colour, symbols},
    purview,
    table::{self, Header, Row},
};

/// Groups that hold nothing that a reader sees in the text. So does any unknown one that starts with `\*`.
const UNSEEN: [&[u8]; 20] = [
    b"stylesheet",
    b"listtable",
    b"pict",
    b"fldinst",
    b"annotation",
    b"header",
    b"headerl",
    b"headerr",
    b"headerf",
    b"footer",
    b"footerl",
    b"footerr",
    b"footerf",
    b"nonshppict",
    b"nonesttables",
    b"xe",
    b"tc",
    b"sn",
    b"sv",
    b"filetbl",
];

/// Where the text of a group goes.
#[derive(Clone, Copy, Default, PartialEq)]
enum Destination {
    #[default]
    Body,
    Nowhere,
    /// Its own text goes nowhere, but that of some groups in it counts.
    Properties,
    Fonts,
    Colours,
    Title,
    PropertyName,
    PropertyValue,
}

/// What a group sets, until it ends.
#[derive(Clone, Copy, Default)]
struct State {
    destination: Destination,
    font: i32,
    look: Look,
    paragraph: Paragraph,
    /// How many characters follow a Unicode one, as its stand-in.
    stand_ins: Option<usize>,
}

#[derive(Clone, Copy, Default)]
struct Look {
    is_bold: bool,
    is_hidden: bool,
    is_deleted: bool,
    is_struck: bool,
    is_raised: bool,
    ink: usize,
    highlight: usize,
    shading: usize,
}

#[derive(Clone, Copy, Default)]
struct Paragraph {
    level: Option<u8>,
    is_in_table: bool,
    shading: usize,
}

#[derive(Default)]
struct Font {
    name: String,
    encoding: Option<&'static Encoding>,
}

#[derive(Default)]
struct Parser {
    state: State,
    outer: Vec<State>,
    encoding: Option<&'static Encoding>,
    fonts: HashMap<i32, Font>,
    /// The colour table. Its first entry is usually the automatic colour, which is `None`.
    colours: Vec<Option<Colour>>,
    next_colour: Option<Colour>,
    title: String,
    properties: Vec<(String, String)>,
    /// Text that is yet to be decoded: a character may take several bytes or units.
    bytes: Vec<u8>,
    units: Vec<u16>,
    stand_ins_left: usize,
    is_optional: bool,
    line: String,
    has_plain_text: bool,
    /// The text of each cell in the current row, and whether the cell is bold.
    cells: Vec<(String, bool)>,
    rows: Vec<Row>,
}

pub fn read(bytes: &[u8], outline: &mut Outline) -> Result<(), Hold> {
    outline.format = Format::Word;
    let mut parser = Parser::default();
    for token in Tokens(bytes) {
        parser.take(token, outline);
        if parser.outer.len() > limits::NESTING {
            return Err(limits::too_deep());
        }
    }
    parser.decode();
    parser.end_paragraph(outline);
    parser.end_table(outline);
    outline.stated_title = Some(parser.title);
    outline.labels = purview::from_properties(parser.properties);
    Ok(())
}

impl Parser {
    fn take(&mut self, token: Token, outline: &mut Outline) {
        match token {
            Token::Byte(_) if self.stand_ins_left > 0 => self.stand_ins_left -= 1,
            Token::Byte(_) if self.state.destination == Destination::Nowhere => {}
            Token::Byte(byte) => self.bytes.push(byte),
            Token::Control(b"u", Some(unit)) => {
                if !self.bytes.is_empty() {
                    self.decode();
                }
                self.units.push(unit as u16);
                self.stand_ins_left = self.state.stand_ins.unwrap_or(1);
            }
            other => {
                self.decode();
                self.stand_ins_left = 0;
                match other {
                    Token::Open => self.outer.push(self.state),
                    // The file's own group ends before its last paragraph does.
                    Token::Close if self.outer.len() > 1 => self.state = self.outer.pop().unwrap_or_default(),
                    Token::Control(word, number) if self.state.destination != Destination::Nowhere => {
                        self.control(word, number, outline)
                    }
                    _ => {}
                }
            }
        }
    }

    fn control(&mut self, word: &[u8], number: Option<i32>, outline: &mut Outline) {
        let is_optional = take(&mut self.is_optional);
        if let Some(destination) = destination(word) {
            self.state.destination = destination;
            self.properties
                .extend((destination == Destination::PropertyName).then(Default::default));
            return;
        }
        let is_on = number != Some(0);
        let value = number.and_then(|number| usize::try_from(number).ok()).unwrap_or(0);
        let look = &mut self.state.look;
        match word {
            b"*" => self.is_optional = true,
            b"objdata" => {
                outline.skip("an embedded object");
                self.state.destination = Destination::Nowhere;
            }
            // A text box, and what wraps one.
            b"shpinst" | b"shptxt" | b"footnote" => self.write(" "),
            b"shprslt" => self.state.destination = Destination::Nowhere,
            _ if is_optional => self.state.destination = Destination::Nowhere,
            b"b" => look.is_bold = is_on,
            b"v" => look.is_hidden = is_on,
            b"deleted" => look.is_deleted = is_on,
            b"strike" | b"striked" => look.is_struck = is_on,
            b"super" | b"nosupersub" => look.is_raised = word == b"super",
            b"cf" => look.ink = value,
            b"highlight" => look.highlight = value,
            b"cb" | b"chcbpat" => look.shading = value,
            b"plain" => *look = Look::default(),
            b"pard" => self.state.paragraph = Paragraph::default(),
            b"cbpat" => self.state.paragraph.shading = value,
            b"intbl" => self.state.paragraph.is_in_table = true,
            b"outlinelevel" => self.state.paragraph.level = u8::try_from(value + 1).ok().filter(|level| *level < 10),
            b"f" => self.state.font = number.unwrap_or(0),
            b"uc" => self.state.stand_ins = Some(value),
            b"ansicpg" => self.encoding = of_code_page(value),
            b"fcharset" => self.fonts.entry(self.state.font).or_default().encoding = of_character_set(value),
            b"red" | b"green" | b"blue" => {
                let Colour([red, green, blue]) = self.next_colour.get_or_insert(Colour::BLACK);
                *match word {
                    b"red" => red,
                    b"green" => green,
                    _ => blue,
                } = value as u8;
            }
            _ if self.state.destination != Destination::Body => {}
            b"par" | b"nestcell" if self.state.paragraph.is_in_table => self.line.push(' '),
            b"par" | b"sect" | b"page" => self.end_paragraph(outline),
            b"cell" => self.cells.push((take(&mut self.line), !take(&mut self.has_plain_text))),
            b"row" => {
                let cells = take(&mut self.cells);
                let row = Row::new(cells.iter().enumerate().map(|(column, (text, _))| (column, 1, text)));
                self.rows
                    .push(row.with_bold(|column| cells.get(column).is_some_and(|(_, is_bold)| *is_bold)));
            }
            _ => self.write(character(word)),
        }
    }

    fn decode(&mut self) {
        if self.units.is_empty() && self.bytes.is_empty() {
            return;
        }
        let font = self
            .fonts
            .get(&self.state.font)
            .filter(|_| self.state.destination == Destination::Body);
        let encoding = font
            .and_then(|font| font.encoding)
            .or(self.encoding)
            .unwrap_or(encoding_rs::WINDOWS_1252);
        let text = String::from_utf16_lossy(&take(&mut self.units))
            + &encoding.decode_without_bom_handling(&take(&mut self.bytes)).0;
        self.write(&symbols::shown_text(
            font.map(|font| font.name.trim_end_matches(';').trim()),
            &text,
        ));
    }

    fn write(&mut self, text: &str) {
        let property = self.properties.last_mut();
        match (self.state.destination, property) {
            (Destination::Body, _) => self.write_to_body(text),
            (Destination::Fonts, _) => self.fonts.entry(self.state.font).or_default().name.push_str(text),
            (Destination::Colours, _) => self.colours.extend(text.matches(';').map(|_| self.next_colour.take())),
            (Destination::Title, _) => self.title.push_str(text),
            (Destination::PropertyName, Some((name, _))) => name.push_str(text),
            (Destination::PropertyValue, Some((_, value))) => value.push_str(text),
            _ => {}
        }
    }

    fn write_to_body(&mut self, text: &str) {
        let look = self.state.look;
        if look.is_hidden || look.is_deleted || look.is_struck || text.is_empty() {
            return;
        }
        let colour = |index: usize| self.colours.get(index).copied().flatten().filter(|_| index > 0);
        // Text of no set colour turns white over dark shading, though not under a highlighter.
        let ink = colour(look.ink).or(colour(look.highlight).map(|_| Colour::BLACK));
        let backdrop = [look.highlight, look.shading, self.state.paragraph.shading]
            .into_iter()
            .find_map(colour);
        if ink.zip(backdrop).is_some_and(|(ink, backdrop)| ink.is_like(backdrop)) {
            self.line
                .extend((!self.line.ends_with(BLACKED_OUT)).then_some(BLACKED_OUT));
            return;
        }
        self.has_plain_text |= !look.is_bold && !text.trim().is_empty();
        // 10⁶ is not 106.
        self.line.extend([
            if look.is_raised && text.starts_with(char::is_numeric) {
                "^"
            } else {
                ""
            },
            text,
        ]);
    }

    fn end_paragraph(&mut self, outline: &mut Outline) {
        self.end_table(outline);
        self.has_plain_text = false;
        let line = take(&mut self.line);
        match (self.state.paragraph.level, Kind::of_typed_item(&line)) {
            (Some(level), _) => outline.heading(level, &line),
            (None, Some((kind, text))) => outline.block(kind, text),
            (None, None) => outline.block(Kind::Paragraph, &line),
        }
    }

    fn end_table(&mut self, outline: &mut Outline) {
        table::write(&take(&mut self.rows), Header::Unknown, outline);
    }
}

fn destination(word: &[u8]) -> Option<Destination> {
    Some(match word {
        b"fonttbl" => Destination::Fonts,
        b"colortbl" => Destination::Colours,
        b"info" | b"userprops" => Destination::Properties,
        b"title" => Destination::Title,
        b"propname" => Destination::PropertyName,
        b"staticval" => Destination::PropertyValue,
        _ if UNSEEN.contains(&word) => Destination::Nowhere,
        _ => return None,
    })
}

/// The text that a control word stands for, if any.
fn character(word: &[u8]) -> &'static str {
    match word {
        b"tab" | b"line" | b"~" | b"emspace" | b"enspace" => " ",
        b"_" => "-",
        b"endash" => "–",
        b"emdash" => "—",
        b"bullet" => "•",
        b"lquote" => "‘",
        b"rquote" => "’",
        b"ldblquote" => "“",
        b"rdblquote" => "”",
        _ => "",
    }
}

fn of_code_page(page: usize) -> Option<&'static Encoding> {
    match page {
        932 => Some(encoding_rs::SHIFT_JIS),
        936 => Some(encoding_rs::GBK),
        949 => Some(encoding_rs::EUC_KR),
        950 => Some(encoding_rs::BIG5),
        10000 => Some(encoding_rs::MACINTOSH),
        65001 => Some(encoding_rs::UTF_8),
        _ => Encoding::for_label(format!("windows-{page}").as_bytes()),
    }
}

fn of_character_set(set: usize) -> Option<&'static Encoding> {
    of_code_page(match set {
        0 | 2 => 1252,
        77 => 10000,
        128 => 932,
        129 => 949,
        134 => 936,
        136 => 950,
        161 => 1253,
        162 => 1254,
        163 => 1258,
        177 => 1255,
        178 => 1256,
        186 => 1257,
        204 => 1251,
        222 => 874,
        238 => 1250,
        _ => return None,
    })
}
