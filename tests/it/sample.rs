//! The small organisation that the tests share. Each document has a word of its own, by which a leak is recognised.

use uuid::{Uuid, uuid};

pub use crate::fixtures::TENANT;

pub const OTHER_TENANT: Uuid = uuid!("7e000000-0000-4000-8000-000000000002");
pub const CLIENT: Uuid = uuid!("c1000000-0000-4000-8000-000000000001");
pub const SECRET: &str = "s3cret-for-the-fake-cloud";
/// In the address of each file that someone sends.
pub const ADDRESS_SECRET: &str = "t3mpauth";
pub const FINANCE_GROUP: Uuid = uuid!("90000000-0000-4000-8000-000000000001");

/// People are numbers. All are enabled members in no group, unless they are named here.
pub type Person = u32;
pub const ACCOUNTANT: Person = 1;
pub const CONTROLLER: Person = 2;
pub const ENGINEER: Person = 3;
pub const GUEST: Person = 4;
pub const LEAVER: Person = 5;
/// Old accounts, which have no `userType`.
pub const UNTYPED_MEMBER: Person = 90;
pub const UNTYPED_GUEST: Person = 91;
/// Has no object id.
pub const ANONYMOUS: Person = 6;

pub fn object_id(person: Person) -> Uuid {
    Uuid::from_u128(0xa0 << 120 | u128::from(person))
}

pub fn is_in_finance(person: Person) -> bool {
    [ACCOUNTANT, CONTROLLER, LEAVER].contains(&person)
}

pub const PUBLIC: Uuid = uuid!("1a000000-0000-4000-8000-000000000000");
pub const GENERAL: Uuid = uuid!("1a000000-0000-4000-8000-000000000001");
pub const CONFIDENTIAL: Uuid = uuid!("1a000000-0000-4000-8000-000000000002");
pub const FINANCE: Uuid = uuid!("1a000000-0000-4000-8000-000000000003");
pub const RESTRICTED: Uuid = uuid!("1a000000-0000-4000-8000-000000000004");
pub const UNLISTED: Uuid = uuid!("1a000000-0000-4000-8000-0000000000ff");

pub fn catalog() -> serde_json::Value {
    serde_json::json!([
        { "id": PUBLIC, "name": "Public", "priority": 0 },
        { "id": GENERAL, "name": "General", "priority": 1 },
        { "id": CONFIDENTIAL, "name": "Confidential", "priority": 2 },
        { "id": FINANCE, "name": "Finance", "priority": 3, "parent": CONFIDENTIAL },
        { "id": RESTRICTED, "name": "Restricted", "priority": 4 },
    ])
}

#[derive(Clone, Copy)]
pub struct Document {
    pub path: &'static str,
    pub title: &'static str,
    pub label: Option<Uuid>,
    pub text: &'static str,
    pub question: &'static str,
    pub marker: &'static str,
}

pub const WIFI: Document = Document {
    path: "lobby/wifi.md",
    title: "Visitor wifi",
    label: None,
    text: "The visitor wifi network is called Heliotrope.",
    question: "What is the visitor wifi network called?",
    marker: "Heliotrope",
};
pub const TRAVEL: Document = Document {
    path: "staff/travel policy.md",
    title: "Travel policy",
    label: Some(GENERAL),
    text: "Train tickets are booked through the Marzipan agency.\n\nA team lead approves all train tickets.",
    question: "Which agency books train tickets?",
    marker: "Marzipan",
};
pub const FORECAST: Document = Document {
    path: "staff/finance/forecast.md",
    title: "Revenue forecast",
    label: Some(FINANCE),
    text: "The revenue forecast depends on the Quillwort contract.",
    question: "What does the revenue forecast depend on?",
    marker: "Quillwort",
};
pub const MERGER: Document = Document {
    path: "staff/merger.md",
    title: "Merger plan",
    label: Some(RESTRICTED),
    text: "The merger partner is Tamarind Holdings.",
    question: "Who is the merger partner?",
    marker: "Tamarind",
};
pub const DOCUMENTS: [Document; 4] = [WIFI, TRAVEL, FORECAST, MERGER];

/// A table, for calculations.
pub const STOCK: &str = "Part,Depot,Stock,Unit cost\nVane,Leeds,40,£2.50\nFunnel,Leeds,1200,£4\nClamp,York,7,£11\n\
                         Mast,York,,£90\nTotal,,1247,\n";

impl Document {
    pub fn markdown(&self) -> String {
        let front = self
            .label
            .map(|label| format!("---\nsensitivity_label: {label}\n---\n"))
            .unwrap_or_default();
        format!("{front}# {}\n\n{}\n", self.title, self.text)
    }

    /// The access rules of the stage's configuration, written out again by hand.
    pub fn is_readable_by(&self, person: Person) -> bool {
        let is_member = ![GUEST, LEAVER, ANONYMOUS].contains(&person);
        self.path.starts_with("lobby/") || (is_member && (!self.path.contains("finance/") || is_in_finance(person)))
    }
}

/// Fails unless the text has each of `present` and none of `absent`.
#[track_caller]
pub fn assert_has(text: &str, present: &[&str], absent: &[&str]) {
    for part in present {
        assert!(text.contains(part), "there is no `{part}` in {text}");
    }
    for part in absent {
        assert!(!text.contains(part), "there is `{part}` in {text}");
    }
}
