//! `init` and then `publish`, in Egret games that were not made for us.

use insta::assert_snapshot;
use serde_json::json;

use crate::project::{Project, RES, picture, png, tree, with_slashes};

fn with_images(project: Project, names: &[&str]) -> Project {
    names.iter().fold(project, |project, name| {
        project.image(&format!("{}_png", name.replace('/', "_")), &format!("{name}.png"))
    })
}

/// As Egret's tools lay it out.
fn source_tree() -> Project {
    let others = [
        "egretProperties.json",
        "tsconfig.json",
        "README.md",
        "favicon.ico",
        "src/Main.ts",
        "scripts/config.ts",
        "scripts/node.js",
        "template/web/index.html",
        "bin-debug/Main.js.map",
        "libs/modules/egret/egret.js",
        "libs/modules/egret/egret.min.js",
        "libs/modules/egret/egret.d.ts",
        "design/mock.png",
        "resource/ui/a.psd",
        "resource/maps/1.json",
        "bin-release/web/1/index.html",
    ];
    let project = others.iter().fold(Project::empty(), |project, path| project.file(path, format!("/* {path} */ 0")));
    let project = with_images(project, &["ui/a", "ui/b", "fx/c"]).group("preload", "ui_a_png,ui_b_png,fx_c_png");
    let manifest = std::fs::read(project.path(RES)).unwrap();
    project
        .game()
        .file("js/main.js", "")
        .file("manifest.json", r#"{"initial": ["libs/modules/egret/egret.js"], "game": ["bin-debug/Main.js"]}"#)
        .file(
            "bin-debug/Main.js",
            "RES.loadConfig('resource/default.res.json', 'resource/')\n//# sourceMappingURL=Main.js.map",
        )
        .file("resource/wing.res.json", &manifest)
        .file("bin-release/web/1/resource/default.res.json", &manifest)
}

fn config(project: &Project) -> toml::Table {
    std::fs::read_to_string(project.path("aigrette.toml")).unwrap().parse().unwrap()
}

fn atlas_options(project: &Project) -> toml::Value {
    project.run(&["init"]).exits(0);
    config(project)["publish"]["commands"][0].clone()
}

#[test]
fn a_source_tree_gets_only_a_config_and_publishes_only_what_it_loads() {
    let project = source_tree();
    let before = tree(&project.path(""));
    assert_snapshot!(with_slashes(&project.run(&["init", "--strict"]).exits(0).said), @"
    init: found an Egret source tree with 1 res manifest
    init: index.html: an entry page
    init: resource/default.res.json: 3 resources in resource/, 1 group
    init: input: bin-debug/**/*.js, favicon.ico, index.html, libs/**/*.js, manifest.json, resource/**
    init: left out: README.md, bin-release, design, egretProperties.json, js, scripts, src, template, tsconfig.json, libs/**/*.min.js, resource/wing.res.json
    init: images are merged by group
    init: found 1 Aseprite or Photoshop file, such as resource/ui/a.psd; the command `import` turns those into images
    wrote ./aigrette.toml; to make the release, run `aigrette publish` there
    ");
    let mut after = tree(&project.path(""));
    assert!(after.remove("aigrette.toml").is_some() && after == before);

    let run = project.run(&["publish", "--strict"]).exits(0);
    assert_snapshot!(run.paths().into_iter().map(crate::project::unhashed).collect::<Vec<_>>().join("\n"), @"
    bin-debug/Main.js
    favicon.ico
    index.html
    libs/modules/egret/egret.js
    manifest.json
    resource/default.res.json
    resource/maps/1.json
    resource/preload_atlas.png
    resource/preload_atlas.json
    ");
    assert_eq!(run.listed(), ["preload_atlas:sheet"]);
    assert_eq!(run.json(RES)["groups"][0]["keys"], "preload_atlas");
    assert!(run.text("bin-debug/Main.js").contains(run.path(RES)));
}

#[test]
fn a_built_release_keeps_its_media_and_what_hosts_look_for() {
    let kept = [".htaccess", ".well-known/a.txt", "CNAME", "ads/1.png", "ads/list.json", "levels/1.json", "share.png"];
    let private =
        ["README.md", "cert.pem", "js/main.js.map", "resource/plan.xlsx", "secret.json", "server/a.png", "api/db.js"];
    let project =
        kept.iter().chain(&private).fold(with_images(Project::empty().game(), &["a"]), |p, path| p.file(path, "0"));
    project.run_both(|said, run| {
        assert!(said.contains("found an Egret release"));
        assert_eq!(
            kept.iter().chain(&private).filter(|path| run.paths().contains(path)).collect::<Vec<_>>(),
            kept.each_ref()
        );
    });
}

#[test]
fn a_guess_publishes_nothing_and_a_computed_path_into_the_sources_only_its_kind() {
    let code = "a = 'mock.png'; b = 'index.html'; c = 'icons/' + n + '.png'; skin = 'src/skins/' + name + '.exml'";
    let project = ["design/icons/1.png", "src/skins/A.exml", "src/skins/A.ts"]
        .iter()
        .fold(source_tree(), |p, path| p.file(path, ""));
    project.file("bin-debug/Main.js", code).run_both(|_, run| {
        let is_aside = |path: &&str| ["design", "template", "src"].iter().any(|folder| path.starts_with(folder));
        assert_eq!(run.paths().into_iter().filter(is_aside).collect::<Vec<_>>(), ["src/skins/A.exml"]);
    });
}

#[test]
fn a_module_with_a_page_of_its_own_is_no_copy_of_the_game() {
    let empty = r#"{"groups": [], "resources": []}"#;
    let modules = source_tree().file("games/fish/game.js", "").file("games/fish/resource/default.res.json", empty);
    let modules = modules
        .file("resource/act/rules.html", "")
        .file("resource/act/act.res.json", empty)
        .file("resource/old.res.json", "");
    let code = "RES.loadConfig('games/' + id + '/resource/default.res.json')";
    modules.file("bin-debug/Main.js", code).run_both(|_, run| {
        let kept = ["games/fish/resource/default.res.json", "resource/act/act.res.json", "resource/act/rules.html"];
        assert!(kept.iter().all(|path| run.paths().contains(path)), "{:?}", run.paths());
        assert_eq!(run.text("bin-debug/Main.js"), code);
    });
}

#[test]
fn minified_scripts_stay_for_a_page_that_switches_to_them() {
    let page = "<script>fetch('manifest.json'); load(url.replace('.js', '.min.js'))</script>";
    source_tree().file("index.html", page).run_both(|_, run| {
        assert!(!run.is_hashed("libs/modules/egret/egret.js") && !run.is_hashed("libs/modules/egret/egret.min.js"));
    });
}

impl Project {
    fn run_both(&self, check: impl FnOnce(&str, crate::project::Run)) {
        check(&self.run(&["init"]).exits(0).said, self.publish());
    }
}

#[test]
fn a_folder_counts_once_a_script_has_its_name_or_loads_from_it() {
    let code = "load('levels/' + n + '.json'); load(root + 'voices' + '/' + name); new Worker('scripts/work.js'); `data/${n}.xls`";
    let project = ["levels/1.json", "voices/a.mp3", "scripts/work.js", "resource/data/1.xls"]
        .iter()
        .fold(source_tree(), |p, path| p.file(path, "0"));
    project.file("bin-debug/Main.js", code).run_both(|_, run| {
        assert!(
            ["levels/1.json", "voices/a.mp3", "scripts/work.js", "resource/data/1.xls"]
                .iter()
                .all(|path| run.paths().contains(path))
        );
        assert!(!run.paths().contains(&"scripts/node.js") && !run.paths().contains(&"design/mock.png"));
    });
}

#[test]
fn a_game_in_a_folder_of_any_name_is_found() {
    let top = if cfg!(windows) { "我的 [game] {1}'" } else { "我的 [game] {1}\"" };
    let game = with_images(Project::empty().game(), &["a", "b", "c"]);
    let project = tree(&game.path(""))
        .into_iter()
        .fold(Project::empty(), |p, (path, bytes)| p.file(&format!("{top}/{path}"), bytes));
    project.file("notes/todo.txt", "").run_both(|_, run| {
        assert_eq!(run.problems(), "");
        assert!(run.is_hashed(&format!("{top}/resource/resource_atlas.png")), "{:?}", run.paths());
        assert!(run.paths().iter().all(|path| path.starts_with(top)));
    });
}

#[test]
fn a_tree_that_is_not_compiled_yet_gets_a_warning_and_a_glob_for_its_scripts() {
    let project = source_tree();
    std::fs::remove_dir_all(project.path("bin-debug")).unwrap();
    project.run(&["init"]).exits(0).says("scripts that are not there: bin-debug/Main.js");
    assert!(project.file("bin-debug/Main.js", "").publish().is_hashed("bin-debug/Main.js"));
}

#[test]
fn the_engine_can_be_named_and_a_config_is_never_overwritten() {
    let project = Project::empty();
    project.run(&["init", "game", "--engine", "egret"]).exits(0).says("has no res manifest");
    assert_eq!(tree(&project.path("")).keys().collect::<Vec<_>>(), ["game/aigrette.toml"]);
    let project = source_tree().file("aigrette.toml", "# mine");
    project.run(&["init"]).exits(0).says("the file is there already");
    assert_eq!(tree(&project.path(""))["aigrette.toml"], b"# mine");
}

#[test]
fn it_chooses_how_to_merge() {
    let choice = |project: Project| {
        let options = atlas_options(&project);
        ["by", "ungrouped"].map(|key| options.get(key).and_then(|value| value.as_str()).unwrap_or("").to_owned())
    };
    let plain = || with_images(Project::empty().game(), &["d/a", "d/b", "d/c", "e"]);
    assert_eq!(choice(plain()), ["folder", ""]);
    assert_eq!(choice(plain().group("g", "e_png")), ["group", "folder"]);
    assert_eq!(choice(plain().group("g", "d_a_png")), ["group", ""]);
    assert_eq!(choice(plain().file("js/main.js", "RES.createGroup(g, keys); RES.destroyRes(g)")), ["group", ""]);

    let dotted = || {
        ["a", "b", "c"]
            .iter()
            .fold(Project::empty().game(), |p, name| p.image(&format!("ui.{name}"), &format!("{name}.png")))
    };
    assert_eq!(choice(dotted().group("g", "ui.a,ui.b,ui.c")), ["prefix", ""]);
    assert_eq!(choice(dotted().group("early", "ui.a").group("late", "ui.b,ui.c")), ["group", ""]);
    assert_eq!(choice(dotted().group("ui", "ui.a,ui.b,ui.c")), ["group", ""]);
    assert_eq!(choice(dotted().resource("ui", "json", "ui.json", "{}")), ["folder", ""]);
    assert_eq!(choice(dotted().resource("ui.wide", "image", "w.png", png(&picture(2100, 2, 0, 1)))), ["folder", ""]);
}

#[test]
fn nine_slice_images_stay_loose_for_a_loader_that_drops_their_grids() {
    let game = |sheets: &str| {
        let loader = format!("ResourceConfig; p.SheetProcessor = {{ {sheets} }}; p.FontProcessor = {{}}; r.scale9grid");
        let panel = json!({"name": "panel", "type": "image", "url": "ui/a.png", "scale9grid": "1,1,2,2"});
        let project = source_tree().file("libs/modules/egret/egret.js", loader).entry(panel);
        project.group("more", "panel,p2,p3,p4").image("p2", "2.png").image("p3", "3.png").image("p4", "4.png")
    };
    game("").run_both(|_, run| assert_eq!(run.listed(), ["preload_atlas:sheet", "panel:image", "more_atlas:sheet"]));
    game("config['scale9grid']")
        .run_both(|_, run| assert_eq!(run.listed(), ["preload_atlas:sheet", "more_atlas:sheet"]));
}
