//! `exec`, with the programs that every Unix has.

use std::fs;

use crate::project::Project;
use crate::watching::{Watching, eventually};

fn exec(options: &str) -> Project {
    Project::with(&[&format!("exec\n{options}")])
}

/// A project whose input is `in/`, and that has a script.
fn with_script(script: &str, options: &str) -> Project {
    let config = format!("input = ['in/**']\n[[publish.commands]]\nuse = 'exec'\n{options}");
    Project::empty().file("aigrette.toml", config).script("tool", script)
}

fn with_variable(project: &Project, name: &str, value: impl AsRef<std::ffi::OsStr>) -> std::process::Command {
    let mut command = project.command(&[]);
    command.env(name, value);
    command
}

#[test]
fn a_conversion_takes_the_place_of_its_source_and_references_follow() {
    let project = exec("include = ['**/*.wav']\nrun = ['cp', '{input}', '{output}']\noutput = '{dir}/{stem}.ogg'");
    let run = project.resource("hit", "sound", "sfx/hit.wav", "pow").file("top.wav", "tap").publish();
    assert_eq!(run.paths(), ["resource/default.res.json", "resource/sfx/hit.ogg", "top.ogg"]);
    assert_eq!((run.text("resource/sfx/hit.ogg"), &run.resources()[0]["url"]), ("pow", &"sfx/hit.ogg".into()));
}

#[test]
fn a_result_can_be_printed_made_in_place_kept_beside_or_absent() {
    let files = |options| {
        let project = exec(options).file("d/a.txt", "one");
        let run = project.publish();
        assert_eq!(fs::read(project.path("d/a.txt")).unwrap(), b"one");
        run.files.iter().map(|(path, bytes)| format!("{path}={}", bytes.escape_ascii())).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(files("run = ['tr', 'a-z', 'A-Z']"), "d/a.txt=ONE");
    assert_eq!(files("run = ['tr', 'a-z', 'A-Z']\nkeep = true\noutput = '{path}.up'"), "d/a.txt=one d/a.txt.up=ONE");
    assert_eq!(files("run = ['sh', '-c', 'printf 2 >>\"$0\"', '{input}']\nresult = 'input'"), "d/a.txt=one2");
    assert_eq!(files("run = ['grep', 'one', '{input}']\nresult = 'none'"), "d/a.txt=one");
    assert_eq!(files("run = ['sh', '-c', 'tee \"$0\" \"$0.map\"', '{output}']"), "d/a.txt=one d/a.txt.map=one");
    assert_eq!(files("run = ['split', '-b2', '{input}', '{output}/p']\noutput = '{stem}/'"), "a/paa=on a/pab=e");
    assert_eq!(files("run = ['printenv', 'MODE']\nenv = { MODE = '{profile}-{set:x=y}' }"), "d/a.txt=publish-y\\n");
}

#[test]
fn names_stay_text() {
    let names = ["-rf", "@list", "a b; touch gone", "$(touch gone)", "'\"{output}", "line\nbreak"];
    let project =
        names.iter().fold(exec("run = ['cp', '{input}', '{output}']"), |project, name| project.file(name, name));
    let run = project.publish();
    assert!(names.iter().all(|name| run.text(name) == *name) && !project.path("gone").exists());
    let run = project.chain(&["exec\nrun = ['printf', '%s', '{name}']"]).run(&["publish"]).exits(1);
    run.says("-rf: the program could take the name `-rf` for a flag").says("`@list`").says("2 errors");
    let run = exec("run = ['printf', '%s', '{{name}} {a:1} {name}']").file("{stem}", "x").publish();
    assert_eq!(run.text("{stem}"), "{name} {a:1} {stem}");
}

#[test]
fn it_runs_again_only_for_a_new_file_program_script_input_or_value() {
    let options = "run = ['./tool', '--with=rules.txt', '{set:v=0}']\ninputs = ['data/**']";
    let project = with_script("cat - rules.txt data/*", options).file("rules.txt", "r").file("data/1", "d");
    let project = project.file("in/a", "a").file("in/b", "b");
    let runs =
        |project: &Project, flags: &[&str]| project.run(&[&["publish", "-v"], flags].concat()).exits(0).redone().len();
    assert_eq!([runs(&project, &[]), runs(&project, &[]), runs(&project, &["--set", "other=1"])], [2, 0, 0]);
    assert_eq!(runs(&project, &["--set", "v=1"]), 2);
    for (path, text, wanted) in [("in/a", "A", 1), ("rules.txt", "R", 2), ("data/2", "e", 2), ("unrelated", "", 0)] {
        project.write(path, text);
        assert_eq!(runs(&project, &[]), wanted, "{path}");
    }
    assert_eq!(project.publish().text("in/a"), "ARde");
    assert!(
        std::process::Command::new("sh")
            .args(["-c", "echo 'printf !' >>tool"])
            .current_dir(project.path(""))
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(project.publish().text("in/a"), "ARde!");
}

#[test]
fn files_are_worked_on_at_the_same_time() {
    // Neither can end unless the other has begun.
    let script = "touch \"$1.began\"; until [ -e a.began ] && [ -e b.began ]; do sleep 0.01; done; echo";
    let project = with_script(script, "run = ['./tool', '{name}']\ntimeout = 30").file("in/a", "").file("in/b", "");
    project.run(&["publish", "--jobs", "2"]).exits(0);
}

#[test]
fn a_failure_shows_what_the_program_said_of_each_file() {
    let script = "printf '\\033[31m%s\\033[0m is odd\\n::error::forged\\n' \"$1\" >&2; exit 3";
    let run =
        with_script(script, "run = ['./tool', '{input}']").file("in/a", "").file("in/b", "").run(&["publish"]).exits(1);
    let first = "error[exec]: in/a: `./tool` failed (exit status: 3)\n  | in/a is odd\n  | \\::error::forged\n  help: ";
    assert!(run.says(first).says("in/b is odd").files.is_empty());
}

#[test]
fn a_timeout_kills_what_the_program_started_and_long_work_shows_progress() {
    let project = with_script("sleep 600 & echo $! >child; echo waiting >&2; wait", "run = ['./tool']\ntimeout = 4");
    let project = project.file("in/a", "");
    let run = project.run(&["publish"]).exits(1).says("in/a: `./tool` was killed after 4 s\n  | waiting\n");
    assert!(run.progress.contains("progress[exec]: 0 of 1 done at ") && run.progress.contains("; `./tool` on in/a\n"));
    let child = sysinfo::Pid::from_u32(fs::read_to_string(project.path("child")).unwrap().trim().parse().unwrap());
    eventually("the child is dead", || {
        let mut system = sysinfo::System::new().unwrap();
        system.refresh_processes(sysinfo::ProcessesToUpdate::Some(&[child]), true);
        system.process(child).is_none_or(|process| process.status() == sysinfo::ProcessStatus::Zombie)
    });
}

#[test]
fn once_it_bundles_sources_from_outside_the_chain_which_watch_mode_follows() {
    let options = "once = true\nrun = ['./tool', '{output}']\noutput = 'js/game.js'\ninputs = ['src/**']";
    let project = with_script("cat src/* >\"$1\"", options)
        .file("src/a", "1")
        .file("in/i.html", "<script src=../js/game.js></script>");
    assert_eq!(project.run(&["publish", "--strict"]).exits(0).text("js/game.js"), "1");
    let watching = Watching::start(&project, &["--profile", "publish"]);
    project.write("src/b", "2");
    watching.catches_up("publish");
    assert_eq!(fs::read(project.path("dist/publish/js/game.js")).unwrap(), b"12");
}

#[test]
fn once_it_can_be_given_the_files_of_the_chain() {
    let project = exec("once = true\ninclude = ['*.txt']\nrun = ['cat', '{inputs}']\noutput = 'all'\nkeep = false");
    let run = project.file("b.txt", "2").file("a.txt", "1").file("c", "").publish();
    assert_eq!((run.paths(), run.text("all")), (vec!["all", "c"], "12"));
    let project = exec(
        "once = true\nrun = ['sh', '-c', 'cd \"$0\"; rm a; printf new >b', '{input}']\nresult = 'input'\nkeep = false",
    );
    let run = project.file("a", "").file("b", "").publish();
    assert_eq!((run.paths(), run.text("b")), (vec!["b"], "new"));
}

#[test]
fn each_mistake_has_its_remedy() {
    let cases = [
        ("run = []", 2, "`run` is empty"),
        ("run = ['cp', '{ouput}']", 2, "cannot have the placeholder `{ouput}`"),
        ("run = ['cat', '{name}']\nonce = true", 2, "cannot have the placeholder `{name}`"),
        ("run = ['make', '{output}']\nonce = true", 2, "nothing says what the program reads"),
        ("run = ['cat']\nkeep = true", 2, "the file that is to be kept"),
        ("run = ['cat']\ntimeout = 0", 2, "`timeout` is 0"),
        ("run = ['no-such-program']", 1, "there is no program `no-such-program`\n  help: install it"),
        ("run = ['cat -u']", 1, "list each argument by itself"),
        ("run = ['./a.txt']", 1, "make the file executable"),
        ("run = ['true', '{input}']", 1, "a.txt: `true` printed nothing"),
        ("run = ['true', '{output}']", 1, "a.txt: `true` left no result for `a.txt`"),
        ("run = ['cat']\noutput = '../{name}'", 1, "leaves the output folder"),
        ("run = ['cat']\noutput = '/{name}'", 1, "leaves the output folder"),
        ("run = ['cat']\ninputs = ['scr/**']", 1, "`scr/**` under `inputs` matches no file"),
        ("run = ['cat', '{set:v}']", 1, "pass `--set v=VALUE`"),
        ("run = ['echo', '{input}']", 0, "wrote a temporary path into it"),
    ];
    for (options, status, message) in cases {
        exec(options).file("a.txt", "text").run(&["publish"]).exits(status).says(message);
    }
}

#[test]
fn a_file_that_a_placeholder_names_is_an_input() {
    let project = exec("include = ['*.txt']\nrun = ['cat', '{dir}/{stem}.meta']").file("a.txt", "").file("a.meta", "1");
    assert_eq!(project.publish().text("a.txt"), "1");
    assert_eq!(project.file("a.meta", "22").publish().text("a.txt"), "22");
}

#[test]
fn a_file_that_changes_under_the_program_is_an_error_and_no_result_is_stored() {
    let options = "once = true\nrun = ['./tool']\ninputs = ['src/**']\noutput = 'out'";
    let project =
        with_script("[ -e \"$HOME/.race\" ] && printf later >\"$HOME/src/a\"; cat src/a", options).file("in/x", "");
    let project = project.file("src/a", "old").file(".race", "");
    let publish = || project.run_with(with_variable(&project, "HOME", project.path("")), &["publish"]);
    publish().exits(1).says("the file changed during the run");
    fs::remove_file(project.path(".race")).unwrap();
    project.write("src/a", "old");
    assert_eq!(publish().exits(0).text("out"), "old");
}

#[test]
fn a_log_that_an_argument_names_must_be_declared_and_watch_mode_does_not_chase_it() {
    let (script, options) = ("echo >>run.log; cat", "run = ['./tool', '--log=run.log']");
    let project = with_script(script, options).file("in/x", "x");
    project.run(&["publish"]).exits(1).says("run.log, which `run` names, changed while `./tool` ran");
    let watching = Watching::start(&project, &["--profile", "publish"]);
    assert_eq!(watching.first["ok"], false);
    project.write("in/y", "y");
    assert_eq!(watching.next()["changes"].to_string().matches("in/y").count(), 1);

    let project = with_script(script, &format!("{options}\nwrites = ['*.log']")).file("in/x", "x");
    project.publish();
    assert_eq!(project.publish().redone(), [""; 0]);
}

#[test]
fn it_inherits_only_the_variables_that_are_in_its_key() {
    let options = |more| format!("run = ['sh', '-c', 'printf \"[$GAME_API]\"']\n{more}");
    for (more, wanted) in [("", "[]"), ("pass-env = ['GAME_*']", "[live]"), ("cache = false", "[live]")] {
        let project = exec(&options(more)).file("a", "");
        let publish = |value| project.run_with(with_variable(&project, "GAME_API", value), &["publish", "-v"]).exits(0);
        publish("staging");
        assert_eq!(publish("live").text("a"), wanted);
        assert_eq!(publish("live").redone().len(), usize::from(more == "cache = false"));
    }
}

#[test]
fn another_path_runs_it_again_only_if_it_finds_another_program() {
    let project = with_script("greet", "run = ['./tool']\ninputs = []").file("in/a", "");
    let project = project.script("one/greet", "printf 1").script("two/greet", "printf 2");
    let publish = |folders: [&str; 2]| {
        let system = std::env::var("PATH").unwrap();
        let path = format!("{}:{}:{system}", project.path(folders[0]).display(), project.path(folders[1]).display());
        let run = project.run_with(with_variable(&project, "PATH", path), &["publish", "-v"]).exits(0);
        (run.text("in/a").to_owned(), run.redone().len())
    };
    assert_eq!(publish(["one", "two"]), ("1".into(), 1));
    assert_eq!(publish(["in", "one"]), ("1".into(), 0));
    assert_eq!(publish(["two", "one"]), ("2".into(), 1));
}

#[test]
fn with_inputs_it_sees_those_and_their_dotfiles_and_nothing_else() {
    let project = with_script("cat data/.mode; cat extra", "run = ['./tool']\ninputs = ['data/**']").file("in/a", "");
    let project = project.file("data/.mode", "1").file("extra", "x");
    project.run(&["publish"]).exits(1).says("list that under `inputs`");
    project.write(
        "aigrette.toml",
        fs::read_to_string(project.path("aigrette.toml")).unwrap().replace("'data/**'", "'data/**', 'extra'"),
    );
    assert_eq!(project.publish().text("in/a"), "1x");
    assert_eq!(project.file("data/.mode", "2").publish().text("in/a"), "2x");
}

#[test]
fn a_script_that_declares_nothing_runs_again_after_any_change_in_any_project() {
    let cache = Project::empty();
    let publish =
        |project: &Project| project.run(&["publish", "-v", "--cache", cache.path("c").to_str().unwrap()]).exits(0);
    let game = |name| with_script("cat lib/name", "run = ['./tool']").file("in/a", "").file("lib/name", name);
    let (one, two) = (game("one"), game("two"));
    assert_eq!([publish(&one).text("in/a"), publish(&two).text("in/a")], ["one", "two"]);
    assert_eq!(publish(&one).redone(), [""; 0]);
    assert_eq!(publish(&one.file("lib/name", "uno")).text("in/a"), "uno");
}

#[test]
fn a_result_is_not_reused_if_the_program_can_reach_beyond_the_project() {
    let config = |run: &str| format!("input = ['a']\n[[publish.commands]]\nuse = 'exec'\n{run}");
    let runs = ["run = ['sh', '../shared/tool.sh']", "run = ['sh', '-c', 'cat node_modules/kit/value']\ninputs = []"];
    for (run, reason) in runs.into_iter().zip(["an argument leaves the project", "kit is a link to source code"]) {
        let top = Project::empty().file("game/aigrette.toml", config(run)).file("game/a", "");
        let top = top.file("shared/tool.sh", "cat ../shared/value").file("game/node_modules/other/index.js", "");
        std::os::unix::fs::symlink(top.path("shared"), top.path("game/node_modules/kit")).unwrap();
        for value in ["1", "2"] {
            top.write("shared/value", value);
            top.run(&["publish", "game", "-v"]).exits(0).says(reason);
            assert_eq!(fs::read_to_string(top.path("game/dist/publish/a")).unwrap(), value);
        }
        assert!(!crate::project::tree(&top.path("")).keys().any(|path| path.contains(".aigrette-run-")));
    }
}

#[test]
fn ctrl_c_keeps_finished_work_and_leaves_no_temporary_folder() {
    let script = "if [ \"$1\" = b ] && [ -e \"$HOME/hold\" ]; then touch \"$HOME/held\"; sleep 600; fi; echo done";
    let project = with_script(script, "run = ['./tool', '{name}']\ninputs = []").file("in/a", "").file("in/b", "");
    let home = Project::empty().file("hold", "").file("tmp/.keep", "");
    let command = || {
        let mut command = with_variable(&project, "HOME", home.path(""));
        command.env("TMPDIR", home.path("tmp"));
        command
    };
    let mut child = command().args(["publish", "--jobs", "1"]).stderr(std::process::Stdio::null()).spawn().unwrap();
    eventually("the second file has begun", || home.path("held").exists());
    assert!(
        std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success()
    );
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(fs::read_dir(home.path("tmp")).unwrap().count(), 1);
    fs::remove_file(home.path("hold")).unwrap();
    let run = project.run_with(command(), &["publish", "-v"]).exits(0);
    assert!(matches!(run.redone()[..], [only] if only.contains("in/b")), "{}", run.said);
}
