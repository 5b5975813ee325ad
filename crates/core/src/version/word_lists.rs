//! Every list of words by which a document's status, date and version are told. The words are folded.

// In the name of a file or a folder.

pub const DRAFT: &[&str] = &[
    "draft", "drafts", "proposed", "wip", "borrador", "borradores", "brouillon", "brouillons", "entwurf",
    "entwurfe",
];
pub const SUPERSEDED: &[&str] = &[
    "superseded", "superceded", "obsolete", "deprecated", "withdrawn", "outdated", "archived", "obsoleto",
    "obsoleta", "derogado", "derogada", "perime", "perimee", "veraltet", "ungultig",
];
/// Weaker words: as a folder's name they must stand alone, unlike in "Old Town office".
pub const OLD: &[&str] = &[
    "old", "previous", "retired", "expired", "antiguo", "antiguos", "ancien", "anciens", "ancienne", "alt",
];
pub const ARCHIVE: &[&str] = &["archive", "archives", "archivo", "archiv"];
pub const VERSION: &[&str] = &["version", "ver", "rev", "revision", "v", "issue", "edition", "fassung", "stand"];
pub const REVISED: &[&str] = &["new", "updated", "revised", "latest", "neu"];
/// People add these to a name to tell one version from another.
pub const NO_SUBJECT: &[&str] = &[
    "final", "copy", "new", "latest", "current", "updated", "revised", "approved", "signed", "versions", "copia",
    "copie", "kopie", "neu", "aktuell", "zz", "z",
];
/// The names of folders that hold anything at all. In a document's name they tell it from another.
pub const GENERAL_FOLDERS: &[&str] = &["company", "shared", "general"];
/// General words for a document. They can stand for one another, so a name's subject leaves them out.
pub const DOCUMENT_NOUNS: &[&str] = &[
    "policy", "policies", "document", "documents", "doc", "docs", "file", "politica", "politicas", "politique",
    "politiques", "richtlinie", "richtlinien", "documento", "dokument",
];
pub const SPECIFIC_NOUNS: &[&str] = &[
    "form", "template", "handbook", "guide", "manual", "checklist", "procedure", "report", "presentation",
    "formulario", "plantilla", "guia", "formulaire", "modele", "manuel", "formular", "vorlage", "handbuch",
    "antrag",
];

// In a document's opening lines.

/// Words that a date follows.
pub const EFFECTIVE: &[&str] = &[
    "effective", "effect", "force", "valid", "applies", "vigor", "vigente", "vigueur", "applicable", "gultig",
    "gilt", "kraft",
];
pub const EXPIRES: &[&str] = &["until", "to", "expires", "expired", "expiry", "hasta", "jusqu", "bis"];
pub const ISSUED: &[&str] = &[
    "date", "dated", "updated", "revised", "issued", "published", "approved", "version", "fecha", "actualizado",
    "datum", "stand", "jour",
];
pub const REVIEW: &[&str] = &["review", "reviewed", "revision", "uberprufung"];
pub const NEXT: &[&str] = &["next", "proxima", "prochaine", "nachste"];
/// With these before it, a word for a review is still a caption: "due for review".
pub const BEFORE_REVIEW: &[&str] = &["date", "due", "for", "scheduled", "to", "be", "fecha"];
pub const REPLACES: &[&str] = &[
    "replaces", "supersedes", "supercedes", "sustituye", "reemplaza", "remplace", "ersetzt",
];
/// Begin a sentence that is about the document itself.
pub const THIS: &[&str] = &["this", "these", "este", "esta", "ce", "cette", "diese", "dieses", "dieser"];
pub const ITSELF: &[&str] = &[
    "version", "page", "rules", "edition", "fassung", "guidance", "guidelines", "standard", "code", "terms",
];
/// A line with one of these is prose.
pub const VERBS: &[&str] = &["is", "are", "was", "will", "has", "can", "must"];

// In telling whether one document follows another.

/// Stems. Each issue of these stands by itself: last year's report is not superseded by this year's.
pub const PERIODICALS: &[&str] = &[
    "report", "minut", "result", "newslett", "account", "budget", "agenda", "note", "survey", "statement", "meet",
    "log", "calendar", "forecast", "inform", "acta", "rapport", "bericht", "jahresbericht", "protokol",
];
/// These end the name after "replaces".
pub const ENDS: &[&str] = &["which", "that", "dated", "issued", "effective", "from", "with", "as", "published"];
/// These are left out of that name.
pub const FILLERS: &[&str] = &["previous", "earlier", "former", "old", "existing", "la", "le", "el", "die", "das"];

pub fn is_in(list: &[&str], word: &str) -> bool {
    list.contains(&word)
}
