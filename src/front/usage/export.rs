//! A usage report as CSV, with one figure to a row.

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use super::Usage;
use crate::store::as_text_cell;

impl Usage {
    /// It starts with a byte-order mark, for Excel.
    pub fn csv(&self) -> Result<Vec<u8>> {
        let mut csv = csv::Writer::from_writer(Vec::from("\u{feff}"));
        csv.write_record(["section", "item", "measure", "value"])?;
        write(&mut csv, "total", format!("{} to {}", self.since, self.until), self)?;
        for day in &self.days {
            write(&mut csv, "day", day.day.to_string(), day)?;
        }
        for topic in &self.topics {
            write(&mut csv, "topic", topic.topic.clone(), topic)?;
        }
        for document in &self.documents {
            write(
                &mut csv,
                "document",
                format!("{}: {}", document.source, document.path),
                document,
            )?;
        }
        for desk in &self.desks {
            write(&mut csv, "desk", desk.desk.clone(), desk)?;
        }
        Ok(csv.into_inner()?)
    }
}

/// A row for each of its fields that is a number, under the name that the field has in JSON.
fn write(csv: &mut csv::Writer<Vec<u8>>, section: &str, item: String, figures: &impl Serialize) -> Result<()> {
    let item = as_text_cell(item);
    let Value::Object(fields) = serde_json::to_value(figures)? else {
        return Ok(());
    };
    for (measure, value) in fields.iter().filter(|(_, value)| value.is_number()) {
        csv.write_record([section, &item, measure, &value.to_string()])?;
    }
    Ok(())
}
