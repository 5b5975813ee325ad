//! `citewell explain`

use anyhow::{Result, ensure};
use citewell_core::{
    access::{Audience, Person, Reader, Readers},
    document::Placement,
    text::tidy,
};
use itertools::Itertools;

use crate::{
    app::AppState,
    front::operator::{self, ago},
    library::Explanation,
    microsoft::Detail,
    store::StoredDocument,
};

#[derive(clap::Args)]
pub struct Explain {
    /// An object id or a user principal name
    #[arg(long = "as", value_name = "USER")]
    user: String,
    /// The document's path inside its source
    path: String,
}

impl Explain {
    pub async fn run(self, app: &AppState) -> Result<()> {
        let found = app
            .library
            .documents
            .documents_at(&operator::stored_path(&self.path))
            .await?;
        ensure!(
            !found.is_empty(),
            "no document has the path `{}`: give it as it is inside its source, after `citewell index`",
            self.path
        );
        for stored in &found {
            self.explain(app, stored).await?;
        }
        for notice in operator::settings_notices(&app.store.replicas, Some(&app.library.config())).await? {
            say!("  Note     {notice}");
        }
        Ok(())
    }

    async fn explain(&self, app: &AppState, stored: &StoredDocument) -> Result<()> {
        let snapshot = app.library.snapshot();
        let document = &stored.document;
        let Explanation { label, lists } = snapshot.policy.explain(document);
        let readers = lists
            .iter()
            .map(|(list, _)| Readers::new(list.iter().copied()))
            .collect_vec();
        let detail = Detail::for_readers(readers.iter());
        let person = operator::person(&app.library, &self.user, detail).await?;
        let state = app
            .library
            .documents
            .sources()
            .await?
            .remove(&document.source)
            .unwrap_or_default();
        let verdict = match (snapshot.policy.place(document), &state.error) {
            (Placement::Gone, _) => "gets no answers from it: its source is no longer configured".into(),
            (Placement::Held(hold), _) => format!("gets no answers from it: it is held, because {hold}"),
            (Placement::Indexed(protection), _) if !protection.readers.admit(&person) => "may not read it".into(),
            (_, Some(error)) => format!("may read it, but its source is withheld: {error}"),
            (_, None) => "may read it".to_owned(),
        };
        say!(
            "{} in source `{}`: {} {verdict}.",
            tidy(&document.path),
            document.source,
            self.user
        );
        match &person {
            _ if detail == Detail::Nothing => {}
            Person::Account { is_member, .. } => {
                say!(
                    "  Account  an enabled {}, says Graph just now",
                    if *is_member { "member" } else { "guest" }
                )
            }
            _ => say!("  Account  disabled, or not in this tenant, says Graph just now"),
        }
        for ((list, origin), readers) in lists.iter().zip(&readers) {
            match list.iter().find(|reader: &&Reader| reader.admits(&person)) {
                Some(reader) => say!("  Readers  {origin} admits them as {reader}"),
                None => say!("  Readers  {origin} does not admit them: it allows {readers}"),
            }
        }
        for grants in document.item.iter().filter_map(|item| item.grants.as_ref()) {
            for name in &grants.site_groups {
                say!(
                    "  Readers  SharePoint also names `{}`, which counts only as far as [source.site_groups] lists it",
                    tidy(name)
                );
            }
            for name in &grants.unresolved {
                say!(
                    "  Readers  SharePoint also names `{}`, which admits nobody unless [source.site_groups] lists it",
                    tidy(name)
                );
            }
        }
        match label {
            Ok(Some((label, origin))) if snapshot.policy.room_ceiling.allows(Some(label)) => {
                say!("  Label    {}, from {origin}", label.name)
            }
            Ok(Some((label, origin))) => {
                say!(
                    "  Label    {}, from {origin}; above the room ceiling, so answered only privately",
                    label.name
                )
            }
            Ok(None) => say!("  Label    none"),
            Err(unknown) => say!("  Label    {unknown}"),
        }
        let profile = app.library.profile_for(document, &Audience::alone(person)).await?;
        say!("  Status   {}", tidy(&profile.to_string()));
        say!(
            "  As of    the source's last sync, {}",
            state.synced_at.map_or_else(|| "which hasn't finished".into(), ago)
        );
        match document.item {
            Some(_) if stored.grants_at.is_zero() => say!("  Grants   due to be read again before it is cited"),
            Some(_) => say!("  Grants   read {}", ago(stored.grants_at)),
            None => {}
        }
        Ok(())
    }
}
