//! The output folder: only our own files are ever replaced or deleted.

use std::fs;

use crate::project::{Project, tree};

#[test]
fn a_folder_that_is_not_ours_is_refused() {
    let project = Project::with(&[]).file("notes/a.txt", "mine");
    let before = tree(&project.path(""));
    project.run(&["publish", "--out", "notes"]).exits(2).says("not empty, and Aigrette did not write it");
    project.run(&["publish", "--out", "notes/a.txt"]).exits(2).says("is a file");
    for out in [".", "..", "new/.."] {
        project.run(&["publish", "--out", out]).exits(2).says("is, or contains, the project");
    }
    assert_eq!(tree(&project.path("")), before);
}

#[test]
fn stale_files_go_and_those_of_others_stay() {
    let project = Project::with(&[]).file("a.txt", "").file("old/deep/b.txt", "");
    project.publish();
    fs::remove_dir_all(project.path("old")).unwrap();
    let project = project.file("dist/publish/CNAME", "mine");
    assert_eq!(project.publish().says("0 written, 1 removed").paths(), ["CNAME", "a.txt"]);
    assert!(!project.path("dist/publish/old").exists());
    let run =
        project.file("CNAME", "theirs").run(&["publish"]).exits(1).says("Aigrette did not write what is in its way");
    assert_eq!(run.text("CNAME"), "mine");
}

#[test]
fn only_what_differs_is_written() {
    let project = Project::with(&[]).file("a.txt", "a").file("b.txt", "b").file("c.txt", "c");
    let first = project.publish();
    project.publish().says("0 written");
    fs::remove_file(project.path("dist/publish/a.txt")).unwrap();
    assert_eq!(project.file("dist/publish/b.txt", "x").publish().says("2 written").files, first.files);
}

#[test]
fn a_file_can_become_a_folder_and_back() {
    let project = Project::with(&[]).file("a", "file");
    project.publish();
    fs::remove_file(project.path("a")).unwrap();
    let project = project.file("a/b/c", "inside");
    assert_eq!(project.publish().paths(), ["a/b/c"]);
    fs::remove_dir_all(project.path("a")).unwrap();
    assert_eq!(project.file("a", "file").publish().paths(), ["a"]);
}

#[test]
fn the_bookkeeping_of_version_1_is_read() {
    let project = Project::with(&[]).file("new.txt", "").file("dist/publish/old.txt", "");
    let project = project.file("dist/publish/.aigrette-output.json", r#"{"version": 1, "files": ["old.txt"]}"#);
    assert_eq!(project.file("dist/publish/.aigrette-staging-killed/0", "").publish().paths(), ["new.txt"]);
}

#[test]
fn bookkeeping_that_cannot_be_trusted_deletes_nothing() {
    let records =
        [(r#"{"version": 1, "files": ["../../a.txt"]}"#, "damaged"), ("{", "damaged"), (r#"{"version": 2}"#, "newer")];
    for (record, cause) in records {
        let project = Project::with(&[]).file("a.txt", "").file("dist/publish/.aigrette-output.json", record);
        project.run(&["publish"]).exits(2).says(cause);
        assert!(project.path("a.txt").exists());
    }
}

#[test]
#[cfg(unix)]
fn a_symbolic_link_in_the_output_is_not_followed() {
    let project = Project::with(&[]).file("js/a.js", "source").file("b.txt", "");
    project.publish();
    fs::remove_dir_all(project.path("dist/publish/js")).unwrap();
    std::os::unix::fs::symlink("../../js", project.path("dist/publish/js")).unwrap();
    project.run(&["publish"]).exits(1).says("in its way");
    let project = project.file("aigrette.toml", "input = [\"b.txt\"]");
    project.publish();
    assert_eq!(fs::read(project.path("js/a.js")).unwrap(), b"source");
}
