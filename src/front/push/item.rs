//! An item in the shape of Microsoft Graph's `externalItem`. Whatever bears on access and can't be honoured is refused.

use anyhow::{Context, Result, bail, ensure};
use base64::{Engine, engine::general_purpose::STANDARD};
use citewell_core::{
    access::Reader,
    document::{Format, Grants, Item},
    id::{LabelId, TenantId},
    label::FileLabel,
    text,
};
use itertools::Itertools;
use serde::{Deserialize, de::IgnoredAny};
use url::Url;

use crate::store::PushedItem;

const LONGEST_ID: usize = 200;
const LONGEST_TITLE: usize = 500;
const LONGEST_URL: usize = 2000;
const MAX_ENTRIES: usize = 5000;
/// Goes before pushed text so that it is read as UTF-8, whatever encoding an HTML page declares.
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A mistyped field might have been a label, so unknown ones are refused.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct ExternalItem {
    acl: Vec<Entry>,
    content: Content,
    #[serde(default)]
    properties: Properties,
    information_protection_label: Option<Label>,
    version: Option<i64>,
    #[serde(default, rename = "id")]
    _id: IgnoredAny,
    #[serde(default, rename = "@odata.type")]
    _type: IgnoredAny,
    #[serde(default, rename = "activities")]
    _activities: IgnoredAny,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Entry {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    value: String,
    access_type: String,
    identity_source: Option<String>,
    #[serde(default, rename = "@odata.type")]
    _type: IgnoredAny,
}

#[derive(Deserialize)]
struct Content {
    #[serde(rename = "type")]
    kind: String,
    value: String,
    /// Of a file.
    name: Option<String>,
}

/// Others are allowed, and not kept.
#[derive(Default, Deserialize)]
struct Properties {
    title: Option<String>,
    url: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Label {
    sensitivity_label_id: LabelId,
}

pub fn check_id(id: &str) -> Result<()> {
    let is_plain = !id.contains(|c: char| c.is_control() || c == '/' || c == '\\') && id.trim() == id;
    ensure!(
        is_plain && (1..=LONGEST_ID).contains(&id.chars().count()),
        "an id must have 1 to {LONGEST_ID} characters, with no slash and no space at its ends"
    );
    Ok(())
}

pub fn read(id: &str, body: &[u8], tenant: Option<TenantId>) -> Result<PushedItem> {
    check_id(id)?;
    let sent: ExternalItem = serde_json::from_str(&text::decode(body)).context("the body is not an item")?;
    ensure!(
        sent.acl.len() <= MAX_ENTRIES,
        "`acl` has more than {MAX_ENTRIES} entries: name groups in place of people"
    );
    let readers = sent.acl.iter().map(|entry| entry.reader(tenant)).try_collect()?;
    let (ending, content) = sent.content.bytes()?;
    let label = |label: Label| FileLabel::ours(label.sensitivity_label_id);
    let title = sent
        .properties
        .title
        .map(|title| text::shorten(&text::tidy(&title), LONGEST_TITLE));
    Ok(PushedItem {
        id: id.to_owned(),
        version: sent.version,
        path: if id.to_lowercase().ends_with(&ending) {
            id.to_owned()
        } else {
            format!("{id}{ending}")
        },
        item: Item {
            title: title.filter(|title| !title.is_empty()),
            url: sent
                .properties
                .url
                .as_deref()
                .filter(|url| !url.is_empty())
                .map(link)
                .transpose()?,
            labels: sent.information_protection_label.map(label).into_iter().collect(),
            grants: Some(Grants {
                readers,
                ..Grants::default()
            }),
            ..Item::default()
        },
        content,
    })
}

fn link(written: &str) -> Result<String> {
    let url = Url::parse(written)
        .ok()
        .filter(|url| matches!(url.scheme(), "https" | "http") && url.as_str().len() <= LONGEST_URL);
    Ok(url
        .with_context(|| format!("`url` must be a web address of at most {LONGEST_URL} characters"))?
        .into())
}

impl Entry {
    fn reader(&self, tenant: Option<TenantId>) -> Result<Reader> {
        ensure!(
            self.access_type.eq_ignore_ascii_case("grant"),
            "`accessType` must be `grant`: in place of a `deny`, list only those who may read it"
        );
        let is_entra = self
            .identity_source
            .as_ref()
            .is_none_or(|source| source.eq_ignore_ascii_case("azureActiveDirectory"));
        let is_other_tenant = self.value.parse::<TenantId>().is_ok_and(|named| Some(named) != tenant);
        Ok(match self.kind.to_lowercase().as_str() {
            "user" if is_entra => Reader::User(
                self.value
                    .parse()
                    .context("a `user` is named by their Entra object id")?,
            ),
            "group" if is_entra => Reader::Group(
                self.value
                    .parse()
                    .context("a `group` is named by its Entra object id")?,
            ),
            "everyone" | "everyoneexceptguests" if is_other_tenant => bail!("an `everyone` entry names another tenant"),
            "everyone" | "everyoneexceptguests" if is_entra => Reader::Members,
            _ => bail!("an entry in `acl` must be an Entra `user` or `group`, `everyone` or `everyoneExceptGuests`"),
        })
    }
}

impl Content {
    /// The file ending that gives the content's format, and the content's bytes.
    fn bytes(self) -> Result<(String, Vec<u8>)> {
        let as_text = || [BYTE_ORDER_MARK, &self.value].concat().into_bytes();
        Ok(match self.kind.to_lowercase().as_str() {
            "text" => (".txt".into(), as_text()),
            "html" => (".html".into(), as_text()),
            "file" => {
                let name = self
                    .name
                    .as_deref()
                    .filter(|name| Format::of_name(name) != Format::Other);
                let (_, ending) = name
                    .and_then(|name| name.rsplit_once('.'))
                    .context("a `file` needs a `name` whose ending Citewell reads, such as guide.docx")?;
                let unwrapped: String = self.value.split_ascii_whitespace().collect();
                (
                    format!(".{}", ending.to_lowercase()),
                    STANDARD
                        .decode(unwrapped)
                        .context("a `file` must have its bytes in `value`, as base64")?,
                )
            }
            _ => bail!("the `type` of `content` must be `text`, `html` or `file`"),
        })
    }
}
