//! After any edits, the output of a run that has a cache and an earlier output is that of a clean build.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::art_files::{Aseprite, psd, svg};
use crate::project::{Project, let_stamps_settle, picture, png, tree, write_unnoticeably};
use crate::watching::Watching;

const FOLDERS: [&str; 4] = ["ui", "fx", "ui/deep", "Map"];
const STEMS: [&str; 8] = ["a", "b", "A", "walk_1", "walk_2", "icon", "paint", "run"];
/// A file of the stem at the same index has this extension.
const EXTENSIONS: [&str; 8] = ["png", "png", "png", "png", "png", "svg", "psd", "aseprite"];
const OPTIONS: [&str; 8] = [
    "",
    "scales = [1, 2]",
    "format = 'egret'",
    "format = 'json'",
    "max-size = 32",
    "padding = 0",
    "trim = 'none'",
    "effort = 'fast'",
];

/// A number picks one of the files that are there.
#[derive(Clone, Debug)]
enum Edit {
    /// A folder, a stem, a width and a seed. There are few seeds, so that duplicates and old versions come up.
    Add(usize, usize, u32, u32),
    Repaint(usize, u32),
    KeepSizeAndTime(usize),
    Break(usize),
    Rename(usize, usize, usize),
    Swap(usize, usize),
    Delete(usize),
    MoveFolder(usize, usize),
    Script(usize),
    Options(usize, bool),
    SpoilOutput(usize, bool),
}

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let (file, folder, stem) = (0..100usize, 0..FOLDERS.len(), 0..STEMS.len());
    let edit = prop_oneof![
        4 => (folder.clone(), stem.clone(), 8..11u32, 0..4u32).prop_map(|(f, s, w, seed)| Edit::Add(f, s, w, seed)),
        3 => (file.clone(), 0..4u32).prop_map(|(file, seed)| Edit::Repaint(file, seed)),
        3 => file.clone().prop_map(Edit::KeepSizeAndTime),
        1 => file.clone().prop_map(Edit::Break),
        2 => (file.clone(), folder.clone(), stem).prop_map(|(file, f, s)| Edit::Rename(file, f, s)),
        1 => (file.clone(), file.clone()).prop_map(|(a, b)| Edit::Swap(a, b)),
        2 => file.clone().prop_map(Edit::Delete),
        1 => (folder.clone(), folder).prop_map(|(a, b)| Edit::MoveFolder(a, b)),
        1 => file.clone().prop_map(Edit::Script),
        2 => (0..OPTIONS.len(), any::<bool>()).prop_map(|(option, hashed)| Edit::Options(option, hashed)),
        1 => (file, any::<bool>()).prop_map(|(file, removed)| Edit::SpoilOutput(file, removed)),
    ];
    prop::collection::vec(edit, 16)
}

/// A file of the format that its path tells, whose length depends on its width alone.
fn sprite(path: impl AsRef<Path>, width: u32, seed: u32) -> Vec<u8> {
    let small = |seed: u32| picture(width, 10, 1, seed);
    let mut bytes = match path.as_ref().extension().unwrap().to_str().unwrap() {
        "aseprite" => {
            // The seed also decides the number of frames, a tag and a pivot.
            let frames = Aseprite::of(&Vec::from_iter((0..2 + seed % 2).map(|frame| small(seed + frame))));
            frames
                .tag("go", [0, 1], seed as u8 % 4, 0)
                .slice("feet", [0, 0, 8, 8], None, Some([seed as i32 % 3, 8]))
                .bytes()
        }
        "psd" => psd(&small(seed), &[], true),
        "svg" => svg(width, 9, &format!("<circle r='{}.{seed}' fill='red'/>", seed % 5 + 2)).into_bytes(),
        _ => png(&picture(width * 2, 14, 1, seed)),
    };
    assert!(bytes.len() < width as usize * 250);
    bytes.resize(width as usize * 250, b' ');
    bytes
}

fn configure(project: &Project, option: usize, hashed: bool) {
    let table = |name: &str, options: &str| format!("[[publish.commands]]\nuse = '{name}'\n{options}\n");
    let tables = [
        table("import", ""),
        table("scan", ""),
        table("atlas", OPTIONS[option]),
        table("groups", ""),
        table("version", ""),
    ];
    project.write("aigrette.toml", tables[..4 + usize::from(hashed)].concat());
}

fn start() -> Project {
    let project = Project::empty()
        .game()
        .file("js/main.js", "load('resource/default.res.json')")
        .file("resource/sky.png", sprite("sky.png", 8, 9));
    ["ui/b.png", "ui/walk_1.png", "fx/b.png", "fx/run.aseprite", "ui/icon.svg", "ui/paint.psd"]
        .into_iter()
        .zip(0..)
        .for_each(|(name, seed)| project.write(&format!("resource/{name}"), sprite(name, 9, seed)));
    configure(&project, 0, true);
    project
}

fn apply(project: &Project, edit: &Edit) {
    let images: Vec<String> = tree(&project.path("resource")).into_keys().filter(|path| path.contains('/')).collect();
    let pick =
        |number: usize| images.get(number % images.len().max(1)).map(|path| project.path(&format!("resource/{path}")));
    let place =
        |folder: usize, stem: usize| format!("resource/{}/{}.{}", FOLDERS[folder], STEMS[stem], EXTENSIONS[stem]);
    let width = |file: &Path| (file.metadata().unwrap().len() as u32 / 250).max(8);
    match *edit {
        Edit::Add(folder, stem, width, seed) => {
            project.write(&place(folder, stem), sprite(place(folder, stem), width, seed))
        }
        Edit::Repaint(file, seed) => {
            pick(file).into_iter().for_each(|file| fs::write(&file, sprite(&file, width(&file), seed)).unwrap())
        }
        Edit::KeepSizeAndTime(number) => {
            pick(number)
                .into_iter()
                .for_each(|file| write_unnoticeably(&file, &sprite(&file, width(&file), 10 + number as u32)));
        }
        Edit::Break(file) => {
            pick(file).into_iter().for_each(|file| fs::write(&file, vec![7; width(&file) as usize * 250]).unwrap())
        }
        Edit::Rename(file, folder, stem) => {
            fs::create_dir_all(project.path(&place(folder, stem)).parent().unwrap()).unwrap();
            let new = |old: &Path| project.path(&place(folder, stem)).with_extension(old.extension().unwrap());
            pick(file).into_iter().for_each(|file| fs::rename(&file, new(&file)).unwrap());
        }
        Edit::Swap(a, b) => {
            if let Some((a, b)) = pick(a).zip(pick(b)).filter(|(a, b)| a != b && a.extension() == b.extension()) {
                let aside = project.path("resource/.aside");
                [(&a, &aside), (&b, &a), (&aside, &b)].into_iter().for_each(|(from, to)| fs::rename(from, to).unwrap());
            }
        }
        Edit::Delete(file) => pick(file).into_iter().for_each(|file| fs::remove_file(file).unwrap()),
        // It does nothing where the one is missing or the other is taken.
        Edit::MoveFolder(from, to) => {
            drop(fs::rename(project.path("resource").join(FOLDERS[from]), project.path("resource").join(FOLDERS[to])))
        }
        Edit::Script(file) => {
            // A script cannot load a working file. An SVG that it names stays an SVG.
            let used =
                images.get(file % (images.len() + 1)).filter(|path| path.ends_with(".png") || path.ends_with(".svg"));
            let used = used.map_or("", String::as_str);
            project.write("js/main.js", format!("load('resource/default.res.json', 'resource/{used}')"));
        }
        Edit::Options(option, hashed) => configure(project, option, hashed),
        Edit::SpoilOutput(file, removed) => {
            let files: Vec<_> = tree(&project.path("dist/publish")).into_iter().skip(1).collect();
            let (path, bytes) = &files[file % files.len()];
            let path = project.path("dist/publish").join(path);
            if removed { fs::remove_file(path).unwrap() } else { write_unnoticeably(&path, &vec![b'x'; bytes.len()]) }
        }
    }
}

/// Takes back what makes a build fail: broken images, names that differ only by case, and files that would have one key.
fn fix(project: &Project) {
    let mut stems = BTreeSet::new();
    for (path, bytes) in tree(&project.path("resource")) {
        let is_broken = bytes.iter().all(|&byte| byte == 7);
        if is_broken || path.contains("/A.") || !stems.insert(path.split('.').next().unwrap().to_owned()) {
            fs::remove_file(project.path("resource").join(path)).unwrap();
        }
    }
}

fn for_each_case(cases: u32, test: impl Fn(Vec<Edit>)) {
    let config = Config {
        cases,
        failure_persistence: None,
        max_shrink_iters: 0,
        rng_seed: RngSeed::Fixed(3),
        ..Config::default()
    };
    let mut runner = TestRunner::new(config);
    let outcome = runner.run(&edits(), |edits| {
        test(edits);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn publishing_after_each_edit_equals_a_clean_build() {
    let seen = RefCell::new(BTreeMap::<&str, usize>::new());
    for_each_case(14, |edits| {
        let project = start();
        project.publish();
        for edit in &edits {
            if matches!(edit, Edit::KeepSizeAndTime(_) | Edit::Swap(..)) {
                let_stamps_settle();
                project.publish();
            }
            apply(&project, edit);
            let before = tree(&project.path("dist/publish"));
            let (mut run, mut clean) = (project.run(&["publish", "--verbose"]), project.clean_output("publish"));
            if clean.is_none() {
                assert!(
                    run.status == 1 && tree(&project.path("dist/publish")) == before,
                    "after {edit:?}: {}",
                    run.said
                );
                *seen.borrow_mut().entry("failed").or_default() += 1;
                fix(&project);
                (run, clean) = (project.publish(), project.clean_output("publish"));
            }
            assert!(clean == Some(tree(&project.path("dist/publish"))), "after {edit:?}: {}", run.said);
            let kind = match (run.redone().is_empty(), run.said.contains("(0 written")) {
                (_, true) => "unchanged",
                (true, false) => "from the cache alone",
                (false, false) => "redone in part",
            };
            *seen.borrow_mut().entry(kind).or_default() += 1;
        }
    });
    let seen = seen.into_inner();
    assert!(seen.len() == 4 && seen.values().all(|&count| count >= 3), "the edits cover too little: {seen:?}");
}

#[test]
fn watching_bursts_of_edits_ends_at_a_clean_build() {
    for_each_case(5, |mut edits| {
        let project = start();
        let watching = Watching::start(&project, &["--profile", "publish"]);
        // Watch mode ignores its own output.
        edits.retain(|edit| !matches!(edit, Edit::SpoilOutput(..)));
        for burst in edits.chunks(3) {
            burst.iter().for_each(|edit| apply(&project, edit));
            fix(&project);
            watching.catches_up("publish");
        }
    });
}
