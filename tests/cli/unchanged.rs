//! A run with nothing to do skips the chain. It must never skip a change, or say anything else than a real run.

use std::fs;

use serde_json::Value;

use crate::project::{Project, let_stamps_settle, picture, png, tree, write_unnoticeably};

/// The line of JSON, without its times.
fn publish(project: &Project, flags: &[&str]) -> Value {
    let_stamps_settle();
    let run = project.run(&[&["publish", "--json"], flags].concat()).exits(0);
    let mut line: Value = serde_json::from_str(&run.printed).unwrap();
    line["milliseconds"].take();
    line["stages"].as_array_mut().unwrap().iter_mut().for_each(|stage| drop(stage["milliseconds"].take()));
    line
}

/// Deletes all cached results, so that a real run has misses and a skipped run has none.
fn is_skipped(project: &Project, flags: &[&str]) -> bool {
    let tables = tree(&project.path(".aigrette")).into_keys().filter(|name| name.ends_with(".table"));
    tables.for_each(|name| fs::remove_file(project.path(".aigrette").join(name)).unwrap());
    publish(project, flags)["cache"]["misses"] == 0
}

#[test]
fn a_skipped_run_says_what_a_real_one_says() {
    let project = Project::sample().file("other.html", "<img src=missing.png>");
    publish(&project, &[]);
    let skipped = publish(&project, &[]);
    assert!(skipped["diagnostics"].to_string().contains("`missing.png` is missing"));
    project.write("other.html", "<img src=missing.png>");
    assert_eq!(publish(&project, &[]), skipped);
    assert!(is_skipped(&project, &[]));
    project.run(&["publish", "--strict"]).exits(1);
}

#[test]
fn any_change_to_the_input_or_the_output_runs_the_chain() {
    let changes: [fn(&Project); 7] = [
        |project| project.write("resource/ui.a.png", png(&picture(50, 50, 2, 9))),
        |project| write_unnoticeably(&project.path("note.txt"), b"two"),
        |project| fs::remove_file(project.path("note.txt")).unwrap(),
        |project| project.write("aigrette.toml", "publish.commands = [{ use = 'version', length = 9 }]"),
        |project| project.write("dist/publish/index.html", "edited"),
        |project| fs::remove_dir_all(project.path("dist/publish/resource")).unwrap(),
        |project| project.write(".env", "a file that is left out"),
    ];
    let project = Project::sample().file("note.txt", "one");
    for (number, change) in changes.into_iter().enumerate() {
        publish(&project, &[]);
        assert!(is_skipped(&project, &[]), "before change {number}");
        change(&project);
        assert!(!is_skipped(&project, &[]), "after change {number}");
        assert!(Some(tree(&project.path("dist/publish"))) == project.clean_output("publish"), "change {number}");
    }
    assert!(!is_skipped(&project, &["--set", "lang=fr"]) && !is_skipped(&project, &["--out", "dist/other"]));
}

#[test]
fn a_change_outside_the_input_runs_the_chain() {
    let config = "input = ['assets']\npublish.base-url = '/game/'\n\
        publish.commands = [{ use = 'scan' }, { use = 'atlas' }, { use = 'version' }, { use = 'phaser-pack' }]";
    let project = Project::empty().file("aigrette.toml", config).png("assets/ui/a.png", &picture(9, 9, 1, 1));
    let project = project.file("src/main.ts", "this.add.image(0, 0, 'ui', 'a')");
    publish(&project, &[]);
    assert!(is_skipped(&project, &[]));
    project.write("src/main.ts", "this.add.tileSprite(0, 0, 9, 9, 'ui', 'a')");
    assert!(!is_skipped(&project, &[]));
}

#[test]
fn a_warning_about_a_file_that_is_no_input_follows_that_file() {
    let config = "input = ['index.html']\npublish.commands = [{ use = 'version' }]";
    let project = Project::empty().file("aigrette.toml", config).file("index.html", "<script>load('a.png')</script>");
    let is_warned = || publish(&project, &[])["diagnostics"].to_string().contains("a.png");
    assert!(!is_warned());
    project.write("a.png", "");
    assert!(is_warned());
}

#[test]
#[cfg(unix)]
fn a_chain_that_starts_a_program_always_runs() {
    let exec =
        "exec\ninclude = ['a.txt']\ncache = false\nrun = ['sh', '-c', 'echo >> runs.tmp; cat \"$0\"', '{input}']";
    let project = Project::with(&[exec]).file("a.txt", "a");
    (0..3).for_each(|_| drop(publish(&project, &[])));
    assert_eq!(fs::read(project.path("runs.tmp")).unwrap().len(), 3);
}
