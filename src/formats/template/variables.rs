//! The variables that a template gets. Users' templates depend on their names, so those must not change.

use serde_json::{Value, json};

use crate::formats::animation::Animation;
use crate::formats::json::number;
use crate::formats::{Atlas, Frame, Page};
use crate::texture::{Rect, Shape};

pub(super) fn of(atlas: &Atlas) -> Value {
    let pages: Vec<Value> = atlas.pages.iter().enumerate().map(page).collect();
    let of_all_pages = |key: &str| Vec::from_iter(pages.iter().filter_map(|page| page[key].as_array()).flatten());
    json!({
        "name": atlas.name,
        "pages": pages,
        "page": pages.first(),
        "frames": of_all_pages("frames"),
        "animations": of_all_pages("animations"),
    })
}

fn page((index, page): (usize, &Page)) -> Value {
    json!({
        "index": index,
        "file": page.file,
        "normal_map": page.normal_map,
        "width": page.size.w,
        "height": page.size.h,
        "scale": number(page.scale),
        "premultiplied": page.is_premultiplied,
        "frames": Vec::from_iter(page.frames.iter().map(frame)),
        "animations": Vec::from_iter(page.animations.iter().map(animation)),
    })
}

fn frame(frame: &Frame) -> Value {
    let (Rect { x, y, w, h }, Shape { source, kept }) = (frame.rect(), frame.shape);
    let sides =
        |[left, top, right, bottom]: [u32; 4]| json!({ "left": left, "top": top, "right": right, "bottom": bottom });
    let mesh = frame.mesh.as_ref();
    json!({
        "name": frame.name,
        "page": frame.page,
        "x": x,
        "y": y,
        "width": w,
        "height": h,
        "rotated": frame.rotated,
        "trimmed": frame.shape.is_trimmed(),
        "source_width": source.w,
        "source_height": source.h,
        "trim": sides(kept.margins_in(source)),
        "pivot": frame.pivot.map(|pivot| json!({ "x": number(pivot.x), "y": number(pivot.y) })),
        "borders": frame.nine_slice.map(|centre| sides(centre.margins_in(source))),
        "duration": frame.duration,
        "mesh": mesh.map(|mesh| json!({ "vertices": mesh.vertices, "uvs": mesh.uvs, "triangles": mesh.triangles })),
    })
}

fn animation(Animation { name, frames, frame_rate, repeat, durations }: &Animation) -> Value {
    json!({ "name": name, "frames": frames, "frame_rate": number(*frame_rate), "repeat": repeat, "durations": durations })
}
