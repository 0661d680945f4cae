//! `previous`: a returning player downloads only what changed.

use std::collections::BTreeMap;
use std::fs;

use aigrette::texture::Image;

use crate::art::{grainy, visible};
use crate::project::{Project, Run, picture, png, tree};

fn sprite(seed: u32) -> Image {
    picture(20 + seed % 3 * 4, 24, seed % 2, seed)
}

fn game(options: &str, sprite: fn(u32) -> Image) -> Project {
    let project = Project::with(&[&format!("atlas\nprevious = \"live\"\n{options}"), "groups", "version"]).game();
    let add = |project: Project, seed: u32| {
        project.resource(&format!("ui.s{seed}_x"), "image", &format!("{seed}.png"), png(&sprite(seed)))
    };
    (0..12).fold(project, add)
}

/// Publishes, and makes the result the live release.
fn release(project: &Project) -> Run {
    let run = project.publish();
    fs::remove_dir_all(project.path("live")).ok();
    tree(&project.path("dist/publish"))
        .into_iter()
        .for_each(|(path, bytes)| project.write(&format!("live/{path}"), bytes));
    run
}

fn pages(run: &Run) -> BTreeMap<&String, &Vec<u8>> {
    run.files
        .iter()
        .filter(|(path, _)| [".png", ".webp", ".avif"].iter().any(|ending| path.ends_with(ending)))
        .collect()
}

/// How many pages of `new` a player lacks who has `old`.
fn new_pages(old: &Run, new: &Run) -> usize {
    pages(new).into_iter().filter(|&(path, bytes)| old.files.get(path) != Some(bytes)).count()
}

#[test]
fn a_repainted_and_an_added_sprite_go_on_new_pages() {
    for format in ["pct", "egret"] {
        let project = game(&format!("format = \"{format}\"\nmax-size = 64"), sprite);
        let first = release(&project);
        assert_eq!(release(&project).files, first.files);

        project.write("resource/3.png", png(&sprite(33)));
        let second = release(&project).says("and packs 1 frame anew");
        let project = project.resource("ui.new", "image", "new.png", png(&sprite(40)));
        let third = release(&project);
        assert_eq!((new_pages(&first, &second), new_pages(&second, &third)), (1, 1));
        assert_eq!(release(&project).files, third.files);
        assert_eq!(
            project.clean_output("publish").map(|mut all| all.remove(".aigrette-output.json").map(|_| all)),
            Some(Some(third.files.clone()))
        );

        let wanted = (0..12).map(|seed| (format!("ui.s{seed}_x"), sprite(if seed == 3 { 33 } else { seed })));
        assert!(
            third.frames()
                == wanted
                    .chain([("ui.new".to_owned(), sprite(40))])
                    .map(|(name, image)| (name, visible(&image)))
                    .collect()
        );
    }
}

#[test]
fn one_changed_pixel_is_noticed_in_every_encoding_and_at_every_scale() {
    for (options, variants) in [
        ("encoding = \"webp-lossy\"", 1),
        ("encoding = \"webp\"\nfallback = \"png\"\nbleed = true", 2),
        ("encoding = \"avif\"\neffort = \"fast\"", 2),
        ("encoding = \"auto\"\neffort = \"fast\"\nscales = [1, 0.5]", 6),
        ("format = \"pixi\"\nrotate = true\nscales = [1, 0.5]", 2),
    ] {
        let project = game(options, |seed| grainy(14 + seed % 3 * 2, seed));
        let first = release(&project);
        let (size, mut rgba) = (grainy(14, 3).size(), grainy(14, 3).rgba().to_vec());
        rgba[(7 * 14 + 7) * 4] ^= 64;
        project.write("resource/3.png", png(&Image::from_rgba(size, rgba).unwrap()));
        let second = release(&project).says("and packs 1 frame anew");
        assert!((1..=variants).contains(&new_pages(&first, &second)), "{options}");
        assert!(pages(&first).into_iter().all(|(path, bytes)| second.files.get(path) == Some(bytes)), "{options}");
    }
}

#[test]
fn an_animation_of_pixi_moves_as_a_whole() {
    let add = |project: Project, seed| {
        project.resource(&format!("ui.walk{seed}"), "image", &format!("walk{seed}.png"), png(&sprite(seed)))
    };
    let project = (20..22).fold(game("format = \"pixi\"", sprite), add);
    release(&project);
    project.write("resource/walk20.png", png(&sprite(50)));
    let second = release(&project).says("and packs 2 frames anew");
    assert!(!second.said.contains("warning") && release(&project).files == second.files);
}

#[test]
fn too_much_waste_or_other_options_pack_the_atlas_afresh() {
    let project = game("", sprite);
    release(&project);
    (0..6).for_each(|seed| project.write(&format!("resource/{seed}.png"), png(&sprite(seed + 60))));
    let run = project.publish().says("`ui` is packed afresh: the live pages would waste").says("and `max-waste` is 25");
    assert_eq!(pages(&run).len(), 1);

    let lossy = game("encoding = \"webp-lossy\"", sprite);
    release(&lossy);
    for options in [
        "encoding = \"webp-lossy\"\nquality = 95",
        "encoding = \"webp-lossy\"\nmax-size = 40",
        "encoding = \"webp\"",
        "",
    ] {
        lossy.write("aigrette.toml", format!("[[publish.commands]]\nuse = 'atlas'\nprevious = 'live'\n{options}"));
        lossy.publish().says("is packed afresh: the live release has no page that it can keep");
    }
}

#[test]
fn the_output_folder_itself_can_be_the_live_release_even_under_keep() {
    let project = game("", sprite);
    project.write(
        "aigrette.toml",
        "publish.keep = 2\npublish.commands = [{ use = 'atlas', previous = 'dist/publish' }, { use = 'version' }]",
    );
    let mut last = project.publish();
    for seed in [1, 2] {
        project.write(&format!("resource/{seed}.png"), png(&sprite(seed + 30)));
        let next = project.publish().says("and packs 1 frame anew");
        assert_eq!(new_pages(&last, &next), 1);
        last = next;
    }
}

#[test]
fn a_damaged_live_release_is_an_error() {
    type Damage = fn(Vec<u8>) -> Option<Vec<u8>>;
    let flipped: Damage = |mut bytes| {
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        Some(bytes)
    };
    let (cut, garbled, deleted): (Damage, Damage, Damage) =
        (|bytes| Some(bytes[..bytes.len() / 2].to_vec()), |_| Some(b"<h1>404".to_vec()), |_| None);
    for (options, file, damages) in [
        ("", "resource/ui.png", vec![flipped, cut, garbled, deleted]),
        ("", "resource/ui.pct", vec![garbled, deleted, cut]),
        ("encoding = \"webp-lossy\"", "resource/ui.webp", vec![flipped, cut]),
    ] {
        for damage in damages {
            let project = game(options, sprite);
            let first = release(&project);
            let path = project.path(&format!("live/{}", first.path(file)));
            damage(fs::read(&path).unwrap())
                .map_or_else(|| fs::remove_file(&path), |bytes| fs::write(&path, bytes))
                .unwrap();
            assert_eq!(
                project.run(&["publish"]).exits(1).says("the live release is damaged").says(first.name(file)).files,
                first.files
            );
        }
    }
}

#[test]
fn a_live_release_among_the_input_is_refused() {
    let project = game("", sprite);
    release(&project);
    fs::remove_file(project.path("live/.aigrette-output.json")).unwrap();
    project.run(&["publish"]).exits(1).says("`previous` is part of the input");
}

#[test]
fn pack_keeps_the_pages_of_the_earlier_atlas() {
    let project = game("", sprite);
    let pack = || project.run(&["pack", "resource", "--out", "out/a.pct", "--previous", "out"]).exits(0);
    pack();
    let first = tree(&project.path("out"));
    project.write("resource/3.png", png(&sprite(33)));
    pack().says("keeps 1 page");
    let second = tree(&project.path("out"));
    assert_eq!(
        (Vec::from_iter(second.keys().map(String::as_str)), &second["a.png"]),
        (vec!["a-1.png", "a.pct", "a.png"], &first["a.png"])
    );
}
