//! Bar charts, as SVG.

use citewell_core::text::shorten;
use maud::{Markup, html};

const WIDTH: f64 = 540.0;
const HEIGHT: f64 = 150.0;

/// The class and value of each part of a column, from the bottom.
pub type Parts = Vec<(&'static str, f64)>;

pub struct Column {
    pub caption: String,
    pub parts: Parts,
}

/// Stacked columns. `unit` follows each figure.
pub fn columns(description: &str, unit: &str, columns: &[Column]) -> Markup {
    let left = 56.0;
    let top = 8.0;
    let total = |column: &Column| column.parts.iter().map(|(_, value)| value).sum::<f64>();
    let highest = (columns.iter().map(total).fold(1.0, f64::max) / 2.0).ceil() * 2.0;
    let step = (WIDTH - left) / columns.len() as f64;
    let captioned_every = columns.len().div_ceil(5).max(1);
    let y = |value: f64| top + HEIGHT * (1.0 - value / highest);
    html! {
        svg.chart viewBox={ "0 0 " (WIDTH) " " (HEIGHT + 32.0) } role="group" aria-label=(description) {
            @for value in [0.0, highest / 2.0, highest] {
                line.axis x1=(left) x2=(WIDTH) y1=(y(value)) y2=(y(value)) {}
                text x=(left - 8.0) y=(y(value) + 4.0) text-anchor="end" { (value) (unit) }
            }
            @for (index, column) in columns.iter().enumerate() {
                @let x = left + step * index as f64;
                @for (level, (class, value)) in column.parts.iter().enumerate().filter(|(_, (_, value))| *value > 0.0) {
                    @let reach: f64 = column.parts.iter().take(level + 1).map(|(_, value)| value).sum();
                    rect class=(class) x=(x + step * 0.15) y=(y(reach)) width=(step * 0.7) height=(HEIGHT * value / highest) {
                        title { (column.caption) @if column.parts.len() > 1 { ", " (class) } ": " (value) (unit) }
                    }
                }
                @if (columns.len() - 1 - index).is_multiple_of(captioned_every) {
                    text x=(x + step / 2.0) y=(HEIGHT + 28.0) text-anchor="middle" { (column.caption) }
                }
            }
        }
    }
}

/// One bar to a line, each with its name and figure.
pub fn bars(description: &str, bars: &[(String, i64)]) -> Markup {
    let left = 200.0;
    let line = 28.0;
    let longest = bars.iter().map(|(_, value)| *value).max().unwrap_or(0).max(1) as f64;
    html! {
        svg.chart viewBox={ "0 0 " (WIDTH) " " (line * bars.len() as f64) } role="group" aria-label=(description) {
            @for (index, (name, value)) in bars.iter().enumerate() {
                @let (y, length) = (line * index as f64, (WIDTH - left - 64.0) * *value as f64 / longest);
                text x=(left - 10.0) y=(y + 18.0) text-anchor="end" { (shorten(name, 24)) }
                rect.bar x=(left) y=(y + 5.0) width=(length) height="18" rx="2" {}
                text x=(left + length + 8.0) y=(y + 18.0) { (value) }
            }
        }
    }
}
