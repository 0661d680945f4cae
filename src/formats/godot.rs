//! Godot's `SpriteFrames` resource, with an `AtlasTexture` for each frame. Each frame is also an animation of one picture, so
//! that a game finds it by name.
//!
//! The file has the syntax of Godot 3, which Godot 4 reads too. Only frames with their own durations need Godot 4.

use std::fmt::Write;

use foldhash::HashMap;

use super::animation::Animation;
use super::atlas::fields::{rounded, spelt};
use super::atlas::names::{check_animations, check_printable};
use super::atlas::regions::{PageHint, Regions, broken, quad};
use super::atlas::signature::{SIGNATURE, is_signed};
use super::atlas::{Atlas, AtlasFormat, Capabilities, Loader};
use super::json::quote;
use crate::texture::{FrameGeometry, Shape};
use crate::{Diagnostic, Result};

const FORMAT: &str = "a Godot resource";
const HEADER: &str = "[gd_resource type=\"SpriteFrames\"";
/// What stands before the path of each page, which is a string as in JSON.
pub(crate) const PAGE_START: &str = "[ext_resource path=\"";
/// Godot has no repeat count, so an animation lists its frames once for each time that it plays.
const MOST_LISTED_FRAMES: usize = 100_000;

/// The format `godot`.
pub(super) struct SpriteFrames;

impl AtlasFormat for SpriteFrames {
    fn extension(&self) -> &str {
        "tres"
    }

    fn write(&self, atlas: &Atlas) -> Result<String> {
        check_animations(FORMAT, atlas)?;
        let frames = || atlas.pages.iter().zip(1..).flat_map(|(page, id)| page.frames.iter().map(move |one| (one, id)));
        let steps = atlas.pages.len() + frames().count() + 1;
        let mut text = format!("{HEADER} load_steps={steps} format=2]\n; {SIGNATURE}\n\n");
        for (page, id) in atlas.pages.iter().zip(1..) {
            check_printable(FORMAT, &page.file)?;
            writeln!(text, "{PAGE_START}{} type=\"Texture\" id={id}]", &quote(&page.file)[1..])?;
        }
        let (mut ids, mut stills) = (HashMap::default(), Vec::new());
        for ((frame, page), id) in frames().zip(1..) {
            frame.check_rectangle(FORMAT)?;
            let Shape { source, kept } = frame.shape;
            writeln!(text, "\n[sub_resource type=\"AtlasTexture\" id={id}]\nresource_name = {}", quote(&frame.name))?;
            writeln!(text, "atlas = ExtResource( {page} )")?;
            writeln!(text, "region = Rect2( {}, {}, {}, {} )", frame.x, frame.y, kept.w, kept.h)?;
            if frame.shape.is_trimmed() {
                writeln!(
                    text,
                    "margin = Rect2( {}, {}, {}, {} )",
                    kept.x,
                    kept.y,
                    source.w - kept.w,
                    source.h - kept.h
                )?;
            }
            ids.insert(frame.name.as_str(), id);
            stills.push(Animation { repeat: 0, ..Animation::new(&frame.name, vec![frame.name.clone()]) });
        }
        let all = atlas.pages.iter().flat_map(|page| &page.animations).chain(&stills);
        let all = all.map(|one| animation(one, &ids)).collect::<Result<Vec<_>>>()?;
        writeln!(text, "\n[resource]\nanimations = [\n{}\n]", all.join(",\n"))?;
        Ok(text)
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { several_pages: true, animations: true, frame_rates: true, ..Default::default() }
    }

    fn check_name(&self, frame: &str) -> Result<()> {
        check_printable(FORMAT, frame)
    }

    fn loader(&self) -> Loader {
        Loader {
            description: "Godot's `SpriteFrames` resource: one descriptor for all pages.",
            engine: "Godot",
            animates_by_default: true,
            ..Loader::PLAIN
        }
    }
}

/// `ids` has the number of each frame's texture.
fn animation(animation: &Animation, ids: &HashMap<&str, usize>) -> Result<String> {
    let Animation { name, frames, frame_rate, repeat, durations } = animation;
    check_printable(FORMAT, name)?;
    let plays = usize::try_from(*repeat).map_or(1, |again| again + 1);
    if plays.saturating_mul(frames.len()) > MOST_LISTED_FRAMES {
        let cause = format!("with its `repeat`, the animation `{name}` would list over {MOST_LISTED_FRAMES} frames");
        return Err(Diagnostic::error(cause).help("lower `repeat`, or set it to -1 for ever"));
    }
    let is_even = durations.iter().all(|duration| *duration == durations[0]);
    let entry = |(index, frame): (usize, &String)| {
        let missing = || Diagnostic::error(format!("the animation `{name}` has `{frame}`, which is no frame"));
        let texture = format!("SubResource( {} )", ids.get(frame.as_str()).ok_or_else(missing)?);
        Ok(match durations.get(index).filter(|_| !is_even) {
            // Godot counts a duration in frames of the animation's speed.
            Some(&time) => {
                let duration = rounded(f64::from(time) * frame_rate / 1000.0);
                format!("{{ \"duration\": {duration:?}, \"texture\": {texture} }}")
            }
            None => texture,
        })
    };
    let once = frames.iter().enumerate().map(entry).collect::<Result<Vec<_>>>()?.join(", ");
    let (name, speed, loops, frames) = (quote(name), rounded(*frame_rate), *repeat < 0, vec![once; plays].join(", "));
    Ok(format!("{{ \"name\": {name}, \"speed\": {speed:?}, \"loop\": {loops}, \"frames\": [ {frames} ] }}"))
}

pub(super) fn is_atlas(text: &[u8]) -> bool {
    text.starts_with(HEADER.as_bytes()) && is_signed(text)
}

/// The string at the start of this text, which may go on after it.
fn leading_string(text: &str) -> Option<String> {
    serde_json::Deserializer::from_str(text).into_iter().next()?.ok()
}

/// Reads a resource that Aigrette wrote.
pub(super) fn regions(text: &str) -> Regions {
    let mut all = Regions::default();
    for line in text.lines().filter(|line| line.starts_with(PAGE_START)) {
        all.pages.push(PageHint { file: leading_string(&line[PAGE_START.len() - 1..]), ..PageHint::default() });
    }
    for section in text.split("\n[sub_resource ").skip(1) {
        let name = field(section, "resource_name").and_then(leading_string).unwrap_or_default();
        let page = numbers(section, "atlas").and_then(|[id]| (id as usize).checked_sub(1));
        let [left, top, wider, taller] = numbers(section, "margin").unwrap_or_default();
        match page.filter(|&page| page < all.pages.len()).zip(numbers(section, "region")) {
            Some((page, [x, y, w, h])) => {
                let triangles = quad([left, top], [w, h], [x, y], 0).into();
                all.push(name, page, Ok(FrameGeometry { size: [w + wider, h + taller], triangles }))
            }
            None => all.push(name, 0, Err(broken("its texture needs an `atlas` and a `region`"))),
        };
    }
    all
}

fn field<'a>(section: &'a str, key: &str) -> Option<&'a str> {
    section.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(" = "))
}

/// The numbers in a field such as `region = Rect2( 1, 1, 8, 8 )`.
fn numbers<const N: usize>(section: &str, key: &str) -> Option<[f64; N]> {
    spelt(field(section, key)?.split(['(', ')']).nth(1)?)?.try_into().ok()
}
