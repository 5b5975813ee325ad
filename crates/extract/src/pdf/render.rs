//! A page as pixels. Rendering it, and not just taking its picture out, keeps whatever was drawn over a scan.

use hayro::{
    PixmapSettings, RenderCache, RenderSettings,
    hayro_interpret::{InterpreterSettings, util::TransformExt},
    hayro_syntax::Pdf,
    kurbo::{Affine, Point},
    vello_cpu::color::palette::css::WHITE,
};

use super::page::annotations;

const DOTS_PER_INCH: f32 = 300.0;
const POINTS_PER_INCH: f32 = 72.0;
/// A larger page is rendered more coarsely.
const LONGEST_SIDE: f32 = 5000.0;

pub struct GreyPicture {
    /// In the binary Portable Graymap format.
    pub pgm: Vec<u8>,
    pub dots_per_inch: u32,
}

/// `number` counts from 1.
pub fn grey_picture(file: &[u8], number: u32) -> Option<GreyPicture> {
    let pdf = Pdf::new(file.to_vec()).ok()?;
    let page = pdf.pages().get(number.checked_sub(1)? as usize)?;
    let (width, height) = page.render_dimensions();
    let scale = (DOTS_PER_INCH / POINTS_PER_INCH).min(LONGEST_SIDE / width.max(height));
    let size = PixmapSettings {
        x_scale: scale,
        y_scale: scale,
        bg_color: WHITE,
    };
    let pixmap = hayro::render(
        page,
        &RenderCache::new(),
        &InterpreterSettings::default(),
        &RenderSettings::default(),
        &size,
    );

    // A mark for redaction that was never applied shows only as an outline.
    let to_pixels = Affine::scale(scale.into()) * page.initial_transform(true).to_kurbo();
    let marks: Vec<_> = annotations::covers(page)
        .into_iter()
        .map(|mark| to_pixels.transform_rect_bbox(mark))
        .collect();
    let mut pgm = format!("P5\n{} {}\n255\n", pixmap.width(), pixmap.height()).into_bytes();
    for (y, row) in pixmap.data().chunks(usize::from(pixmap.width()).max(1)).enumerate() {
        for (x, pixel) in row.iter().enumerate() {
            let is_marked = marks.iter().any(|mark| mark.contains(Point::new(x as f64, y as f64)));
            let grey = (u32::from(pixel.r) * 77 + u32::from(pixel.g) * 150 + u32::from(pixel.b) * 29) >> 8;
            pgm.push(if is_marked { u8::MAX } else { grey as u8 });
        }
    }
    Some(GreyPicture {
        pgm,
        dots_per_inch: ((scale * POINTS_PER_INCH) as u32).max(70),
    })
}
