//! The two ways in which Purview writes a label into a file, and which of them wins.

use std::collections::{BTreeMap, HashMap, HashSet};

use citewell_core::{
    document::Hold,
    id::{LabelId, TenantId},
    label::FileLabel,
};
use itertools::Itertools;

use crate::{damaged, xml};

/// From properties named `MSIP_Label_<id>_<key>`, latest first. Others are ignored, and the first of two namesakes counts.
pub fn from_properties(properties: impl IntoIterator<Item = (String, String)>) -> Vec<FileLabel> {
    let mut labels: BTreeMap<LabelId, HashMap<String, String>> = BTreeMap::new();
    for (name, value) in properties {
        let name = name.trim().to_lowercase();
        if let Some((id, key)) = name.strip_prefix("msip_label_").and_then(|rest| rest.split_once('_'))
            && let Ok(id) = id.parse()
        {
            labels
                .entry(id)
                .or_default()
                .entry(key.to_owned())
                .or_insert(value.trim().to_lowercase());
        }
    }
    labels.retain(|_, keys| keys.get("enabled").is_some_and(|enabled| is_true(enabled)));
    // A sublabel lists its parent too, and wins over it.
    let parent = |(id, keys): (&LabelId, &HashMap<String, String>)| {
        keys.get("parent")?.parse().ok().filter(|parent| parent != id)
    };
    let parents: HashSet<LabelId> = labels.iter().filter_map(parent).collect();
    let in_force = labels
        .iter()
        .filter(|(id, _)| !parents.contains(id) || parents.len() == labels.len());
    in_force
        .sorted_by_key(|(_, keys)| std::cmp::Reverse(keys.get("setdate")))
        .map(|(&label_id, keys)| FileLabel {
            tenant_id: keys.get("siteid").and_then(|id| id.parse().ok()),
            label_id,
        })
        .collect()
}

/// From a mail's `msip_labels`.
pub fn from_header(value: &str) -> Vec<FileLabel> {
    let unfolded = value.replace(char::is_whitespace, "");
    from_properties(
        unfolded
            .split(';')
            .filter_map(|pair| pair.split_once('='))
            .map(|(name, value)| (name.into(), value.into())),
    )
}

/// `LabelInfo.xml` decides for each tenant that it mentions, even to say that the label was removed.
pub fn overridden_by(label_info: &str, mut older: Vec<FileLabel>) -> Result<Vec<FileLabel>, Hold> {
    let list = xml::parse(label_info)?;
    let mut labels = Vec::new();
    for element in list.descendants().filter(|element| xml::name(*element) == "label") {
        let tenant_id: Option<TenantId> = element.attribute("siteId").and_then(|id| id.parse().ok());
        older.retain(|label| label.tenant_id != tenant_id);
        if !element.attribute("removed").is_some_and(is_true) && element.attribute("enabled").is_none_or(is_true) {
            let label_id = element.attribute("id").and_then(|id| id.parse().ok());
            labels.push(FileLabel {
                tenant_id,
                label_id: label_id.ok_or_else(|| damaged("its label has no valid id"))?,
            });
        }
    }
    labels.append(&mut older);
    Ok(labels)
}

fn is_true(value: &str) -> bool {
    value == "1" || value.eq_ignore_ascii_case("true")
}
