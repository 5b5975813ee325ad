//! Where a document's readers or label look wrong.

use citewell_core::{
    access::Person,
    document::{Placement, Reason},
};
use itertools::Itertools;
use maud::html;

use super::{
    page::{self, Page, ROWS, address, card, document_link, page, table},
    session::Session,
};
use crate::{
    front::operator,
    library::{Class, Snapshot, UnresolvedReader},
    store::DocumentFilter,
};

/// The classes that every member may read although their label is a sensitive one, worst first.
pub fn broad_and_sensitive(snapshot: &Snapshot) -> Vec<&Class> {
    let sensitive = snapshot.policy.catalog.sensitive();
    let is_sensitive = |class: &&Class| {
        let top = class
            .protection
            .label
            .as_ref()
            .map(|label| label.parent.unwrap_or(label.id));
        sensitive.iter().any(|label| Some(label.id) == top)
    };
    let broad = snapshot
        .classes
        .iter()
        .filter(is_sensitive)
        .filter(|class| class.protection.readers.admit(&Person::AnyMember));
    broad
        .sorted_by_key(|class| (&class.protection.label, class.documents, class.id))
        .rev()
        .collect()
}

pub async fn show(session: Session) -> Page {
    let library = session.library();
    let snapshot = session.library().snapshot();
    let broad = broad_and_sensitive(&snapshot).into_iter().take(ROWS).map(|class| html! {
        td { (page::label(class.protection.label.as_ref(), &snapshot.policy.catalog)) }
        td { @if class.protection.readers.admit(&Person::Unknown(None)) { span.state.bad { "Anyone, guests too" } } @else { span.state.warn { "Every member" } } }
        td { (class.source) }
        td.num { a href=(address("/documents", &[("class", &class.id.0.to_string())])) { (class.documents) } }
    });
    let mixed = library.documents.partly_labelled_folders(ROWS as i64).await?.into_iter().map(|crate::store::FolderCount { source, folder, unlabelled, labelled }| html! {
        td { (source) @if !folder.is_empty() { " / " (folder) } }
        td.num { a href=(address("/documents", &[("source", &source), ("folder", &format!("/{folder}")), ("label", "none"), ("state", "indexed")])) { (unlabelled) } }
        td.num { (labelled) }
    });
    let filter = DocumentFilter {
        state: Reason::UnknownLabel.name().into(),
        ..DocumentFilter::default()
    };
    let unknown = library.documents.find_documents(&filter, 0, ROWS as i64).await?;
    let unknown_rows = unknown.iter().map(|stored| {
        html! {
            td { (document_link(stored.document.id, &stored.document.path)) }
            td { (stored.document.source) }
            td { @if let Placement::Held(hold) = snapshot.policy.place(&stored.document) { (hold) } }
        }
    });
    // With no tenant, such a label may be anyone's, so its documents aren't held.
    let ignored = if library.config().microsoft.tenant_id.is_none() {
        operator::unknown_labels(library).await?
    } else {
        Default::default()
    };
    let ignored_rows = ignored
        .iter()
        .take(ROWS)
        .map(|(label, documents)| html! { td { code { (label) } } td.num { (documents) } });
    let principals = library.unresolved_readers().await?.into_iter();
    let unresolved = principals.sorted_by_key(|(_, documents)| std::cmp::Reverse(*documents)).take(ROWS).map(|(UnresolvedReader { source, name, is_site_group }, documents)| html! {
        td { (name) }
        td { (source) }
        td { @if is_site_group { "List its members under " code { "[source.site_groups]" } } @else { "Share with an Entra group instead" } }
        td.num { (documents) }
    });
    let sensitive = snapshot
        .policy
        .catalog
        .sensitive()
        .iter()
        .map(|label| &label.name)
        .join(", ");
    let content = html! {
        (card("Sensitive labels with broad readers", html! {
            p.muted {
                "Documents that the whole organisation may read, under these labels or their sublabels: "
                @if sensitive.is_empty() { "none, since the catalogue has none" } @else { (sensitive) }
                ". Narrow them with a rule, or in SharePoint."
            }
            (table(&["Label", "Readers", "Source", "#Documents"], broad, "No sensitive document is open to everyone."))
        }))
        (card("Unlabelled beside labelled", html! {
            p.muted { "A document with no label is within every ceiling. Label it, or set " code { "default_label" } " on its source." }
            (table(&["Folder", "#Unlabelled", "#Labelled"], mixed, "No folder mixes the two."))
        }))
        (card("Unknown labels", html! {
            @if !ignored.is_empty() { (table(&["Not in the catalogue", "#Documents"], ignored_rows, "")) }
            @if ignored.is_empty() || !unknown.is_empty() {
                (table(&["Document", "Source", "Held because"], unknown_rows, "Every label is in the catalogue."))
            }
            @if unknown.len() == ROWS { a href=(address("/documents", &[("state", &filter.state)])) { "All of them" } }
        }))
        (card("Unresolved principals", table(&["Principal", "Source", "It admits nobody until you", "#Documents"], unresolved, "Every grant names people whom Citewell can identify.")))
    };
    page(
        &session,
        "Oversharing",
        "Oversharing",
        "Citewell keeps to the readers that it is given. These may not be the readers that you meant.",
        content,
    )
}
