//! Dependencies between modules point one way.

use std::fs;

/// Each may use only those after it. `docs/architecture.md` has the same list.
const LAYERS: [&str; 33] = [
    "cli",
    "demo",
    "doctor",
    "server",
    "console",
    "web",
    "eval",
    "gaps",
    "operator",
    "package",
    "teams",
    "copilot",
    "push",
    "chat",
    "verified",
    "answer",
    "ingest",
    "library",
    "connector",
    "index",
    "extract",
    "models",
    "microsoft",
    "store",
    "config",
    "version",
    "document",
    "access",
    "label",
    "text",
    "http",
    "id",
    "lib",
];

/// The first name of each path that starts at `crate`, in braces or not.
fn modules_used(code: &str) -> Vec<String> {
    let first_name = |text: &str| {
        text.trim_start()
            .chars()
            .take_while(|c| c.is_alphanumeric() || *c == '_')
            .collect::<String>()
    };
    let mut used = Vec::new();
    for rest in code.split("crate::").skip(1) {
        used.push(first_name(rest));
        let mut depth = 0;
        for (place, c) in rest.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match (depth, c) {
                (0, _) => break,
                (1, '{' | ',') => used.push(first_name(rest.split_at(place + 1).1)),
                _ => {}
            }
        }
    }
    used.retain(|name| !name.is_empty());
    used
}

#[test]
fn no_module_uses_one_above_it() {
    assert_eq!(
        modules_used("use crate::{a::{b, c}, d}; crate::e::f(g, h)"),
        ["a", "d", "e"]
    );
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/src");
    let files = walkdir::WalkDir::new(source)
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    for file in
        files.filter(|file| file.extension().is_some_and(|extension| extension == "rs") && !file.ends_with("main.rs"))
    {
        let own = file
            .strip_prefix(source)
            .unwrap()
            .iter()
            .next()
            .unwrap()
            .to_str()
            .unwrap()
            .trim_end_matches(".rs");
        let place = |name: &str| {
            LAYERS
                .iter()
                .position(|layer| *layer == name)
                .unwrap_or_else(|| panic!("`{name}` has no place in LAYERS"))
        };
        for used in modules_used(&fs::read_to_string(&file).unwrap()) {
            assert!(
                place(&used) >= place(own),
                "{} uses `{used}`, which is above it",
                file.display()
            );
        }
    }
}
