//! What a page paints that can hide text, and in which order. In doubt, such as under an odd clip, a shape hides nothing.

use itertools::Itertools;
use lopdf::{
    Dictionary, Document, Object, ObjectId, Stream,
    content::{Content, Operation},
};

use super::geometry::{Area, EVERYWHERE, Matrix, Point, boxes, numbers};

/// Thinner shapes are rules.
const THINNEST_COVER: f32 = 4.0;
pub const THICKEST_RULE: f32 = 2.5;
/// A taller black box is a background.
const TALLEST_BAR: f32 = 400.0;
/// A picture on this much of the page is a scan, and the text behind it is its own.
const SHARE_OF_A_SCAN: f32 = 0.7;
const SHARE_OF_A_LOGO: f32 = 0.05;
const OPAQUE: f32 = 0.9;
const MAX_FORM_DEPTH: usize = 8;
const MAX_FORMS: usize = 2000;

/// Measured as the page's text is.
#[derive(Default)]
pub struct Paint {
    /// Black boxes with nothing painted over them. Dark text is hidden on them as well as under them.
    pub bars: Vec<Area>,
    pub covers: Vec<Cover>,
    /// The page has a picture that is larger than a logo.
    pub has_picture: bool,
    /// Thin straight lines, such as a table's.
    pub rules: Vec<Area>,
    /// Where each piece of text starts, in the order of painting.
    pub texts: Vec<TextStart>,
}

/// An opaque shape or picture.
pub struct Cover {
    pub area: Area,
    /// How many of [`Paint::texts`] were painted before it.
    pub texts_before: usize,
    pub is_picture: bool,
}

pub struct TextStart {
    pub at: Point,
    /// The text is drawn invisibly, as the text layer of a scan is.
    pub is_invisible: bool,
}

#[derive(Clone, Copy)]
struct State {
    matrix: Matrix,
    fill: Ink,
    stroke: Ink,
    line_width: f32,
    /// A blend mode or a soft mask lets what is behind show.
    is_blended: bool,
    is_masked: bool,
    /// Absent when it is no plain box.
    clip: Option<Area>,
    leading: f32,
    is_text_invisible: bool,
}

#[derive(Clone, Copy)]
struct Ink {
    is_black: bool,
    is_pattern: bool,
    alpha: f32,
}

struct Painter<'a> {
    pdf: &'a Document,
    page_size: f32,
    forms: usize,
    paint: Paint,
}

/// The part of a page that is shown, if it says.
pub fn visible_area(pdf: &Document, page: ObjectId) -> Option<Area> {
    let area = |name: &[u8]| inherited(pdf, page, name).and_then(Area::of);
    [area(b"MediaBox"), area(b"CropBox")]
        .into_iter()
        .flatten()
        .reduce(Area::within)
}

/// `frame` maps the page's coordinates to those of its text.
pub fn of_page(pdf: &Document, page: ObjectId, frame: Matrix) -> Paint {
    let visible = visible_area(pdf, page);
    let black = Ink {
        is_black: true,
        is_pattern: false,
        alpha: 1.0,
    };
    let state = State {
        matrix: frame,
        fill: black,
        stroke: black,
        line_width: 1.0,
        is_blended: false,
        is_masked: false,
        clip: Some(EVERYWHERE),
        leading: 0.0,
        is_text_invisible: false,
    };
    let mut painter = Painter {
        pdf,
        page_size: visible.map_or(0.0, Area::size),
        forms: 0,
        paint: Paint::default(),
    };
    let steps = pdf
        .get_and_decode_page_content(page)
        .map_or(vec![], |content| content.operations);
    let resources = inherited(pdf, page, b"Resources").and_then(|resources| resources.as_dict().ok());
    painter.run(&steps, resources, state, 0);
    painter.paint
}

impl<'a> Painter<'a> {
    fn run(&mut self, steps: &[Operation], resources: Option<&'a Dictionary>, mut state: State, depth: usize) {
        let mut saved = Vec::new();
        let mut path = Vec::<Vec<Point>>::new();
        let mut line = Matrix::IDENTITY;
        for Operation { operator, operands } in steps {
            let values = numbers(operands);
            let matrix = state.matrix;
            let points = || values.iter().copied().tuples().map(|point| matrix.place(point));
            match (operator.as_str(), values.as_slice()) {
                ("q", _) => saved.push(state),
                ("Q", _) => state = saved.pop().unwrap_or(state),
                ("cm", &[a, b, c, d, e, f]) => state.matrix = matrix.after(Matrix([a, b, c, d, e, f])),
                ("g" | "rg" | "k" | "cs" | "sc" | "scn", _) => state.fill.set(operator, operands),
                ("G" | "RG" | "K" | "CS" | "SC" | "SCN", _) => state.stroke.set(&operator.to_lowercase(), operands),
                ("w", &[width]) => state.line_width = width,
                ("gs", _) => {
                    if let Some(Ok(settings)) = self.resource(resources, b"ExtGState", operands).map(Object::as_dict) {
                        state.apply(settings, self.pdf);
                    }
                }
                ("m", _) => path.push(points().collect()),
                ("l" | "c" | "v" | "y", _) => path.last_mut().into_iter().for_each(|shape| shape.extend(points())),
                ("re", &[x, y, across, up]) => path.push(
                    [(x, y), (x + across, y), (x + across, y + up), (x, y + up)]
                        .map(|at| matrix.place(at))
                        .into(),
                ),
                ("W" | "W*", _) => {
                    let bounds =
                        boxes(&path, operator == "W*").map(|all| Area::around(all.into_iter().flat_map(Area::corners)));
                    state.clip = state.clip.zip(bounds).map(|(clip, bounds)| clip.within(bounds));
                }
                ("f" | "F" | "f*" | "B" | "B*" | "b" | "b*", _) => {
                    self.fill(&std::mem::take(&mut path), operator.ends_with('*'), &state)
                }
                ("S" | "s", _) => self.stroke(&std::mem::take(&mut path), &state),
                ("n", _) => path.clear(),
                ("BI", _) => self.picture(&state),
                ("Do", _) => {
                    if let Some(Ok(object)) = self.resource(resources, b"XObject", operands).map(Object::as_stream) {
                        self.object(object, resources, state, depth);
                    }
                }
                ("BT", _) => line = Matrix::IDENTITY,
                ("Tm", &[a, b, c, d, e, f]) => line = Matrix([a, b, c, d, e, f]),
                ("Td" | "TD", &[x, y]) => {
                    line = line.after(Matrix::shift(x, y));
                    if operator == "TD" {
                        state.leading = -y;
                    }
                }
                ("TL", &[leading]) => state.leading = leading,
                ("Tr", &[mode]) => state.is_text_invisible = mode == 3.0,
                ("T*" | "'" | "\"", _) => line = line.after(Matrix::shift(0.0, -state.leading)),
                _ => {}
            }
            if matches!(operator.as_str(), "Tj" | "TJ" | "'" | "\"") {
                let at = matrix.after(line).place((0.0, 0.0));
                self.paint.texts.push(TextStart {
                    at,
                    is_invisible: state.is_text_invisible,
                });
            }
        }
    }

    fn resource(&self, resources: Option<&'a Dictionary>, kind: &[u8], operands: &[Object]) -> Option<&'a Object> {
        let of_kind = resources?.get_deref(kind, self.pdf).ok()?.as_dict().ok()?;
        of_kind.get_deref(operands.first()?.as_name().ok()?, self.pdf).ok()
    }

    fn fill(&mut self, path: &[Vec<Point>], is_even_odd: bool, state: &State) {
        if !state.fill.is_black {
            self.paint_over_bars(Area::around(path.iter().flatten().copied()));
        }
        for area in boxes(path, is_even_odd).unwrap_or_default() {
            self.note_rule(area);
            self.shape(area, state.fill, state);
        }
    }

    /// A thick line along the text, as a marker pen makes.
    fn stroke(&mut self, path: &[Vec<Point>], state: &State) {
        let half = state.line_width * state.matrix.scale() / 2.0;
        for (from, to) in path.iter().flat_map(|shape| shape.iter().tuple_windows()) {
            self.note_rule(Area::around([*from, *to]));
            if half * 2.0 >= THINNEST_COVER && (from.1 - to.1).abs() < half {
                self.shape(
                    Area::around([(from.0, from.1 - half), (to.0, to.1 + half)]),
                    state.stroke,
                    state,
                );
            }
        }
    }

    fn note_rule(&mut self, area: Area) {
        let is_thin = |length: f32| length < THICKEST_RULE;
        if is_thin(area.right - area.left) != is_thin(area.top - area.bottom) {
            self.paint.rules.push(area);
        }
    }

    fn shape(&mut self, area: Area, ink: Ink, state: &State) {
        let Some(area) = state
            .clipped(area)
            .filter(|_| ink.alpha > OPAQUE && !ink.is_pattern && !state.is_masked)
        else {
            return;
        };
        if ink.is_black && area.top - area.bottom < TALLEST_BAR {
            self.paint.bars.push(area);
        }
        if !state.is_blended {
            self.cover(area, false);
        }
    }

    fn object(&mut self, object: &'a Stream, resources: Option<&'a Dictionary>, mut state: State, depth: usize) {
        let get = |key: &[u8]| object.dict.get_deref(key, self.pdf).ok();
        if get(b"Subtype").and_then(|kind| kind.as_name().ok()) != Some(b"Form") {
            let has_holes =
                get(b"SMask").is_some() || get(b"Mask").is_some() || get(b"ImageMask") == Some(&Object::Boolean(true));
            state.is_masked |= has_holes;
            return self.picture(&state);
        }
        if let Some(Ok(matrix)) = get(b"Matrix")
            .and_then(|matrix| matrix.as_array().ok())
            .map(|matrix| numbers(matrix).try_into())
        {
            state.matrix = state.matrix.after(Matrix(matrix));
        }
        if let Some(bounds) = get(b"BBox").and_then(Area::of) {
            let placed = Area::around(
                [(bounds.left, bounds.bottom), (bounds.right, bounds.top)].map(|at| state.matrix.place(at)),
            );
            state.clip = state.clip.map(|clip| clip.within(placed));
        }
        // A form that is drawn see-through stays so, whatever its own content sets.
        state.is_masked |= state.fill.alpha <= OPAQUE;
        let own_resources = get(b"Resources").and_then(|resources| resources.as_dict().ok());
        self.forms += 1;
        if depth < MAX_FORM_DEPTH
            && self.forms < MAX_FORMS
            && let Ok(content) = object.get_plain_content().and_then(|bytes| Content::decode(&bytes))
        {
            self.run(&content.operations, own_resources.or(resources), state, depth + 1);
        }
    }

    fn picture(&mut self, state: &State) {
        let area = Area::around([(0.0, 0.0), (1.0, 1.0)].map(|at| state.matrix.place(at)));
        self.paint_over_bars(area);
        self.paint.has_picture |= area.size() >= self.page_size * SHARE_OF_A_LOGO;
        let is_opaque = state.fill.alpha > OPAQUE && !state.is_blended && !state.is_masked;
        if let Some(area) = state
            .clipped(area)
            .filter(|area| is_opaque && area.size() < self.page_size * SHARE_OF_A_SCAN)
        {
            self.cover(area, true);
        }
    }

    fn cover(&mut self, area: Area, is_picture: bool) {
        let texts_before = self.paint.texts.len();
        if texts_before > 0 {
            self.paint.covers.push(Cover {
                area,
                texts_before,
                is_picture,
            });
        }
    }

    fn paint_over_bars(&mut self, area: Area) {
        self.paint.bars.retain(|bar| bar.within(area).is_empty());
    }
}

impl State {
    /// What is left of an area inside the clip, if that is enough to hide a letter.
    fn clipped(&self, area: Area) -> Option<Area> {
        let area = area.within(self.clip?);
        (area.top - area.bottom >= THINNEST_COVER && area.right - area.left >= THINNEST_COVER).then_some(area)
    }

    fn apply(&mut self, settings: &Dictionary, pdf: &Document) {
        let get = |key: &[u8]| settings.get_deref(key, pdf).ok();
        let number = |key: &[u8]| get(key).and_then(|value| value.as_float().ok());
        self.fill.alpha = number(b"ca").unwrap_or(self.fill.alpha);
        self.stroke.alpha = number(b"CA").unwrap_or(self.stroke.alpha);
        self.line_width = number(b"LW").unwrap_or(self.line_width);
        if let Some(mask) = get(b"SMask") {
            self.is_masked = mask.as_dict().is_ok();
        }
        if let Some(mode) = get(b"BM") {
            self.is_blended = !matches!(mode.as_name(), Ok(b"Normal" | b"Compatible"));
        }
    }
}

impl Ink {
    fn set(&mut self, operator: &str, operands: &[Object]) {
        let colour = numbers(operands);
        self.is_pattern = operator == "scn" && operands.last().is_some_and(|last| last.as_name().is_ok());
        // After `sc`, a single value may be a grey or the tint of any ink.
        self.is_black = is_black(&colour) && (matches!(operator, "g" | "rg" | "k") || colour.len() >= 3);
    }
}

/// Takes a grey, RGB or CMYK colour.
pub fn is_black(colour: &[f32]) -> bool {
    match colour {
        [_] | [_, _, _] => colour.iter().all(|&light| light < 0.15),
        [_, _, _, ink] => *ink > 0.9,
        _ => false,
    }
}

/// An attribute of a page, or of the nearest node above it that has one.
pub fn inherited<'a>(pdf: &'a Document, page: ObjectId, name: &[u8]) -> Option<&'a Object> {
    let parent = |node: &&'a lopdf::Dictionary| node.get_deref(b"Parent", pdf).and_then(Object::as_dict).ok();
    let lineage = std::iter::successors(pdf.get_dictionary(page).ok(), parent);
    lineage.take(50).find_map(|node| node.get_deref(name, pdf).ok())
}
