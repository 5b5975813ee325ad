//! What a page paints, in order. In doubt, such as under an odd clip, a shape is no box, and so hides nothing.

use std::{collections::HashMap, f64::consts::FRAC_PI_2};

use hayro::{
    hayro_interpret::{
        self as interpreter, BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, FillRule, Image,
        ImageDrawProps, InterpreterCache, InterpreterSettings, RenderContent, SoftMask,
        font::{self, GlyphRun},
        util::RectExt,
    },
    hayro_syntax::{object::Dict, page::Page},
    kurbo::{Affine, BezPath, PathSeg, Point, Rect, Shape, Vec2},
};
use itertools::Itertools;

use super::{
    font::{Font, FontKey, UNKNOWN, key},
    shapes::{boxes, subpaths},
};
use crate::pdf::{line::is_right_to_left, objects};

const THICKEST_RULE: f64 = 3.5;
const DOT: std::ops::Range<f64> = 2.0..6.5;
const OPAQUE: f32 = 0.9;
const GLYPH_UNITS: f64 = 1000.0;
/// In radians, how far text may lean and still run along or across the page.
const LEVEL: f64 = 0.2;
/// A page with more is a map or a plan, and the rest of its drawing is ignored.
const MAX_RULES: usize = 20_000;

pub type Colour = [u8; 3];

/// What the content stream says that a piece of it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Mark {
    #[default]
    None,
    /// The structure tree refers to it by this number.
    Content(u32),
    /// No part of the document's own content, such as a running header.
    Artifact,
    Watermark,
}

#[derive(Clone)]
pub struct Glyph {
    pub character: char,
    /// On its baseline.
    pub start: Point,
    pub advance: Vec2,
    pub size: f64,
    /// Absent if it is slanted.
    pub quarter_turns: Option<u8>,
    font: FontKey,
    pub is_bold: bool,
    /// Absent for a pattern.
    pub colour: Option<Colour>,
    pub opacity: f32,
    pub mark: Mark,
    pub is_clipped: bool,
    /// How many of [`Paint::fills`] were painted before it.
    pub fills_before: usize,
    /// It is blacked out or covered.
    pub is_masked: bool,
}

/// A filled shape, a thick line or a picture.
pub struct Fill {
    pub area: Rect,
    /// It fills all of its area.
    pub is_box: bool,
    /// Absent for a picture or a pattern.
    pub colour: Option<Colour>,
    pub is_opaque: bool,
    /// It is mixed with what is behind it, as a highlighter's ink is.
    pub is_blended: bool,
    pub is_picture: bool,
}

#[derive(Default)]
pub struct Paint {
    /// The part of the page that is shown.
    pub area: Rect,
    pub glyphs: Vec<Glyph>,
    pub fills: Vec<Fill>,
    pub rules: Vec<Rect>,
    /// Small shapes, which may be bullets.
    pub dots: Vec<Rect>,
    fonts: HashMap<FontKey, Font>,
    clips: Vec<Clip>,
    groups: Vec<Group>,
    marks: Vec<Marked>,
}

#[derive(Clone, Copy)]
struct Clip {
    bounds: Rect,
    is_box: bool,
}

#[derive(Clone, Copy)]
struct Group {
    opacity: f32,
    is_masked: bool,
    is_blended: bool,
}

struct Marked {
    mark: Mark,
    /// What its glyphs are said to stand for, and the first of them.
    actual_text: Option<(String, usize)>,
}

impl Glyph {
    pub fn centre(&self) -> Point {
        let up = Vec2::from_angle(self.advance.atan2() - FRAC_PI_2);
        self.start + self.advance / 2.0 + up * self.size * 0.3
    }
}

impl Paint {
    /// `frame` maps the page's own coordinates to those of the result.
    pub fn of<'a>(page: &Page<'a>, frame: Affine, cache: &InterpreterCache<'a>) -> Self {
        let area = frame.transform_rect_bbox(page.intersected_crop_box().to_kurbo());
        let settings = InterpreterSettings {
            render_content: RenderContent::PAGE,
            ..InterpreterSettings::default()
        };
        let mut paint = Self {
            area,
            ..Self::default()
        };
        interpreter::interpret_page(
            page,
            &mut Context::new(frame, area, cache, page.xref(), settings),
            &mut paint,
        );
        for glyph in &mut paint.glyphs {
            glyph.is_bold = paint
                .fonts
                .get(&glyph.font)
                .is_some_and(|font| font.is_bold == Some(true));
        }
        paint
    }

    fn clip(&self) -> Clip {
        self.clips.last().copied().unwrap_or(Clip {
            bounds: self.area,
            is_box: true,
        })
    }

    /// The open groups together with one more.
    fn group(&self, opacity: f32, is_masked: bool, blend: BlendMode) -> Group {
        let outer = self.groups.last();
        Group {
            opacity: opacity * outer.map_or(1.0, |outer| outer.opacity),
            is_masked: is_masked || outer.is_some_and(|outer| outer.is_masked),
            is_blended: blend != BlendMode::Normal || outer.is_some_and(|outer| outer.is_blended),
        }
    }

    fn ink(&self, props: &DrawProps) -> (Option<Colour>, Group) {
        let (colour, opacity) = match &props.paint {
            interpreter::Paint::Color(colour) => {
                let [red, green, blue, alpha] = colour.to_rgba().to_rgba8();
                (Some([red, green, blue]), f32::from(alpha) / 255.0)
            }
            interpreter::Paint::Pattern(_) => (None, 1.0),
        };
        (colour, self.group(opacity, props.soft_mask.is_some(), props.blend_mode))
    }

    fn add_fill(&mut self, area: Rect, is_box: bool, (colour, group): (Option<Colour>, Group), is_picture: bool) {
        let clip = self.clip();
        let area = area.intersect(clip.bounds);
        if area.size().min_side() > THICKEST_RULE && group.opacity > 0.0 {
            self.fills.push(Fill {
                area,
                is_box: is_box && clip.is_box,
                colour,
                is_opaque: group.opacity > OPAQUE && !group.is_masked,
                is_blended: group.is_blended,
                is_picture,
            });
        }
    }

    fn add_rule(&mut self, area: Rect) {
        let is_thin = |length: f64| length <= THICKEST_RULE;
        if is_thin(area.width()) != is_thin(area.height())
            && self.rules.len() < MAX_RULES
            && area.overlaps(self.clip().bounds)
        {
            self.rules
                .push(area.intersect(self.clip().bounds.inflate(THICKEST_RULE, THICKEST_RULE)));
        }
    }

    fn fill(&mut self, path: &BezPath, rule: FillRule, ink: (Option<Colour>, Group)) {
        subpaths(path).for_each(|subpath| self.add_rule(subpath.bounding_box()));
        match boxes(path, rule) {
            Some(boxes) => boxes.into_iter().for_each(|area| self.add_fill(area, true, ink, false)),
            None => self.add_fill(path.bounding_box(), false, ink, false),
        }
    }

    fn stroke(&mut self, path: &BezPath, width: f64, ink: (Option<Colour>, Group)) {
        for segment in path.segments() {
            let PathSeg::Line(line) = segment else { continue };
            let area = line.bounding_box();
            // A thick line along the text, as a marker pen makes.
            let thickened = if area.width() > area.height() {
                area.inflate(0.0, width / 2.0)
            } else {
                area.inflate(width / 2.0, 0.0)
            };
            if width > THICKEST_RULE {
                self.add_fill(thickened, area.size().min_side() < width / 2.0, ink, false);
            } else {
                self.add_rule(area);
            }
        }
    }
}

impl<'a> Device<'a> for Paint {
    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        let ink = self.ink(&props);
        if ink.1.opacity == 0.0 {
            return;
        }
        let path = props.transform * path;
        let size = path.control_box().size();
        if DOT.contains(&size.width) && (size.width - size.height).abs() < 1.0 && self.dots.len() < MAX_RULES {
            self.dots.push(path.control_box());
        }
        if let DrawMode::Fill(rule) | DrawMode::FillAndStroke(rule, _) = mode {
            self.fill(&path, *rule, ink);
        }
        if let DrawMode::Stroke(pen) | DrawMode::FillAndStroke(_, pen) = mode {
            self.stroke(
                &path,
                f64::from(pen.line_width) * props.transform.determinant().abs().sqrt(),
                ink,
            );
        }
    }

    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        let Some(first) = run.glyphs().first() else { return };
        let (colour, group) = self.ink(&props);
        let clip = self.clip().bounds;
        let mark = self.marks.last().map_or(Mark::None, |marked| marked.mark);
        let font_key = key(first);
        let font = self.fonts.entry(font_key).or_insert_with(|| Font::of(first));
        for glyph in run.glyphs() {
            let place = props.transform * glyph.transform();
            let start = place * Point::ZERO;
            let across = place * Point::new(GLYPH_UNITS, 0.0) - start;
            let width = match &**glyph {
                font::Glyph::Outline(outline) => outline.advance_width(),
                font::Glyph::Type3(drawn) => drawn.advance_width(),
            };
            let mut advance = across * f64::from(width.unwrap_or_default()) / GLYPH_UNITS;
            let mut size = place.determinant().abs() * GLYPH_UNITS * GLYPH_UNITS / across.hypot();
            // A font that is drawn by hand may have any units, so only its widths tell its size.
            if matches!(**glyph, font::Glyph::Type3(_))
                && !(0.1..3.0).contains(&(advance.hypot() / size))
                && advance.hypot() > 0.0
            {
                size = advance.hypot() * 2.0;
            }
            if !(size.is_finite() && start.is_finite() && advance.is_finite()) {
                continue;
            }
            let turns = (across.atan2() / FRAC_PI_2).round();
            let is_level = (across.atan2() - turns * FRAC_PI_2).abs() < LEVEL;
            let mut characters = font.characters(glyph);
            if let [only] = characters.as_slice() {
                font.detect_bold(glyph, *only);
            }
            // A ligature's letters go into the order in which they are seen, like those around them.
            if characters.iter().copied().all(is_right_to_left) {
                characters.reverse();
            }
            advance /= characters.len().max(1) as f64;
            for (index, character) in characters.into_iter().enumerate() {
                let mut glyph = Glyph {
                    character,
                    start: start + advance * index as f64,
                    advance,
                    size,
                    quarter_turns: is_level.then_some(turns.rem_euclid(4.0) as u8),
                    font: font_key,
                    is_bold: false,
                    colour,
                    opacity: if matches!(mode, DrawMode::Invisible) {
                        0.0
                    } else {
                        group.opacity
                    },
                    mark,
                    is_clipped: false,
                    fills_before: self.fills.len(),
                    is_masked: false,
                };
                glyph.is_clipped = !clip.inflate(size / 4.0, size / 4.0).contains(glyph.centre());
                self.glyphs.push(glyph);
            }
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        let has_holes = match &image {
            Image::Stencil(_) => true,
            Image::Raster(raster) => ["SMask", "Mask"]
                .iter()
                .any(|key| raster.stream().dict().contains_key(key)),
        };
        let group = self.group(1.0, has_holes || props.soft_mask.is_some(), props.blend_mode);
        let area = props.transform.transform_rect_bbox(pixels);
        let is_upright = props.transform.determinant().abs() * pixels.area() > area.area() * 0.9;
        self.add_fill(area, is_upright, (None, group), true);
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        let outer = self.clip();
        self.clips.push(Clip {
            bounds: outer.bounds.intersect(clip.path.bounding_box()),
            is_box: outer.is_box && boxes(&clip.path, clip.fill).is_some(),
        });
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
    }

    fn push_transparency_group(
        &mut self,
        opacity: f32,
        mask: Option<SoftMask<'a>>,
        blend: BlendMode,
        _: bool,
        _: bool,
    ) {
        self.groups.push(self.group(opacity, mask.is_some(), blend));
    }

    fn pop_transparency_group(&mut self) {
        self.groups.pop();
    }

    fn begin_marked_content(&mut self, tag: &[u8], properties: Option<&Dict<'_>>) {
        let outer = self.marks.last().map_or(Mark::None, |outer| outer.mark);
        let mark = match properties.and_then(|properties| properties.get("MCID")) {
            // The numbers inside an embedded page are that page's own.
            _ if matches!(outer, Mark::Content(_) | Mark::Watermark) => outer,
            _ if properties.is_some_and(|properties| objects::name(properties, "Subtype") == "Watermark") => {
                Mark::Watermark
            }
            Some(number) => Mark::Content(number),
            None if tag == b"Artifact" => Mark::Artifact,
            None => outer,
        };
        let actual_text = properties.and_then(|properties| objects::text(properties, "ActualText"));
        self.marks.push(Marked {
            mark,
            actual_text: actual_text.map(|text| (text, self.glyphs.len())),
        });
    }

    /// The stated text may be anything, so it is believed only of one glyph that is otherwise unknown, such as a ligature.
    fn end_marked_content(&mut self) {
        const LONGEST_LIGATURE: usize = 4;
        if let Some((text, first)) = self.marks.pop().and_then(|marked| marked.actual_text)
            && let count @ 1..=LONGEST_LIGATURE = text.chars().count()
            && first + 1 == self.glyphs.len()
            && let Some(glyph) = self.glyphs.pop_if(|glyph| glyph.character == UNKNOWN)
        {
            let advance = glyph.advance / count as f64;
            let part = |(index, character)| Glyph {
                character,
                start: glyph.start + advance * index as f64,
                advance,
                ..glyph.clone()
            };
            self.glyphs.extend(text.chars().enumerate().map(part).collect_vec());
        }
    }
}
