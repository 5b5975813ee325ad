//! The kinds of file that Citewell reads.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Word,
    PowerPoint,
    Excel,
    Pdf,
    Html,
    Markdown,
    Text,
    Csv,
    Mail,
    #[default]
    Other,
}

impl Format {
    /// What its pages are called.
    pub fn unit(self) -> &'static str {
        match self {
            Self::PowerPoint => "slide",
            Self::Excel => "sheet",
            _ => "page",
        }
    }

    pub fn of_name(file: &str) -> Self {
        match file.rsplit_once('.').unwrap_or_default().1.to_lowercase().as_str() {
            "docx" | "docm" | "dotx" | "dotm" | "doc" | "odt" | "rtf" => Self::Word,
            "pptx" | "pptm" | "ppsx" | "potx" | "ppt" | "odp" => Self::PowerPoint,
            "xlsx" | "xlsm" | "xltx" | "xls" | "ods" => Self::Excel,
            "pdf" => Self::Pdf,
            "html" | "htm" | "xhtml" | "aspx" => Self::Html,
            "md" | "markdown" => Self::Markdown,
            "txt" | "text" | "vtt" => Self::Text,
            "csv" | "tsv" => Self::Csv,
            "eml" | "msg" => Self::Mail,
            _ => Self::Other,
        }
    }
}

/// Whether a CSV file is Citewell's own audit, which quotes documents that its readers may not see.
pub fn is_audit_export(csv: &str) -> bool {
    let first_columns = ["time", "front", "route", "outcome", "asker", "question"];
    let cells = csv.split([',', ';']).map(|cell| cell.trim_matches('"'));
    cells.take(first_columns.len()).eq(first_columns)
}
