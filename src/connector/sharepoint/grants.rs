//! Whom one of SharePoint's permission entries lets read. Whatever is in doubt admits nobody.

use std::fmt;

use citewell_core::{access::Reader, id::GroupId};
use jiff::Timestamp;
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Permission {
    roles: Option<Vec<String>>,
    granted_to_v2: Option<Identities>,
    granted_to_identities_v2: Option<Vec<Identities>>,
    link: Option<Link>,
    expiration_date_time: Option<String>,
}

#[derive(Deserialize)]
struct Link {
    scope: Option<String>,
}

/// Several names for one principal.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Identities {
    user: Option<Identity>,
    group: Option<Identity>,
    site_user: Option<Identity>,
    site_group: Option<Identity>,
    share_point_group: Option<Identity>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Identity {
    id: Option<String>,
    display_name: Option<String>,
    title: Option<String>,
    login_name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Principal {
    Reader(Reader),
    OwnersOf(GroupId),
    /// A sign-in name with no object id. It admits nobody, since a leaver's name can be given to someone new.
    Login(String),
    SiteGroup {
        id: Option<u32>,
        name: String,
    },
    Unknown(String),
}

impl fmt::Display for Principal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Reader(reader) => reader.fmt(out),
            Self::OwnersOf(group) => write!(out, "the owners of group {group}"),
            Self::Login(name) | Self::SiteGroup { name, .. } | Self::Unknown(name) => name.fmt(out),
        }
    }
}

impl Permission {
    pub fn principals(&self) -> Vec<Principal> {
        let may_read = self
            .roles
            .iter()
            .flatten()
            .any(|role| ["read", "write", "owner"].contains(&role.to_lowercase().as_str()));
        // The year 1 stands for no expiry.
        let has_expired = self
            .expiration_date_time
            .as_ref()
            .filter(|time| !time.starts_with("0001-"));
        let has_expired =
            has_expired.is_some_and(|time| time.parse().ok().is_none_or(|time: Timestamp| time <= Timestamp::now()));
        // Any other link works only for those who have been handed it.
        let names_its_people = self
            .link
            .as_ref()
            .is_none_or(|link| link.scope.as_deref() == Some("users"));
        // Graph gives Restricted View no role, and that says nothing of the rights.
        let has_no_role = self.roles.as_ref().is_none_or(Vec::is_empty);
        if !(may_read || has_no_role) || has_expired || !names_its_people {
            return vec![];
        }
        let named = self
            .granted_to_v2
            .iter()
            .chain(self.granted_to_identities_v2.iter().flatten());
        if has_no_role {
            let passed_over =
                |name| Principal::Unknown(format!("{name} (view only, or with no role that Graph names)"));
            return named.filter_map(Identities::name).map(passed_over).collect();
        }
        named.filter_map(Identities::principal).collect()
    }

    pub fn names_an_owner(&self) -> bool {
        self.roles
            .iter()
            .flatten()
            .any(|role| role.eq_ignore_ascii_case("owner"))
    }
}

impl Identities {
    fn name(&self) -> Option<String> {
        let all = [
            &self.site_group,
            &self.share_point_group,
            &self.group,
            &self.user,
            &self.site_user,
        ];
        let mut names = all
            .into_iter()
            .flatten()
            .filter_map(|one| one.display_name.clone().or(one.title.clone()));
        names.next().or_else(|| Some(self.principal()?.to_string()))
    }

    fn principal(&self) -> Option<Principal> {
        if let Some(group) = self.site_group.as_ref().or(self.share_point_group.as_ref()) {
            let name = group
                .display_name
                .clone()
                .or(group.title.clone())
                .or(group.login_name.clone())
                .unwrap_or_default();
            return Some(Principal::SiteGroup {
                id: group.id.as_ref().and_then(|id| id.parse().ok()),
                name,
            });
        }
        let claim = self
            .site_user
            .as_ref()
            .and_then(|user| user.login_name.as_ref())
            .map(|claim| Principal::from_claim(claim));
        let user = self
            .user
            .as_ref()
            .and_then(|user| user.id.as_ref()?.parse().ok())
            .map(Reader::User);
        let group = self
            .group
            .as_ref()
            .and_then(|group| group.id.as_ref()?.parse().ok())
            .map(Reader::Group);
        match claim {
            None => user.or(group).map(Principal::Reader),
            Some(Principal::Login(_) | Principal::Unknown(_)) if user.is_some() => user.map(Principal::Reader),
            // The claim is the more exact: it tells a group's owners from its members.
            claim => claim,
        }
    }
}

impl Principal {
    /// Names a group that Citewell lists itself, in what is stored.
    pub fn group_key(&self) -> Option<String> {
        match self {
            Self::OwnersOf(group) => Some(group.to_string()),
            Self::SiteGroup { id, .. } => id.map(|id| id.to_string()),
            _ => None,
        }
    }

    pub fn from_claim(claim: &str) -> Self {
        let lower = claim.to_lowercase();
        let known = match lower.split('|').collect::<Vec<_>>().as_slice() {
            ["c:0t.c", "tenant", id] | ["c:0o.c", "federateddirectoryclaimprovider", id] => match id.strip_suffix("_o")
            {
                Some(id) => id.parse().ok().map(Self::OwnersOf),
                None => id.parse().ok().map(Reader::Group).map(Self::Reader),
            },
            // In an old tenant it ends in another id than the tenant's.
            ["c:0-.f", "rolemanager", role] if role.split('/').next() == Some("spo-grid-all-users") => {
                Some(Self::Reader(Reader::Members))
            }
            // "Everyone" takes in guests only where the tenant allows that, which can't be seen from here.
            ["c:0(.s", "true"] => Some(Self::Reader(Reader::Members)),
            ["i:0#.f", "membership", name] => Some(Self::Login((*name).to_owned())),
            _ => None,
        };
        known.unwrap_or_else(|| Self::Unknown(claim.to_owned()))
    }
}
