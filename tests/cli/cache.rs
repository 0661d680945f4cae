//! The cache. These tests count work; they do not time it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use serde_json::Value;

use crate::project::{Project, let_stamps_settle, picture, png, tree, write_unnoticeably};

const CACHE: &str = ".aigrette/aigrette-cache-v1";

fn times(folder: &Path) -> BTreeMap<PathBuf, SystemTime> {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    entries.map(|entry| (entry.path().to_owned(), entry.metadata().unwrap().modified().unwrap())).collect()
}

fn cache_files(project: &Project, extension: &str) -> Vec<PathBuf> {
    let names = tree(&project.path(CACHE)).into_keys().filter(|name| name.ends_with(extension));
    names.map(|name| project.path(CACHE).join(name)).collect()
}

fn pages_redone(project: &Project) -> Vec<String> {
    project.publish().redone().into_iter().filter(|work| work.starts_with("page")).map(str::to_owned).collect()
}

#[test]
fn a_second_run_does_no_work_and_writes_nothing() {
    let project = Project::sample();
    let_stamps_settle();
    let tally =
        || serde_json::from_str::<Value>(&project.run(&["publish", "--json"]).printed).unwrap()["cache"].clone();
    let (cold, before) = (tally(), times(&project.path("")));
    assert_eq!((&tally()["hits"], &tally()["misses"], &cold["hits"]), (&cold["misses"], &0.into(), &0.into()));
    assert_eq!(times(&project.path("")), before);
}

#[test]
fn a_repaint_redoes_one_page_and_says_why() {
    let project = Project::sample();
    project.publish();
    let run = project.png("resource/ui.b.png", &picture(50, 50, 2, 9)).publish();
    let redone: Vec<String> = run.redone().into_iter().map(str::to_owned).collect();
    insta::assert_snapshot!(redone.join("\n"), @"
    page 2 of `ui`: resource/ui.b.png changed
    the measurements of resource/ui.b.png: resource/ui.b.png changed
    the hash of js/main.js: its input is new to the cache
    the hash of manifest.json: its input is new to the cache
    the hash of resource/default.res.json: its input is new to the cache
    the hash of resource/ui-1.png: its input is new to the cache
    the hash of resource/ui.pct: its input is new to the cache
    ");
}

#[test]
fn each_kind_of_miss_has_its_reason() {
    let project = Project::sample();
    let reasons = |project: &Project, flags: &[&str]| {
        let run = project.run(&[&["publish", "--verbose"], flags].concat()).exits(0);
        let layouts = run.redone().into_iter().filter_map(|work| work.strip_prefix("the layout of `fx`: "));
        layouts.collect::<String>()
    };
    assert_eq!(reasons(&project, &[]), "the cache has nothing from this command");
    assert_eq!(reasons(&project, &["--no-cache"]), "the cache is off");
    let project = project.png("resource/fx.a.png", &picture(40, 50, 2, 1));
    assert_eq!(reasons(&project, &[]), "resource/fx.a.png changed");
    let project = project.image("fx.b", "new.png");
    assert_eq!(reasons(&project, &[]), "resource/new.png is new");
    let project = project.chain(&["atlas\npadding = 2"]);
    assert_eq!(reasons(&project, &[]), "the command's options changed");
    assert_eq!(reasons(&project, &["--set", "a=b"]), "", "`atlas` reads no value");
    assert_eq!(reasons(&project, &[]), "");
}

#[test]
#[cfg(unix)]
fn an_edit_that_keeps_size_and_time_is_seen() {
    let project = Project::with(&[]).file("a.txt", "one");
    let_stamps_settle();
    project.publish();
    write_unnoticeably(&project.path("a.txt"), b"two");
    assert_eq!(project.publish().text("a.txt"), "two");
}

#[test]
fn it_hits_in_a_fresh_checkout_at_another_path() {
    let project = Project::sample();
    let first = project.publish();
    fs::remove_dir_all(project.path("dist")).unwrap();
    let second = project.copy().publish();
    assert_eq!(second.redone(), [""; 0]);
    assert!(second.files == first.files);
}

#[test]
fn the_references_of_a_large_script_are_read_once() {
    let script = format!("import './b.js'; {}", "load('resource/ui.a.png'); ".repeat(2000));
    let project = Project::sample().file("js/a.js", script).file("js/b.js", "");
    let first = project.publish().says("redid the references in js/a.js");
    let second = project.publish().says("stays loose: js/a.js uses the file");
    assert_eq!(second.redone(), [""; 0]);
    assert!(second.files == first.files && second.is_hashed("js/b.js"));
}

#[test]
fn any_damage_is_a_miss_and_is_fixed() {
    let damages: [fn(&Path); 5] = [
        |file| fs::remove_file(file).unwrap(),
        |file| fs::write(file, "").unwrap(),
        |file| fs::write(file, fs::read(file).unwrap().split_last().map_or(&[][..], |(_, most)| most)).unwrap(),
        |file| write_unnoticeably(file, &vec![0xC6; file.metadata().unwrap().len() as usize]),
        |file| {
            let mut bytes = fs::read(file).unwrap();
            let middle = bytes.len() / 2;
            bytes[middle] ^= 1;
            write_unnoticeably(file, &bytes);
        },
    ];
    let project = Project::sample();
    let right = project.publish().files;
    for (kind, damage) in
        [".blob", ".table", ".index", ""].into_iter().flat_map(|kind| damages.map(|damage| (kind, damage)))
    {
        let files = cache_files(&project, kind);
        assert!(!files.is_empty());
        files.iter().for_each(|file| damage(file));
        fs::remove_dir_all(project.path("dist")).unwrap();
        let run = project.publish();
        assert!(run.files == right && run.problems().is_empty(), "{kind}: {}", run.said);
        assert_eq!(run.said.contains("page 1 of `ui`: the stored result was evicted or damaged"), kind == ".blob");
        fs::remove_dir_all(project.path("dist")).unwrap();
        assert_eq!(project.publish().redone(), [""; 0], "{kind}");
    }
}

#[test]
fn a_cache_of_another_version_is_a_miss_and_stays_until_clean() {
    let project = Project::sample();
    project.publish();
    fs::rename(project.path(CACHE), project.path(".aigrette/aigrette-cache-v2")).unwrap();
    let other = tree(&project.path(".aigrette/aigrette-cache-v2"));
    assert_eq!(pages_redone(&project).len(), 4);
    assert!(tree(&project.path(".aigrette/aigrette-cache-v2")) == other);
    project.run(&["clean"]).exits(0);
    assert!(!project.path(".aigrette").exists());
}

#[test]
fn it_stays_within_its_limit_and_the_least_recently_used_goes() {
    // Each version of the sprite makes a page of about 270 kB.
    let config = "cache-size = '1 MB'\npublish.commands = [{ use = 'atlas' }]";
    let project = Project::empty().file("aigrette.toml", config).image("ui.a", "a.png");
    let is_hit = |seed: u32| {
        let mut state = seed;
        let noise = std::iter::repeat_with(|| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (state >> 24) as u8
        });
        let size = aigrette::texture::Size { w: 260, h: 260 };
        project.write(
            "resource/a.png",
            png(&aigrette::texture::Image::from_rgba(size, noise.take(260 * 260 * 4).collect()).unwrap()),
        );
        let is_hit = pages_redone(&project).is_empty();
        assert!(tree(&project.path(CACHE)).values().map(Vec::len).sum::<usize>() <= 1_000_000);
        is_hit
    };
    assert_eq!([1, 2, 3, 1, 4, 1, 3, 2].map(is_hit), [false, false, false, true, false, true, true, false]);
}

#[test]
fn a_wrong_limit_is_refused() {
    for size in ["1024", "'1024'", "'much'", "'-1 GB'"] {
        let project = Project::empty().file("aigrette.toml", format!("cache-size = {size}"));
        project.run(&["publish"]).exits(2).says("aigrette.toml:1:14: `cache-size`: this is no size");
    }
}

#[test]
fn it_is_neither_input_nor_seen_by_git() {
    let project = Project::sample().file("shared/notes.txt", "");
    let git = |arguments: &[&str]| Command::new("git").args(arguments).current_dir(project.path("")).output().unwrap();
    assert!(git(&["init", "--quiet"]).status.success());
    let files = project.publish().files;
    for _ in 0..2 {
        assert!(project.run(&["publish", "--cache", "shared"]).exits(0).files == files);
    }
    let untracked =
        String::from_utf8(git(&["ls-files", "--others", "--exclude-standard", "shared", ".aigrette"]).stdout);
    assert_eq!(untracked.unwrap(), "shared/notes.txt\n");
}

#[test]
fn no_cache_leaves_none_and_one_that_cannot_be_written_is_a_warning() {
    let project = Project::sample().file("js/file", "");
    let right = project.run(&["publish", "--no-cache"]).exits(0).files;
    assert!(!project.path(".aigrette").exists());
    let run = project
        .run(&["publish", "--cache", "js/file"])
        .exits(0)
        .says("warning: js/file")
        .says("cannot write to the cache");
    assert!(run.files == right);
    project.run(&["publish", "--cache", "dist/publish/cache"]).exits(2).says("the cache lies in the output folder");
}

#[test]
fn projects_share_one_at_the_same_time() {
    let shared = tempfile::tempdir().unwrap();
    let arguments = ["publish", "--verbose", "--cache", shared.path().to_str().unwrap()];
    let projects = [11, 12, 13, 14].map(|seed| Project::sample().png("resource/ui.a.png", &picture(50, 50, 2, seed)));
    std::thread::scope(|scope| {
        for project in &projects {
            scope.spawn(|| assert_eq!(project.run(&arguments).exits(0).problems(), ""));
        }
    });
    for project in &projects {
        fs::remove_dir_all(project.path("dist")).unwrap();
        assert_eq!(project.run(&arguments).redone(), [""; 0], "no project's results were lost");
        assert!(Some(tree(&project.path("dist/publish"))) == project.clean_output("publish"));
    }
}
