//! Values that are checked as they are read.

use std::{
    fmt,
    ops::Deref,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use url::Url;

use crate::http::is_loopback;

/// An address that is safe to send a token to: https, or plain http on this machine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct SecureUrl(Url);

impl SecureUrl {
    /// The address with `rest` after its path. `Url::join` would drop the path's last name.
    pub fn with(&self, rest: &str) -> String {
        format!("{self}{rest}")
    }

    /// Whether `other` is this address or lies under it.
    pub fn covers(&self, other: &Url) -> bool {
        let rest = other.path().strip_prefix(self.0.path().trim_end_matches('/'));
        self.0.origin() == other.origin() && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

impl TryFrom<String> for SecureUrl {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let url =
            Url::parse(text.trim()).map_err(|error| format!("{error}: write a whole address, starting https://"))?;
        if !url.username().is_empty() || url.password().is_some() {
            Err("an address can't hold a user name or password: secrets come from the environment".into())
        } else if url.scheme() == "https" || (url.scheme() == "http" && is_loopback(&url)) {
            Ok(Self(url))
        } else {
            Err("the address must start with https:// (plain http only on loopback)".into())
        }
    }
}

impl Deref for SecureUrl {
    type Target = Url;

    fn deref(&self) -> &Url {
        &self.0
    }
}

impl fmt::Display for SecureUrl {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.0.as_str().trim_end_matches('/'))
    }
}

/// Resolves links as far as the path exists, so that two ways to one folder compare equal.
pub fn real_path(path: &Path) -> PathBuf {
    path.canonicalize()
        .unwrap_or_else(|_| match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) => real_path(parent).join(name),
            _ => path.to_owned(),
        })
}
