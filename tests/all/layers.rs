//! Imports run one way.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use slicelight::codecs::text::{blank_comments, identifiers};
use slicelight::files::Files;

type Graph = BTreeMap<String, BTreeSet<String>>;

/// Files that hold the methods of one type between them, and so may import each other.
const ONE_TYPE: [&[&str]; 2] = [
    &[
        "editor::actions",
        "editor::app",
        "editor::dialogs",
        "editor::export",
        "editor::inspector",
        "editor::scene_panel",
        "editor::sky",
        "editor::start",
        "editor::texture_panel",
        "editor::viewport",
    ],
    &[
        "shader::d3d9::compile::branch",
        "shader::d3d9::compile::execute",
        "shader::d3d9::compile::expression",
        "shader::d3d9::compile::pointer",
        "shader::d3d9::compile::repeat",
    ],
];

fn below(graph: &Graph, start: &str) -> BTreeSet<String> {
    let (mut found, mut next) = (BTreeSet::new(), vec![start]);
    while let Some(module) = next.pop() {
        next.extend(graph.get(module).into_iter().flatten().filter(|&it| found.insert(it.clone())).map(String::as_str));
    }
    found
}

/// The paths that `code` spells from `crate` or `super`, made whole. A group in braces gives one for each name in it.
fn paths<'a>(module: &[&'a str], code: &'a str) -> Vec<Vec<&'a str>> {
    let mut paths = Vec::new();
    for (at, _) in code.match_indices("crate::").chain(code.match_indices("super::")) {
        if code[..at].ends_with("::") {
            continue;
        }
        let (spelt, rest) =
            code[at..].split_at(code[at..].find(|c: char| !c.is_alphanumeric() && !"_:".contains(c)).unwrap());
        let mut path = module.to_vec();
        for name in identifiers(spelt) {
            match name {
                "crate" => path.clear(),
                "super" => _ = path.pop(),
                name => path.push(name),
            }
        }
        let group = rest.strip_prefix('{').map_or("", |group| &group[..group.find('}').unwrap()]);
        paths.extend(identifiers(group).map(|name| [&path[..], &[name]].concat()));
        paths.push(path);
    }
    paths
}

/// For each module at any depth, those beside it that it or its files import.
fn imports() -> Graph {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut graph = Graph::new();
    for file in Files::default().walk(&source).iter().filter(|file| file.extension().is_some_and(|it| it == "rs")) {
        let name = file.strip_prefix(&source).unwrap().with_extension("");
        let module: Vec<_> = name.iter().map(|part| part.to_str().unwrap()).filter(|&part| part != "mod").collect();
        if matches!(module[..], ["lib" | "main"]) {
            continue;
        }
        let code = blank_comments(&std::fs::read_to_string(file).unwrap());
        graph.entry(module[0].into()).or_default();
        for path in paths(&module, code.split("#[cfg(test)]").next().unwrap()) {
            if let Some(fork) = module.iter().zip(&path).position(|(own, other)| own != other) {
                graph.entry(module[..=fork].join("::")).or_default().insert(path[..=fork].join("::"));
            }
        }
    }
    graph
}

#[test]
fn modules_import_only_what_the_architecture_allows() {
    let rows = include_str!("../../docs/architecture.md").lines().skip_while(|line| !line.starts_with("| Module |"));
    let row = |line: &str| {
        let mut cells = line.split('|').skip(1).map(|cell| identifiers(cell).map(str::to_owned));
        (cells.next().unwrap().next().unwrap(), cells.next().unwrap().collect())
    };
    let table: Graph = rows.skip(2).take_while(|line| line.starts_with('|')).map(row).collect();
    let tops: Graph = imports().into_iter().filter(|(module, _)| !module.contains("::")).collect();
    assert_eq!(Vec::from_iter(tops.keys()), Vec::from_iter(table.keys()));
    for (module, imported) in &tops {
        let barred = imported - &below(&table, module);
        assert!(barred.is_empty(), "`{module}` imports {barred:?}");
    }
}

#[test]
fn no_imports_run_in_a_circle() {
    let graph = imports();
    let circle = |module: &String| {
        Vec::from_iter(below(&graph, module).into_iter().filter(|other| below(&graph, other).contains(module)))
    };
    let circles: BTreeSet<_> = graph.keys().map(circle).filter(|circle| !circle.is_empty()).collect();
    assert_eq!(Vec::from_iter(circles), ONE_TYPE);
}

#[test]
fn only_the_table_names_a_family_of_formats() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let is_family = |name: &str| source.join("formats").join(name).is_dir();
    let mut naming = BTreeSet::new();
    for file in Files::default().walk(&source).iter().filter(|file| file.extension().is_some_and(|it| it == "rs")) {
        let (name, code) =
            (file.strip_prefix(&source).unwrap(), blank_comments(&std::fs::read_to_string(file).unwrap()));
        let names_family = |path: &Vec<&str>| matches!(path[..], ["formats", family, ..] if is_family(family));
        let code = code.replace("crate::formats::", "formats::").replace("formats::", "crate::formats::");
        if !name.starts_with("formats") && paths(&[], &code).iter().any(names_family) {
            naming.insert(name.to_string_lossy().replace('\\', "/"));
        }
    }
    let allowed = ["cli/d3d9/fit.rs", "cli/d3d9/fxc.rs", "cli/engine.rs", "cli/mod.rs"];
    assert_eq!(Vec::from_iter(naming), allowed);
}
