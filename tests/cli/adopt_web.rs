//! `init` on games that have an HTML page and load their files by URL.

use serde_json::json;

use crate::adopt_packs::{config, depending_on};
use crate::project::{Project, picture, tree};

fn game(page: &str, code: &str) -> Project {
    Project::empty().file(page, format!("<script>{code}</script>")).png("art/a.png", &picture(40, 40, 0, 1))
}

fn commands(project: &Project) -> Vec<String> {
    config(project).lines().filter_map(|line| Some(line.strip_prefix("use = ")?.replace('"', ""))).collect()
}

#[test]
fn a_page_at_any_depth_is_adopted_without_the_files_of_its_developers() {
    let project = game("games/one/play.html", "var a = new Image(); a.src = '../../art/a.png';");
    let project = ["README.md", "Gruntfile.js", "test/index.html", "docs/shot.png"]
        .into_iter()
        .fold(project, |all, path| all.file(path, ""));
    let before = tree(&project.path(""));
    project.run(&["init", "--strict"]).exits(0).says("found a web game with the page games/one/play.html");
    assert_eq!(commands(&project), ["optimize", "version"]);
    let run = project.run(&["publish", "--strict"]).exits(0);
    assert_eq!(run.paths(), [run.path("art/a.webp"), "games/one/play.html"]);
    assert!(before.iter().all(|(path, bytes)| std::fs::read(project.path(path)).unwrap() == *bytes));
}

#[test]
fn a_folder_of_sources_stays_if_the_page_loads_from_it() {
    let project =
        game("index.html", "").file("index.html", "<script src=src/main.js></script>").file("src/main.js", "");
    project.run(&["init"]).exits(0);
    assert!(project.run(&["publish", "--strict"]).exits(0).is_hashed("src/main.js"));
}

#[test]
fn the_map_and_lossy_commands_come_only_where_they_are_needed() {
    let computed = || {
        game("index.html", "image.src = 'art/' + name + '.png';").file("hit.ogg", include_bytes!("../sounds/chirp.ogg"))
    };
    for (preset, expected) in
        [("exact", &["optimize", "url-map", "version"][..]), ("small", &["optimize", "audio", "url-map", "version"])]
    {
        let project = computed();
        project.run(&["init", "--strict", "--preset", preset]).exits(0).says("`url-map` serves 2 files");
        assert_eq!(commands(&project), expected);
        assert_eq!(config(&project).contains("encoding = \"auto\""), preset == "small");
        project.run(&["publish", "--strict"]).exits(0).says("2 files mapped");
    }
}

#[test]
fn the_build_of_a_bundler_is_the_input_also_before_it_exists() {
    for (bundler, file, text, command) in [
        ("vite", "vite.config.js", "export default { build: {\n outDir: 'www',\n} }", "npx vite build"),
        (
            "webpack",
            "webpack.config.js",
            "module.exports = { output: {\n path: resolve(__dirname, \"www\") } }",
            "npx webpack",
        ),
    ] {
        let project = depending_on(json!({ "phaser": "3", bundler: "5" })).file(file, text);
        let project = project.file("src/main.js", "this.load.image('a', 'art/a.png')");
        project.run(&["init", "--strict"]).exits(0).says(&format!("run `{command}")).says("deploy dist/publish/www/");
        let project = project.file("www/index.html", "<img src=/a.png>").png("www/a.png", &picture(40, 40, 0, 1));
        let run = project.run(&["publish", "--strict"]).exits(0);
        assert_eq!(run.paths(), [run.path("www/a.webp"), "www/index.html"]);
    }
}

#[test]
fn verify_says_how_to_name_a_browser_and_how_to_write_a_step() {
    let project = game("index.html", "");
    project.run(&["init"]).exits(0);
    project
        .run(&["verify", "--browser", "no-such-browser"])
        .exits(2)
        .says("`--browser PATH` or the environment variable CHROME");
    project.run(&["verify", "--step", "tap 1,2"]).exits(2).says("write it as \"click 400,300\"");
    project.run(&["verify", "--allow-host", "a.example;*"]).exits(2).says("write it as cdn.example.com");
}
