//! Projects that grow in one direction. Ten times the size may take twelve times as long, and no more.

use std::fs;
use std::path::Path;

use aigrette::atlas::{Effort, Image, Size};
use serde_json::json;

use super::art::Result;
use super::game::Game;
use super::{median, row};

/// The path and the bytes of each file.
type Files = Vec<(String, Vec<u8>)>;

/// What grows, its smaller size, and the project of a size.
type Shape = (&'static str, u32, fn(u32) -> Files);

const SHAPES: [Shape; 7] = [
    ("rules of `atlas`", 200, rules),
    ("lists under `atlases`", 120, lists),
    ("res manifests", 100, manifests),
    ("asset packs", 100, packs),
    ("HTML pages", 200, pages),
    ("modules that import each other in a chain", 150, imports),
    ("files of one name", 600, namesakes),
];

pub fn growth(_: &Path, scratch: &Path) -> Result<bool> {
    let mut met = true;
    for (index, (what, size, make)) in SHAPES.into_iter().enumerate() {
        let games = [size, size * 10].map(|size| (Game(scratch.join(format!("{index}-{size}"))), make(size)));
        for (Game(folder), files) in &games {
            for (path, bytes) in files {
                fs::create_dir_all(folder.join(path).parent().ok_or("no folder")?)?;
                fs::write(folder.join(path), bytes)?;
            }
        }
        let mut times = [Vec::new(), Vec::new()];
        for (turn, (game, _)) in (0..7).flat_map(|_| games.iter().enumerate()) {
            times[turn].push(game.publish(&["--no-cache"])?.0);
        }
        let [small, large] = times.map(median);
        let measured = format!("{small:.0} ms, {large:.0} ms: {:.1} times", large / small);
        met &= row(&format!("{size} and {} {what}", size * 10), measured, "12 times", large <= small * 12.0);
    }
    Ok(met)
}

fn text(path: impl Into<String>, text: impl ToString) -> (String, Vec<u8>) {
    (path.into(), text.to_string().into_bytes())
}

/// A small image whose colour is this number.
fn png(path: String, number: u32) -> (String, Vec<u8>) {
    let [_, r, g, b] = number.to_be_bytes();
    let image = Image::from_rgba(Size { w: 8, h: 8 }, [r, g, b, 255].repeat(64)).expect("64 pixels");
    (path, image.encode_png(Effort::Fast).expect("a valid image"))
}

fn config(commands: &[&str], last_options: &str) -> (String, Vec<u8>) {
    let tables: String = commands.iter().map(|name| format!("[[publish.commands]]\nuse = '{name}'\n")).collect();
    text("aigrette.toml", tables + last_options)
}

/// Three images in each of these folders.
fn folders(count: u32) -> impl Iterator<Item = (String, Vec<u8>)> {
    (0..count * 3).map(|at| png(format!("resource/d{}/a{at}x.png", at / 3), at))
}

fn rules(count: u32) -> Files {
    let rule = |at| format!("[[publish.commands.rules]]\nmatch = 'resource/d{at}/**'\ntrim = 'none'\n");
    folders(count).chain([config(&["scan", "atlas"], &String::from_iter((0..count).map(rule)))]).collect()
}

fn lists(count: u32) -> Files {
    let lists = String::from_iter((0..count).map(|at| format!("atlases.l{at} = ['resource/d{at}/**']\n")));
    folders(count).chain([config(&["scan", "atlas"], &format!("by = 'list'\n{lists}"))]).collect()
}

fn manifests(count: u32) -> Files {
    let manifest = |at: u32| {
        let names = (at * 3..at * 3 + 3).map(|image| (format!("m{at}.a{image}x"), format!("d{at}/a{image}x.png")));
        let resources = Vec::from_iter(names.map(|(name, url)| json!({ "name": name, "type": "image", "url": url })));
        let groups = json!([{ "name": format!("g{at}"), "keys": resources[0]["name"] }]);
        text(format!("resource/m{at}.res.json"), json!({ "groups": groups, "resources": resources }))
    };
    folders(count).chain((0..count).map(manifest)).chain([config(&["atlas", "groups", "version"], "")]).collect()
}

fn packs(count: u32) -> Files {
    let pack = |at: u32| {
        let file = |image| json!({ "type": "image", "key": format!("a{image}x"), "url": format!("resource/d{at}/a{image}x.png") });
        let files = Vec::from_iter((at * 3..at * 3 + 3).map(file));
        text(format!("resource/pack{at}.json"), json!({ format!("s{at}"): { "files": files } }))
    };
    folders(count).chain((0..count).map(pack)).chain([config(&["version"], "")]).collect()
}

fn pages(count: u32) -> Files {
    let level = |at| {
        [
            text(format!("l{at}/index.html"), "<script src=m.js></script>"),
            text(format!("l{at}/m.js"), "fetch('level.json')"),
            text(format!("l{at}/level.json"), json!([at])),
        ]
    };
    (0..count).flat_map(level).chain([config(&["version"], "")]).collect()
}

fn imports(count: u32) -> Files {
    let modules = (0..count).map(|at| text(format!("m{at}.js"), format!("import './m{}.js';", at + 1)));
    let ends = [text(format!("m{count}.js"), "1"), text("index.html", "<script type=module src=m0.js></script>")];
    modules.chain(ends).chain([config(&["version"], "")]).collect()
}

fn namesakes(count: u32) -> Files {
    let data = json!({ "icon": "icon.png", "other": "missing/icon.png" });
    let unit = |at| [png(format!("u/{at}/icon.png"), at), text(format!("u/{at}/unit.json"), &data)];
    (0..count).flat_map(unit).chain([config(&["version"], "")]).collect()
}
