//! Decides whether we can draw a layer. A PSD holds the pixels of painted layers, text, shapes and smart objects. It does not
//! hold what effects, adjustments and some kinds of masks make of those pixels.

use super::super::blend::BlendMode;
use super::super::limits::cannot_draw;
use super::layers::Layer;
use crate::Result;
use crate::texture::{Size, checked_size};

const ADJUSTMENTS: &str = "blnc blwh brit CgEd clrL curv expA grdm hue2 levl mixr nvrt phfl post selc thrs vibA";
const FILLS: &str = "SoCo GdFl PtFl vscg";

/// The visible layers in sets from the bottom up: a layer, and those that are clipped to it.
pub fn visible_sets<'l, 'a>(layers: &'l [Layer<'a>]) -> impl Iterator<Item = Vec<&'l Layer<'a>>> {
    let sets = layers.chunk_by(|_, above| above.is_clipped).filter(|set| set[0].is_visible);
    sets.map(|set| set.iter().filter(|layer| layer.is_visible).collect())
}

/// The pixels that drawing these layers takes. It is an error if a visible layer has a feature that we cannot draw.
pub fn check(layers: &[Layer], canvas: Size, remedy: &str) -> Result<u64> {
    let mut pixels = 0;
    for set in visible_sets(layers) {
        for (place, layer) in set.iter().enumerate() {
            let feature = layer.unknown_feature().or_else(|| layer.unknown_clipping(place, set.len()));
            if let Some(feature) = feature {
                return Err(cannot_draw(format_args!("{feature} of the layer `{}`", layer.name), remedy));
            }
            for bounds in layer.mask.map(|mask| mask.bounds).into_iter().chain([layer.bounds]) {
                pixels += checked_size(bounds.size.w, bounds.size.h)?.area();
            }
            if let Some(children) = &layer.children {
                let needs_canvas = set.len() > 1 || !layer.is_plain_folder();
                pixels += check(children, canvas, remedy)? + if needs_canvas { canvas.area() } else { 0 };
            }
        }
    }
    Ok(pixels)
}

impl Layer<'_> {
    /// Whether it is a group whose layers blend with what lies below the group.
    pub fn passes_through(&self) -> bool {
        self.children.is_some() && self.blend_key == *b"pass" && self.fill() == 255
    }

    /// Whether it is a fill layer or a shape.
    pub fn is_fill(&self) -> bool {
        self.blocks.get(FILLS).is_some()
    }

    /// Whether it is a group that changes nothing about its layers.
    pub fn is_plain_folder(&self) -> bool {
        self.passes_through() && self.opacity == 255 && self.mask.is_none()
    }

    /// The error is the name of a mode that we cannot draw.
    pub fn blend_mode(&self) -> Result<BlendMode, &'static str> {
        Ok(match &self.blend_key {
            b"norm" | b"pass" => BlendMode::Normal,
            b"dark" => BlendMode::Darken,
            b"mul " => BlendMode::Multiply,
            b"idiv" => BlendMode::ColorBurn,
            b"lbrn" => BlendMode::LinearBurn,
            b"dkCl" => BlendMode::DarkerColor,
            b"lite" => BlendMode::Lighten,
            b"scrn" => BlendMode::Screen,
            b"div " => BlendMode::ColorDodge,
            b"lddg" => BlendMode::LinearDodge,
            b"lgCl" => BlendMode::LighterColor,
            b"over" => BlendMode::Overlay,
            b"sLit" => BlendMode::SoftLight,
            b"hLit" => BlendMode::HardLight,
            b"lLit" => BlendMode::LinearLight,
            b"pLit" => BlendMode::PinLight,
            b"diff" => BlendMode::Difference,
            b"smud" => BlendMode::Exclusion,
            b"fsub" => BlendMode::Subtract,
            b"fdiv" => BlendMode::Divide,
            b"hue " => BlendMode::Hue,
            b"sat " => BlendMode::Saturation,
            b"colr" => BlendMode::Color,
            b"lum " => BlendMode::Luminosity,
            b"diss" => return Err("the blend mode Dissolve"),
            b"vLit" => return Err("the blend mode Vivid Light"),
            b"hMix" => return Err("the blend mode Hard Mix"),
            _ => return Err("the unknown blend mode"),
        })
    }

    fn unknown_feature(&self) -> Option<&'static str> {
        use BlendMode::{ColorBurn, ColorDodge, Difference, LinearBurn, LinearDodge, LinearLight};
        let (blocks, mode) = (&self.blocks, self.blend_mode());
        let is_fill = self.is_fill();
        // One bit of these flags turns the vector mask off.
        let has_vector_mask =
            blocks.get("vmsk vsms").is_some_and(|mask| mask.get(7).is_some_and(|flags| flags & 4 == 0));
        let has_drawn_vector_mask = is_fill || self.mask.is_some_and(|mask| mask.is_from_vector);
        // In these modes Fill changes the colour before it is blended, and Opacity the result.
        let has_own_fill =
            matches!(mode, Ok(ColorBurn | ColorDodge | Difference | LinearBurn | LinearDodge | LinearLight));
        let features = [
            (self.has_effects(), "the layer effects"),
            (blocks.get(ADJUSTMENTS).is_some(), "the adjustment"),
            (blocks.get("artb artd abdd").is_some(), "the artboard"),
            (is_fill && self.bounds.area() == 0, "the fill or shape"),
            (has_vector_mask && !has_drawn_vector_mask || self.channel(-3).is_some(), "the vector mask"),
            (self.mask.is_some_and(|mask| mask.has_density_or_feather), "the mask density or feather"),
            (self.blend_ranges.chunks(4).any(|range| range != [0, 0, 255, 255]), "the Blend If ranges"),
            (blocks.byte("knko").is_some_and(|depth| depth > 0), "the knockout"),
            (blocks.get("brst").is_some_and(|channels| !channels.is_empty()), "the excluded channels"),
            (has_own_fill && self.fill() < 255, "the Fill under the blend mode"),
            (has_own_fill && blocks.byte("tsly") == Some(0), "the setting Transparency Shapes Layer"),
        ];
        features.into_iter().find_map(|(has, name)| has.then_some(name)).or(mode.err())
    }

    /// `place` is the layer's index in its set of `count` layers.
    fn unknown_clipping(&self, place: usize, count: usize) -> Option<&'static str> {
        let is_odd_base = place == 0 && (self.fill() < 255 || self.blocks.byte("clbl") == Some(0));
        let is_isolated = count > 1 || self.fill() < 255;
        match () {
            () if count > 1 && is_odd_base => Some("the clipping mask with the blending options"),
            () if is_isolated && self.blends_through() => Some("the clipping mask or Fill with the mode Pass Through"),
            () => None,
        }
    }

    /// Whether it is a group with a layer whose blend mode reaches what lies below the group.
    fn blends_through(&self) -> bool {
        let blends = |set: Vec<&Layer>| set[0].blend_mode() != Ok(BlendMode::Normal) || set[0].blends_through();
        self.blend_key == *b"pass" && self.children.as_ref().is_some_and(|layers| visible_sets(layers).any(blends))
    }

    /// Effects are a tree of named values, in which each effect has the flag `enab`. Effects that are off stay in the file.
    fn has_effects(&self) -> bool {
        let Some(effects) = self.blocks.get("lmfx lfx2 lfxs") else { return self.blocks.get("lrFX").is_some() };
        let has = |flag: &[u8]| effects.windows(flag.len()).any(|window| window == flag);
        has(b"enabbool\x01") && !has(b"masterFXSwitchbool\x00")
    }
}
