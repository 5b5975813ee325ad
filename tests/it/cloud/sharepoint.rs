//! One site with one library: its delta, permissions, labels and downloads.

use std::collections::BTreeMap;

use axum::response::Response;
use serde_json::{Value, json};
use uuid::Uuid;

use super::{Call, reply};
use crate::sample::{ACCOUNTANT, ENGINEER, LEAVER, Person, TENANT, object_id};

pub const SITE: &str = "https://example.sharepoint.com/sites/hr";
const PAGE: usize = 200;

#[derive(Clone, Default)]
pub struct Item {
    pub name: String,
    pub parent: String,
    /// Absent for a folder.
    pub content: Option<Vec<u8>>,
    /// Absent to inherit.
    pub permissions: Option<Vec<Value>>,
    pub label: Option<Uuid>,
    /// The level and id of the latest version, in a library that keeps drafts.
    pub publication: Option<(&'static str, &'static str)>,
    /// The ids and contents of the versions before it, newest first.
    pub earlier: Vec<(&'static str, Vec<u8>)>,
    /// It is in the library of pages, and its content is Graph's JSON for its layout.
    pub is_page: bool,
    pub modified: Option<&'static str>,
    pub is_deleted: bool,
    pub awaits_approval: bool,
    /// Graph's list of versions calls the latest one published, whatever the file's own `publication` says.
    pub is_latest_checked_in: bool,
    changed: usize,
}

/// What the app has been granted.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Grant {
    #[default]
    EverySite,
    /// From here on it has Sites.Selected.
    OtherSites,
    /// As Microsoft's own indexer suggests, this shows no permissions.
    Read,
    FullControl,
}

#[derive(Default)]
pub struct SharePoint {
    pub grant: Grant,
    items: BTreeMap<String, Item>,
    pub is_restricted: bool,
    /// Besides those that the site group always has.
    pub joiners: Vec<Person>,
    /// As any but the three built-in groups does, from an app with less than full control.
    pub hides_group_members: bool,
    pub refuses_preferences: bool,
    clock: usize,
    /// Delta tokens from before this are refused.
    oldest_token: usize,
}

/// A grant of read access to whoever has this claim.
pub fn claim(login: &str) -> Value {
    json!({ "roles": ["read"], "grantedToV2": { "siteUser": { "loginName": login } } })
}

pub fn members() -> Value {
    // As in an old tenant, it doesn't end in the tenant's id.
    claim("c:0-.f|rolemanager|spo-grid-all-users/01d00000-0000-4000-8000-000000000001")
}

pub fn user(person: Person) -> Value {
    json!({ "roles": ["read"], "grantedToV2": { "user": { "id": object_id(person) } } })
}

impl SharePoint {
    /// Changes an item, or adds it. As in SharePoint, only that item shows in the next delta, not those under it.
    pub fn change(&mut self, id: &str, edit: impl FnOnce(&mut Item)) {
        self.clock += 1;
        let item = self.items.entry(id.into()).or_insert_with(|| Item {
            name: id.into(),
            parent: "root".into(),
            ..Item::default()
        });
        edit(item);
        item.changed = self.clock;
    }

    pub fn change_unreported(&mut self, id: &str, edit: impl FnOnce(&mut Item)) {
        edit(self.items.get_mut(id).unwrap());
    }

    pub fn expire_tokens(&mut self) {
        self.clock += 1;
        self.oldest_token = self.clock;
    }

    pub fn download(&self, id: &str) -> Vec<u8> {
        match id.split_once('@') {
            Some((id, version)) => self.items[id]
                .earlier
                .iter()
                .find(|(id, _)| *id == version)
                .unwrap()
                .1
                .clone(),
            None => self.items[id].content.clone().unwrap(),
        }
    }

    /// It has the accountant, and someone who has left and whose sign-in name is now the engineer's.
    pub fn site_group(&self, call: &Call) -> Response {
        if self.hides_group_members && self.grant != Grant::FullControl {
            return reply(
                403,
                json!({ "odata.error": { "code": "-2147024891, System.UnauthorizedAccessException" } }),
            );
        }
        let gives_ids = call
            .parameters
            .get("$select")
            .is_some_and(|fields| fields.contains("AadObjectId"));
        let entry = |name: Person, account: Option<Person>| {
            let id = account
                .filter(|_| gives_ids)
                .map(|person| json!({ "NameId": object_id(person) }));
            json!({ "LoginName": format!("i:0#.f|membership|{name}@example.com"), "AadObjectId": id })
        };
        let usual = [
            entry(ACCOUNTANT, Some(ACCOUNTANT)),
            entry(ENGINEER, Some(LEAVER)),
            entry(ENGINEER, None),
        ];
        let joiners = self.joiners.iter().map(|&person| entry(person, Some(person)));
        reply(200, json!({ "value": joiners.chain(usual).collect::<Vec<_>>() }))
    }

    fn permissions(&self, id: &str) -> Vec<Value> {
        self.items.get(id).map_or_else(
            || vec![members()],
            |item| {
                item.permissions
                    .clone()
                    .unwrap_or_else(|| self.permissions(&item.parent))
            },
        )
    }

    pub fn answer(&self, cloud: &str, call: &Call, names: &[&str]) -> (u16, Value) {
        let drive = json!({ "id": "library", "webUrl": format!("{SITE}/Shared%20Documents") });
        let is_allowed = match names {
            ["sites", "hr", "permissions"] => self.grant == Grant::FullControl,
            ["sites", "hr", ..] | ["sites", _, "sites", "hr"] | ["drives", ..] => self.grant != Grant::OtherSites,
            ["sites", ..] => self.grant == Grant::EverySite,
            _ => true,
        };
        if !is_allowed {
            return (403, json!({ "error": { "code": "accessDenied" } }));
        }
        if matches!(names, ["drives", _, "items", id, ..] if self.items.get(*id).is_some_and(|item| item.is_deleted)) {
            return (404, json!({ "error": { "code": "itemNotFound" } }));
        }
        let pages = || self.items.iter().filter(|(_, item)| item.is_page && !item.is_deleted);
        let page = |(id, item): (&String, &Item)| json!({ "id": format!("page-{id}"), "webUrl": format!("{SITE}/SitePages/{}", item.name) });
        let body = match names {
            ["sites", "hr", "permissions"] => json!({ "value": [] }),
            ["sites", "hr", "drives"]
                if call
                    .parameters
                    .get("$select")
                    .is_some_and(|fields| fields.contains("system"))
                    && pages().next().is_some() =>
            {
                json!({ "value": [drive, { "id": "pages", "webUrl": format!("{SITE}/SitePages") }] })
            }
            ["sites", "hr", "pages", "microsoft.graph.sitePage"] => {
                json!({ "value": pages().map(page).collect::<Vec<_>>() })
            }
            ["sites", "hr", "pages", wanted, "microsoft.graph.sitePage"] => {
                let (id, item) = pages().find(|(id, _)| format!("page-{id}") == *wanted).unwrap();
                let Ok(layout) = serde_json::from_slice::<Value>(item.content.as_ref().unwrap()) else {
                    return (400, json!({ "error": { "code": "invalidRequest" } }));
                };
                let (level, version) = item.publication.unwrap();
                let rest = json!({ "title": id.replace(".aspx", ""), "publishingState": { "level": level, "versionId": version }, "canvasLayout": layout });
                super::identity::amended(page((id, item)), rest)
            }
            ["drives", _, "items", _, "permissions"] if self.grant == Grant::Read => json!({ "value": [] }),
            ["sites", "example.sharepoint.com:", "sites", "hr"] => json!({ "id": "hr", "webUrl": SITE }),
            ["sites", "hr", "drives"] => {
                json!({ "value": [drive, { "id": "hold", "webUrl": format!("{SITE}/PreservationHoldLibrary") }] })
            }
            ["sites", "hr", "drive"] | ["drives", "library"] => drive,
            ["drives", _, "root", "delta"] if self.refuses_preferences && call.headers.contains_key("prefer") => {
                return (403, json!({ "error": { "code": "accessDenied" } }));
            }
            ["drives", _, "root", "children"] => {
                let child = |(id, item): (&String, &Item)| {
                    let publication = item
                        .publication
                        .map(|(level, version)| json!({ "level": level, "versionId": version }));
                    let fields = json!({ "_ModerationStatus": if item.awaits_approval { 2 } else { 0 } });
                    json!({ "id": id, "name": item.name, "publication": publication, "listItem": { "fields": fields } })
                };
                json!({ "value": self.items.iter().filter(|(_, item)| item.parent == "root" && !item.is_page).map(child).collect::<Vec<_>>() })
            }
            ["drives", drive, "root", "delta"] => return self.delta(cloud, drive, call),
            ["drives", _, "items", id] => {
                let facet = |(level, version)| json!({ "level": level, "versionId": version });
                let item = &self.items[*id];
                let tag = item.content.as_ref().map(citewell_core::id::Fingerprint::of);
                json!({ "id": id, "publication": item.publication.map(facet), "cTag": tag })
            }
            ["drives", _, "items", id, "versions"] => {
                let Item {
                    publication, earlier, ..
                } = &self.items[*id];
                let ids = publication
                    .iter()
                    .map(|latest| latest.1)
                    .chain(earlier.iter().map(|version| version.0));
                let version = |id| {
                    let mut version = json!({ "id": id });
                    if self.items[names[3]].is_latest_checked_in {
                        version["publication"] = json!({ "level": "published", "versionId": id });
                    }
                    version
                };
                json!({ "value": ids.map(version).collect::<Vec<_>>() })
            }
            ["drives", _, "items", id, "versions", version, "content"] => {
                json!({ "redirect": format!("{cloud}/download/{id}@{version}") })
            }
            ["drives", _, "items", id, "permissions"] => json!({ "value": self.permissions(id) }),
            ["drives", _, "items", id, "content"] => json!({ "redirect": format!("{cloud}/download/{id}") }),
            ["drives", _, "items", id, "extractSensitivityLabels"] => {
                let label =
                    |label| json!({ "sensitivityLabelId": label, "assignmentMethod": "standard", "tenantId": TENANT });
                json!({ "value": { "labels": self.items[*id].label.map(label).as_slice() } })
            }
            _ => return (404, json!({ "error": { "code": "itemNotFound" } })),
        };
        (200, body)
    }

    fn delta(&self, cloud: &str, drive: &str, call: &Call) -> (u16, Value) {
        let number = |name: &str| call.parameters.get(name).map_or(0, |value| value.parse().unwrap());
        let since = number("token");
        let skip = number("skip");
        if since > 0 && since <= self.oldest_token {
            return (410, json!({ "error": { "code": "resyncChangesApplyDifferences" } }));
        }
        let changed = self.items.iter().filter(|(_, item)| {
            item.is_page == (drive == "pages") && item.changed >= since && (since > 0 || !item.is_deleted)
        });
        let entry = |(id, item): (&String, &Item)| {
            let mut entry = json!({ "id": id, "name": item.name, "parentReference": { "id": item.parent }, "webUrl": format!("{SITE}/{id}") });
            entry["lastModifiedDateTime"] = json!(item.modified);
            // With less than full control, nothing says that the marks are complete.
            if item.permissions.is_some() && self.grant == Grant::FullControl {
                entry["shared"] = json!({});
            }
            match &item.content {
                _ if item.is_deleted => entry["deleted"] = json!({}),
                Some(bytes) => {
                    (entry["file"], entry["cTag"]) = (json!({}), json!(citewell_core::id::Fingerprint::of(bytes)))
                }
                None => entry["folder"] = json!({}),
            }
            entry
        };
        let mut value: Vec<_> = changed.skip(skip).take(PAGE).map(entry).collect();
        let link = format!("{cloud}/graph/v1.0/drives/{drive}/root/delta");
        let (key, link) = match value.len() {
            PAGE => ("@odata.nextLink", format!("{link}?token={since}&skip={}", skip + PAGE)),
            _ => ("@odata.deltaLink", format!("{link}?token={}", self.clock + 1)),
        };
        value.extend(
            (since == 0).then(|| json!({ "id": "root", "name": "root", "root": {}, "folder": {}, "shared": {} })),
        );
        (200, json!({ "value": value, key: link }))
    }
}
