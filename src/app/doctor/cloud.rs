//! The checks against Microsoft's cloud, with each fix in the portal's own words.

use std::collections::BTreeSet;

use anyhow::{Context, Result, anyhow, ensure};
use citewell_core::{access::Reader, text::counted};
use serde_json::Value;

use super::Examination;
use crate::{
    config::Config,
    front::teams,
    microsoft::{GraphError, Tenant},
};

const APP: &str = "In the Microsoft Entra admin center, open App registrations and your app";

/// Gives the tenant if Graph takes its credential.
pub async fn examine(config: &Config, exam: &mut Examination<'_>) -> Option<Tenant> {
    match &config.public_url {
        Some(url) if url.scheme() == "https" => {
            exam.check(
                "Public address",
                Ok(format!(
                    "the Azure Bot's Messaging endpoint must be {}",
                    url.with("/api/messages")
                )),
            );
        }
        _ => exam.note(
            "Public address",
            "`citewell package` needs `public_url`: the https address at which Teams reaches Citewell",
        ),
    }
    let ids = format!(
        "{APP}: Overview has the Application (client) ID and the Directory (tenant) ID, and Certificates & secrets has New client secret"
    );
    let tenant = match Tenant::new(config) {
        Ok(tenant) => tenant,
        Err(error) => {
            exam.check("Credentials", Err::<&str, _>(anyhow!("{error:#}\n{ids}")));
            return None;
        }
    };
    let settings = &config.microsoft;
    let granted = |_| "granted";
    let keys = teams::bot_keys(tenant.http.clone(), settings).fetch().await;
    exam.check(
        "Teams' signing keys",
        keys.map(|keys| counted(keys, "key"))
            .context("allow outbound https to this host"),
    );
    exam.check(
        "Token for Teams",
        tenant
            .tokens
            .get(settings.cloud.bot_framework())
            .await
            .map(granted)
            .map_err(with_sign_in_fix),
    );
    if !exam.check(
        "Token for Graph",
        tenant
            .tokens
            .get(settings.cloud.graph())
            .await
            .map(granted)
            .map_err(with_sign_in_fix),
    ) {
        return None;
    }
    let readers = configured_readers(config);
    if config.sources.iter().any(|source| !source.is_local()) || readers.iter().any(|reader| *reader != Reader::Anyone)
    {
        let reads_users = exam.check("Permission User.Read.All", may_read_accounts(&tenant).await);
        // Whether a team is public is a property of its group, so this one is needed even with no `group:` reader.
        let reads_groups = exam.check(
            "Permission GroupMember.Read.All",
            may_read(&tenant, "groups", "GroupMember.Read.All").await,
        );
        for reader in readers {
            match reader {
                Reader::User(id) if reads_users => {
                    exam.check(format!("Reader {reader}"), name_of(&tenant, "users", id.0).await)
                }
                Reader::Group(id) if reads_groups => {
                    exam.check(format!("Reader {reader}"), name_of(&tenant, "groups", id.0).await)
                }
                _ => continue,
            };
        }
    }
    Some(tenant)
}

/// Adds how to grant a permission, if that is what Graph misses.
pub fn if_forbidden(error: anyhow::Error, permission: &str) -> anyhow::Error {
    match error.downcast_ref().and_then(GraphError::status) {
        Some(401 | 403) => anyhow!(
            "{error:#}\n{APP}, then API permissions, Add a permission, Microsoft Graph, Application permissions, {permission}, \
             and Grant admin consent. For a managed identity, run infra/grant-graph-roles.sh"
        ),
        _ => error,
    }
}

fn with_sign_in_fix(error: anyhow::Error) -> anyhow::Error {
    let fixes = [
        (
            "AADSTS7000215",
            "then Certificates & secrets. CLIENT_SECRET must be the secret's Value, not its Secret ID",
        ),
        (
            "AADSTS7000222",
            "then Certificates & secrets. The secret has expired: choose New client secret",
        ),
        (
            "AADSTS700027",
            "then Certificates & secrets, Certificates, and Upload certificate",
        ),
        (
            "AADSTS70021",
            "then Certificates & secrets, and check the issuer and subject under Federated credentials",
        ),
    ];
    let said = format!("{error:#}");
    let otherwise =
        "and compare `client_id` and `tenant_id` with its Overview, and the credential with Certificates & secrets";
    anyhow!(
        "{said}\n{APP}, {}",
        fixes
            .iter()
            .find(|(code, _)| said.contains(code))
            .map_or(otherwise, |(_, fix)| fix)
    )
}

fn configured_readers(config: &Config) -> BTreeSet<Reader> {
    let roles = config
        .console
        .iter()
        .flat_map(|console| console.grants())
        .map(|(_, group)| group);
    let mut readers: BTreeSet<_> = config
        .desks
        .iter()
        .map(|desk| desk.experts)
        .chain(roles)
        .map(Reader::Group)
        .collect();
    for source in &config.sources {
        readers.extend(source.rules.iter().flat_map(|rule| rule.readers.iter().flatten()));
        readers.extend(source.readers().into_iter().flatten());
        readers.extend(
            source
                .listed_groups()
                .into_iter()
                .flat_map(|groups| groups.values().flatten()),
        );
    }
    readers
}

/// Asks for an object that can't exist. Graph says so only to a caller who may look.
async fn may_read(tenant: &Tenant, collection: &str, permission: &str) -> Result<&'static str> {
    match tenant
        .graph
        .get::<Value>(&format!("/{collection}/{}?$select=id", uuid::Uuid::new_v4()))
        .await
    {
        Err(error) if error.status() != Some(404) => Err(if_forbidden(error.into(), permission)),
        _ => Ok("granted"),
    }
}

/// User.ReadBasic.All finds people too, but doesn't say whether they are enabled.
async fn may_read_accounts(tenant: &Tenant) -> Result<&'static str> {
    let verdict = may_read(tenant, "users", "User.Read.All").await?;
    let first = tenant
        .graph
        .get::<Value>("/users?$top=1&$select=id,accountEnabled")
        .await
        .unwrap_or_default();
    let is_basic = first
        .pointer("/value/0")
        .is_some_and(|user| !user.get("accountEnabled").is_some_and(Value::is_boolean));
    ensure!(
        !is_basic,
        "Graph gives only basic profiles. {APP}, then API permissions, and add User.Read.All"
    );
    Ok(verdict)
}

async fn name_of(tenant: &Tenant, collection: &str, id: uuid::Uuid) -> Result<String> {
    let found = tenant
        .graph
        .get::<Value>(&format!("/{collection}/{id}?$select=id,displayName"))
        .await;
    let found = found.with_context(|| format!("it admits nobody. In the Microsoft Entra admin center, find it among the {collection} and copy its Object ID"))?;
    Ok(citewell_core::text::tidy(
        found.get("displayName").and_then(Value::as_str).unwrap_or("found"),
    ))
}
