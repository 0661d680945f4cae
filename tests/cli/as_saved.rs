//! Files as people save them give the same release as clean ones.

use serde_json::json;

use crate::project::{Project, RES, picture, png};

const CONFIG: &str = "[[publish.commands]]\nuse = \"atlas\"\n[[publish.commands]]\nuse = \"groups\"\n[[publish.commands]]\nuse = \"version\"\n";
const MANIFEST: &str = r#"{"groups": [{"name": "g", "keys": "ui.a,song"}],
"resources": [{"name": "ui.a", "type": "image", "url": "é (1)/鹭 [a].PNG"},
{"name": "song", "type": "sound", "url": "é (1)/song.mp3"},
{"name": "face", "type": "ttf", "url": "é (1)/face.ttf"}]}"#;

fn game(manifest: impl AsRef<[u8]>) -> Project {
    let project = Project::empty().file("aigrette.toml", CONFIG).game().file(RES, manifest);
    project
        .png("resource/é (1)/鹭 [a].PNG", &picture(9, 9, 1, 1))
        .file("resource/é (1)/song.mp3", "1")
        .file("resource/é (1)/face.ttf", "2")
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn the_release_has_the_same_bytes() {
    let clean = game(MANIFEST).publish();
    assert_eq!((clean.listed().len(), clean.problems().as_str()), (3, ""));
    let with = |old, new| MANIFEST.replace(old, new).into_bytes();
    let cases = [
        (format!("\u{FEFF}{MANIFEST}").into_bytes(), ""),
        (utf16(MANIFEST), ""),
        (with("\n", "\r\n"), ""),
        (with("],\n", ",],// groups\n"), "1:47: the manifest has comments or trailing commas"),
        (with("ui.a,song", ",ui.a,,song,"), ""),
        (with("ui.a,song", " ui.a , song"), "1:13: the group `g` has spaces around keys"),
        (with(")/", ")\\\\"), ""),
        (with("face.ttf", "Face.TTF"), "4:41: `é (1)/Face.TTF` differs in letter case"),
        (with("song.mp3", "SONG.mp3"), "differs in letter case"),
        (with("é", "e\u{301}"), "differs in Unicode normal form"),
        (with("é (1)/鹭 [a].PNG", "./%C3%A9%20(1)/%E9%B9%AD%20%5Ba%5D.PNG?v=3"), ""),
    ];
    for (bytes, warning) in cases {
        let run = game(&bytes).publish().says(warning);
        assert!(run.files == clean.files, "{}", run.text(RES));
        assert_eq!(run.problems().is_empty(), warning.is_empty(), "{}", run.problems());
    }
    for config in [utf16(CONFIG), format!("\u{FEFF}# 鹭\n{CONFIG}").replace('\n', "\r\n").into_bytes()] {
        assert!(game(MANIFEST).file("aigrette.toml", config).publish().files == clean.files);
    }
}

#[test]
fn a_url_is_fixed_in_any_chain_and_a_string_gets_a_warning() {
    let project =
        game(MANIFEST.replace("song.mp3", "Song.mp3")).file("js/more.js", "\nload('resource/É (1)/face.ttf')");
    project
        .run(&["build"])
        .exits(0)
        .says("js/more.js:2:7: `resource/É (1)/face.ttf` differs")
        .says("it cannot be rewritten");
    assert_eq!(std::fs::read_to_string(project.path("dist/build").join(RES)).unwrap(), MANIFEST);
}

#[test]
fn a_name_that_macos_decomposed_is_found() {
    let project = Project::with(&["version"])
        .file("resource/e\u{301}.txt", "1")
        .entry(json!({"name": "a", "type": "text", "url": "é.txt"}));
    assert_eq!(project.publish().says("Unicode normal form").resources()[0]["url"], "e\u{301}.c4ca4238.txt");
}

#[cfg(unix)]
#[test]
fn a_linked_folder_is_like_any_other_and_a_loop_is_an_error() {
    let (project, elsewhere) = (game(MANIFEST), Project::empty());
    let clean = project.publish();
    std::fs::rename(project.path("resource/é (1)"), elsewhere.path("art")).unwrap();
    std::os::unix::fs::symlink(elsewhere.path("art"), project.path("resource/é (1)")).unwrap();
    project.run(&["publish"]).exits(1).says("add \"resource/é (1)\" to `input`");
    let config = std::fs::read_to_string(project.path("aigrette.toml")).unwrap();
    project.write("aigrette.toml", format!("input = ['**', 'resource/é (1)']\n{config}"));
    assert!(project.publish().files == clean.files);
    std::os::unix::fs::symlink(project.path("resource"), elsewhere.path("art/loop")).unwrap();
    project.run(&["publish"]).exits(1).says("loop: this symbolic link leads to a folder that holds it");
}

#[test]
fn text_in_gbk_is_never_corrupted_and_what_it_may_name_stays() {
    let (egret, project) =
        (b"\xF0\xD8", || Project::with(&["atlas", "version"]).image("ui.a", "鹭.png").image("ui.b", "b.png"));
    let font = [b"info face=\"", &egret[..], b"\"\ncommon\npage id=0 file=\"b.png\"\n"].concat();
    let run = project().resource("f", "font", "f.fnt", &font).publish();
    assert_eq!(
        run.files[run.path("resource/f.fnt")],
        [&font[..font.len() - 7], run.name("resource/b.png").as_bytes(), b"\"\n"].concat()
    );

    let page = [b"<img src='resource/", &egret[..], b".png'><img src='resource/b.png?", egret, b"'>"].concat();
    let run = project().file("index.html", &page).publish().says("is not UTF-8; it may be in an encoding such as GBK");
    assert!(run.files["index.html"] == page && !run.is_hashed("resource/鹭.png") && !run.is_hashed("resource/b.png"));

    let script = [b"load('resource/", &egret[..], b".png')"].concat();
    assert!(!project().file("a.js", script).publish().is_hashed("resource/鹭.png"));

    let page = [&egret[..], b"<img src='resource/&#40557;.png'>"].concat();
    let run = project().file("index.html", page).publish();
    assert!(
        run.files["index.html"].starts_with(b"\xF0\xD8<img src='resource/%E9%B9%AD.")
            && run.is_hashed("resource/鹭.png")
    );
}

#[test]
fn a_byte_that_looks_like_a_backslash_hides_no_path() {
    let project = || Project::with(&["atlas", "version"]).image("ui.a", "图.png").image("ui.b", "b.png");
    assert!(!project().file("a.js", b"say('\xD5\x5C');load('resource/b.png')").publish().is_hashed("resource/b.png"));
}

#[test]
fn a_git_lfs_pointer_is_reported_though_no_command_reads_it() {
    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 12345\n", "0".repeat(64));
    let project = Project::with(&[]).file("resource/sky.bin", &pointer);
    project.run(&["publish"]).exits(1).says("error: resource/sky.bin: this is a Git LFS pointer");
    let run = project.resource("sky", "image", "sky.jpg", &pointer).run(&["publish"]).exits(1);
    run.says("error: resource/sky.jpg: this is a Git LFS pointer").says("git lfs pull");
}

#[test]
fn a_frame_has_the_colours_that_a_browser_shows_unless_color_is_stored() {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 1, 1);
    encoder.set_source_gamma(png::ScaledFloat::new(1.0));
    encoder.write_header().unwrap().write_image_data(&[128]).unwrap();
    for (option, grey) in [("", 188), ("color = 'stored'", 128), ("color = 'srgb'", 188)] {
        let project = Project::with(&[&format!("atlas\n{option}")]).resource("ui.a", "image", "a.png", &bytes);
        let run = project.resource("ui.b", "image", "b.png", png(&picture(4, 4, 0, 1))).publish();
        assert_eq!(run.frames()["ui.a"].rgba(), [grey, grey, grey, 255]);
        assert_eq!(run.problems(), "");
    }
    let project = Project::empty().file("art/a.png", &bytes);
    project.run(&["pack", "art", "--out", "a.pct", "--strict"]).exits(0);
    let page = aigrette::texture::Image::decode(&std::fs::read(project.path("a.png")).unwrap()).unwrap();
    assert_eq!(page.rgba()[..4], [188, 188, 188, 255]);
}
