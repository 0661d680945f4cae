//! Egret loads the `url` of a resource, which is the format that every browser has. This adds the script that makes it choose
//! a smaller variant. Phaser, Pixi and our runtime choose by themselves.

use std::collections::BTreeMap;

use aigrette::{Context, ProjectPath, Result};

use super::{egret_loader, generated_script};

const NAME: &str = "aigrette-formats.js";

/// A picture of one pixel in each format that a browser may lack, as base64.
pub fn probes() -> BTreeMap<&'static str, &'static str> {
    BTreeMap::from([
        (
            "avif",
            "AAAAGGZ0eXBhdmlmAAAAAG1pZjFtaWFmAAAA0m1ldGEAAAAAAAAAIWhkbHIAAAAAAAAAAHBpY3QAAAAAAAAAAAAAAAAAAAAADnBpdG0AAAAAAAEAAAAeaWxvYwAAAABEAAABAAEAAAABAAAA8gAAABoAAAAjaWluZgAAAAAAAQAAABVpbmZlAgAAAAABAABhdjAxAAAAAFZpcHJwAAAAOGlwY28AAAAUaXNwZQAAAAAAAAABAAAAAQAAAAxhdjFDgT8AAAAAABBwaXhpAAAAAAMICAgAAAAWaXBtYQAAAAAAAAABAAEDAYIDAAAAIm1kYXQSAAoHP8ACEBDQbTINZMInUTMZBAIIIIGQwA==",
        ),
        ("webp", "UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA=="),
    ])
}

/// Adds the script once, if the game has Egret's loader.
pub fn add(cx: &mut Context) -> Result<()> {
    let Some(loader) = egret_loader::loaders(cx)?.into_iter().next() else { return Ok(()) };
    let path: ProjectPath = loader.sibling(NAME)?;
    if cx.files().any(|file| file.origin() == &path) {
        return Ok(());
    }
    cx.create_file(
        &path,
        generated_script::call(
            include_str!("chooser.js"),
            &format!("window.RES, window.egret, {}", serde_json::json!(probes())),
        ),
    )?;
    if egret_loader::load_after_it(&path, cx)? { Ok(()) } else { cx.remove(&path).map(drop) }
}
