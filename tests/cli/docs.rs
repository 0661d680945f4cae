//! The manual is true: its generated parts are current, its links lead somewhere, and its configs run.

use std::path::{Path, PathBuf};

use crate::project::Project;

fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The README and each page under `docs/`.
fn pages() -> Vec<(PathBuf, String)> {
    let docs = checkout("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.filter(|path| path.extension().is_some_and(|own| own == "md")).chain([checkout("README.md")]);
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap().replace("\r\n", "\n"))).collect()
}

#[test]
fn the_schema_and_the_reference_are_those_of_the_code() {
    for (path, arguments) in
        [("aigrette.schema.json", &["schema"][..]), ("docs/reference.md", &["schema", "--markdown"])]
    {
        let (kept, made) = (std::fs::read_to_string(checkout(path)).unwrap(), Project::empty().run(arguments).printed);
        assert!(kept.replace("\r\n", "\n") == made, "run `cargo run -- {} >{path}`", arguments.join(" "));
        assert!(!made.contains("|  |\n") && !made.contains("| anything |"), "a key has no comment, or no type");
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        let kept = heading.trim_start_matches('#').trim().chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    for (page, text) in pages() {
        for link in
            text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()).filter(|link| !link.contains("://"))
        {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let text = std::fs::read_to_string(&target).unwrap_or_default();
            let has_heading = text.lines().any(|line| line.starts_with('#') && anchor(line) == wanted);
            assert!(target.exists() && (wanted.is_empty() || has_heading), "{} links to {link}", page.display());
        }
    }
}

/// The template, with what the manual's configs name besides. Its ffmpeg and esbuild are stand-ins.
#[cfg(unix)]
fn game(config: &str) -> Project {
    use crate::project::picture;

    let project = Project::empty();
    project.run(&["init"]).exits(0);
    let files = [
        ("tools/skins.js", ""),
        ("tools/atlas.lua.j2", "{{ page.file }}"),
        ("egretProperties.json", "{}"),
        ("resource/Menu.exml", ""),
        ("resource/default.thm.json", "{}"),
        ("libs/egret.web.js", ""),
        ("js/version.js", "const version = '__VERSION__ __PROFILE__';"),
        ("src/main.ts", ""),
        ("package-lock.json", "{}"),
        ("resource/debug/notes.txt", ""),
        ("tools/make-config.js", "console.log('{}')"),
        ("config/ui.res.json", r#"{"groups": [{"name": "preload", "keys": ""}], "resources": []}"#),
        (
            "public/assets/asset-pack.json",
            r#"{"game": {"files": [{"type": "image", "key": "sky", "url": "resource/sky.png"}]}}"#,
        ),
    ];
    files.into_iter().for_each(|(path, text)| project.write(path, text));
    let images = ["assets/hero/walk_01.png", "assets/hero/walk_02.png", "sprites/hero/walk_01.png"];
    let project = images.into_iter().zip(1..).fold(project, |all, (path, seed)| all.png(path, &picture(9, 9, 1, seed)));
    project
        .script("node_modules/.bin/ffmpeg", r#"cp "$4" "$6""#)
        .script("node_modules/.bin/node", "echo {}")
        .script("node_modules/.bin/esbuild", r#"cp "$1" "${4#--outdir=}/bundle.js""#)
        .file("aigrette.toml", config)
}

#[test]
#[cfg(unix)]
fn every_config_runs() {
    use rayon::prelude::*;

    use crate::project::Run;

    let blocks = |(page, text): (PathBuf, String)| -> Vec<_> {
        text.split("```toml\n")
            .skip(1)
            .map(|rest| (page.clone(), rest.split("```").next().unwrap().to_owned()))
            .collect()
    };
    let configs: Vec<_> = pages().into_iter().flat_map(blocks).collect();
    assert!(configs.len() > 25);
    let failures = configs.par_iter().filter_map(|(page, config)| {
        let project = game(config);
        // Without the feature `gpu`, the right result of a config with GPU textures is the error that names the feature.
        let is_right = |run: &Run| run.status == 0 || cfg!(not(feature = "gpu")) && run.said.contains("feature `gpu`");
        let failed = ["build", "publish"].map(|chain| project.run(&[chain])).into_iter().find(|run| !is_right(run))?;
        Some(format!("{}:\n{config}{}\n", page.display(), failed.said))
    });
    let failures: String = failures.collect();
    assert!(failures.is_empty(), "{failures}");
}
