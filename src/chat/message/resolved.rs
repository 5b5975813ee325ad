//! Who would see a reply.

use citewell_core::access::Audience;

/// An audience, and how well it is known.
#[derive(Clone)]
pub struct Resolved {
    pub audience: Audience,
    /// What couldn't be established. Each has put an unknown person in the audience.
    pub problems: Vec<String>,
    /// The directory failed or time ran out, so some documents that the audience may read couldn't be used.
    pub is_degraded: bool,
    /// A room's count of membership events, from before its roster was read.
    pub epoch: Option<i64>,
}
