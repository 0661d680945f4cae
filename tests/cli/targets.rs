//! Targets are the release chain with changes, and a placeholder is never taken as text.

use serde_json::{Value, json};

use crate::project::{Project, Run, picture, tree};

fn game(config: &str) -> Project {
    let project = Project::empty().file("aigrette.toml", config).file("index.html", "__NAME__").file("extra.txt", "x");
    project.png("assets/ui/a.png", &picture(8, 8, 0, 0)).png("assets/map/b.png", &picture(9, 9, 0, 1))
}

fn paths(project: &Project, out: &str) -> String {
    let files = tree(&project.path(out)).into_keys().filter(|path| !path.starts_with('.'));
    Vec::from_iter(files).join(" ")
}

fn lines(run: &Run) -> Vec<Value> {
    run.printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

const CONFIG: &str = r#"
exclude = ["assets/map"]
publish.commands = [
  { use = "replace", with = { __NAME__ = "{set:name=plain}" } },
  { use = "remove", include = ["extra.txt"], targets = ["publish", "web"] },
  { use = "scan" },
  { use = "atlas", format = "{set:format=pct}" },
]
[targets.web]
set = { name = "web", format = "json" }
[targets.app]
out = "releases/{set:name}"
input = ["index.html", "extra.txt", "assets/**"]
exclude = ["assets/ui/*.psd"]
set = { name = "app" }
skip = ["atlas"]
override = { scan = { group = "all" } }
commands = [{ use = "split", part = "remote", include = ["assets/**"] }]
"#;

#[test]
fn each_target_gets_its_changes_and_the_plain_chain_gets_none() {
    let project = game(CONFIG);
    let run = project.run(&["publish", "--all-targets", "--json", "--strict"]).exits(0);
    assert_eq!(paths(&project, "dist/web"), "assets/assets.res.json assets/ui.json assets/ui.png index.html");
    assert_eq!(paths(&project, "releases/app"), "extra.txt index.html");
    assert_eq!(paths(&project, "releases/app-remote"), "assets/assets.res.json assets/ui/a.png");
    assert!(
        String::from_utf8_lossy(&tree(&project.path("releases/app-remote"))["assets/assets.res.json"])
            .contains("\"all\"")
    );
    let [web, app] = &lines(&run)[..] else { panic!("{}", run.printed) };
    assert_eq!([&web["target"], &app["target"], &web["output"]["parts"]], [&json!("web"), &json!("app"), &json!([])]);
    let part = &app["output"]["parts"][0];
    assert_eq!((&part["name"], &part["files"]), (&json!("remote"), &json!(2)));
    assert_eq!(std::path::Path::new(part["path"].as_str().unwrap()), std::path::Path::new("releases/app-remote"));

    let plain = project.publish();
    assert_eq!(plain.paths(), ["assets/assets.res.json", "assets/ui.pct", "assets/ui.png", "index.html"]);
    assert_eq!(plain.text("index.html"), "plain");
    project.run(&["publish", "--target", "web", "--set", "name=mine"]).exits(0);
    assert_eq!(tree(&project.path("dist/web"))["index.html"], b"mine");
}

#[test]
fn build_check_clean_and_the_report_know_the_targets() {
    let project = game(&format!("build.inherit = true\n{CONFIG}"));
    project.run(&["build", "--target", "web"]).exits(0);
    assert_eq!(tree(&project.path("dist/build-web"))["index.html"], b"web");
    project.run(&["check", "--all-targets"]).exits(0).says("for the target `web`").says("for the target `app`");
    project.run(&["publish", "--all-targets", "--report", "report.html"]).exits(0);
    assert!(project.path("report.web.html").exists() && project.path("report.app.html").exists());

    project.run(&["clean", "--target", "web"]).exits(0);
    let exist =
        || ["dist/web", "dist/build-web", "releases/app-remote", ".aigrette"].map(|path| project.path(path).exists());
    assert_eq!(exist(), [false, false, true, true]);
    project.run(&["clean"]).exits(0);
    assert_eq!(exist(), [false; 4]);
}

#[test]
fn a_target_redoes_only_the_work_that_differs() {
    let config = "publish.commands = [{ use = 'scan' }, { use = 'atlas' }]\n[targets.one]\n[targets.two]\n\
        override.atlas.rules = [{ match = 'map', padding = 3 }]";
    let run = game(config).run(&["publish", "--all-targets", "--json", "--verbose"]).exits(0);
    let causes = lines(&run)[1]["diagnostics"].as_array().unwrap().clone();
    let redone: Vec<_> = causes.iter().filter_map(|note| note["cause"].as_str()?.strip_prefix("redid ")).collect();
    assert!(!redone.is_empty() && redone.iter().all(|work| work.contains("map")), "{redone:?}");
}

#[test]
fn a_target_that_fails_keeps_its_output_and_stops_no_other() {
    let config = "[targets.small]\ncommands = [{ use = 'budget', release.size = '2 kB' }]\n[targets.large]";
    let project = game(config);
    project.run(&["publish", "--all-targets"]).exits(0);
    let before = tree(&project.path("dist/small"));
    project.write("extra.txt", "x".repeat(3000));
    project.run(&["publish", "--all-targets"]).exits(1).says("publish failed for the target `small`");
    assert_eq!(tree(&project.path("dist/small")), before);
    assert_eq!(tree(&project.path("dist/large"))["extra.txt"].len(), 3000);
}

#[test]
fn mistakes_are_refused_with_their_lines() {
    let cases = [
        (
            "[targets.a]\n[targets.b]\nout = 'dist/A/b'",
            "3:7: the output of the target `b` overlaps that of the target `a`",
        ),
        ("publish.out = 'dist'\n[targets.a]", "the output of `build --target a` overlaps that of `publish`"),
        ("[targets.'a/b']", "`a/b` cannot be the name of a target"),
        ("[targets.a]\nskip = ['zip']", "2:9: unknown inherited command `zip`"),
        ("publish.commands = [{ use = 'groups', targets = ['b'] }]\n[targets.a]", "unknown target `b`"),
        ("[targets.a]\ncommands = [{ use = 'atlas', pading = 1 }]", "unknown key `pading`"),
        ("input = ['{set:lang=en}/**']", "1:10: `{set:lang=en}/**` cannot have a placeholder here"),
        ("[targets.a]\nset.lang = '{set:other}'", "cannot have a placeholder here"),
        ("publish.out = 'dist/{set:lang}'", "there is no value called `lang`"),
        ("publish.commands = [{ use = 'atlas', atlases.'{set:a}' = ['**'] }]", "cannot have a placeholder here"),
    ];
    for (config, message) in cases {
        game(config).run(&["publish"]).exits(2).says(message);
    }
    let project = game("[targets.fr]\nset.lnag = 'fr'\n[targets.de]");
    project.run(&["publish", "--target", "fr", "--strict"]).exits(1).says("the target sets `lnag`, but no command");
    project.run(&["publish", "--target", "fre"]).exits(2).says("unknown target `fre`");
    project.run(&["publish", "-t", "fr", "-t", "de", "--out", "x"]).exits(2).says("cannot share one `--out`");
    game("").run(&["publish", "--all-targets"]).exits(2).says("the config has no targets");
}

#[test]
fn a_placeholder_is_filled_once_and_matches_only_itself_in_a_glob() {
    let config = "publish.out = 'dist/{set:out}'\npublish.commands = [{ use = 'remove', include = ['{set:name}.txt'] }, \
        { use = 'scan', group = '{set:list}{{set:x}}' }]";
    let project = game(config).file("[e]xtra.txt", "");
    project.run(&["publish", "--set=out=fr", "--set=name=[e]xtra", "--set=list={set:out}"]).exits(0);
    assert_eq!(
        paths(&project, "dist/fr"),
        "assets/assets.res.json assets/map/b.png assets/ui/a.png extra.txt index.html"
    );
    assert!(
        String::from_utf8_lossy(&tree(&project.path("dist/fr"))["assets/assets.res.json"]).contains("{set:out}{set:x}")
    );
    // The other chain needs none of those values.
    project.run(&["build"]).exits(0);
}
