//! The `[console]` table: signing in with Microsoft Entra, and who has which role.

use citewell_core::id::{ClientId, GroupId};
use serde::Deserialize;

use super::{Credential, Microsoft, SecureUrl};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Console {
    /// Where browsers reach `admin_listen`, through the proxy.
    pub url: SecureUrl,
    /// The app registration that people sign in to, if it isn't the bot's.
    pub client_id: Option<ClientId>,
    #[serde(default)]
    operators: Vec<GroupId>,
    #[serde(default)]
    auditors: Vec<GroupId>,
    #[serde(default)]
    editors: Vec<GroupId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Operator,
    /// Reads and exports the audit.
    Auditor,
    /// Works on gaps and verified answers.
    Editor,
}

impl Console {
    pub fn grants(&self) -> impl Iterator<Item = (Role, GroupId)> {
        let lists = [
            (Role::Operator, &self.operators),
            (Role::Auditor, &self.auditors),
            (Role::Editor, &self.editors),
        ];
        lists
            .into_iter()
            .flat_map(|(role, groups)| groups.iter().map(move |group| (role, *group)))
    }

    /// Takes away the roles that `other` doesn't give too.
    pub(super) fn limit_to(&mut self, other: &Self) {
        for (own, others) in [
            (&mut self.operators, &other.operators),
            (&mut self.auditors, &other.auditors),
            (&mut self.editors, &other.editors),
        ] {
            own.retain(|group| others.contains(group) || other.operators.contains(group));
        }
    }

    pub fn redirect_url(&self) -> String {
        self.url.with("/sign-in/done")
    }

    pub(super) fn check(&self, microsoft: &Microsoft) -> Result<(), &'static str> {
        if self.url.path() != "/" || self.url.query().is_some() {
            Err("the console's `url` must be a host name alone, such as https://console.example.com")
        } else if self.grants().next().is_none() {
            Err("[console] admits nobody: list a group's object id in `operators`, `auditors` or `editors`")
        } else if microsoft.credential == Credential::ManagedIdentity && self.client_id.is_none() {
            Err(
                "nobody can sign in to a managed identity: set `client_id` under [console] to an app registration that trusts it",
            )
        } else {
            Ok(())
        }
    }
}
