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
