//! Label catalogues in the shapes that administrators export them.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use serde_json::Value;

use crate::{id::LabelId, text};

/// In order of preference: `Get-Label` has an `Id` too, which is not the label's.
const ID_KEYS: [&str; 4] = ["immutableid", "guid", "exchangeobjectid", "id"];

pub struct Entry {
    pub id: LabelId,
    pub name: String,
    pub description: String,
    pub priority: i32,
    pub parent: Option<LabelId>,
    /// Its scope leaves files out, as that of a label for sites and groups does.
    pub excludes_files: bool,
}

pub fn entries(export: &str) -> Result<Vec<Entry>> {
    let records = if export.trim_start().starts_with(['[', '{']) {
        json_records(export)?
    } else {
        csv_records(export)?
    };
    let mut entries = Vec::new();
    for record in &records {
        collect(record, None, &mut entries)?;
    }
    Ok(entries)
}

fn json_records(export: &str) -> Result<Vec<Value>> {
    let json: Value = serde_json::from_str(export).context("it is not valid JSON")?;
    Ok(match json.get("value").unwrap_or(&json) {
        Value::Array(records) => records.clone(),
        _ => vec![json],
    })
}

fn csv_records(export: &str) -> Result<Vec<Value>> {
    let mut rows = text::csv_rows(export)
        .into_iter()
        .filter(|row| row.iter().any(|cell| !cell.is_empty()));
    let is_header = |row: &Vec<String>| row.iter().any(|cell| ID_KEYS.contains(&key(cell).as_str()));
    let header = rows
        .find(is_header)
        .context("it is neither JSON nor CSV with a `Guid` column")?;
    Ok(rows
        .filter(|row| *row != header)
        .map(|row| header.iter().cloned().zip(row).collect())
        .collect())
}

fn key(name: &str) -> String {
    name.to_lowercase().replace([' ', '_'], "")
}

fn collect(record: &Value, nested_in: Option<LabelId>, entries: &mut Vec<Entry>) -> Result<()> {
    let fields = record
        .as_object()
        .context("each label must be an object with an `id`, a `name` and a `priority`")?;
    let fields: HashMap<_, _> = fields.iter().map(|(name, value)| (key(name), value)).collect();
    let first = |keys: &[&str]| {
        keys.iter()
            .filter_map(|key| fields.get(*key))
            .find_map(|value| scalar(value))
    };
    let name = first(&["displayname", "name"])
        .or_else(|| first(&ID_KEYS))
        .unwrap_or_default();
    let id = first(&ID_KEYS).with_context(|| format!("label `{name}` has no `id` or `Guid`"))?;
    let id = id.parse().with_context(|| format!("label `{name}` has a bad id"))?;
    let Some(priority) = first(&["priority", "sensitivity"]) else {
        bail!("label `{name}` has no priority, so it can't be ranked: export the `Priority` column too")
    };
    let priority = priority
        .trim_end_matches(".0")
        .parse()
        .with_context(|| format!("the priority `{priority}` of label `{name}` is not a whole number"))?;
    let parent = first(&["parentid", "parent"])
        .map(|parent| parent.parse::<LabelId>())
        .transpose();
    let parent = parent.with_context(|| format!("the parent of label `{name}` must be its id"))?;
    let description = first(&["tooltip", "description", "comment"]).unwrap_or_default();
    entries.push(Entry {
        id,
        name,
        description,
        priority,
        excludes_files: ["contenttype", "applicableto", "contentformats"]
            .iter()
            .filter_map(|key| fields.get(*key))
            .any(|scope| excludes_files(scope)),
        parent: parent.filter(|id| !id.0.is_nil()).or(nested_in),
    });

    // Graph's beta shape lists a parent only inside its children; v1.0 lists children only inside their parent.
    if let Some(parent) = fields
        .get("parent")
        .filter(|parent| parent.get("sensitivity").is_some())
    {
        collect(parent, None, entries)?;
    }
    let sublabels = fields.get("sublabels").and_then(|sublabels| sublabels.as_array());
    sublabels
        .into_iter()
        .flatten()
        .try_for_each(|sublabel| collect(sublabel, Some(id), entries))
}

/// A scope is a list of words, as an array or as one text. One that can't be read excludes nothing.
fn excludes_files(scope: &Value) -> bool {
    let scope = scope.to_string().to_lowercase();
    let has = |word: &str| scope.split(|c: char| !c.is_alphabetic()).any(|found| found == word);
    !has("file")
        && ["site", "unifiedgroup", "email", "teamwork", "schematizeddata"]
            .into_iter()
            .any(has)
}

/// PowerShell writes a GUID as an object around its text, and Graph writes a parent as one.
fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text::tidy(text)).filter(|text| !text.is_empty()),
        Value::Number(number) => Some(number.to_string()),
        Value::Object(fields) => ["id", "Guid", "value"].iter().find_map(|key| scalar(fields.get(*key)?)),
        _ => None,
    }
}
