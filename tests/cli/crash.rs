//! Whatever stops a run, the output stays loadable, and the next run equals a clean one.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::project::{Project, picture, tree};

type Tree = BTreeMap<String, Vec<u8>>;

fn fault_library(name: &str) -> PathBuf {
    let library = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fault-{name}.so"));
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/fault.c");
    assert!(
        Command::new("cc").args(["-shared", "-fPIC", source, "-ldl", "-o"]).arg(&library).status().unwrap().success()
    );
    library
}

fn output(project: &Project) -> Tree {
    tree(&project.path("dist/publish"))
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let walk = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    walk.map(|entry| entry.path().strip_prefix(folder).unwrap().to_owned()).collect()
}

/// The release whose page the output has must be there whole: then the game loads.
#[track_caller]
fn live_release(found: &Tree, releases: &[Tree]) -> usize {
    let live =
        releases.iter().position(|release| release.get("index.html") == found.get("index.html")).expect("a whole page");
    for (path, bytes) in releases[live].iter().filter(|(path, _)| !path.starts_with('.')) {
        assert!(found.get(path) == Some(bytes), "{path} is missing or torn");
    }
    live
}

/// Goes from one release to another with a fault at the first change to the disk, then at the second, and so on.
fn at_every_point(fault: &str, has_old_release: bool) {
    let library = fault_library(&format!("{fault}-{has_old_release}"));
    let prepared = Project::sample().image("old", "old/a.png");
    let old = if has_old_release { prepared.publish().files } else { Tree::new() };
    let prepared = prepared.png("resource/ui.a.png", &picture(50, 50, 2, 20));
    fs::rename(prepared.path("resource/old"), prepared.path("resource/new")).unwrap();
    let manifest = fs::read_to_string(prepared.path(crate::project::RES)).unwrap();
    prepared.write(crate::project::RES, manifest.replace("old/", "new/"));
    let finished = prepared.copy();
    finished.publish();
    let releases = [old, prepared.clean_output("publish").unwrap()];

    let mut lives = [0; 2];
    for point in 1.. {
        let project = prepared.copy();
        let mut command = project.command(&["publish", "--jobs", "1"]);
        let run = command
            .env("LD_PRELOAD", &library)
            .env("FAULT", fault)
            .env("FAULT_AT", point.to_string())
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&run.stderr);
        if !said.contains("FAULT") {
            break;
        }
        let live = live_release(&output(&project), &releases);
        lives[live] += 1;
        match (fault, run.status.code()) {
            ("kill", _) => assert_eq!(run.status.signal(), Some(9)),
            (_, Some(0)) => assert_eq!(live, 1, "at {point}: {said}"),
            (_, code) => {
                assert!(matches!(code, Some(1 | 2)) && said.contains("free some disk space"), "at {point}: {said}")
            }
        }
        assert_eq!(project.publish().problems(), "");
        assert!(output(&project) == releases[1], "after a fault at {point}");
        assert_eq!(entries(&project.path("dist")), entries(&finished.path("dist")), "after a fault at {point}");
    }
    assert!(lives.iter().all(|&count| count >= 10), "too few faults before and after the switch: {lives:?}");
}

#[test]
fn a_kill_at_any_point_leaves_the_old_release_or_the_new() {
    at_every_point("kill", true);
}

#[test]
fn a_kill_at_any_point_of_the_first_run_blocks_no_later_one() {
    at_every_point("kill", false);
}

#[test]
fn a_full_disk_at_any_point_leaves_the_old_release_or_the_new() {
    at_every_point("full", true);
}

#[test]
fn a_run_waits_for_the_one_that_has_the_output() {
    let project = Project::sample();
    let before = project.publish().files;
    let lock = fs::File::open(project.path("dist/publish")).unwrap();
    lock.lock().unwrap();
    let mut run = project.command(&["publish", "--no-cache"]).stderr(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(run.stderr.take().unwrap()).lines();
    assert_eq!(said.next().unwrap().unwrap(), "waiting for another run to finish with dist/publish");
    let project = project.png("resource/ui.a.png", &picture(50, 50, 2, 20));
    assert_eq!(output(&project)["index.html"], before["index.html"]);
    drop(lock);
    assert!(run.wait().unwrap().success());
    assert!(Some(output(&project)) == project.clean_output("publish"), "it read the sources after the wait");
}

#[test]
fn runs_at_once_leave_one_whole_release() {
    let projects = [20, 21, 22, 23].map(|seed| Project::sample().png("resource/ui.a.png", &picture(50, 50, 2, seed)));
    let releases = projects.each_ref().map(|project| project.clean_output("publish").unwrap());
    for _ in 0..5 {
        let shared = Project::empty();
        let (out, cache) = (shared.path("dist/publish"), shared.path("cache"));
        let arguments = ["publish", "--out", out.to_str().unwrap(), "--cache", cache.to_str().unwrap()];
        std::thread::scope(|scope| {
            for project in &projects {
                scope.spawn(|| project.run(&arguments).exits(0));
            }
        });
        assert!(releases.contains(&output(&shared)));
        projects[0].run(&arguments).exits(0);
        assert!(output(&shared) == releases[0]);
    }
}
