//! What a template says of its format, as TOML in a comment at its start: `{# settings`, the keys, and `#}`.

use serde::Deserialize;

use super::escape::Escape;
use crate::formats::atlas::Capabilities;
use crate::{Diagnostic, Result};

/// The extensions that mark a file as a template. The one before them is the descriptor's, as in `atlas.lua.j2`.
const TEMPLATE_EXTENSIONS: [&str; 6] = ["j2", "jinja", "jinja2", "template", "tmpl", "tpl"];

pub(super) struct TemplateSettings {
    pub extension: String,
    pub escape: Escape,
    pub capabilities: Capabilities,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Stated {
    extension: Option<String>,
    escape: Option<Escape>,
    several_pages: bool,
    rotation: Option<Rotation>,
    polygons: bool,
    meshes: bool,
    pivots: bool,
    nine_slices: bool,
    animations: bool,
    normal_maps: bool,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Rotation {
    Clockwise,
    CounterClockwise,
}

impl TemplateSettings {
    pub fn read(file_name: &str, source: &str) -> Result<Self> {
        let stated = stated(source)?;
        let extension = stated.extension.unwrap_or_else(|| extension_in(file_name).to_owned());
        let is_word = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !extension.split('.').all(is_word) {
            return Err(Diagnostic::error(format!("{extension:?} cannot be the `extension` of a descriptor"))
                .at(source, source.find("extension").unwrap_or_default())
                .help("write letters and digits with no dot before them, such as \"lua\""));
        }
        let capabilities = Capabilities {
            several_pages: stated.several_pages,
            rotation: stated.rotation.is_some(),
            counter_clockwise: stated.rotation == Some(Rotation::CounterClockwise),
            outlines: stated.polygons,
            meshes: stated.meshes,
            pivots: stated.pivots,
            nine_slices: stated.nine_slices,
            animations: stated.animations,
            frame_rates: stated.animations,
            normal_maps: stated.normal_maps,
        };
        Ok(Self { escape: stated.escape.unwrap_or_else(|| Escape::for_extension(&extension)), extension, capabilities })
    }
}

fn stated(source: &str) -> Result<Stated> {
    let comment = source.trim_start().strip_prefix("{#").map(|rest| rest.trim_start_matches(['-', ' ']));
    let rest = comment.and_then(|comment| comment.strip_prefix("settings"));
    let Some(rest) = rest.filter(|rest| rest.starts_with(char::is_whitespace)) else { return Ok(Stated::default()) };
    let keys = rest.split("#}").next().unwrap_or_default().trim_end_matches('-');
    toml::from_str(keys).map_err(|error| {
        Diagnostic::error(format!("the settings of the template are wrong: {}", error.message().trim_end()))
            .at(source, source.len() - rest.len() + error.span().map_or(0, |span| span.start))
            .help("write one setting on each line, such as `pivots = true`")
    })
}

fn extension_in(file_name: &str) -> &str {
    let mut extensions = file_name.split('.').skip(1).collect::<Vec<_>>().into_iter();
    extensions.rfind(|own| !TEMPLATE_EXTENSIONS.contains(&&*own.to_lowercase())).unwrap_or("txt")
}
