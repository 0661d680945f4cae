//! Merges the images whose keys have the same prefix: `ui.ok` and `ui.close` become frames of the atlas `ui`.
//!
//! It works for any engine. The command's options are those of `atlas`, such as `max-size`.

use std::collections::BTreeMap;

use aigrette::atlas::AtlasPacker;
use aigrette::catalog::Asset;
use aigrette::{Context, Registry, Result, on_finish};

fn main() -> std::process::ExitCode {
    aigrette::run(&registry())
}

fn registry() -> Registry {
    let mut registry = aigrette::builtins();
    registry.add("prefix-merge", |packer: AtlasPacker| Ok(on_finish(move |cx| merge(&packer, cx))));
    registry
}

fn merge(packer: &AtlasPacker, cx: &mut Context) -> Result<()> {
    let catalog = cx.catalog()?;
    let mut atlases = BTreeMap::<&str, Vec<&Asset>>::new();
    for image in catalog.mergeable_images(cx)? {
        if let Some((prefix, _)) = image.key().split_once('.') {
            atlases.entry(prefix).or_default().push(image);
        }
    }
    let mut edit = catalog.edit();
    for (prefix, images) in atlases {
        let frames = images.iter().flat_map(|image| image.as_frames());
        let atlas = packer.pack(catalog.folder_of(images[0]), prefix, frames, cx)?;
        edit.merge(images, atlas);
    }
    edit.apply(cx)
}

#[test]
fn the_images_of_a_prefix_become_one_atlas() -> Result<()> {
    let chain = aigrette::Chain::new(registry()).step("scan").step("prefix-merge").option("max-size", 256);
    let test = aigrette::testing::Test::new(chain).image("resource/ui/ok.png", 8, 8).image("resource/ui/no.png", 9, 9);
    let run = test.image("resource/sky.png", 4, 4).check()?;
    assert_eq!(run.paths(), ["resource/default.res.json", "resource/sky.png", "resource/ui.json", "resource/ui.png"]);
    assert!(run.text("resource/default.res.json")?.contains(r#""subkeys": "ui.no,ui.ok""#));
    Ok(())
}
