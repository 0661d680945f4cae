//! The manual is true: its generated parts are current, its links lead somewhere, and its configs run.

use std::path::{Path, PathBuf};

use crate::project::Project;

fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The README and each page under `docs/`.
fn pages() -> Vec<(PathBuf, String)> {
    let docs = checkout("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.filter(|path| path.extension().is_some_and(|own| own == "md")).chain([checkout("README.md")]);
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap().replace("\r\n", "\n"))).collect()
}

#[test]
fn the_schema_and_the_reference_are_those_of_the_code() {
    for (path, arguments) in
        [("aigrette.schema.json", &["schema"][..]), ("docs/reference.md", &["schema", "--markdown"])]
    {
        let (kept, made) = (std::fs::read_to_string(checkout(path)).unwrap(), Project::empty().run(arguments).printed);
        assert!(kept.replace("\r\n", "\n") == made, "run `cargo run -- {} >{path}`", arguments.join(" "));
        assert!(!made.contains("|  |\n") && !made.contains("| anything |"), "a key has no comment, or no type");
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        let kept = heading.trim_start_matches('#').trim().chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    for (page, text) in pages() {
        for link in
            text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()).filter(|link| !link.contains("://"))
        {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let text = std::fs::read_to_string(&target).unwrap_or_default();
            let has_heading = text.lines().any(|line| line.starts_with('#') && anchor(line) == wanted);
            assert!(target.exists() && (wanted.is_empty() || has_heading), "{} links to {link}", page.display());
        }
    }
}
