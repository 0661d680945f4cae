//! The format `template`.

use insta::assert_snapshot;
use serde_json::json;

use crate::project::{Project, picture, png, tree};

/// An atlas `ui` with these frames, whose template has this name and text.
fn game((name, template): (&str, &str), options: &str, frames: &[&str]) -> Project {
    let atlas = format!("atlas\nformat = 'template'\ntemplate = 'tools/{name}'\npacker = 'shelf'\n{options}");
    let project = Project::with(&[&atlas, "version"]).game().file(&format!("tools/{name}"), template);
    frames.iter().zip(0..).fold(project, |all, (frame, at)| all.image(frame, &format!("{at}.png")))
}

#[test]
fn the_example_of_the_manual_names_its_hashed_page() {
    let manual = include_str!("../../docs/formats.md").replace("\r\n", "\n");
    let template = manual.split("```jinja\n").nth(1).unwrap().split("```").next().unwrap();
    let run = game(("atlas.lua.j2", template), "pivot = [0.5, 1]", &["ui.a", "ui.\"b\"\\"]).publish();
    assert!(run.is_hashed("resource/ui.png") && run.is_hashed("resource/ui.lua"));
    assert_snapshot!(run.text("resource/ui.lua").replace(run.name("resource/ui.png"), "PAGE"), @r#"
    return {
      image = "PAGE",
      ["ui.\"b\"\\"] = { 1, 1, 10, 8, left = 1, top = 1 },
      ["ui.a"] = { 13, 1, 10, 8, left = 1, top = 1 },
    }
    "#);
}

#[test]
fn a_template_gets_all_that_it_declares() {
    let template = "{# settings\nextension = 'json'\nseveral-pages = true\nnine-slices = true\nanimations = true\n#}\n\
        {\"pages\": [{% for page in pages %}\"{{ page.file }}\"{{ ', ' if not loop.last }}{% endfor %}],\n\
        \"frames\": {{ frames | tojson }}, \"animations\": {{ animations | tojson }}, \"turned\": {{ frames[0].rotated }}}";
    let options =
        "max-size = '24x14'\nframe-rate = 8\nrules = [{ match = 'resource/2.png', nine-slice = [1, 2, 3, 4] }]";
    let run = game(("atlas.j2", template), options, &["ui.a_1", "ui.a_2", "ui.panel"]).publish();
    let all = run.json("resource/ui.json");
    assert_eq!(all["pages"], json!([run.name("resource/ui.png"), run.name("resource/ui-1.png")]));
    assert!(run.is_hashed("resource/ui-1.png") && all["turned"] == false);
    let frame = |name: &str| all["frames"].as_array().unwrap().iter().find(|frame| frame["name"] == name).unwrap();
    assert_eq!(frame("ui.panel")["borders"], json!({ "left": 1, "top": 2, "right": 3, "bottom": 4 }));
    assert_eq!(frame("ui.a_1")["trim"], json!({ "left": 1, "top": 1, "right": 1, "bottom": 1 }));
    let animation =
        json!({ "name": "ui.a", "frames": ["ui.a_1", "ui.a_2"], "frame_rate": 8, "repeat": -1, "durations": [] });
    assert_eq!(all["animations"], json!([animation]));
}

#[test]
fn names_are_escaped_once_by_the_extension_or_the_settings() {
    let written = |extension: &str, settings: &str| {
        let template = "{% macro quoted(name) %}\"{{ name }}\"{% endmacro %}{{ quoted(frames[0].name) }}";
        let template = format!("{{# settings {settings} #}}{template}");
        let run = game((&format!("a.{extension}.j2"), &template), "", &["ui.<\"a\" & 'b'>\\"]).run(&["publish"]);
        if run.status == 0 { run.text(&format!("resource/ui.{extension}")).to_owned() } else { run.problems() }
    };
    let by_extension = ["json", "xml", "lua", "csv", "css", "dat"].map(|extension| written(extension, ""));
    assert_snapshot!(by_extension.join("\n") + "\n" + &written("dat", "escape = 'none'"), @r#"
    "ui.<\"a\" & \u0027b\u0027>\\"
    "ui.&lt;&quot;a&quot; &amp; &#39;b&#39;&gt;\"
    "ui.<\"a\" & \'b\'>\\"
    "ui.<""a"" & 'b'>\"
    "ui.\3c \22 a\22  & \27 b\27 >\5c "
    error[atlas]: resource/0.png: this template cannot hold the name "ui.<\"a\" & 'b'>\\": no `escape` is set for '<'
      help: rename it, or choose an `escape` in the settings of the template
    "ui.<"a" & 'b'>\"
    "#);
}

#[test]
fn errors_name_the_line() {
    let problems = |template: &str, options: &str| {
        let project = game(("a.j2", template), options, &["ui.a"]).file("tools/other.j2", "text");
        project.run(&["publish"]).exits(1).problems()
    };
    let all = [
        problems("one\n{% for %}", ""),
        problems("one\ntwo\n{{ page.fiel }}", ""),
        problems("{% macro m(frame) %}\n{{ frame.pivot }}\n{% endmacro %}\n{{ m(frames[0]) }}", ""),
        problems("\n{% include 'other.j2' %}", ""),
        problems("{# settings\npivots = true\npivot = true\n#}", ""),
        problems("{# settings\nextension = '../x'\n#}", ""),
        problems("", "pivot = [0, 0]"),
    ];
    assert_snapshot!(all.join("\n"), @r#"
    error[atlas]: tools/a.j2:2:1: syntax error: unexpected end of block, expected in
      help: correct the template, which has the syntax of Jinja
    error[atlas]: tools/a.j2:3:1: undefined value
      help: check the spelling; test a value that may be missing, as in `{% if frame.pivot %}`
    error[atlas]: tools/a.j2:2:1: undefined value: this value is not set
      help: check the spelling; test a value that may be missing, as in `{% if frame.pivot %}`
    error[atlas]: tools/a.j2:2:1: syntax error: unknown statement include
      help: a template cannot read other files, so copy their text into it
    error[atlas]: tools/a.j2:3:1: the settings of the template are wrong: unknown field `pivot`, expected one of `extension`, `escape`, `several-pages`, `rotation`, `polygons`, `meshes`, `pivots`, `nine-slices`, `animations`, `normal-maps`
      help: write one setting on each line, such as `pivots = true`
    error[atlas]: tools/a.j2:2:1: "../x" cannot be the `extension` of a descriptor
      help: write letters and digits with no dot before them, such as "lua"
    error[atlas]: tools/a.j2: the format `template` has no `pivot`
      help: drop that, or declare it in the settings of the template
    "#);
    let missing = game(("a.j2", ""), "", &["ui.a"]);
    std::fs::remove_file(missing.path("tools/a.j2")).unwrap();
    missing.run(&["publish"]).exits(1).says("tools/a.j2: there is no such template");
    Project::with(&["atlas\nformat = 'template'"]).run(&["publish"]).exits(2).says("needs a file");
    Project::with(&["atlas\ntemplate = 'a.j2'"]).run(&["publish"]).exits(2).says("is for the format `template`");
}

#[test]
fn pack_replaces_what_an_earlier_template_wrote_unless_it_was_edited() {
    let image = |project: Project, seed| project.png(&format!("art/{seed}.png"), &picture(9, 9, 0, seed));
    let project = (1..3).fold(Project::empty(), image).file("a.j2", "{{ page.file }}");
    let pack = |size| project.run(&["pack", "art", "--out", "art/ui.dat", "--template", "a.j2", "--max-size", size]);
    pack("12").exits(0);
    assert!(project.path("art/ui-1.dat").exists());

    project.write("a.j2", "{{ frames | length }}");
    project.write("art/1.png", png(&picture(9, 9, 0, 7)));
    pack("64").exits(0);
    let files = tree(&project.path("art"));
    assert_eq!(Vec::from_iter(files.keys()), [".ui.dat.aigrette", "1.png", "2.png", "ui.dat", "ui.png"]);
    assert_eq!(files["ui.dat"], b"2");

    project.write("art/ui.dat", "mine");
    pack("64").exits(1).says("which `pack` did not write");
}

#[test]
#[cfg(unix)]
fn watch_follows_the_template() {
    let atlas = "use = 'atlas'\nformat = 'template'\ntemplate = 'a.j2'";
    let project = Project::empty().image("ui.a", "a.png").file("a.j2", "one");
    let project = project.file("aigrette.toml", format!("input = ['resource/**']\n[[build.commands]]\n{atlas}"));
    let watching = crate::watching::Watching::start(&project, &[]);
    let shows = |text: &str| tree(&project.path("dist")).values().any(|bytes| bytes == text.as_bytes());
    crate::watching::eventually("the first text", || shows("one"));
    project.write("a.j2", "two");
    crate::watching::eventually("the second text", || shows("two"));
    watching.stop();
}
