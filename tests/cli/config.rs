//! `aigrette.toml`, the flags, and a program of a user's own.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::project::{Project, tree};

fn refused(config: &str) -> String {
    Project::empty().file("a.txt", "").file("aigrette.toml", config).run(&["build"]).exits(2).problems()
}

#[test]
fn a_mistake_is_located_and_the_nearest_word_suggested() {
    let command = |lines: &str| refused(&format!("[[publish.commands]]\n{lines}"));
    let said = [
        refused("inptu = []"),
        refused("[publish]\noutt = \"x\""),
        refused("input = \"js/**\""),
        refused("input = [\"../common/**\"]"),
        refused("root = \"..\""),
        refused("root = \"publik\""),
        refused("[publish\n"),
        command("use = \"atlsa\""),
        command("use = \"atlas\"\nmax_size = 512"),
        command("use = \"atlas\"\nformat = \"egrit\""),
        command("use = \"atlas\"\npadding = -1"),
        command("use = \"atlas\"\nmax-size = 0"),
        command("use = \"groups\"\nexclud = []"),
        command("use = \"version\"\nlength = 40"),
        command("use = \"version\"\ninclude = [\"[a\"]"),
        command("format = \"pct\""),
    ];
    assert_snapshot!(said.join("\n"), @r#"
    error: aigrette.toml:1:1: unknown key `inptu`
      help: did you mean `input`?
    error: aigrette.toml:2:1: unknown key `outt`
      help: did you mean `out`?
    error: aigrette.toml:1:9: invalid type: string "js/**", expected a sequence
      help: write a list, such as ["one", "two"], or a `[[…]]` table for each item
    error: aigrette.toml:1:9: the glob `../common/**` leaves the project's folder
      help: start it at the project's folder; link or move files into that
    error: aigrette.toml:1:8: `root` is no folder of the project
      help: name a folder inside it, such as "public"
    error: aigrette.toml:1:8: `root` is no folder of the project
      help: name a folder inside it, such as "public"
    error: aigrette.toml:1:9: unclosed table, expected `]`
      help: correct the TOML there
    error: aigrette.toml:2:1: unknown command `atlsa`
      help: did you mean `atlas`?
    error[atlas]: aigrette.toml:3:1: unknown key `max_size`
      help: did you mean `max-size`?
    error[atlas]: aigrette.toml:3:1: unknown format `egrit`
      help: did you mean `egret`?
    error[atlas]: aigrette.toml:3:1: `padding`: invalid value: integer `-1`, expected u32
      help: write a whole number, 0 or more, without quotes
    error[atlas]: aigrette.toml:1:1: `max-size` is 0×0
      help: choose from 1 to 16384 pixels a side
    error[groups]: aigrette.toml:3:1: unknown key `exclud`
      help: did you mean `exclude`?
    error[version]: aigrette.toml:1:1: `length` is 40
      help: choose from 4 to 32 digits
    error: aigrette.toml:3:1: `include`: error parsing glob '[a': unclosed character class; missing ']'
      help: close the bracket, or write `[[]` for one that is part of a name
    error: aigrette.toml:1:1: the key `use` is missing
      help: add it
    "#);
}

#[test]
fn wrong_usage_exits_2() {
    let project = Project::empty();
    project.run(&["publish"]).exits(2).says("aigrette init");
    for arguments in [&["publsh"][..], &[], &["build", "--jobs", "0"], &["build", "--set", "x"], &["pack", "."]] {
        project.run(arguments).exits(2);
    }
}

#[test]
fn without_input_everything_is_taken_but_litter_and_output() {
    let litter = [".git/a", "b/.DS_Store", "b/Thumbs.db", "b/c.png~", "node_modules/a", "target/a", "dist/build/a"];
    let project = litter
        .iter()
        .chain(&["a.txt", "b/target/c.png"])
        .fold(Project::with(&[]), |project, path| project.file(path, ""));
    project.run(&["publish", "--out", "elsewhere"]).exits(0);
    assert_eq!(project.publish().paths(), ["a.txt", "b/target/c.png"]);
}

#[test]
fn input_takes_a_dotfile_only_by_its_name() {
    let files = ["a.txt", "b.md", "js/x/a.js", "js/.env", ".well-known/a", "dist/publish.txt"];
    let project = files.iter().fold(Project::empty(), |project, path| project.file(path, ""));
    let project = project.file("aigrette.toml", "input = [\"*.txt\", \"js\", \".well-known/**\"]");
    assert_eq!(project.publish().paths(), [".well-known/a", "a.txt", "js/x/a.js"]);
}

#[test]
fn a_glob_that_needs_a_folder_gets_a_warning() {
    let run =
        Project::with(&["version\nexclude = [\"*.wav\", \"*.ogg\"]"]).resource("a", "sound", "a.wav", "").publish();
    assert_snapshot!(run.problems(), @"
    warning[version]: aigrette.toml: the glob `*.wav` matches nothing, from the project's folder
      help: did you mean `**/*.wav`?
    ");
}

#[test]
fn paths_in_the_config_are_from_it_and_those_in_flags_from_the_working_directory() {
    let project = Project::empty().file("game/a.txt", "a").file("game/aigrette.toml", "[build]\nout = \"../one\"");
    project.run(&["build", "game"]).exits(0);
    project.run(&["build", "game", "--out", "two", "--no-cache"]).exits(0);
    assert_eq!(tree(&project.path("one"))["a.txt"], b"a");
    assert_eq!(tree(&project.path("two")), tree(&project.path("one")));
}

#[test]
fn json_is_one_line_on_standard_output_whatever_happens() {
    let line = |project: &Project, status| {
        let printed = project.run(&["build", "--json"]).exits(status).printed;
        assert_eq!(printed.lines().count(), 1);
        serde_json::from_str::<Value>(&printed).unwrap()
    };
    let project = Project::with(&[]).file("index.html", "\n<img src=a.png>");
    assert_eq!(project.run(&["publish"]).printed, "");
    let done = line(&project, 0);
    assert_eq!((&done["ok"], &done["command"]), (&json!(true), &json!("build")));
    assert_eq!(
        done["output"],
        json!({"path": "dist/build", "files": 1, "bytes": 16, "written": 1, "removed": 0, "parts": []})
    );
    let warning = json!({
        "severity": "warning", "command": null, "file": "index.html", "line": 2, "column": 10, "cause": "`a.png` is missing",
        "remedy": "restore the file, add it to `input`, or remove the reference", "quote": [],
    });
    assert_eq!(done["diagnostics"], json!([warning]));
    let project = project.file("a.res.json", "{");
    assert_eq!(line(&project, 1)["ok"], false);
    assert_eq!(line(&project.file("aigrette.toml", "x = 1"), 2)["diagnostics"][0]["severity"], "error");
}

#[test]
fn a_misspelt_input_gets_a_warning() {
    let project = Project::empty().file("index.html", "").file("resource/a.png", "");
    let run = project.file("aigrette.toml", "input = [\"index.html\", \"libs/**\", \"resources/**\"]").publish();
    run.says("did you mean `resource/**`?").says("1 warning");
}
