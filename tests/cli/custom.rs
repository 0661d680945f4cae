//! A program with commands of its own: `programs/faulty.rs`.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::project::Project;
use crate::watching::{Watching, eventually};

fn faulty(commands: &[&str]) -> Project {
    // `cargo test` has built it already, unless only this target was asked for.
    static PROGRAM: LazyLock<String> = LazyLock::new(|| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--offline", "--example", "faulty", "--message-format", "json"]);
        let built = cargo.current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap();
        assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
        let mut messages = serde_json::Deserializer::from_slice(&built.stdout).into_iter::<Value>().flatten();
        messages.find_map(|message| message["executable"].as_str().map(str::to_owned)).unwrap()
    });
    Project::with(commands).by(Path::new(&*PROGRAM))
}

#[test]
fn a_panic_is_an_error_that_names_the_command_the_file_and_the_line() {
    let cases = [
        ("each", "b.txt", "error[each]: b.txt: "),
        ("transform", "b.txt", "error[transform]: b.txt: "),
        ("finish", "b.txt", "error[finish]: "),
        ("groups", "b.list", "error[reader]: b.list: "),
    ];
    for (command, file, start) in cases {
        let project = faulty(&[command]).file("a.txt", "fine").file(file, "boom");
        let mut quiet = project.command(&[]);
        quiet.env_remove("RUST_BACKTRACE");
        let run = project.run_with(quiet, &["publish"]).exits(1).says("faulty.rs:").says(": it went off\n  help: ");
        assert!(run.said.starts_with(&format!("{start}the command panicked at ")), "{}", run.said);
        assert_eq!((run.said.lines().count(), run.paths().len()), (3, 0), "{}", run.said);
    }
    faulty(&["factory"]).run(&["publish"]).exits(2).says("error[factory]: aigrette.toml:1:1: the command panicked");
}

#[test]
fn watch_mode_outlives_a_panic() {
    let project = faulty(&["transform", "each", "finish"]).file("a.txt", "one");
    let watching = Watching::start(&project, &["--profile", "publish"]);
    project.write("a.txt", "boom");
    let error = &watching.until(false)["diagnostics"][0];
    assert_eq!((&error["command"], &error["file"]), (&json!("transform"), &json!("a.txt")));
    project.write("a.txt", "two");
    watching.catches_up("publish");
}

#[test]
fn watch_mode_follows_what_a_command_reads_outside_the_chain() {
    for flags in [&[][..], &["--poll"]] {
        let elsewhere = Project::empty();
        let far = elsewhere.path("not/yet/far.txt");
        let config =
            format!("input = ['a.txt']\n[[build.commands]]\nuse = 'gather'\nfile = {}\nglobs = ['src/**']", json!(far));
        let project = faulty(&[]).file("aigrette.toml", config).file("a.txt", "");
        let watching = Watching::start(&project, flags);
        let becomes = |text: &str| {
            eventually(text, || {
                std::fs::read(project.path("dist/build/gathered.txt")).is_ok_and(|now| now == text.as_bytes())
            });
        };
        elsewhere.write("not/yet/far.txt", "a");
        becomes("A");
        assert_eq!(watching.next()["changes"], json!([{ "path": far, "change": "added" }]));
        project.write("src/deep/b.txt", "b");
        becomes("AB");
        project.write("src/deep/b.txt", "c");
        becomes("AC");
        std::fs::remove_dir_all(elsewhere.path("not")).unwrap();
        becomes("C");
        std::fs::remove_dir_all(project.path("src")).unwrap();
        becomes("");
    }
}

#[test]
fn a_custom_command_depends_on_the_values_that_it_reads() {
    let project = faulty(&["gather\nfile = 'a.txt'\nglobs = []"]).file("a.txt", "a");
    assert_eq!(project.publish().text("gathered.txt"), "A");
    let run = project.run(&["publish", "--verbose", "--set", "mood=!"]).exits(0);
    assert_eq!((run.text("gathered.txt"), run.redone()), ("A!", vec!["work: a `--set` value that it reads changed"]));
    let other = project.run(&["publish", "--verbose", "--set", "mood=!", "--set", "commit=1f"]).exits(0);
    assert_eq!((other.text("gathered.txt"), other.redone()), ("A!", vec![]));
    assert_eq!(project.publish().text("gathered.txt"), "A");
}

#[test]
fn the_program_describes_and_completes_itself() {
    let project = faulty(&["gather\nfiel = 'a'"]);
    project
        .run(&["publish"])
        .exits(2)
        .says("error[gather]: aigrette.toml:3:1: unknown key `fiel`")
        .says("did you mean `file`?");
    assert!(project.run(&["schema"]).printed.contains(r#""const": "gather""#));
    assert!(project.run(&["completions", "fish"]).printed.contains("complete -c faulty"));
}
