//! An atlas format for LÖVE: `format = "lua"` in `atlas`, or `pack --out ui.lua`. Its pages are hashed like any others.

use std::fmt::Write;

use aigrette::atlas::{Atlas, AtlasFormat, Rect};
use aigrette::{Registry, Result};

fn main() -> std::process::ExitCode {
    aigrette::run(&registry())
}

fn registry() -> Registry {
    let mut registry = aigrette::builtins();
    registry.add_atlas_format("lua", Lua);
    registry
}

struct Lua;

impl AtlasFormat for Lua {
    fn extension(&self) -> &str {
        "lua"
    }

    fn write(&self, atlas: &Atlas) -> Result<String> {
        let page = &atlas.pages[0];
        // Rust's quoting of a string is valid in Lua too, so any name stays text.
        let mut text = format!("return {{\n  image = {:?},\n  quads = {{\n", page.file);
        for frame in &page.frames {
            let (Rect { x, y, w, h }, Rect { x: left, y: top, .. }) = (frame.rect(), frame.shape.kept);
            writeln!(text, "    [{:?}] = {{ {x}, {y}, {w}, {h}, left = {left}, top = {top} }},", frame.name)?;
        }
        Ok(text + "  },\n}\n")
    }
}

#[test]
fn the_descriptor_names_its_hashed_page() -> Result<()> {
    let chain = aigrette::Chain::new(registry()).step("scan").step("atlas").option("format", "lua").step("version");
    let run = aigrette::testing::Test::new(chain).image("assets/ui/ok.png", 8, 8).check()?;
    let (page, text) = (run.file("assets/ui.png")?.path().name(), run.text("assets/ui.lua")?);
    assert!(page != "ui.png" && text.contains(&format!("image = \"{page}\"")), "{text}");
    assert!(text.contains(r#"["ok"] = { 1, 1, 8, 8, left = 0, top = 0 }"#), "{text}");
    Ok(())
}
