//! The output folder: only our own files are ever replaced or deleted.

use std::fs;

use crate::project::{Project, let_stamps_settle, tree, write_unnoticeably};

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

#[test]
fn a_change_to_the_output_that_keeps_its_size_and_time_is_undone() {
    let project = Project::with(&[]).file("a.txt", "right");
    let_stamps_settle();
    project.publish();
    write_unnoticeably(&project.path("dist/publish/a.txt"), b"wrong");
    assert_eq!(project.publish().text("a.txt"), "right");
}

/// Publishes a page with a script that has this text, and gives the texts of all scripts in the output.
fn release(project: &Project, keep: usize, text: &str) -> String {
    project.write("aigrette.toml", format!("publish = {{ keep = {keep}, commands = [{{ use = 'version' }}] }}"));
    project.write("index.html", "<script src=a.js></script>");
    project.write("a.js", text);
    let run = project.publish();
    let mut texts: Vec<&str> =
        run.paths().into_iter().filter(|path| path.ends_with(".js")).map(|path| run.text(path)).collect();
    texts.sort_unstable();
    texts.concat()
}

#[test]
fn keep_retains_the_files_of_the_last_releases() {
    let project = Project::empty();
    let steps = [
        (0, "a", "a"),
        (2, "a", "a"),
        (2, "b", "ab"),
        (2, "b", "ab"),
        (2, "c", "abc"),
        (2, "d", "bcd"),
        (2, "b", "bcd"),
        (2, "e", "bde"),
        (1, "e", "be"),
        (0, "e", "e"),
        (1, "f", "ef"),
    ];
    for (keep, text, present) in steps {
        assert_eq!(release(&project, keep, text), present, "after {text} under keep = {keep}");
    }
    project.publish().says("0 written, 0 removed");
    project.run(&["clean"]).exits(0);
    assert!(!project.path("dist/publish").exists());
}

#[test]
fn a_kept_file_gives_way_to_the_present_release() {
    let project = keeping(3, &["a.js", "c.js"]);
    let first = project.publish();
    let (a, c) = (first.path("a.js"), first.path("c.js"));
    ["a.js", "c.js", "index.html"].into_iter().for_each(|path| fs::remove_file(project.path(path)).unwrap());
    assert_eq!(project.file(&format!("{a}/x"), "").publish().paths(), [&format!("{a}/x"), c]);
}

/// A project that keeps so many releases, and whose page loads these scripts.
pub fn keeping(releases: usize, scripts: &[&str]) -> Project {
    let config = format!("publish = {{ keep = {releases}, commands = [{{ use = 'version' }}] }}");
    let page: String = scripts.iter().map(|path| format!("<script src='{path}'></script>")).collect();
    let project = Project::empty().file("aigrette.toml", config).file("index.html", page);
    scripts.iter().fold(project, |project, path| project.file(path, ""))
}

#[test]
fn keep_retains_no_file_that_has_no_hash() {
    let project = keeping(2, &["a.js"]).file("admin.html", "secret");
    let old = project.publish().path("a.js").to_owned();
    fs::remove_file(project.path("admin.html")).unwrap();
    let run = project.file("a.js", "new").publish();
    assert!(run.paths().contains(&&*old) && !run.paths().contains(&"admin.html"), "{:?}", run.paths());
}

#[test]
fn bookkeeping_without_digests_still_keeps_hashed_files_and_cleans() {
    let project = keeping(2, &["a.js"]).file("admin.html", "secret");
    let old = project.publish().path("a.js").to_owned();
    let files = serde_json::json!([old, "admin.html", "index.html"]);
    let record = serde_json::json!({ "version": 1, "files": files, "releases": [files] }).to_string();
    project.write("dist/publish/.aigrette-output.json", &record);
    let untouched = project.copy();
    fs::remove_file(project.path("admin.html")).unwrap();
    let run = project.file("a.js", "new").publish();
    assert!(run.paths().contains(&&*old) && run.paths().len() == 3, "{:?}", run.paths());

    untouched.write("dist/publish/.aigrette-output.json", &record);
    assert_eq!(untouched.run(&["clean"]).exits(0).paths(), [""; 0]);
}

#[test]
fn clean_leaves_a_file_that_was_edited_in_the_output() {
    let project = Project::with(&[]).file("a.txt", "one").file("b.txt", "two");
    project.publish();
    let run = project.file("dist/publish/a.txt", "uno").run(&["clean"]).exits(0);
    assert_eq!((run.paths(), run.text("a.txt")), (vec!["a.txt"], "uno"));
}

#[cfg(unix)]
#[test]
fn a_linked_output_folder_works_after_clean_and_after_its_target_is_deleted() {
    let (project, disk) = (Project::with(&[]).file("a.txt", "one").file("dist/.keep", ""), Project::empty());
    fs::create_dir(disk.path("www")).unwrap();
    std::os::unix::fs::symlink(disk.path("www"), project.path("dist/publish")).unwrap();
    project.publish();
    project.run(&["clean"]).exits(0);
    project.publish();
    fs::remove_dir_all(disk.path("www")).unwrap();
    project.publish();
    assert_eq!(fs::read(disk.path("www/a.txt")).unwrap(), b"one");
}

#[test]
fn a_half_deleted_output_folder_recovers() {
    let project = Project::sample();
    let whole = project.publish();
    for path in [".aigrette-output.json", "index.html"] {
        fs::remove_file(project.path("dist/publish").join(path)).unwrap();
    }
    assert!(project.publish().files == whole.files);
}

#[cfg(target_os = "linux")]
#[test]
fn a_failed_write_to_standard_output_fails_the_run() {
    for arguments in [&["publish", "--json"][..], &["schema"]] {
        let (project, full) = (Project::with(&[]), fs::File::create("/dev/full").unwrap());
        let output = project.command(arguments).stdout(full).output().unwrap();
        assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("standard output"));
    }
}

#[test]
fn clean_removes_what_is_ours_and_nothing_else() {
    let project = Project::sample();
    let sources = tree(&project.path(""));
    project.publish();
    project.run(&["build"]).exits(0);
    let project = project.file("dist/publish/resource/mine.txt", "").file(".aigrette/mine.txt", "");
    project.run(&["clean"]).exits(0).says("left the files that Aigrette did not write").says("removed the cache");
    let mut left = tree(&project.path(""));
    left.retain(|path, bytes| sources.get(path) != Some(bytes));
    assert_eq!(
        left.keys().collect::<Vec<_>>(),
        [
            ".aigrette/.gitignore",
            ".aigrette/mine.txt",
            "dist/publish/.aigrette-output.json",
            "dist/publish/resource/mine.txt"
        ]
    );
    assert_eq!(tree(&project.path("")).len(), sources.len() + 4);
    project.run(&["clean"]).exits(0).says("removed 0 files");
    assert_eq!(project.publish().text("resource/mine.txt"), "");
}

#[test]
fn clean_takes_the_places_that_flags_name() {
    let project = Project::sample();
    project.publish();
    project.run(&["publish", "--out", "site", "--cache", "store"]).exits(0);
    project.run(&["clean", "--out", "site", "--no-cache"]).exits(0);
    assert_eq!(["site", "store", ".aigrette"].map(|path| project.path(path).exists()), [false, true, true]);
    project.run(&["clean", "--out", "js", "--cache", "store"]).exits(0).says("left js as it is");
    assert_eq!(
        ["js/main.js", "store", "dist/publish/index.html"].map(|path| project.path(path).exists()),
        [true, false, true]
    );
}

#[test]
fn a_run_that_fails_leaves_no_output_folder() {
    let project = Project::sample().file("resource/ui.a.png", "broken");
    project.run(&["publish"]).exits(1);
    assert!(!project.path("dist").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn where_letter_case_counts_a_namesake_is_another_file() {
    let project = keeping(1, &["UI/a.js"]).file("b.txt", "");
    let name = project.publish().name("UI/a.js").to_owned();
    fs::rename(project.path("UI"), project.path("ui")).unwrap();
    project.write("index.html", "<script src='ui/a.js'></script>");
    assert_eq!(project.publish().paths(), [&format!("UI/{name}"), "b.txt", "index.html", &format!("ui/{name}")]);
    fs::rename(project.path("b.txt"), project.path("B.txt")).unwrap();
    let run = project.file("dist/publish/B.txt", "mine").run(&["publish"]).exits(1).says("in its way");
    assert_eq!(run.text("B.txt"), "mine");
}
