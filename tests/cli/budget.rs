//! `budget`.

use serde_json::json;

use crate::project::{Project, picture, png};

/// `menu` loads three pages of 48×48 and `level` an image of 100×50 and a sound.
fn game(atlas: &str, limits: &str) -> Project {
    let project = Project::with(&[
        &format!("atlas\nmax-size = 64\ntrim-margin = 0\n{atlas}"),
        "groups",
        "version",
        &format!("budget\n{limits}"),
    ]);
    let add = |project: Project, name: &str| {
        project.resource(name, "image", &format!("{name}.png"), png(&picture(50, 50, 2, name.len() as u32)))
    };
    let project = ["ui.a", "ui.bb", "ui.ccc"].into_iter().fold(project.game(), add);
    let project = project.resource("sky", "image", "sky.png", png(&picture(100, 50, 0, 0)));
    project.resource("song", "sound", "song.mp3", vec![0; 90_000]).group("menu", "ui.a").group("level", "sky,song")
}

#[test]
fn at_its_limits_a_release_passes() {
    let limits = "release = { pages = 3, gpu-memory = '47648 B' }\ngroups.menu = { pages = 3, gpu-memory = '27648 B' }";
    game("", limits).publish().says("budget: within 4 limits");
}

#[test]
fn each_breach_names_the_largest_contributors_and_nothing_is_written() {
    let limits = "release.gpu-memory = '47647 B'\ngroups = { '*' = { size = '50 kB', pages = 9 }, menu.pages = 2 }";
    let run = game("", limits).run(&["publish"]).exits(1).says("3 errors");
    let run = run
        .says("the release takes 47.6 kB, which is 1 B over its `gpu-memory` of 47.6 kB\n  |   20.0 kB  resource/sky.");
    let run = run.says("the group `menu` has 3 pages, and its `pages` may be 2\n  |    9.2 kB  resource/ui");
    assert!(run.says("over its `size` of 50.0 kB\n  |   90.0 kB  resource/song.").files.is_empty());
}

#[test]
fn of_the_alternatives_only_the_dearest_counts() {
    game("scales = [1, 0.5]", "groups.menu.pages = 3\nrelease.pages = 3").publish();
    let pack = json!({"level": {"files": [{"type": "audio", "key": "s", "url": ["s.ogg", "s.mp3"]}]}});
    let project = Project::with(&["budget\ngroups.level.size = '2 kB'\nrelease.size = '4 kB'"])
        .file("pack.json", pack.to_string());
    let run = project.file("s.ogg", [0; 2000]).file("s.mp3", [0; 3000]).run(&["publish"]).exits(1);
    run.says("the group `level` has 3.0 kB").says("the release has 5.1 kB");
}

#[test]
fn a_part_has_limits_of_its_own() {
    let project =
        |limits| game("", "").chain(&["split\npart = 'cdn'\ninclude = ['**/*.mp3']", &format!("budget\n{limits}")]);
    project("parts.main.size = '80 kB'").publish();
    project("parts.cdn.size = '80 kB'").run(&["publish"]).exits(1).says("the part `cdn` has 90.0 kB");
}

#[test]
fn a_limit_that_could_never_fail_is_refused() {
    game("", "").run(&["publish"]).exits(2).says("there is no limit");
    game("", "release.size = 4000").run(&["publish"]).exits(2).says("write a number and a unit");
    game("", "groups.menu.szie = '1 MB'").run(&["publish"]).exits(2).says("did you mean `size`?");
    game("", "groups.menus.pages = 1")
        .run(&["publish"])
        .exits(1)
        .says("there is no group `menus`\n  help: choose from `level` `menu`");
}
