//! Merging never costs a group more than it has to, and the summary says what a player downloads.

use aigrette::texture::Effort;
use serde_json::Value;

use crate::art::{grainy, speckled};
use crate::project::{Project, RES, Run, picture, png};

/// The bytes of a group's resources and of their pages.
fn download(run: &Run, group: usize) -> usize {
    let size = |url: &str| run.files[&format!("resource/{url}")].len();
    let keys = run.json(RES)["groups"][group]["keys"].as_str().unwrap().to_owned();
    let of_key = |key: &str| {
        let resource = run
            .resources()
            .into_iter()
            .find(|resource| resource["name"] == key)
            .expect("a key names what holds the image");
        let url = resource["url"].as_str().unwrap();
        let pages = aigrette::formats::pct::read(&String::from_utf8_lossy(&run.files[&format!("resource/{url}")]));
        size(url) + pages.iter().flat_map(|atlas| &atlas.pages).map(|page| size(&page.file)).sum::<usize>()
    };
    keys.split(',').map(of_key).sum()
}

fn image_bytes(run: &Run) -> usize {
    run.files
        .iter()
        .filter(|(path, _)| path.ends_with(".png") || path.ends_with(".jpg"))
        .map(|(_, bytes)| bytes.len())
        .sum()
}

#[test]
fn a_group_downloads_at_most_twice_its_loose_bytes_and_50_kb() {
    let names: Vec<String> =
        ["a", "b"].iter().flat_map(|prefix| (0..12).map(move |number| format!("{prefix}.x{number}"))).collect();
    let add = |project: Project, (name, seed): (&String, u32)| {
        project.resource(name, "image", &format!("{name}.png"), png(&picture(50, 50, 2, seed)))
    };
    let project = names.iter().zip(0..).fold(Project::with(&[]), add);
    let project =
        project.group("preload", "a.x0,b.x3").group("all", &names.join(",")).group("level", "a.x0,a.x1,a.x2,b.x5");
    let loose = project.publish();
    let project = project.chain(&["atlas\neffort = \"fast\"", "groups"]);
    let merged = project.publish();
    for group in 0..3 {
        assert!(download(&merged, group) <= 2 * download(&loose, group) + 50_000, "group {group}");
    }
    assert_eq!(
        Vec::from_iter(merged.frames().into_keys()),
        Vec::from_iter(std::collections::BTreeSet::from_iter(names))
    );
    assert!(merged.listed().contains(&"a:pct".to_owned()) && merged.listed().len() <= 6, "{:?}", merged.listed());

    // The game may ask these atlases for their frames.
    for options in
        ["split-by-group = false", "keys = \"short\"", "atlases = { a = ['resource/a.*'], b = ['resource/b.*'] }"]
    {
        project.write("aigrette.toml", format!("[[publish.commands]]\nuse = 'atlas'\neffort = 'fast'\n{options}"));
        assert_eq!(project.publish().listed(), ["a:pct", "b:pct"], "{options}");
    }
}

#[test]
fn palette_art_gets_palette_pages_or_stays_loose() {
    // Six images share two palettes, and three have one each.
    let images =
        [1, 1, 1, 2, 2, 2, 3, 4, 5].into_iter().zip(0..).map(|(palette, seed)| speckled(64, 200, palette, seed));
    let files: Vec<Vec<u8>> = images.clone().map(|image| image.encode_png(Effort::Balanced).unwrap()).collect();
    let add = |project: Project, (bytes, index): (&Vec<u8>, usize)| {
        project.resource(&format!("ui.x{index}"), "image", &format!("{index}.png"), bytes)
    };
    let (project, loose) =
        (files.iter().zip(0..).fold(Project::with(&["atlas"]), add), files.iter().map(Vec::len).sum::<usize>());
    let run = project.publish().says("`ui` leaves 3 images loose");
    assert_eq!(
        (run.listed(), run.pages().len()),
        (["ui:pct", "ui.x6:image", "ui.x7:image", "ui.x8:image"].map(String::from).to_vec(), 2)
    );
    assert!(image_bytes(&run) <= loose && run.frames().into_values().eq(images.clone().take(6)));

    // Every image of a list has to be a frame.
    let project = project.chain(&["atlas\natlases = { ui = ['resource/*'] }"]);
    let run = project.publish();
    assert!(image_bytes(&run) <= loose && run.frames().into_values().eq(images));
    assert!(image_bytes(&project.chain(&["atlas\nmay-grow = true"]).publish()) > loose * 3 / 2);
}

#[test]
fn a_jpeg_that_would_grow_stays_loose() {
    let mut jpeg = Vec::new();
    let photo = image::RgbaImage::from_raw(96, 96, grainy(96, 1).rgba().to_vec()).unwrap();
    image::DynamicImage::from(photo)
        .into_rgb8()
        .write_to(&mut std::io::Cursor::new(&mut jpeg), image::ImageFormat::Jpeg)
        .unwrap();
    let run = Project::with(&["atlas"])
        .image("ui.a", "a.png")
        .image("ui.b", "b.png")
        .resource("ui.c", "image", "c.jpg", jpeg)
        .publish();
    assert_eq!(run.listed(), ["ui:pct", "ui.c:image"]);
}

#[test]
fn the_summary_has_the_download_by_kind_and_the_setting_that_would_save_most() {
    let wav = crate::audio::wav(44_100, 2, 22_050, |at, _| (at * 37 % 9000) as i16);
    let project = Project::with(&[])
        .game()
        .resource("hit", "sound", "hit.wav", &wav)
        .image("a", "a.png")
        .file("js/main.js.map", "{}");
    project.publish().says("audio 88.2 kB to 88.2 kB").says("the command `audio` would save about 79.4 kB");
    let run = project.chain(&["audio"]).run(&["publish", "--json"]).exits(0);
    let told: Value = serde_json::from_str(&run.printed).unwrap();
    let kinds = Vec::from_iter(
        told["download"]["kinds"]
            .as_array()
            .unwrap()
            .iter()
            .map(|kind| (kind["name"].as_str().unwrap(), kind["after"].as_u64().unwrap() as usize)),
    );
    let size = |paths: &[&str]| paths.iter().map(|path| run.files[*path].len()).sum::<usize>();
    let wanted = [
        ("images", size(&["resource/a.png"])),
        ("audio", size(&["resource/hit.opus"])),
        ("data", size(&["index.html", "manifest.json", RES])),
        ("scripts", size(&["js/main.js"])),
    ];
    assert_eq!((&kinds[..], &told["download"]["advice"]), (&wanted[..], &Value::Null));
}

#[test]
fn the_download_has_each_file_that_a_player_gets_once() {
    let wav = crate::audio::wav(44_100, 2, 22_050, |at, _| (at * 37 % 9000) as i16);
    let project = Project::empty()
        .file("index.html", "<script>new Audio('sfx/' + name + '.wav')</script>")
        .file("sfx/flap.wav", &wav);
    let download = |commands: &str| {
        project.write(
            "aigrette.toml",
            format!("publish.commands = [{{ use = 'audio' }}, {{ use = 'url-map' }}, {commands}]"),
        );
        let run = project.run(&["publish", "--json"]).exits(0);
        let opus = run.files.iter().find(|(path, _)| path.ends_with(".opus")).unwrap().1.len();
        let kinds = serde_json::from_str::<Value>(&run.printed).unwrap()["download"]["kinds"].clone();
        assert_eq!((&kinds[0]["name"], &kinds[0]["after"]), (&"audio".into(), &opus.into()));
        kinds
    };
    assert_eq!(download("{ use = 'zip', file = 'game.zip' }, { use = 'deploy-manifest' }"), download(""));
}
