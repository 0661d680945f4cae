//! `aigrette init`, and the template that it writes.

use std::path::Path;

use crate::project::{Project, tree};

fn checkout(folder: &str) -> std::collections::BTreeMap<String, Vec<u8>> {
    let mut files = tree(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
    files.retain(|path, _| !path.starts_with("dist/") && (path == ".gitignore" || !format!("/{path}").contains("/.")));
    files
}

#[test]
fn it_writes_the_whole_template_which_publishes_without_a_warning() {
    let project = Project::empty();
    project.run(&["init"]).exits(0);
    assert_eq!(tree(&project.path("")), checkout("project-template"));
    project.run(&["build", "--strict"]).exits(0);
    let run = project.run(&["publish", "--strict"]).exits(0).says("1 unhashed");
    assert_eq!(run.listed()[..3], ["ui:pct", "marsh:pct", "sfx.catch:sound"]);
}

#[test]
fn the_template_has_the_current_runtime() {
    let (runtime, copies) = (checkout("runtime"), checkout("project-template/libs"));
    assert_eq!(copies.keys().collect::<Vec<_>>(), ["aigrette.d.ts", "assets.js", "pct.js"]);
    for (name, bytes) in copies {
        assert!(runtime[&name] == bytes, "copy runtime/{name} to project-template/libs/");
    }
}

#[test]
fn it_never_overwrites_a_file() {
    let project = Project::empty().file("game/index.html", "mine");
    project.run(&["init", "game", "--strict"]).exits(1);
    assert_eq!(tree(&project.path("game")).len(), 1);
    project.run(&["init", "game"]).exits(0).says("index.html: the file is there already");
    let files = tree(&project.path("game"));
    assert!(files["index.html"] == b"mine" && files.contains_key("aigrette.toml"));
}
