//! A combination of options is either honoured or refused. What a format allows follows from its capabilities.

use aigrette::catalog::GpuEngine;
use aigrette::formats::Pivot;
use aigrette::formats::atlas::{AtlasFormat, Capabilities};
use aigrette::texture::{Encoding, Packer};
use aigrette::{Diagnostic, Result};

use super::super::encodings::{self, Fallback};
use super::super::refusal::refuse;
use super::choices::{FrameLayout, Trim};
use super::options::AtlasOptions;
use super::rules::{Rule, SpriteSettings};

/// Whether one descriptor makes a loader fetch all pages.
pub fn is_one_asset(format: &dyn AtlasFormat) -> bool {
    format.capabilities().several_pages || format.loader().links_pages
}

/// Whether a loader of this format can choose among encodings.
fn takes_fallback(format: &dyn AtlasFormat) -> bool {
    is_one_asset(format) || format.loader().chooses_encoding
}

fn takes_gpu_textures(format: &dyn AtlasFormat) -> bool {
    !format.loader().gpu_engines.is_empty()
}

impl AtlasOptions {
    /// An error if an atlas in a manifest would lack the fallback that its encoding has by default.
    pub fn check_fallback(&self) -> Result<()> {
        if self.encoding.is_gpu() && !is_one_asset(self.format()) {
            // A sprite that moves to an ordinary page would get another asset's key.
            let is_fit = |format: &dyn AtlasFormat| takes_gpu_textures(format) && is_one_asset(format);
            return refuse(
                "in a project, GPU textures need a format in which all pages are one asset",
                &self.formats.advice(is_fit),
            );
        }
        if self.fallback(true) == Fallback::None || takes_fallback(self.format()) {
            return Ok(());
        }
        let remedy = format!("set `fallback = \"none\"`, or {}", self.formats.advice(takes_fallback));
        refuse("no loader of this format takes the fallback for browsers that lack WebP or AVIF", &remedy)
    }

    /// An error for options that cannot all be honoured.
    pub fn check(&self) -> Result<()> {
        let formats = self.rules.iter().filter_map(|rule| rule.format.as_ref());
        formats.chain([&self.format]).try_for_each(|name| self.formats.require(&name.0).map(drop))?;
        self.check_template()?;
        self.check_pages()?;
        self.check_mesh_options()?;
        let is_gpu = |rule: &Rule| rule.encoding.is_some_and(Encoding::is_gpu);
        if self.gpu_engine.is_some() && !self.encoding.is_gpu() && !self.rules.iter().any(is_gpu) {
            return refuse(
                "`gpu-engine` is for GPU textures",
                "drop it, or choose the `encoding` `astc`, `bc7` or `gpu`",
            );
        }
        self.settings().check_values().and_then(|()| self.settings().check(self))?;
        // Options for atlases may need those of other rules, and are checked once each atlas is known.
        let is_certain = self.rules.iter().all(|rule| rule.format.is_none() && rule.layout.is_none());
        for rule in self.rules.iter() {
            let mut settings = self.settings();
            rule.set_for_image(&mut settings);
            let is_for_images = is_certain && self.atlas_key(rule).is_none();
            let checked =
                settings.check_values().and_then(|()| if is_for_images { settings.check(self) } else { Ok(()) });
            checked.map_err(|error| rule.blame(error))?;
        }
        // A rule may choose the `trim` that these are for.
        let trim = Some(self.trim.unwrap_or(Trim::Tight)).filter(|_| self.rules.iter().all(|rule| rule.trim.is_none()));
        if let Some(name) = self.atlases.keys().find(|name| name.trim().is_empty() || name.contains([',', '#'])) {
            refuse(
                &format!("`{name}` cannot be the name of an atlas"),
                "choose one that is not empty, and has no `,` or `#`",
            )
        } else if self.trim_margin.is_some_and(|margin| margin > 0) && trim == Some(Trim::None) {
            refuse("there is no `trim-margin` where nothing is trimmed", "drop it, or choose another `trim`")
        } else if self.trim_threshold.is_some() && trim == Some(Trim::None) {
            refuse("there is no `trim-threshold` where nothing is trimmed", "drop it, or choose another `trim`")
        } else if self.group_growth.is_some() && trim.is_some_and(|trim| trim != Trim::Group) {
            refuse("`group-growth` limits the `trim` called `group`", "drop it, or choose that `trim`")
        } else {
            Ok(())
        }
    }

    fn check_template(&self) -> Result<()> {
        let mut formats = self.rules.iter().filter_map(|rule| rule.format.as_ref()).chain([&self.format]);
        let is_used = formats.any(|name| self.formats.get(&name.0).is_some_and(|format| format.loader().is_template));
        match (is_used, &self.template) {
            (true, None) => refuse("the format `template` needs a file", "name it in the option `template`"),
            (false, Some(_)) => refuse("`template` is for the format `template`", "drop it, or choose that `format`"),
            (true, _) if self.previous.is_some() => {
                refuse("`previous` cannot read the descriptors of a template", "drop it, or choose another `format`")
            }
            _ => Ok(()),
        }
    }

    /// The checks that hold for each atlas, with its rules applied.
    pub fn check_pages(&self) -> Result<()> {
        self.check_layout()?;
        let (page, longest) = (self.limits().largest_page()?, self.encoding.longest_side());
        let tiers = encodings::tiers(self.encode_options(), self.fallback(false))?.len();
        self.check_gpu_textures()?;
        let has_choices = self.scales()?.len() > 1 || tiers > 1 && !takes_fallback(self.format());
        if page.w.max(page.h) > longest {
            refuse(
                &format!("this `encoding` holds {longest} pixels a side, and a page may be {page}"),
                "lower `max-size`",
            )
        } else if self.previous.is_some() && self.layout != FrameLayout::Rect {
            refuse("`previous` keeps only pages of the layout `rect`", "drop it, or the `layout`")
        } else if self.max_waste.is_some_and(|percent| percent > 100 || self.previous.is_none()) {
            refuse("`max-waste` is a percentage, and is for `previous`", "choose from 0 to 100, and set `previous`")
        } else if has_choices && !is_one_asset(self.format()) {
            refuse(
                "no loader of this format chooses among `scales`, or takes a `fallback`",
                &format!("keep one of each, or {}", self.formats.advice(is_one_asset)),
            )
        } else {
            Ok(())
        }
    }

    /// An error for an option that does not go with GPU textures.
    fn check_gpu_textures(&self) -> Result<()> {
        if !self.encoding.is_gpu() {
            return Ok(());
        }
        let (page, aligned) = (self.limits().largest_page()?, self.limits().aligned_to_blocks().largest_page()?);
        if !takes_gpu_textures(self.format()) {
            let cause =
                format!("no loader of the format `{}` takes GPU textures; only Phaser and Pixi do", self.format.0);
            refuse(&cause, &format!("{}, or choose another `encoding`", self.formats.advice(takes_gpu_textures)))
        } else if self.layout != FrameLayout::Rect {
            refuse(
                "the frames of meshes would share the blocks of a GPU texture",
                "drop the `layout`, or choose another `encoding`",
            )
        } else if self.edge_padding == Some(false) {
            refuse("GPU textures need the padding at the page's edge", "drop `edge-padding`, or set `padding = 0`")
        } else if self.fixed_size && page != aligned {
            refuse(
                &format!("the sides of a GPU texture are multiples of 4, and `fixed-size` asks for {page}"),
                "change `max-size`",
            )
        } else if self.previous.is_some() {
            refuse("`previous` cannot keep GPU textures", "drop it, or choose another `encoding`")
        } else {
            Ok(())
        }
    }

    /// The engine for which to write GPU textures: the one that `gpu-engine` names, or the only one that loads the format.
    pub fn gpu_engine(&self) -> Result<GpuEngine> {
        let (format, known) = (&self.format.0, self.format().loader().gpu_engines);
        let usual = Vec::from_iter(known.iter().copied().filter(|engine| !engine.needs_runtime()));
        match (self.gpu_engine, &usual[..]) {
            (Some(engine), _) if known.contains(&engine) => Ok(engine),
            (Some(engine), _) => refuse(
                &format!("the engine {} cannot load the format `{format}`", GpuEngine::choices(&[engine])),
                &self.formats.advice(|format| format.loader().gpu_engines.contains(&engine)),
            ),
            (None, &[only]) => Ok(only),
            (None, _) => refuse(
                &format!("several engines load the format `{format}`, and each needs GPU textures of its own"),
                &format!("pass `--gpu-engine` with {}", GpuEngine::choices(&usual)),
            ),
        }
    }

    /// An error if one atlas cannot have these options.
    fn check_layout(&self) -> Result<()> {
        let can = self.format().capabilities();
        match self.layout {
            FrameLayout::Polygon if !can.outlines && !can.meshes => refuse(
                "this `format` cannot carry the meshes of the layout `polygon`",
                &self.advice(|can| can.outlines || can.meshes),
            ),
            FrameLayout::Dice if !can.meshes => {
                refuse("this `format` cannot carry the meshes of the layout `dice`", &self.advice(|can| can.meshes))
            }
            FrameLayout::Polygon if !can.meshes && self.mirror == Some(true) => refuse(
                "this `format` cannot `mirror` a polygon",
                &format!("drop that, or {}", self.advice(|can| can.meshes)),
            ),
            FrameLayout::Polygon if self.packer == Packer::Shelf => {
                refuse("the packer `shelf` does not nest polygons", "drop the `packer` or the `layout`")
            }
            FrameLayout::Polygon | FrameLayout::Dice if self.edge_padding == Some(false) => {
                refuse("meshes need the padding at the page's edge", "drop `edge-padding` or the `layout`")
            }
            FrameLayout::Dice if self.normal_maps == Some(true) => {
                refuse("the layout `dice` cannot have `normal-maps`", "drop one of the two")
            }
            _ if self.cell_size.is_some_and(|side| !(2..=16384).contains(&side)) => {
                refuse("`cell-size` is out of range", "choose from 2 to 16384")
            }
            _ => Ok(()),
        }
    }

    /// An error for an option that nothing will use. A rule may choose the layout that it is for.
    fn check_mesh_options(&self) -> Result<()> {
        let given = [
            ("max-vertices", self.max_vertices.is_some(), FrameLayout::Polygon, "polygon"),
            ("mirror", self.mirror.is_some(), FrameLayout::Polygon, "polygon"),
            ("cell-size", self.cell_size.is_some(), FrameLayout::Dice, "dice"),
        ];
        match given.into_iter().find(|&(_, is_given, layout, _)| is_given && layout != self.layout) {
            _ if self.rules.iter().any(|rule| rule.layout.is_some()) => Ok(()),
            Some((key, .., name)) => {
                refuse(&format!("`{key}` is for the layout `{name}`"), "drop it, or choose that `layout`")
            }
            None if self.rules.iter().any(|rule| rule.trim.is_some()) => Ok(()),
            None if self.layout != FrameLayout::Rect && self.trim == Some(Trim::None) => {
                refuse("a frame that is not trimmed stays a rectangle", "drop the `trim` or the `layout`")
            }
            None => Ok(()),
        }
    }

    /// Whether to look for normal maps. `is_listed` is whether a manifest lists the atlas: its loader then has to find their page.
    pub fn looks_for_normal_maps(&self, is_listed: bool) -> Result<bool> {
        let can = !is_listed || self.format().capabilities().normal_maps;
        if !can && self.normal_maps == Some(true) {
            let cause = format!("no loader of the format `{}` finds a page of `normal-maps`", self.format.0);
            return refuse(&cause, &self.advice(|can| can.normal_maps));
        }
        Ok(can && self.layout != FrameLayout::Dice && self.normal_maps != Some(false))
    }

    /// Names the formats that have a capability.
    pub fn advice(&self, has: fn(Capabilities) -> bool) -> String {
        match self.format().loader().is_template {
            true => "declare it in the settings of the template".to_owned(),
            false => self.formats.advice(|format| has(format.capabilities())),
        }
    }
}

impl SpriteSettings {
    pub fn check_values(&self) -> Result<()> {
        let (cause, remedy) = if self.pivot.is_some_and(|Pivot { x, y }| !(x.abs() <= 16.0 && y.abs() <= 16.0)) {
            ("`pivot` is in parts of the image's size", "write [0.5, 1] for the middle of the bottom edge")
        } else if self.frame_rate.is_some_and(|rate| !(rate > 0.0 && rate <= 1000.0)) {
            ("`frame-rate` is out of range", "choose more than 0, and up to 1000")
        } else if self.max_vertices.is_some_and(|most| !(4..=256).contains(&most)) {
            ("`max-vertices` is out of range", "choose from 4 to 256")
        } else if self.trim_threshold == Some(0) {
            ("`trim-threshold` is out of range", "choose from 1 to 255, or set `trim = \"none\"` to keep everything")
        } else if self.repeat.is_some_and(|repeat| repeat < -1) {
            ("`repeat` is out of range", "choose 0 or more, or -1 for ever")
        } else {
            return Ok(());
        };
        Err(Diagnostic::error(cause).help(remedy))
    }

    /// An error if an atlas with these options cannot honour these settings.
    pub fn check(&self, options: &AtlasOptions) -> Result<()> {
        let (can, loader) = (options.format().capabilities(), options.format().loader());
        let lacks = |what: &str, has| {
            let remedy = format!("drop that, or {}", options.advice(has));
            refuse(&format!("the format `{}` has no {what}", options.format.0), &remedy)
        };
        self.check_for_meshes(options)?;
        if self.rotate && !can.rotation {
            let cause =
                format!("{} cannot draw the rotated frames of the format `{}`", loader.engine, options.format.0);
            refuse(&cause, &format!("drop `rotate`, or {}", options.advice(|can| can.rotation)))
        } else if self.rotate && options.packer == Packer::Shelf {
            refuse("the packer `shelf` does not `rotate`", "drop one of the two")
        } else if self.pivot.is_some() && !can.pivots && !loader.has_runtime_settings {
            lacks("`pivot`", |can| can.pivots)
        } else if self.borders.is_some() && !can.nine_slices && !loader.has_runtime_settings {
            lacks("`nine-slice`", |can| can.nine_slices)
        } else if loader.has_animation_file {
            Ok(())
        } else if self.is_animated(false) && !can.animations {
            lacks("`animations`", |can| can.animations)
        } else if self.has_pace() && !can.frame_rates {
            let cause = format!("the format `{}` has no `frame-rate` or `repeat`", options.format.0);
            refuse(&cause, "drop those, and set them in the game's code")
        } else {
            Ok(())
        }
    }

    fn check_for_meshes(&self, options: &AtlasOptions) -> Result<()> {
        match options.layout {
            FrameLayout::Polygon | FrameLayout::Dice if self.trim == Some(Trim::Group) => refuse(
                "meshes cannot share a box, as the `trim` called `group` has it",
                "drop the `trim` or the `layout`",
            ),
            FrameLayout::Polygon if self.rotate && options.format().capabilities().counter_clockwise => {
                refuse("polygons `rotate` only clockwise", "drop `rotate` or the `layout`")
            }
            FrameLayout::Dice if self.rotate => refuse("the layout `dice` does not `rotate`", "drop one of the two"),
            _ => Ok(()),
        }
    }
}
