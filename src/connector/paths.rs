//! What every connector checks about the paths that it lists.

use crate::config::Rule;

/// A rule that covers nothing is probably a typo or a renamed folder, and what it was to protect lies open.
pub fn check_rules<'a>(rules: &[Rule], paths: impl Iterator<Item = &'a str> + Clone) -> anyhow::Result<()> {
    match rules
        .iter()
        .find(|rule| !rule.optional && !paths.clone().any(|path| rule.glob.covers(path)))
    {
        Some(rule) => anyhow::bail!(
            "the rule with `glob = \"{}\"` matches no file or folder: correct it, or add `optional = true`",
            rule.glob.written
        ),
        None => Ok(()),
    }
}

/// Lock files, temporary copies and what systems leave in folders.
pub fn is_litter(name: &str) -> bool {
    const NAMES: [&str; 9] = [
        "thumbs.db",
        "desktop.ini",
        "$recycle.bin",
        "#recycle",
        "#snapshot",
        "@eadir",
        "__macosx",
        "lost+found",
        "system volume information",
    ];
    const ENDINGS: [&str; 8] = ["~", ".tmp", ".bak", ".swp", ".part", ".crdownload", ".asd", ".wbk"];
    let name = name.to_lowercase();
    name.starts_with('.')
        || name.starts_with("~$")
        || NAMES.contains(&name.as_str())
        || ENDINGS.iter().any(|ending| name.ends_with(ending))
}
