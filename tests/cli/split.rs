//! `split`, and the second outputs.

use std::collections::BTreeMap;

use crate::project::{Project, tree};

const SPLIT: &str = "split\npart = 'remote'\ninclude = ['resource/**']";

fn files(project: &Project, folder: &str) -> BTreeMap<String, Vec<u8>> {
    let mut files = tree(&project.path(folder));
    files.remove(".aigrette-output.json");
    files
}

#[test]
fn the_two_outputs_together_are_the_release() {
    let project = Project::sample().chain(&["atlas", "version"]);
    let whole = project.publish().files;
    for chain in [["atlas", SPLIT, "version"], ["atlas", "version", SPLIT]] {
        let project = project.copy().chain(&chain);
        let (mut main, mut remote) =
            (project.run(&["publish", "--strict"]).exits(0).files, files(&project, "dist/publish-remote"));
        assert!(main.len() == 3 && remote.keys().all(|path| path.starts_with("resource/")));
        main.append(&mut remote);
        assert!(main == whole);
        project.publish().says("(0 written, 0 removed)");
    }
}

#[test]
fn a_part_follows_out_loses_its_stale_files_and_goes_with_the_command_or_with_clean() {
    let project = Project::with(&[SPLIT]).file("a", "").file("resource/b", "").file("resource/c", "");
    project.run(&["publish", "--out", "other"]).exits(0);
    assert_eq!(files(&project, "other-remote").len(), 2);
    project.run(&["clean", "--out", "other"]).exits(0).says("removed 3 files");
    assert!(!project.path("other-remote").exists());

    project.publish();
    std::fs::remove_file(project.path("resource/c")).unwrap();
    project.publish().says("1 removed");
    assert_eq!(Vec::from_iter(files(&project, "dist/publish-remote").into_keys()), ["resource/b"]);
    let project = project.chain(&[]);
    assert_eq!(project.publish().paths(), ["a", "resource/b"]);
    assert!(!project.path("dist/publish-remote").exists());
}

#[test]
fn a_folder_of_someone_elses_is_refused_before_anything_moves() {
    let project = Project::with(&[SPLIT]).file("a", "").file("resource/b", "").file("dist/publish-remote/mine", "");
    let run = project.run(&["publish"]).exits(1).says("publish-remote: the output folder is not empty");
    assert!(run.files.is_empty() && project.path("dist/publish-remote/mine").exists());
    project.chain(&["split\npart = '../x'"]).run(&["publish"]).exits(2).says("`../x` cannot be the name of a part");
}

#[test]
fn a_page_apart_from_its_descriptor_gets_a_warning() {
    let project = Project::sample().chain(&["atlas", "split\npart = 'remote'\ninclude = ['**/ui.png']"]);
    project.publish().says("resource/ui.png: it goes to another output than resource/ui.pct");
}

#[test]
fn siblings_archives_and_the_deploy_list_know_the_part() {
    let project = Project::with(&[
        SPLIT,
        "compress\nformats = ['gzip']",
        "zip\nfile = 'r.zip'\npart = 'remote'",
        "deploy-manifest",
    ]);
    let project = project.file("a", "").file("resource/b.txt", "b".repeat(999));
    let run = project.publish();
    assert_eq!(
        Vec::from_iter(files(&project, "dist/publish-remote").into_keys()),
        ["r.zip", "resource/b.txt", "resource/b.txt.gz"]
    );
    assert_eq!(
        (run.paths(), run.text("deploy.json").matches(r#""part": "remote""#).count()),
        (vec!["a", "deploy.json"], 3)
    );
}

#[test]
fn what_a_page_names_gets_a_warning_and_what_a_loader_finds_does_not() {
    let project = Project::sample().chain(&[SPLIT]);
    project.run(&["publish", "--strict"]).exits(0);
    let project = project.file("about.html", "<img src=resource/loose.png>");
    project.publish().says("resource/loose.png: it goes to another output than about.html");
}

#[test]
fn a_file_that_goes_to_a_part_is_kept_in_its_old_place_only_if_it_is_hashed() {
    let list = "[[publish.commands]]\nuse = 'deploy-manifest'\nprevious = '.last'\n";
    let config = |split: &str| format!("publish.keep = 1\n[[publish.commands]]\nuse = 'version'\n{split}{list}");
    let project = Project::empty().file("aigrette.toml", config("")).file("d/b.js", "").file("d/c", "old");
    let project = project.file("a.html", "<script src=d/b.js></script>");
    let first = project.publish();
    let script = first.path("d/b.js");
    project.write(".last", first.text("deploy.json"));
    let split = "[[publish.commands]]\nuse = 'split'\npart = 'x'\ninclude = ['d']\n";
    let project = project.file("aigrette.toml", config(split)).file("d/c", "new");
    let run = project.publish();
    assert_eq!(run.paths(), ["a.html", script, "deploy.json"]);
    assert_eq!(run.json("deploy.json")["changes"]["delete"], serde_json::json!(["d/c", script]));

    project.write(".last", run.text("deploy.json"));
    let changes = project.file("aigrette.toml", config("")).publish().json("deploy.json")["changes"].clone();
    assert_eq!(changes["deleteInParts"], serde_json::json!({"x": ["d/c", script]}));
}

#[test]
fn a_part_cannot_take_the_other_chains_folder() {
    let config =
        format!("build.out = 'dist/publish-remote'\n[[publish.commands]]\nuse = '{}", SPLIT.replacen('\n', "'\n", 1));
    let project = Project::empty().file("aigrette.toml", config).file("a", "").file("resource/b", "");
    project.run(&["build"]).exits(0);
    project.run(&["publish"]).exits(1).says("the folder of the part `remote` is that of another chain");
    assert_eq!(files(&project, "dist/publish-remote").len(), 2);
}

#[test]
fn the_assets_of_a_bundlers_page_cannot_be_parted() {
    let project = Project::empty();
    project.run(&["init", "--engine", "pixi"]).exits(0);
    let config = std::fs::read_to_string(project.path("aigrette.toml")).unwrap();
    let split = "[[publish.commands]]\nuse = 'split'\npart = 'x'\ninclude = ['assets/sky.png']";
    project.file("aigrette.toml", config + split).run(&["publish"]).exits(1).says("drop `split` and set `base-url`");
}
