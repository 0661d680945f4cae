//! The options of `import`. Those that decide which images a file gives are flags of `pack` too.

use aigrette::texture::Effort;
use aigrette::{Globs, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::super::refusal::refuse;
use super::super::rule_globs::{one_or_more, one_or_more_globs};
use super::super::scales;

/// Turns Aseprite, Photoshop and SVG files into PNG images.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct ImportOptions {
    /// Whether each visible top-level layer or group of a Photoshop file becomes an image: the layer `ok` of `hud.psd` becomes `hud_ok.png`.
    layers: bool,
    /// Whether those images lose their transparent borders. Otherwise each has the size of the canvas.
    crop_layers: bool,
    /// Whether each slice of an Aseprite file becomes an image: the slice `ok` of `hud.aseprite` becomes `hud_ok.png`.
    slices: bool,
    /// Whether an Aseprite file with one frame becomes `panel_0.png`, and not `panel.png` [default: true, except under `slices`]
    number_single_frame: Option<bool>,
    /// Which SVG files become images.
    #[schemars(extend("default" = "auto"))]
    svg: SvgUse,
    /// The pixels of the image for each pixel of an SVG, from 0.05 to 16 [default: 1]
    svg_scale: Option<f64>,
    /// The time to spend on compression [default: `fast` in the development chain, otherwise `balanced`]
    pub effort: Option<Effort>,
    /// Options for some files.
    pub rules: Vec<Rule>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SvgUse {
    /// All but those that the game loads as SVGs.
    #[default]
    Auto,
    /// All.
    Draw,
    /// None.
    Keep,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Rule {
    /// Globs for the paths of the artist's files.
    #[serde(rename = "match", deserialize_with = "one_or_more")]
    #[schemars(schema_with = "one_or_more_globs")]
    pub globs: Globs,
    /// As the options of these names, for each file.
    layers: Option<bool>,
    /// As the options of these names, for each file.
    crop_layers: Option<bool>,
    /// As the options of these names, for each file.
    slices: Option<bool>,
    /// As the options of these names, for each file.
    number_single_frame: Option<bool>,
    /// As the options of these names, for each file.
    svg: Option<SvgUse>,
    /// As the options of these names, for each file.
    svg_scale: Option<f64>,
}

/// What the options and the rules say of one file.
#[derive(Clone, Copy, clap::Args)]
#[command(about = None, long_about = None)]
pub struct FileSettings {
    /// Make a frame of each visible top-level layer or group of a Photoshop file
    #[arg(long, help_heading = "Aseprite, Photoshop and SVG")]
    pub layers: bool,
    /// Cut those frames to their pixels; otherwise each has the size of the canvas
    #[arg(long, requires = "layers", help_heading = "Aseprite, Photoshop and SVG")]
    pub crop_layers: bool,
    /// Make a frame of each slice of an Aseprite file
    #[arg(long, help_heading = "Aseprite, Photoshop and SVG")]
    pub slices: bool,
    #[arg(skip)]
    pub number_single_frame: Option<bool>,
    #[arg(skip)]
    pub svg: SvgUse,
    /// The pixels of the frame for each pixel of an SVG, from 0.05 to 16
    #[arg(long, value_name = "SCALE", default_value_t = 1.0, help_heading = "Aseprite, Photoshop and SVG")]
    pub svg_scale: f64,
}

impl FileSettings {
    pub fn check(&self) -> Result<()> {
        match scales::RANGE.contains(&self.svg_scale) {
            true => Ok(()),
            false => refuse("`svg-scale` is out of range", "choose from 0.05 to 16, such as 0.5 or 2"),
        }
    }
}

impl ImportOptions {
    pub fn check(&self) -> Result<()> {
        self.settings([]).check()?;
        (0..self.rules.len()).try_for_each(|rule| self.settings([rule]).check())
    }

    /// The settings under the rules that have these indices. For each option, the last rule wins.
    pub fn settings(&self, rules: impl IntoIterator<Item = usize>) -> FileSettings {
        let Self { layers, crop_layers, slices, number_single_frame, svg, .. } = *self;
        let svg_scale = self.svg_scale.unwrap_or(1.0);
        let general = FileSettings { layers, crop_layers, slices, number_single_frame, svg, svg_scale };
        rules.into_iter().map(|index| &self.rules[index]).fold(general, |before, rule| FileSettings {
            layers: rule.layers.unwrap_or(before.layers),
            crop_layers: rule.crop_layers.unwrap_or(before.crop_layers),
            slices: rule.slices.unwrap_or(before.slices),
            number_single_frame: rule.number_single_frame.or(before.number_single_frame),
            svg: rule.svg.unwrap_or(before.svg),
            svg_scale: rule.svg_scale.unwrap_or(before.svg_scale),
        })
    }
}
