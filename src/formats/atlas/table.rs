//! The atlas formats that a config can name.

use std::sync::Arc;

use super::AtlasFormat;
use crate::formats::template::{Template, UnreadTemplate};
use crate::formats::{cocos, css, godot, json_hash, multiatlas, pct, pixi_sheet, sheet, spine, starling, tpsheet};
use crate::{Diagnostic, Result};
use serde_json::{Value, json};

/// The formats by their names. The default has the built-in ones.
#[derive(Clone)]
pub struct AtlasFormats(Arc<Vec<(String, Arc<dyn AtlasFormat>)>>);

impl Default for AtlasFormats {
    fn default() -> Self {
        let mut all = Self(Arc::default());
        all.add("pct", pct::Pct);
        all.add("egret", sheet::EgretSheet);
        all.add("json", json_hash::JsonHash);
        all.add("phaser", multiatlas::Multiatlas);
        all.add("pixi", pixi_sheet::PixiSheet);
        all.add("tpsheet", tpsheet::Tpsheet);
        all.add("libgdx", spine::LibGdx);
        all.add("starling", starling::Starling);
        all.add("cocos", cocos::Cocos);
        all.add("css", css::CssSprites);
        all.add("godot", godot::SpriteFrames);
        all.add("template", UnreadTemplate);
        all
    }
}

impl AtlasFormats {
    /// Adds a format, in the place of any that has this name.
    pub(crate) fn add(&mut self, name: &str, format: impl AtlasFormat + 'static) {
        let all = Arc::make_mut(&mut self.0);
        all.retain(|(other, _)| other != name);
        all.push((name.to_owned(), Arc::new(format)));
    }

    /// Makes this the format `template`.
    pub fn set_template(&mut self, template: Template) {
        self.add("template", template);
    }

    /// Each format with its name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &dyn AtlasFormat)> {
        self.0.iter().map(|(name, format)| (name.as_str(), &**format))
    }

    /// The format of this name.
    pub fn get(&self, name: &str) -> Option<&dyn AtlasFormat> {
        self.iter().find(|(own, _)| *own == name).map(|(_, format)| format)
    }

    /// Like [`get`](Self::get), with an error that suggests the nearest name.
    pub fn require(&self, name: &str) -> Result<&dyn AtlasFormat> {
        self.get(name).ok_or_else(|| Diagnostic::unknown("format", name, self.iter().map(|(name, _)| name)))
    }

    /// The choices of the option `format`, for a JSON Schema.
    pub fn schema(&self) -> Vec<Value> {
        self.iter()
            .map(
                |(name, format)| json!({ "description": format.loader().description, "type": "string", "const": name }),
            )
            .collect()
    }

    /// Advice that names the formats which pass this test: "choose the format `json` or `pixi`".
    pub fn advice(&self, is_fit: impl Fn(&dyn AtlasFormat) -> bool) -> String {
        let fitting = self.iter().filter(|(_, format)| !format.loader().is_template && is_fit(*format));
        let names: Vec<_> = fitting.map(|(name, _)| format!("`{name}`")).collect();
        match names.split_last() {
            Some((last, others @ [_, ..])) => format!("choose the format {} or {last}", others.join(", ")),
            _ => format!("choose the format {}", names.concat()),
        }
    }
}
