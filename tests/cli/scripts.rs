//! `scripts` takes twins and joins, and `init` and `atlas` know the rest of an Egret project.

use serde_json::{Value, json};

use crate::project::{Project, Run, picture};

/// A game whose `game` list has one script for each of these texts.
fn game(options: &str, scripts: &[&str]) -> Project {
    let paths: Vec<String> = (0..scripts.len()).map(|index| format!("src/{index}.js")).collect();
    let project =
        Project::with(&[&format!("scripts\n{options}")]).file("index.html", "<script>fetch('manifest.json')</script>");
    let project = project.file("manifest.json", json!({ "initial": [], "game": paths, "own": 1 }).to_string());
    paths.iter().zip(scripts).fold(project, |project, (path, text)| project.file(path, text))
}

fn listed(run: &Run) -> String {
    let manifest = run.json("manifest.json");
    let urls = ["initial", "game"].into_iter().flat_map(|list| manifest[list].as_array().unwrap().clone());
    Vec::from_iter(urls.map(|url| url.as_str().unwrap().to_owned())).join(" ")
}

#[test]
fn scripts_are_joined_in_order_with_no_byte_to_spare() {
    let run = game("", &["a();\n", "b() // no semicolon", "(c)(); // comment", "\u{FEFF}d();"]).publish();
    assert_eq!(run.paths(), ["index.html", "js/game.js", "manifest.json"]);
    assert_eq!(run.text("js/game.js"), "a();b() // no semicolon\n;(c)(); // comment\nd();");
    assert_eq!(run.json("manifest.json"), json!({ "initial": [], "game": ["js/game.js"], "own": 1 }));
}

#[test]
fn a_script_stays_alone_where_joining_would_change_its_meaning() {
    for alone in
        ["'use strict'; x()", "var u = document.currentScript.src", "import('./a.js')", "export {}", "f(", "/* open"]
    {
        let run = game("", &["a()", "b()", alone, "c()", "d()"]).publish();
        assert_eq!(listed(&run), "js/game.js src/2.js js/game-2.js", "{alone}");
        run.says("src/2.js: is not joined");
    }
    let pairs = [
        ("function f() {} f()", "function f() {}"),
        ("if (typeof A == 'undefined') g()", "class A {}"),
        ("window.x = 1", "const x = 2"),
        ("let y", "var y"),
        ("parse('5')", "function parse() {}"),
        ("(function () { new Map() })()", "class Map {}"),
        ("(function (root) { root.f = 1 })(this)", "function f() {}"),
        ("g('P' in window)", "var P"),
    ];
    for (first, second) in pairs {
        assert_eq!(listed(&game("", &[first, second]).publish()), "src/0.js src/1.js", "{first}");
    }
    let run = game("", &["var n; class A { f() { return new B() } }", "var n; class B {}"]).publish();
    assert_eq!(listed(&run), "js/game.js");
    assert_eq!(listed(&game("exclude = ['src/0.js']", &["a()", "b()", "c()"]).publish()), "src/0.js js/game.js");
}

#[test]
fn a_script_that_something_else_loads_stays_too() {
    let run = game("", &["new Worker('src/1.js')", "b()"]).publish();
    assert_eq!(run.paths(), ["index.html", "js/game.js", "manifest.json", "src/1.js"]);
}

#[test]
fn source_maps_become_the_sections_of_one() {
    let map = json!({ "version": 3, "sourceRoot": "../ts", "sources": ["a.ts"], "names": [], "mappings": "AAAA;AACA" });
    let inline =
        "c();\n//# sourceMappingURL=data:application/json;base64,eyJzb3VyY2VzIjpbImMudHMiXSwibWFwcGluZ3MiOiJBQUFBIn0=";
    let project = game("", &["a();\na();\n//# sourceMappingURL=a.map", "b()", inline]);
    let run = project.file("src/a.map", map.to_string()).publish();
    assert_eq!(run.paths(), ["index.html", "js/game.js", "js/game.js.map", "manifest.json"]);
    assert_eq!(run.text("js/game.js"), "a();\na();\nb()\n;\nc();\n//# sourceMappingURL=game.js.map\n");
    let sections = run.json("js/game.js.map")["sections"].as_array().unwrap().clone();
    let sections: Value = sections.iter().map(|one| json!([one["offset"]["line"], one["map"]["sources"]])).collect();
    assert_eq!(sections, json!([[0, ["../src/../ts/a.ts"]], [2, []], [4, ["../src/c.ts"]]]));
}

fn with_libraries(commands: &[&str], code: &str) -> Project {
    let manifest = json!({ "initial": ["libs/egret.js", "libs/res.js"], "game": ["main.js"] });
    let files = [
        ("libs/egret.js", "global.DEBUG = true; global.RELEASE = false; __V__"),
        ("libs/egret.min.js", "egret();"),
        ("libs/res.js", "debug();"),
        ("libs/res.min.js", "res();"),
        ("main.js", code),
        ("main.min.js", "stale();"),
    ];
    files.into_iter().fold(Project::with(commands).file("manifest.json", manifest.to_string()), |all, (path, text)| {
        all.file(path, text)
    })
}

#[test]
fn libraries_become_their_twins_unless_that_would_lose_a_change() {
    let run = with_libraries(&["scripts"], "main();").publish();
    assert_eq!(run.paths(), ["js/initial.js", "main.js", "main.min.js", "manifest.json"]);
    assert_eq!([run.text("js/initial.js"), run.text("main.js")], ["egret();res();", "main();"]);

    let run = with_libraries(&["scripts"], "if (DEBUG) log();").publish();
    assert_eq!(run.text("js/initial.js"), "egret();\nvar DEBUG=false,RELEASE=true;res();");
    let run = with_libraries(&["replace\nwith.__V__ = 'two'", "scripts\njoin = false"], "").publish();
    assert!(run.text("libs/egret.js").ends_with("two") && run.text("libs/res.js") == "res();");
    let run = with_libraries(&["remove\ninclude = ['libs/egret*']", "scripts"], "").publish();
    assert_eq!(listed(&run), "libs/res.js main.js");
}

#[test]
fn init_adds_scripts_to_a_web_game_and_the_limits_to_a_mini_game() {
    let project = with_libraries(&[], "RES.loadConfig('resource/default.res.json')").file("egretProperties.json", "{}");
    let project = project.file("index.html", "<script>fetch('manifest.json')</script>");
    std::fs::remove_file(project.path("aigrette.toml")).unwrap();
    project.run(&["init"]).exits(0);
    assert_eq!(project.publish().text("js/initial.js"), "egret();res();");

    let files = [("game.js", "require('./js/main.js')"), ("game.json", "{}"), ("js/main.js", ""), ("art/a.png", "")];
    let project = files.into_iter().fold(Project::empty(), |project, (path, text)| project.file(path, text));
    project.run(&["init", "--strict"]).exits(0).says("found a mini-game");
    assert_eq!(project.publish().paths(), ["art/a.png", "game.js", "game.json", "js/main.js"]);
    project.file("art/b.png", vec![1; 5 << 20]).run(&["publish"]).exits(1).says("the package `main` has");
}

#[test]
fn require_is_a_reference_in_a_mini_game_and_only_pins_in_a_bundle() {
    let project = Project::with(&["manifest\ngame = ['js/a.js']\nfile = 'manifest.js'", "version"]);
    let project =
        project.file("game.js", "require('./manifest.js')").file("js/a.js", "require('./b'); require('c.js')");
    let project = project.file("js/b.js", "").file("js/c.js", "");
    assert!(!project.publish().is_hashed("js/c.js"));

    let project = project.file("game.json", "{}");
    let run = project.publish();
    assert_eq!(run.text("game.js"), format!("require('./{}')", run.path("manifest.js")));
    assert_eq!(run.text("manifest.js"), format!("require(\"./{}\");\n", run.path("js/a.js")));
    assert_eq!(run.text("js/a.js"), format!("require('./b'); require('{}')", run.name("js/c.js")));
    assert!(run.is_hashed("js/c.js") && !run.is_hashed("js/b.js") && run.problems().is_empty());
    assert_eq!(project.run(&["check"]).problems(), "");
    project.file("js/b.js", "require('./gone.js')").publish().says("`./gone.js` is missing");
}

#[test]
fn a_project_of_texture_merger_defines_an_atlas() {
    let project = |options: &str| {
        let images = ["a", "b", "c"]
            .iter()
            .fold(Project::with(&[&format!("atlas\nformat = 'egret'\n{options}")]), |all, name| {
                all.image(&format!("{name}_png"), &format!("art/{name}.png"))
            });
        let files =
            json!({ "files": ["../art/a.png", "..\\art\\b.png", "./../../../../C:/Users/x.png"], "version": 5 });
        images.game().file("resource/sheets/ui.tmproject", format!("\u{FEFF}{files}"))
    };
    let run = project("").publish().says("no manifest lists `./../../../../C:/Users/x.png`");
    assert_eq!(run.listed(), ["ui_json:sheet", "c_png:image"]);
    assert_eq!(run.resources()[0]["subkeys"], "a_png,b_png");
    assert!(!run.paths().iter().any(|path| path.ends_with(".tmproject")));

    let exported =
        project("").file("resource/sheets/ui.json", "{}").png("resource/sheets/ui.png", &picture(4, 4, 0, 0));
    for project in [project("texture-merger = false"), exported] {
        assert_eq!(project.publish().listed(), ["a_png:image", "b_png:image", "c_png:image"]);
    }
    project("").file("resource/x.tmproject", "{").run(&["publish"]).exits(1).says("not a project of Texture Merger");
}

#[test]
fn a_mini_game_is_refused_where_it_could_not_start() {
    let project = game("", &["a()"]).chain(&["mini-game\nadapter = 'wx'\nmain = []"]);
    project.run(&["publish"]).exits(1).says("wx/game.js is not in the chain");
    let project = project.file("wx/game.js", "require('./manifest.js')").file("wx/game.json", "{}");
    assert_eq!(project.publish().paths(), ["game.js", "game.json", "manifest.js", "src/0.js"]);
    project.copy().file("Menu.exml", "<Skin/>").run(&["publish"]).exits(1).says("cannot parse this skin");
    let manifest = json!({ "groups": [], "resources": [{ "name": "a", "type": "text", "url": "a.txt" }] });
    let project = project.file("resource/default.res.json", manifest.to_string()).file("resource/a.txt", "");
    project.run(&["publish"]).exits(1).says("need Egret's module `assetsmanager`");
}
