//! Dependencies between modules point one way.

use std::{
    fs,
    path::{Path, PathBuf},
};

/// Each may use only those after it. `docs/architecture.md` has the same list.
const LAYERS: [&str; 16] = [
    "app",
    "front",
    "chat",
    "purview",
    "health",
    "answer",
    "ingest",
    "language_model",
    "models",
    "library",
    "connector",
    "microsoft",
    "store",
    "config",
    "http",
    "lib",
];
/// The stages in `answer`. None may use a later one.
const STAGES: [&str; 6] = ["question", "search", "reader", "compose", "llm", "pipeline"];
const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src");

/// The path and the text of each Rust file in a folder of `src`.
fn code_in(folder: &str) -> Vec<(PathBuf, String)> {
    let paths = walkdir::WalkDir::new(Path::new(SOURCE).join(folder))
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "rs") && !path.ends_with("main.rs"))
        .map(|path| {
            (
                path.strip_prefix(SOURCE).unwrap().to_owned(),
                fs::read_to_string(path).unwrap(),
            )
        })
        .collect()
}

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
    let depth = |name: &str| {
        LAYERS
            .iter()
            .position(|layer| *layer == name)
            .unwrap_or_else(|| panic!("`{name}` is not in LAYERS"))
    };
    for (path, code) in code_in("") {
        let own = path.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        for used in modules_used(&code) {
            assert!(
                depth(&used) >= depth(own),
                "{} uses `{used}`, which is above it",
                path.display()
            );
        }
    }
}

#[test]
fn no_stage_of_a_question_uses_a_later_one() {
    for (index, stage) in STAGES[..4].iter().enumerate() {
        for (path, code) in code_in(&format!("answer/{stage}")) {
            for later in &STAGES[index + 1..] {
                assert!(
                    !code.contains(&format!("{later}::")),
                    "{} uses `{later}`",
                    path.display()
                );
            }
        }
    }
}
