//! `unpack` on other tools' descriptors. Each page is drawn as letters, so that a wrong turn or offset can be read.

use std::collections::BTreeMap;

use aigrette::texture::Image;
use serde_json::{Value, json};

use crate::art::{painted, pictures_in, pixel};
use crate::project::Project;

/// Rows end at `/`, and a dot is transparent.
pub fn drawn(text: &str) -> Image {
    let rows: Vec<&[u8]> = text.split('/').map(str::as_bytes).collect();
    let letter = |x: i32, y: i32| Some(rows[y as usize][x as usize]).filter(|&letter| letter != b'.');
    painted(rows[0].len() as u32, rows.len() as u32, |x, y| letter(x, y).map_or([0; 4], |letter| [letter, 0, 0, 255]))
}

/// Each restored file as `name=letters`.
pub fn restored(project: &Project) -> Vec<String> {
    let spelt = |image: &Image| {
        let letter =
            |x: u32, y: u32| Some(pixel(image, x as i32, y as i32)).filter(|p| p[3] > 0).map_or('.', |p| p[0] as char);
        Vec::from_iter((0..image.size().h).map(|y| String::from_iter((0..image.size().w).map(|x| letter(x, y)))))
            .join("/")
    };
    pictures_in(project, "back").iter().map(|(name, image)| format!("{name}={}", spelt(image))).collect()
}

/// `abc/def` upright, a quarter turn clockwise, anticlockwise, and upside down.
const PAGE: &str = "abcdacffed/defebbecba/...fcad...";

/// The descriptor's name tells nothing of its format.
#[track_caller]
fn unpacked(descriptor: impl AsRef<[u8]>) -> Vec<String> {
    let project = Project::empty().png("page.png", &drawn(PAGE)).file("page.data", descriptor);
    project.run(&["unpack", "page.data", "--out", "back", "--strict"]).exits(0);
    restored(&project)
}

#[test]
fn json_in_its_three_shapes() {
    let frames = BTreeMap::from([
        (
            "mesh",
            json!({ "frame": {"x": 0, "y": 0, "w": 3, "h": 2}, "trimmed": false, "sourceSize": {"w": 4, "h": 2},
            "vertices": [[1, 0], [4, 0], [1, 2]], "verticesUV": [[0, 0], [3, 0], [0, 2]], "triangles": [[0, 1, 2]] }),
        ),
        ("plain.png", json!({ "frame": {"x": 0, "y": 0, "w": 3, "h": 2} })),
        (
            "turned.jpg",
            json!({ "frame": {"x": 3, "y": 0, "w": 3, "h": 2}, "rotated": true, "trimmed": true,
            "spriteSourceSize": {"x": 1, "y": 0, "w": 3, "h": 2}, "sourceSize": {"w": 4, "h": 3} }),
        ),
    ]);
    let mut list = Vec::from_iter(frames.values().cloned());
    list.iter_mut().zip(frames.keys()).for_each(|(frame, name)| frame["filename"] = json!(name));
    for descriptor in [
        json!({ "frames": frames, "meta": { "image": "page.png?v=1" } }),
        json!({ "frames": list }),
        json!({ "textures": [{ "image": "page.png", "frames": list }] }),
    ] {
        let wanted = ["mesh.png=.ab./.d..", "plain.png=abc/def", "turned.jpg.png=.abc/.def/...."];
        assert_eq!(unpacked(format!("\u{feff}{descriptor}")), wanted);
    }
}

#[test]
fn egret_sheets_may_leave_out_their_trim() {
    let sheet = r#"{"file": "page.png", "frames": {"a_png": {"x": 0, "y": 0, "w": 3, "h": 2, "offX": 1}}}"#;
    assert_eq!(unpacked(sheet), ["a_png.png=.abc/.def"]);
}

fn plist(frames: &[(&str, &str)]) -> String {
    let field = |field: &str| match field.split_once('=').unwrap() {
        (key, "true") => format!("<key>{key}</key><true/>"),
        (key @ "aliases", name) => format!("<key>{key}</key><array><string>{name}</string></array>"),
        (key, value) if value.parse::<f64>().is_ok() => format!("<key>{key}</key><real>{value}</real>"),
        (key, value) => format!("<key>{key}</key><string>{value}</string>"),
    };
    let frame = |(name, fields): &(&str, &str)| {
        format!("<key>{name}</key><dict>{}</dict>", String::from_iter(fields.split("; ").map(field)))
    };
    let frames = String::from_iter(frames.iter().map(frame));
    format!("<?xml version=\"1.0\"?><plist version=\"1.0\"><dict><key>frames</key><dict>{frames}</dict></dict></plist>")
}

#[test]
fn cocos_offsets_go_from_centre_to_centre_and_up() {
    let text = plist(&[
        ("0", "x=0; y=0; width=3; height=2; offsetX=-0.5; offsetY=0.5; originalWidth=4; originalHeight=3"),
        ("2", "frame={{3,0},{3,2}}; offset={0,0}; rotated=true; sourceSize={4,2}; sourceColorRect={{1,0},{3,2}}"),
        (
            "3",
            "textureRect={{3,0},{2,3}}; spriteSize={3,2}; spriteOffset={0.5,-0.5}; spriteSourceSize={4,3}; textureRotated=true; aliases=a&amp;b",
        ),
        (
            "m",
            "textureRect={{0,0},{3,2}}; spriteOffset={0,0}; spriteSourceSize={3,2}; vertices=0 0 3 0 0 2; \
               verticesUV=0 0 3 0 0 2; triangles=0 1 2",
        ),
    ]);
    let wanted =
        ["0.png=abc./def./....", "2.png=.abc/.def", "3.png=..../.abc/.def", "a&b.png=..../.abc/.def", "m.png=ab./d.."];
    assert_eq!(unpacked(&text), wanted);
    let mut binary = Vec::new();
    plist::Value::from_reader_xml(text.as_bytes()).unwrap().to_writer_binary(&mut binary).unwrap();
    assert_eq!(unpacked(binary), wanted);
}

#[test]
fn spine_turns_anticlockwise_and_counts_its_offset_from_the_bottom() {
    let old = "\r\npage.png\r\nsize: 10,3\r\nfilter: Linear,Linear\r\nrun\r\n  rotate: true\r\n  xy: 5, 0\r\n  size: 3, 2\r\n  \
               orig: 4, 3\r\n  offset: 1, 0\r\n  index: 7\r\nstill\r\n  rotate: false\r\n  xy: 0, 0\r\n  size: 3, 2\r\n  index: -1\r\n";
    assert_eq!(unpacked(old), ["run_7.png=..../.abc/.def", "still.png=abc/def"]);
    let new = "page.png\nsize:10,3\nhalf\nbounds:7,0,3,2\nrotate:180\n\npage.png\nx/three\nbounds:3,0,3,2\noffsets:0,1,3,3\nrotate:270\n";
    assert_eq!(unpacked(new), ["half.png=abc/def", "x/three.png=abc/def/..."]);
}

#[test]
fn a_tpsheet_has_borders_by_its_version() {
    let head = ":texture=page.png\n:size=10x3\n\n";
    let wanted = ["a;%23.png=abc/def", "m.png=ab./d.."];
    let mesh = "3;0;2;3;2;0;0; 1;0;1;2";
    let new = format!(":format=40300\n{head}a%3B%2523;0;1;3;2; 0.5;0.5; 1;1;0;0\nm;0;1;3;2; 0;0; 0;0;0;0; {mesh}\n");
    assert_eq!(unpacked(new), wanted);
    assert_eq!(unpacked(format!(":format=40000\n{head}a%3B%2523;0;1;3;2; 0.5;0.5\nm;0;1;3;2; 0;0; {mesh}\n")), wanted);
    assert_eq!(unpacked("# Sprite sheet: page.png (10 x 3)\nold;0;1;3;2;0.5;0.5\n"), ["old.png=abc/def"]);
}

#[test]
fn premultiplied_pages_are_divided() {
    let project = Project::empty().png("p.png", &painted(1, 1, |_, _| [64, 10, 0, 128]));
    let project = project.file("a.atlas", "p.png\npma: true\nglow\nbounds: 0,0,1,1\n");
    project.run(&["unpack", "a.atlas", "--out", "back"]).exits(0);
    assert_eq!(pictures_in(&project, "back")["glow.png"].rgba(), [128, 20, 0, 128]);
}

/// Cells of 4 with a padding of 1, three to a row of which the last is cut short.
const CELLS: &str = "########.../#ef##ij#.../#gh##kl#.../########.../###########/#..##ab##mn/#..##cd##op/###########";

fn utage(entries: Value, ids: &[i64]) -> String {
    let textures = Vec::from_iter(ids.iter().map(|id| json!({ "m_FileID": 0, "m_PathID": id })));
    json!({ "cellSize": 4, "padding": 1, "atlasTextures": textures, "textureDataList": entries }).to_string()
}

#[test]
fn utage_counts_cells_from_the_bottom_left() {
    let entries = json!([
        { "name": "cut", "atlasName": "cells", "width": 3, "height": 3, "cellIndexList": [1, 2, 3, 0] },
        { "name": "full", "atlasName": "cells", "width": 4, "height": 2, "cellIndexList": [4, -1], "transparentIndex": -1 },
        { "name": "other", "atlasName": "more", "width": 2, "height": 2, "cellIndexList": [0], "transparentIndex": -1 },
    ]);
    let wanted = ["cut.png=gh./abm/cdo", "full.png=ij../kl..", "other.png=wx/yz"];
    let more = drawn("####/#wx#/#yz#/####");
    let project = Project::empty()
        .file("d.json", utage(entries.clone(), &[5, 6]))
        .png("cells.png", &drawn(CELLS))
        .png("more.png", &more);
    project.run(&["unpack", "d.json", "--out", "back"]).exits(0);
    assert_eq!(restored(&project), wanted);

    // The descriptor alone leads to the pages of its export, of which a namesake is not one.
    let project = Project::empty().file("MonoBehaviour/d @1.json", utage(entries, &[6, -9_007_199_254_740_993]));
    let project =
        project.png("Texture2D/cells @-9007199254740993.png", &drawn(CELLS)).png("Texture2D/cells @7.png", &more);
    let project = project.png("TextAsset/more @6.bytes", &more);
    project.run(&["unpack", "MonoBehaviour/d @1.json", "--out", "back"]).exits(0);
    assert_eq!(restored(&project), wanted);
}

/// A quad in units of a quarter, and the pixels of `PAGE` at its bottom left, bottom right, top left and top right.
fn tk2d_sprite(name: &str, quads: &[([f64; 4], [[f64; 2]; 4])]) -> Value {
    let (mut positions, mut uvs, mut indices) = (Vec::new(), Vec::new(), Vec::new());
    for ([x, y, w, h], texels) in quads {
        indices.extend([0, 3, 1, 2, 3, 0].map(|index| positions.len() + index));
        positions.extend(
            [[*x, *y], [x + w, *y], [*x, y + h], [x + w, y + h]]
                .map(|[x, y]| json!({ "x": x / 4.0, "y": y / 4.0, "z": 0 })),
        );
        let inset = |at: f64, axis: usize| at + 0.001 * (texels[0][axis].midpoint(texels[3][axis]) - at).signum();
        uvs.extend(texels.map(|[u, v]| json!({ "x": inset(u, 0) / 10.0, "y": 1.0 - inset(v, 1) / 3.0 })));
    }
    json!({ "name": name, "positions": positions, "uvs": uvs, "indices": indices, "materialId": 1, "material": { "m_PathID": 8 }, "texelSize": { "x": 9, "y": 9 } })
}

#[test]
fn tk2d_goes_by_its_uvs() {
    let upright = [[0.0, 2.0], [3.0, 2.0], [0.0, 0.0], [3.0, 0.0]];
    let turned = [[3.0, 0.0], [3.0, 3.0], [5.0, 0.0], [5.0, 3.0]];
    let mut pieces = tk2d_sprite(
        "pieces",
        &[([-1.5, 0.5, 3.0, 2.0], turned), ([1.5, -0.5, 1.0, 2.0], [[1.0, 0.0], [0.0, 0.0], [1.0, 2.0], [0.0, 2.0]])],
    );
    pieces["untrimmedBoundsData"] = json!([{ "x": 0, "y": 0.25 }, { "x": 1.25, "y": 0.75 }]);
    let sprites = json!([tk2d_sprite("plain", &[([0.0, 0.0, 3.0, 2.0], upright)]), { "name": "" }, pieces]);
    let [wrong, right] = [3, -4].map(|id| json!({ "m_FileID": 0, "m_PathID": id }));
    for mut collection in [
        json!({ "textures": [right, wrong], "allowMultipleAtlases": 0 }),
        json!({ "textures": [wrong, right], "allowMultipleAtlases": 1 }),
        json!({ "textures": [right, wrong], "allowMultipleAtlases": 1, "materialIdsValid": 0, "materials": [{ "m_PathID": 8 }] }),
        json!({ "textures": [], "pngTextures": [right, wrong], "materialPngTextureId": [1, 0], "allowMultipleAtlases": true }),
    ] {
        collection["spriteDefinitions"] = sprites.clone();
        let project = Project::empty().file("one/MonoBehaviour/c.json", collection.to_string());
        let project =
            project.png("one/TextAsset/atlas0 @-4.txt", &drawn(PAGE)).png("one/Texture2D/atlas0 @3.png", &drawn(CELLS));
        // Another asset file has the same PathID.
        let project = project.png("two/Texture2D/atlas0 @-4.png", &drawn(CELLS));
        let run = project.run(&["unpack", "one", "two", "--out", "back"]).exits(0);
        run.says("no descriptor uses 2 pages: one/Texture2D/atlas0 @3.png, two/Texture2D/atlas0 @-4.png");
        assert_eq!(restored(&project), ["pieces.png=.abc./.defd/....a", "plain.png=abc/def"]);
    }
}
