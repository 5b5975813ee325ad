//! The tenant's labels, in order.

use std::cmp::Ordering;

use anyhow::{Result, bail};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Ceiling, Label, Rank, export};
use crate::{id::LabelId, text};

/// Least sensitive first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Catalog(Vec<Label>);

impl Catalog {
    /// Reads Citewell's own list, a reply from Graph, or the output of `Get-Label` as JSON or CSV.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let entries = export::entries(&text::decode(bytes))?;
        let mut labels = Vec::new();
        for entry in entries.iter().unique_by(|entry| entry.id) {
            let own = entry.priority;
            let (name, rank) = match entry
                .parent
                .map(|id| (id, entries.iter().find(|parent| parent.id == id)))
            {
                None => (entry.name.clone(), Rank { top: own, sub: None }),
                Some((_, Some(parent))) => (
                    format!("{} \\ {}", parent.name, entry.name),
                    Rank {
                        top: parent.priority,
                        sub: Some(own),
                    },
                ),
                Some((id, None)) => {
                    bail!(
                        "the parent {id} of label `{}` is not listed: export every label",
                        entry.name
                    )
                }
            };
            labels.push(Label {
                id: entry.id,
                name,
                description: entry.description.clone(),
                parent: entry.parent,
                rank,
                excludes_files: entry.excludes_files,
            });
        }
        labels.sort();
        Ok(Self(labels))
    }

    pub fn labels(&self) -> &[Label] {
        &self.0
    }

    pub fn get(&self, id: LabelId) -> Option<&Label> {
        self.0.iter().find(|label| label.id == id)
    }

    /// Finds a label as an operator writes it: by id, by name or as `Parent/Child`, in any letter case.
    pub fn find(&self, wanted: &str) -> Result<&Label> {
        let path = |name: &str| {
            name.split(['/', '\\'])
                .map(|part| text::fold(&text::tidy(part)))
                .collect_vec()
        };
        let is_wanted =
            |label: &&Label| wanted.parse().is_ok_and(|id| label.id == id) || path(&label.name) == path(wanted);
        match self.0.iter().filter(is_wanted).at_most_one() {
            Ok(Some(label)) => Ok(label),
            Ok(None) if self.0.is_empty() => bail!("there is no label `{wanted}`: set `catalog` under [labels]"),
            Ok(None) => {
                let names = self.0.iter().map(|label| label.name.replace(" \\ ", "/")).join(", ");
                bail!("there is no label `{wanted}`: use one of {names}")
            }
            Err(labels) => {
                bail!(
                    "several labels are called `{wanted}`: use one of the ids {}",
                    labels.map(|l| l.id).join(", ")
                )
            }
        }
    }

    /// All below the most sensitive top-level label that a file can have, itself or by a sublabel.
    pub fn default_ceiling(&self) -> Ceiling {
        let is_for_files = |top: &Label| {
            self.0
                .iter()
                .any(|label| !label.excludes_files && (label.id == top.id || label.parent == Some(top.id)))
        };
        let tops = || self.0.iter().filter(|label| label.parent.is_none());
        let highest = tops().rfind(|top| is_for_files(top)).or(tops().next_back());
        highest.cloned().map_or(Ceiling::Unlimited, Ceiling::Below)
    }

    /// A label and its sublabels.
    pub fn family(&self, id: LabelId) -> Vec<LabelId> {
        let sublabels = self.0.iter().filter(|label| label.parent == Some(id));
        sublabels.map(|label| label.id).chain([id]).collect()
    }

    /// The top-level labels in the upper half. One in the very middle counts too, unless its name says that it is for everyone.
    pub fn sensitive(&self) -> Vec<&Label> {
        const FOR_EVERYONE: [&str; 6] = ["general", "internal", "allgemein", "intern", "interne", "interno"];
        let tops = self.0.iter().filter(|label| label.parent.is_none()).collect_vec();
        let is_sensitive = |(below, label): &(usize, &&Label)| match (below * 2 + 1).cmp(&tops.len()) {
            Ordering::Equal => !text::tokens(&label.name)
                .iter()
                .any(|word| FOR_EVERYONE.contains(&word.text.as_str())),
            ordering => ordering.is_gt(),
        };
        tops.iter()
            .enumerate()
            .filter(is_sensitive)
            .map(|(_, label)| *label)
            .collect()
    }

    /// Where a label stands among the top-level ones, from 0 to 4. Pages colour it by this.
    pub fn shade(&self, label: &Label) -> usize {
        let tops = || self.0.iter().filter(|other| other.parent.is_none());
        let below = tops().filter(|other| other.rank.top < label.rank.top).count();
        (below * 4).div_ceil(tops().count().saturating_sub(1).max(1)).min(4)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const IDS: [&str; 3] = [
        "00000000-0000-4000-8000-00000000000a",
        "00000000-0000-4000-8000-00000000000b",
        "00000000-0000-4000-8000-00000000000c",
    ];

    fn parse(text: &str) -> Result<Catalog> {
        Catalog::parse(
            text.replace("<1>", IDS[0])
                .replace("<2>", IDS[1])
                .replace("<3>", IDS[2])
                .as_bytes(),
        )
    }

    #[test]
    fn every_export_gives_the_same_tree() {
        let exports = [
            r#"[{"id":"<3>","name":"Staff","priority":2,"parent":"<2>"},{"id":"<1>","name":"Public","priority":0},
                {"id":"<2>","name":"Secret","priority":1}]"#,
            r#"{"value":[{"id":"<1>","name":"Public","displayName":null,"priority":0,"sublabels":[]},
                {"id":"<2>","name":"Secret","priority":1,"sublabels":[{"id":"<3>","name":"Staff","priority":2}]}]}"#,
            r#"{"value":[{"id":"<1>","name":"Public","sensitivity":0,"parent":null},
                {"id":"<3>","name":"Staff","sensitivity":1,"parent":{"id":"<2>","name":"Secret","sensitivity":1}}]}"#,
            r#"[{"Id":"CN=x","Guid":{"Guid":"<1>"},"DisplayName":"Public","Name":"x","Priority":0,"ParentId":null},
                {"Guid":"<2>","DisplayName":"Secret","Priority":1},{"Guid":"<3>","DisplayName":"Staff","Priority":2,"ParentId":"<2>"}]"#,
            "#TYPE Label\r\n\"GUID\",\"DisplayName\",\"Priority\",\"ParentId\"\r\n<1>,Public,0,\r\n<2>,Secret,1,\r\n<3>,Staff,2,<2>\r\n",
            "\u{feff}Our labels;;;\n;;;\nguid;displayname;priority;parentid\n{<1>};Public;0;\n;;;\n<2>;Secret;1;\n<3>;Staff;2;<2>",
        ];
        for export in exports {
            let names = parse(export)
                .unwrap()
                .0
                .into_iter()
                .map(|label| label.name)
                .collect_vec();
            assert_eq!(names, ["Public", "Secret", "Secret \\ Staff"], "{export}");
        }
    }

    #[test]
    fn a_ceiling_on_a_parent_includes_its_sublabels() {
        let catalog = parse("Guid,Name,Priority,ParentId\n<1>,Secret,1,\n<2>,Staff,9,<1>\n<3>,Top,2,").unwrap();
        let ceiling = Ceiling::UpTo(catalog.find("SECRET").unwrap().clone());
        for ceiling in [ceiling, catalog.default_ceiling()] {
            assert!(ceiling.allows(catalog.find("secret/staff").ok()));
            assert!(!ceiling.allows(catalog.find(IDS[2]).ok()));
        }
    }

    #[test]
    fn the_default_ceiling_passes_over_labels_that_no_file_can_have() {
        let exports = [
            "Guid,Name,Priority,ContentType\n<1>,Public,0,File\n<2>,Secret,1,\"File, Email\"\n<3>,Team,2,\"Site, UnifiedGroup\"",
            r#"[{"id":"<1>","name":"Public","priority":0},{"id":"<2>","name":"Secret","priority":1,"applicableTo":"email,file"},
                {"id":"<3>","name":"Meeting","priority":2,"applicableTo":"teamwork"}]"#,
            r#"[{"id":"<1>","name":"Public","priority":0},{"id":"<2>","name":"Secret","priority":1,"contentFormats":["file"]},
                {"id":"<3>","name":"Mail","priority":2,"contentFormats":["email"]}]"#,
        ];
        for export in exports {
            let catalog = parse(export).unwrap();
            let allows = |name| catalog.default_ceiling().allows(catalog.find(name).ok());
            assert_eq!((allows("Public"), allows("Secret")), (true, false), "{export}");
        }
    }

    #[test]
    fn a_label_that_cannot_be_ranked_is_named() {
        let error = parse(r#"[{"id":"<1>","name":"Secret"}]"#).unwrap_err();
        assert!(format!("{error:#}").contains("`Secret` has no priority"), "{error:#}");
    }
}
