//! A page's web parts as one HTML document. A part gives only the text that it holds itself.

use html_escape::encode_text;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    pub web_url: String,
    title: Option<String>,
    #[serde(default)]
    publishing_state: Value,
    #[serde(default)]
    canvas_layout: Value,
}

impl Page {
    /// Nothing for a draft, and empty if Graph doesn't number it.
    pub fn published_version(&self) -> Option<&str> {
        let text = |key| self.publishing_state.get(key).and_then(Value::as_str);
        (text("level") == Some("published")).then(|| text("versionId").unwrap_or_default())
    }

    pub fn html(&self) -> String {
        let title = encode_text(self.title.as_deref().unwrap_or_default());
        let columns = list(&self.canvas_layout, "/horizontalSections").flat_map(|section| list(section, "/columns"));
        let parts = columns
            .chain(self.canvas_layout.get("verticalSection"))
            .flat_map(|column| list(column, "/webparts"));
        let body = parts.map(|part| format!("<div>{}</div>", part_html(part))).join("\n");
        format!("<!doctype html><meta charset=\"utf-8\"><title>{title}</title><h1>{title}</h1>\n{body}")
    }
}

fn list<'a>(value: &'a Value, pointer: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    value.pointer(pointer).and_then(Value::as_array).into_iter().flatten()
}

fn part_html(part: &Value) -> String {
    if let Some(html) = part.get("innerHtml").and_then(Value::as_str) {
        return html.to_owned();
    }
    let mut html = String::new();
    // The entries of a list of links or files are the names of other things, which the page's readers may not all be shown.
    let own = |kind: &str| {
        let pairs = list(part, &format!("/data/serverProcessedContent/{kind}"));
        pairs
            .filter_map(|pair| pair.get("key")?.as_str().zip(pair.get("value")?.as_str()))
            .filter(|(key, _)| !key.starts_with("items["))
    };
    for (key, text) in own("searchablePlainTexts") {
        let tag = if key == "title" { "h2" } else { "p" };
        html += &format!("<{tag}>{}</{tag}>", encode_text(text));
    }
    html.extend(own("htmlStrings").map(|(_, markup)| markup));
    html
}
