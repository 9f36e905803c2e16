//! How the source is laid out: which module may use which.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use syn::{Item, UseTree};

use crate::support::in_project;

/// Each may use only those before it.
const MODULES: [&str; 15] = [
    "error", "util", "value", "rules", "games", "store", "eval", "solve", "play", "engine", "jobs",
    "search", "analysis", "render", "cli",
];

/// Every file but the tests, by its path within `src`.
fn sources() -> impl Iterator<Item = (PathBuf, String)> {
    let within = |(path, text): (PathBuf, String)| {
        (path.strip_prefix(in_project("src")).unwrap().to_path_buf(), text)
    };
    crate::promises::sources()
        .map(within)
        .filter(|(path, _)| !path.ends_with("tests.rs") && !path.starts_with("differential"))
}

#[test]
fn imports_point_down_the_modules() {
    let apart = [
        ("rules", "value"),
        ("games", "value"),
        ("store", "rules"),
        ("store", "games"),
        ("eval", "games"),
        ("solve", "games"),
        ("play", "games"),
    ];
    let mut checked = 0;
    for (path, text) in sources() {
        let Some(own) =
            MODULES.iter().position(|module| path.with_extension("").starts_with(module))
        else {
            continue;
        };
        let code =
            String::from_iter(text.lines().filter(|line| !line.trim_start().starts_with("//")));
        for used in code.split("crate::").skip(1) {
            let other = MODULES.iter().position(|module| used.starts_with(module));
            let allowed = other.is_some_and(|other| {
                other <= own && !apart.contains(&(MODULES[own], MODULES[other]))
            });
            assert!(allowed && MODULES[own] != "cli", "{path:?} uses crate::{used:.20}");
        }
        assert!(MODULES[own] == "store" || !text.contains("rusqlite"), "{path:?} uses SQL");
        checked += 1;
    }
    assert!(checked > 100);
}

fn leaves(tree: &UseTree, mut path: PathBuf, found: &mut Vec<PathBuf>) {
    match tree {
        UseTree::Path(step) => {
            match &*step.ident.to_string() {
                "crate" => path.clear(),
                "super" => _ = path.pop(),
                "self" => {}
                name => path.push(name),
            }
            leaves(&step.tree, path, found);
        }
        UseTree::Group(group) => {
            group.items.iter().for_each(|tree| leaves(tree, path.clone(), found))
        }
        UseTree::Name(name) => found.push(path.join(name.ident.to_string())),
        _ => found.push(path),
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let module = |path: &Path| {
        if path.ends_with("mod.rs") {
            path.parent().unwrap().into()
        } else {
            path.with_extension("")
        }
    };
    let modules = BTreeSet::from_iter(sources().map(|(path, _)| module(&path)));
    let mut uses = BTreeMap::<PathBuf, BTreeSet<PathBuf>>::new();
    for (path, text) in sources() {
        let mut used = Vec::new();
        for item in syn::parse_file(&text).unwrap().items {
            if let Item::Use(it) = item {
                leaves(&it.tree, module(&path), &mut used);
            }
        }
        let used =
            used.iter().filter_map(|item| item.ancestors().find(|path| modules.contains(*path)));
        uses.insert(
            module(&path),
            used.map(PathBuf::from).filter(|used| *used != module(&path)).collect(),
        );
    }
    // What uses nothing that is left is in no circle.
    while let Some(free) =
        uses.iter().find(|(_, used)| used.iter().all(|used| !uses.contains_key(used)))
    {
        uses.remove(&free.0.clone());
    }
    assert!(uses.is_empty(), "{:?}", uses.keys());
}

#[test]
fn the_library_s_errors_name_no_flags() {
    for (path, text) in sources().filter(|(path, _)| !path.starts_with("cli")) {
        let has_flag = |line: &&str| {
            line.split(" --").skip(1).any(|rest| rest.starts_with(char::is_lowercase))
        };
        assert_eq!(text.lines().find(has_flag), None, "{path:?}");
    }
}
