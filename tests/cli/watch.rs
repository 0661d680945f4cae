//! Watch mode misses nothing, and a bad save never reaches the output.

use std::fs;
use std::io::Write;
use std::os::unix::fs::symlink;
use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use crate::project::{Project, picture, png, tree, write_unnoticeably};
use crate::watching::{Watching, eventually};

fn art(seed: u32) -> Vec<u8> {
    png(&picture(50, 50, 2, seed))
}

/// Ways in which files change. Each finds what the one before has left.
const CHANGES: [fn(&Project); 14] = [
    |project| project.write("resource/loose.png", art(20)),
    |project| {
        project.write("resource/loose.png.tmp", art(21));
        fs::rename(project.path("resource/loose.png.tmp"), project.path("resource/loose.png")).unwrap();
    },
    |project| {
        fs::remove_file(project.path("resource/ui.a.png")).unwrap();
        sleep(Duration::from_millis(30));
        project.write("resource/ui.a.png", art(22));
    },
    |project| {
        let mut file = fs::File::create(project.path("resource/ui.b.png")).unwrap();
        for piece in art(23).chunks(2500) {
            sleep(Duration::from_millis(50));
            file.write_all(piece).unwrap();
        }
    },
    |project| project.write("new/deep/down/a.txt", "one"),
    |project| write_unnoticeably(&project.path("new/deep/down/a.txt"), b"two"),
    |project| fs::rename(project.path("new"), project.path("moved")).unwrap(),
    |project| project.write("moved/deep/down/a.txt", "in the moved folder"),
    |project| fs::rename(project.path("moved/deep/down/a.txt"), project.path("moved/deep/down/A.txt")).unwrap(),
    |project| {
        fs::remove_dir_all(project.path("moved")).unwrap();
        project.write("moved/deep/down/A.txt", "in a new folder of the old name");
    },
    |project| project.write("moved/deep/down/b.txt", "and there again"),
    |project| fs::remove_dir_all(project.path("moved")).unwrap(),
    |project| project.write("aigrette.toml", "input = ['js', 'index.html']"),
    |project| project.write("aigrette.toml", "publish.commands = [{ use = 'version' }]"),
];

fn follows_every_change(profile: &str, flags: &[&str]) {
    let project = Project::sample();
    let watching = Watching::start(&project, &[&["--profile", profile], flags].concat());
    for change in CHANGES {
        change(&project);
        watching.catches_up(profile);
    }
    watching.stop();
}

#[test]
fn loose_files_follow_every_change() {
    follows_every_change("build", &[]);
}

#[test]
fn a_release_follows_every_change_on_one_thread() {
    follows_every_change("publish", &["--jobs", "1"]);
}

#[test]
fn polling_follows_every_change_with_no_cache() {
    follows_every_change("publish", &["--poll", "--no-cache"]);
}

#[test]
fn a_rebuild_is_one_line_and_one_object() {
    let project = Project::sample().file("other.html", "<img src=missing.png>");
    let watching = Watching::start(&project, &[]);
    assert_eq!((&watching.first["command"], &watching.first["changes"]), (&json!("watch"), &json!([])));
    project.write("resource/loose.png", art(20));
    let line = watching.next();
    assert_eq!(line["changes"], json!([{ "path": "resource/loose.png", "change": "changed" }]));
    assert_eq!((&line["written"], &line["removed"]), (&json!(["resource/loose.png"]), &json!([])));
    fs::remove_file(project.path("js/main.js")).unwrap();
    assert_eq!(watching.next()["removed"], json!(["js/main.js"]));
    let said = watching.stop();
    let said = said.replacen(said.split(" kB").next().unwrap().rsplit(' ').next().unwrap(), "N", 1);
    let lines = said.lines().filter(|line| !line.starts_with("  help")).map(|line| line.split(" in ").next().unwrap());
    insta::assert_snapshot!(lines.collect::<Vec<_>>().join("\n"), @"
    warning: other.html:1:10: `missing.png` is missing
    dist/build: 10 files, N kB (10 written, 0 removed)
    watching for changes; Ctrl-C stops
    resource/loose.png changed: 1 written, 0 removed
    warning: manifest.json:1:27: `js/main.js` is missing
    js/main.js removed: 0 written, 1 removed
    ");
}

#[test]
fn a_repaint_redoes_one_page() {
    let project = Project::sample();
    let watching = Watching::start(&project, &["--profile", "publish", "--verbose"]);
    project.write("resource/ui.b.png", art(20));
    watching.next();
    let said = watching.stop();
    let pages: Vec<&str> =
        said.split_once("Ctrl-C").unwrap().1.lines().filter(|line| line.contains("redid page")).collect();
    assert_eq!(pages, ["note[atlas]: redid page 2 of `ui`: resource/ui.b.png changed"]);
}

#[test]
fn litter_and_its_own_output_cause_no_rebuild() {
    let project = Project::sample();
    let watching = Watching::start(&project, &[]);
    let litter = [
        "js/.main.js.swp",
        "js/main.js~",
        "resource/.DS_Store",
        "resource/a.png___jb_tmp___",
        "node_modules/a/b.js",
        ".git/index",
    ];
    litter.into_iter().chain(["dist/build/mine.txt"]).for_each(|path| project.write(path, "x"));
    project.publish();
    sleep(Duration::from_millis(300));
    project.write("js/main.js", "");
    assert_eq!(watching.next()["changes"], json!([{ "path": "js/main.js", "change": "changed" }]));
}

#[test]
fn a_broken_save_keeps_the_output_and_the_next_recovers() {
    for profile in ["build", "publish"] {
        let project = Project::sample().file("level.json", "{}").file("empty.png", "");
        let watching = Watching::start(&project, &["--profile", profile]);
        let manifest = fs::read(project.path(crate::project::RES)).unwrap();
        let config = fs::read(project.path("aigrette.toml")).unwrap();
        let saves = [
            ("resource/ui.a.png", art(20), 1000),
            ("resource/loose.png", art(21), 0),
            ("level.json", b"{\"lives\": 3}".to_vec(), 5),
            (crate::project::RES, manifest, 50),
            ("aigrette.toml", config, 5),
        ];
        for (path, bytes, half) in saves {
            let good = tree(&project.path("dist").join(profile));
            project.write(path, &bytes[..half]);
            assert_eq!(watching.until(false)["diagnostics"][0]["file"], path);
            project.write("js/main.js", format!("// while {path} is broken"));
            // Under a broken config nothing is input.
            assert!(path == "aigrette.toml" || watching.next()["ok"] == false);
            assert!(tree(&project.path("dist").join(profile)) == good);
            project.write(path, &bytes);
            watching.until(true);
            watching.catches_up(profile);
        }
        project.write("new.json", "");
        fs::rename(project.path("empty.png"), project.path("moved.png")).unwrap();
        watching.catches_up(profile);
        assert!(
            watching.stop().contains("resource/loose.png changed: failed with 1 error; the output stays as it was")
        );
    }
}

#[test]
fn a_first_build_that_fails_is_not_the_end_but_a_wrong_config_is() {
    let project = Project::sample().file("resource/ui.a.png", "broken");
    let watching = Watching::start(&project, &["--profile", "publish"]);
    assert_eq!(watching.first["ok"], false);
    project.write("resource/ui.a.png", art(1));
    assert_eq!(watching.next()["ok"], true);
    Project::with(&["atlass"]).run(&["watch"]).exits(2).says("did you mean `atlas`?");
    project.run(&["watch", "--out", "js"]).exits(2).says("Aigrette did not write it");
}

#[test]
fn it_ends_with_its_standard_input_only_if_told_to() {
    let project = Project::sample();
    let [mut staying, mut ending] =
        [&["--out", "dist/other"][..], &["--end-with-stdin"]].map(|flags| Watching::start(&project, flags));
    staying.close_stdin();
    project.write("resource/ui.a.png", art(1));
    assert_eq!([&staying.next()["ok"], &ending.next()["ok"]], [true, true]);
    ending.close_stdin();
    ending.ends();
}

#[test]
fn an_edit_during_a_rebuild_is_not_lost() {
    let project = Project::sample();
    let watching = Watching::start(&project, &["--profile", "publish"]);
    // Holding the lock stops a rebuild after it has listed the input, and before it reads any.
    let lock = fs::File::open(project.path("dist/publish")).unwrap();
    lock.lock().unwrap();
    project.write("resource/ui.a.png", art(20));
    sleep(Duration::from_millis(300));
    project.write("resource/ui.a.png", art(21));
    project.write("resource/ui.b.png", art(22));
    drop(lock);
    watching.catches_up("publish");
    for (step, seed) in (30..60).enumerate() {
        project.write("resource/fx.a.png", art(seed));
        sleep(Duration::from_millis(step as u64));
    }
    watching.catches_up("publish");
    let said = watching.stop();
    assert!(!said.contains("changed during the run"), "{said}");
}

#[test]
fn a_branch_switch_of_thousands_of_files_is_followed() {
    let project = Project::with(&[]);
    let path = |number: usize| format!("levels/{}/{number}.txt", number % 40);
    (0..2000).for_each(|number| project.write(&path(number), "main"));
    let watching = Watching::start(&project, &[]);
    fs::remove_dir_all(project.path("levels/7")).unwrap();
    (1000..3000).for_each(|number| project.write(&path(number), "branch"));
    watching.catches_up("build");
}

#[test]
#[cfg(target_os = "linux")]
fn events_that_overflow_the_queue_are_made_up_for() {
    let project = Project::sample().file("old/a.txt", "");
    let watching = Watching::start(&project, &[]);
    let room: usize = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap().trim().parse().unwrap();
    watching.signal("STOP");
    // Litter fills the queue, so the only sign of what follows is that it overflowed.
    let mut litter = ["js/a.tmp", "js/b.tmp"].map(|path| fs::File::create(project.path(path)).unwrap());
    (0..room + 100).for_each(|count| litter[count % 2].write_all(b"x").unwrap());
    fs::remove_dir_all(project.path("old")).unwrap();
    project.write("old/a.txt", "unheard");
    watching.signal("CONT");
    watching.catches_up("build");
    project.write("old/a.txt", "heard again");
    watching.catches_up("build");
}

#[test]
fn what_symbolic_links_lead_to_is_watched() {
    let outside = Project::empty()
        .file("aigrette.toml", "input = ['art', 'b.txt', 'c.txt']")
        .file("art/a.txt", "")
        .file("b.txt", "");
    let project = Project::empty();
    for name in ["art", "b.txt", "c.txt", "aigrette.toml"] {
        symlink(outside.path(name), project.path(name)).unwrap();
    }
    let watching = Watching::start(&project, &[]);
    for (path, text) in [("art/a.txt", "a"), ("b.txt", "b"), ("c.txt", "c"), ("aigrette.toml", "input = ['art']")] {
        outside.write("saving", text);
        fs::rename(outside.path("saving"), outside.path(path)).unwrap();
        watching.catches_up("build");
    }
}

#[test]
fn it_follows_the_output_folder_of_the_config_and_outlives_the_projects() {
    let project = Project::empty().file("game/aigrette.toml", "").file("game/a.txt", "a");
    let watching = Watching::start(&project, &["game"]);
    let holds = |path: &str, text: &str| {
        eventually(path, || fs::read_to_string(project.path(path)).is_ok_and(|found| found == text))
    };
    project.write("game/aigrette.toml", "build.out = 'site'");
    holds("game/site/a.txt", "a");
    assert_eq!(watching.until(true)["output"]["files"], 1, "the old output is no input");
    fs::remove_dir_all(project.path("game")).unwrap();
    watching.until(false);
    project.write("game/a.txt", "b");
    project.write("game/aigrette.toml", "");
    holds("game/dist/build/a.txt", "b");
    project.write("game/a.txt", "c");
    holds("game/dist/build/a.txt", "c");
}

#[test]
fn a_link_on_the_way_to_a_links_target_is_watched() {
    let outside = Project::empty().file("v1/ui/a.txt", "1").file("v2/ui/a.txt", "2");
    let project = Project::empty().file("aigrette.toml", "input = ['**', 'ui']");
    symlink("v1", outside.path("current")).unwrap();
    symlink(outside.path("current/ui"), project.path("ui")).unwrap();
    symlink("loop", project.path("loop")).unwrap();
    let watching = Watching::start(&project, &[]);
    fs::remove_file(project.path("loop")).unwrap();
    watching.catches_up("build");
    symlink("v2", outside.path("next")).unwrap();
    fs::rename(outside.path("next"), outside.path("current")).unwrap();
    watching.catches_up("build");
    outside.write("v2/ui/a.txt", "3");
    watching.catches_up("build");
}

#[test]
fn a_config_can_be_fixed_by_a_folder_that_was_no_input() {
    let project = Project::empty().file("aigrette.toml", "input = ['a.txt']").file("a.txt", "");
    let watching = Watching::start(&project, &[]);
    project.write("aigrette.toml", "input = ['public']\nroot = 'public'");
    watching.until(false);
    project.write("public/index.html", "");
    watching.catches_up("build");
}

#[test]
fn a_file_that_is_never_closed_is_followed_and_holds_up_no_other() {
    let project = Project::with(&[]).file("a.txt", "");
    let mut log = fs::File::create(project.path("server.log")).unwrap();
    let watching = Watching::start(&project, &[]);
    for line in ["one", "two", "three"] {
        log.write_all(line.as_bytes()).unwrap();
        watching.catches_up("build");
    }
    project.write("a.txt", "saved");
    eventually("the save is in the output", || {
        log.write_all(b"more").unwrap();
        fs::read(project.path("dist/build/a.txt")).unwrap() == b"saved"
    });
}

#[test]
fn its_own_log_is_no_input() {
    let project = Project::with(&[]).file("a.txt", "");
    let log = fs::File::create(project.path("build.log")).unwrap();
    assert!(project.command(&["build"]).stderr(log).status().unwrap().success());
    assert_eq!(tree(&project.path("dist/build")).keys().collect::<Vec<_>>(), [".aigrette-output.json", "a.txt"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_save_through_a_file_with_a_random_suffix_is_one_change() {
    let project = Project::with(&[]).file("logo.png", art(1));
    let watching = Watching::start(&project, &[]);
    project.write("logo.png.aBcDeF", art(2));
    sleep(Duration::from_millis(20));
    fs::rename(project.path("logo.png.aBcDeF"), project.path("logo.png")).unwrap();
    assert_eq!(watching.next()["changes"], json!([{ "path": "logo.png", "change": "changed" }]));
    project.write("logo.png.license", "one that stays is input");
    watching.catches_up("build");
}

#[test]
fn rebuilds_push_out_no_kept_release() {
    let project = crate::output::keeping(1, &["a.js"]);
    let scripts = || {
        let files = tree(&project.path("dist/publish")).into_iter().filter(|(path, _)| path.ends_with(".js"));
        files.map(|(_, text)| String::from_utf8(text).unwrap()).collect::<std::collections::BTreeSet<_>>()
    };
    for text in ["a", "b"] {
        project.write("a.js", text);
        project.publish();
    }
    let watching = Watching::start(&project, &["--profile", "publish"]);
    for text in ["c", "d"] {
        project.write("saving.tmp", text);
        fs::rename(project.path("saving.tmp"), project.path("a.js")).unwrap();
        assert_eq!(watching.next()["ok"], true);
    }
    watching.stop();
    assert!(scripts().iter().eq(["a", "b", "d"]));
    project.publish();
    assert!(scripts().iter().eq(["b", "d"]));
}
