//! Writes the box around the solid pixels of every frame of every atlas, and lists that file as the asset `boxes`.

use std::collections::BTreeMap;

use aigrette::atlas::Image;
use aigrette::catalog::Asset;
use aigrette::{Context, ProjectPath, Registry, Result, on_finish};

fn main() -> std::process::ExitCode {
    aigrette::run(&registry())
}

fn registry() -> Registry {
    let mut registry = aigrette::builtins();
    registry.add("collision-boxes", |()| Ok(on_finish(write_boxes)));
    registry
}

fn write_boxes(cx: &mut Context) -> Result<()> {
    let mut boxes = BTreeMap::new();
    for atlas in cx.atlases()? {
        for frame in &atlas.frames {
            let name = format!("{}/{}", atlas.key.as_deref().unwrap_or(atlas.path.stem()), frame.name);
            boxes.insert(name, solid_box(&atlas.pixels(frame)?));
        }
    }
    let catalog = cx.catalog()?;
    let path = ProjectPath::new(&format!("./{}/boxes.json", catalog.folder()))?;
    cx.create_file(&path, serde_json::to_string(&boxes)?)?;
    let mut edit = catalog.edit();
    edit.add(Asset::new("boxes", &path));
    edit.apply(cx)
}

/// The left, top, right and bottom edges, or `None` if no pixel is solid.
fn solid_box(image: &Image) -> Option<[u32; 4]> {
    let pixels = (0..image.size().h).flat_map(|y| (0..image.size().w).map(move |x| (x, y)));
    let solid = pixels.filter(|&(x, y)| image.pixel(x, y)[3] >= 128).map(|(x, y)| [x, y, x + 1, y + 1]);
    solid.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])
}

#[test]
fn every_frame_gets_a_box() -> Result<()> {
    let chain = aigrette::Chain::new(registry()).step("scan").step("atlas").step("collision-boxes").step("phaser-pack");
    let run = aigrette::testing::Test::new(chain).image("assets/ui/ok.png", 8, 6).check()?;
    assert_eq!(run.text("assets/boxes.json")?, r#"{"ui/ok":[0,0,8,6]}"#);
    assert!(run.text("assets/pack.json")?.contains(r#"{"type":"json","key":"boxes","url":"assets/boxes.json"}"#));
    Ok(())
}
