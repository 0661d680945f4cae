//! `rename`, `remove`, `zip`, `minify-json`, `replace` and `compress`.

use std::io::{Cursor, Read};

use serde_json::json;

use crate::project::{Project, RES, picture};

#[test]
fn rename_fills_its_pattern_from_the_wildcards_and_the_path() {
    let cases = [
        ("a/**/*.wav", "b/{1}/{2}.snd", "a/x/y/z.wav", "b/x/y/z.snd"),
        ("a/**/*.wav", "b/{1}/{2}.snd", "a/z.wav", "b/z.snd"),
        ("**/*_*.{png,jpg}", "{1}/{3}/{2}.{ext}", "run_fast_1.jpg", "1/run_fast.jpg"),
        ("a/**", "b/{1}", "a/x/鹭.txt", "b/x/鹭.txt"),
        ("**", "flat/", "a/b/c.txt", "flat/c.txt"),
        ("[*]?-*", "{1}.{ext}", "*x-name", "name"),
        ("**/*.txt", "{profile}/{set:v=1}/{dir}/{stem}", "{name}/a.txt", "publish/1/{name}/a"),
    ];
    for (from, to, old, new) in cases.into_iter().filter(|case| cfg!(unix) || !case.2.contains('*')) {
        let run = Project::with(&[&format!("rename\nfrom = '{from}'\nto = '{to}'")]).file(old, "").publish();
        assert_eq!(run.paths(), [new], "{from}");
    }
}

#[test]
fn references_follow_a_rename_and_a_pinned_file_stops_it() {
    let project =
        Project::with(&["rename\nfrom = 'resource/Art/*'\nto = 'resource/img/{1}'\nlowercase = true", "version"]);
    let project = project.game().image("hero", "Art/Hero.PNG").file("page.html", "<img src='resource/Art/Hero.PNG'>");
    let run = project.run(&["publish", "--strict"]).exits(0);
    assert_eq!(run.resources()[0]["url"], format!("img/{}", run.name("resource/img/hero.png")));
    assert!(run.text("page.html").contains(run.path("resource/img/hero.png")));
    let project = project.file("js/other.js", "load('resource/Art/Hero.PNG')");
    project.run(&["publish"]).exits(1).says("cannot rename it to resource/img/hero.png: js/other.js has");
    project
        .copy()
        .chain(&["rename\nfrom = '*.png'\nto = '{2}'"])
        .run(&["publish"])
        .exits(2)
        .says("choose from `{1}`, `{path}`");
    project.copy().chain(&["rename\nfrom = '*.png'\nto = '{1}'"]).publish().says("no file matches `*.png`");
    let clashing = Project::with(&["rename\nfrom = '*/*'\nto = '{2}'"]).file("a/x", "").file("b/x", "");
    clashing.run(&["publish"]).exits(1).says("2 files would all be x");
    clashing.file("b/y", "").run(&["publish"]).exits(1).says("two files claim this path: a/x and b/x");
}

#[test]
fn remove_takes_files_out_of_manifests_and_packs_but_not_from_under_the_game() {
    let pack = json!({"all": {"files": [{"type": "image", "key": "g", "url": "resource/debug/grid.png"},
        {"type": "image", "key": "a", "url": "resource/a.png"}]}});
    let project = Project::with(&["remove\ninclude = ['resource/debug']"]).game().file("pack.json", pack.to_string());
    let project = project.image("a", "a.png").image("grid", "debug/grid.png").group("all", "grid,a");
    let run = project.run(&["publish", "--strict"]).exits(0).says("1 file removed");
    assert_eq!((run.listed(), &run.json(RES)["groups"][0]["keys"]), (vec!["a:image".to_owned()], &json!("a")));
    assert_eq!(run.json("pack.json")["all"]["files"], json!([pack["all"]["files"][1]]));
    assert!(!run.paths().contains(&"resource/debug/grid.png"));
    let project = project.file("js/debug.js", "RES.getRes('grid')");
    project.run(&["publish"]).exits(1).says("error[remove]: js/debug.js: the resource `grid` is gone");
    let project = project.chain(&["remove\ninclude = ['debg']"]);
    project.run(&["publish", "--strict"]).exits(1).says("there is no file to remove");
    project.chain(&["remove"]).run(&["publish"]).exits(1).says("would remove every file");
}

#[test]
fn a_sound_that_loses_one_format_keeps_the_other() {
    for (gone, left) in [("ogg", "wav"), ("wav", "ogg")] {
        let remove = format!("remove\ninclude = ['**/*.{gone}']");
        let sounds = |chain: &[&str]| Project::with(chain).file("assets/a b.ogg", "o").file("assets/a b.wav", "w");
        let (before, after) = (["scan", &remove, "phaser-pack"], ["scan", "phaser-pack", &remove]);
        for chain in [before, after] {
            let pack = sounds(&chain).run(&["publish", "--strict"]).exits(0).json("assets/pack.json");
            let url = pack["ungrouped"]["files"][0]["url"].to_string().replace("%20", " ");
            assert_eq!(url.trim_matches(['[', ']', '"']), format!("assets/a b.{left}"));
        }
    }
}

#[test]
fn scan_names_a_file_as_the_project_has_it() {
    let moved = "rename\nfrom = 'resource/sfx/*.wav'\nto = 'resource/audio/{1}.ogg'";
    let project = Project::with(&[moved, "scan"]).file("resource/sfx/hit.wav", "");
    let manifest = project.publish().json(RES);
    assert_eq!(manifest["resources"], json!([{"name": "sfx.hit", "type": "sound", "url": "audio/hit.ogg"}]));
    assert_eq!(manifest["groups"][0]["name"], "sfx");

    let brought_in = ["rename\nfrom = 'art/**'\nto = 'assets/{1}'\nlowercase = true", "scan", "atlas"];
    let run = Project::with(&brought_in).png("art/Hero/a.png", &picture(5, 5, 0, 1)).publish();
    assert_eq!(run.json("assets/assets.res.json")["resources"][0]["name"], "hero");
}

#[test]
fn a_script_stays_beside_the_paths_that_it_computes() {
    let project = Project::with(&["rename\nfrom = 'js/main.js'\nto = 'main.js'"]).file("js/lang/en.js", "");
    let run = project.file("js/main.js", "import(`./lang/${language}.js`)").run(&["publish"]);
    run.exits(1).says("it finds js/lang/en.js from its own folder");
}

fn unzipped(bytes: &[u8]) -> Vec<(String, Vec<u8>)> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let entry = |index| {
        let (mut file, mut bytes) = (archive.by_index(index).unwrap(), Vec::new());
        file.read_to_end(&mut bytes).unwrap();
        (String::from_utf8(file.name_raw().to_vec()).unwrap(), bytes)
    };
    (0..zip::ZipArchive::new(Cursor::new(bytes)).unwrap().len()).map(entry).collect()
}

#[test]
fn a_zip_has_the_release_and_nothing_of_the_machine() {
    let project = Project::sample()
        .chain(&["atlas", "version", "zip\nfile = 'game-{set:v=dev}.zip'"])
        .file("鹭.txt", "a".repeat(999));
    let mut files = project.publish().files;
    let archive = files.remove("game-dev.zip").unwrap();
    assert_eq!(unzipped(&archive), Vec::from_iter(files));
    assert!(project.copy().clean_output("publish").unwrap()["game-dev.zip"] == archive);

    let run = Project::with(&["zip\nfile = 'a.zip'\nfolder = 'www'", "remove\ninclude = ['www']"])
        .file("www/x/i.txt", "i")
        .file("wwwx", "")
        .publish();
    assert_eq!(run.paths(), ["a.zip", "wwwx"]);
    // Its time is the first that the format has, and its mode 644 on Unix, whatever made it.
    assert_eq!(aigrette::Digest::of(&run.files["a.zip"]).to_string()[..16], *"9f9a8cc05bbf47b0");
    let project = project.chain(&["zip\nfile = 'a.zip'", "version"]);
    project.publish().says("put `version` before");
    project
        .chain(&["zip\nfile = 'a.zip'\nfolder = 'none'"])
        .run(&["publish"])
        .exits(1)
        .says("the archive would be empty");
}

#[test]
fn minify_json_drops_white_space_and_nothing_else() {
    let json = "\u{feff}{ \"b\" : [ 1.50, 1e400, 12345678901234567890123 ],\r\n\t\"a \\\\\" : \" \\\" \\u0041 \", \"b\": null }\n";
    let project =
        Project::with(&["minify-json"]).file("a.json", json).file("b.json", "{ a: 1 }").file("c.txt", "[ 1 ]");
    let run = project.publish().says("warning[minify-json]: b.json: stays as it is");
    assert_eq!(run.text("a.json"), r#"{"b":[1.50,1e400,12345678901234567890123],"a \\":" \" \u0041 ","b":null}"#);
    assert_eq!((run.text("b.json"), run.text("c.txt")), ("{ a: 1 }", "[ 1 ]"));
    let run = Project::sample()
        .chain(&["atlas\nformat = 'egret'", "minify-json", "version"])
        .run(&["publish", "--strict"])
        .exits(0);
    assert!(!run.text(RES).contains([' ', '\n']) && run.frames().len() == 4);
}

#[test]
fn a_misspelt_value_does_not_give_way_to_a_default_in_silence() {
    let project = Project::with(&["replace\nwith = { _V_ = '{set:version=dev} {set:url=a} {set:url2=b}' }"]);
    let project = project.file("a.txt", "_V_");
    for name in ["verison", "VERSION", "verson"] {
        let run = project.run(&["publish", "--strict", "--set", &format!("{name}=1")]).exits(1);
        run.says(&format!("`--set` gives `{name}`, but the chain asks for `version`"));
    }
    let run = project.run(&["publish", "--strict", "--set", "url=c", "--set", "channel=beta"]).exits(0);
    assert_eq!(run.text("a.txt"), "dev c b");
    project.run(&["publish", "--strict", "--set", "version=1", "--set", "versions=2"]).exits(0);
}

#[test]
fn replace_escapes_a_value_for_where_it_stands() {
    let project = Project::with(&["replace\nwith = { _V_ = '<{set:v}>', _V_2 = '_V_', _NONE_ = '{set:w=x}' }"])
        .file("a.js", "'_V_' _V_2")
        .file("a.css", "'_V_'")
        .file("a.txt", "_V_")
        .file("code.tsx", "'_V_'")
        .file("tiles.tsx", "<?xml?>_V_")
        .file("a.level", "[\"_V_\"]")
        .file("b.html", "<script-x>_V_")
        .file("a.bin", "\0_V_")
        .file("a.html", "<!-- <script> --><b title=_V_><SCRIPT id='_V_'>'_V_'</script>_V_");
    let run = project.run(&["publish", "--set", "v=1.0 '<é"]).exits(0).says("no file has `_NONE_`");
    let (script, markup) = (r"<1.0 \u0027\u003c\u00e9>", "<1.0&#32;&#39;&#60;&#233;>");
    assert_eq!(run.text("a.js"), format!("'{script}' _V_"));
    assert_eq!(
        run.text("a.html"),
        format!("<!-- <script> --><b title={markup}><SCRIPT id='{markup}'>'{script}'</script>{markup}")
    );
    assert_eq!(["a.css", "a.txt", "a.bin"].map(|path| run.text(path)), [r"'<1.0 \27 \3c \e9 >'", "<1.0 '<é>", "\0_V_"]);
    assert!(["code.tsx", "a.level"].iter().all(|path| run.text(path).contains(script)));
    assert!(["tiles.tsx", "b.html"].iter().all(|path| run.text(path).ends_with(markup)));
    let run = project.run(&["publish", "--verbose", "--set", "v=2"]).exits(0);
    assert_eq!((run.text("a.txt"), run.redone().len()), ("<2>", 0));
    project.run(&["publish"]).exits(1).says("there is no value called `v`");
    let raw = project.chain(&["replace\nescape = 'none'\nwith = { _V_ = '{set:v}' }"]);
    assert_eq!(raw.run(&["publish", "--set", "v='"]).exits(0).text("a.css"), "'''");
}

#[test]
fn compress_writes_siblings_of_what_shrinks_and_the_deploy_list_has_their_headers() {
    let script = "console.log('again');\n".repeat(200);
    let noise: Vec<u8> = (0..40).flat_map(|seed| *blake3::hash(&[seed]).as_bytes()).collect();
    let project =
        Project::with(&["version", "compress", "deploy-manifest"]).file("index.html", "<script src=a.js></script>");
    let run = project
        .file("a.js", &script)
        .file("noise.bin", noise)
        .file("b.ogg", &script)
        .run(&["publish", "--strict"])
        .exits(0);
    let [gz, br] = [".gz", ".br"].map(|ending| run.path("a.js").to_owned() + ending);
    assert_eq!(run.paths(), [run.path("a.js"), &br, &gz, "b.ogg", "deploy.json", "index.html", "noise.bin"]);
    let (mut unzipped, mut unbrotlied) = (vec![0; script.len()], Vec::new());
    libdeflater::Decompressor::new().gzip_decompress(&run.files[&gz], &mut unzipped).unwrap();
    brotli::BrotliDecompress(&mut &run.files[&br][..], &mut unbrotlied).unwrap();
    assert!(unzipped == script.as_bytes() && unbrotlied == script.as_bytes());
    assert_eq!(run.files[&gz][4..8], [0; 4], "it has no time");
    let list = run.json("deploy.json");
    let item = list["files"].as_array().unwrap().iter().find(|item| item["path"] == br).unwrap();
    assert_eq!((&item["type"], &item["contentEncoding"]), (&json!("text/javascript"), &json!("br")));
    assert!(item["cacheControl"].as_str().unwrap().contains("immutable"));
}

#[test]
fn a_sibling_is_uploaded_with_its_original_and_never_outlasts_it() {
    let chain = ["types", "compress\nformats = ['gzip']", "deploy-manifest"];
    let page = format!("<script src=z.js></script>{}", " ".repeat(500));
    let project = Project::sample().chain(&chain).file("index.html", page).file("z.js", "");
    let run = project.publish();
    let list = run.json("deploy.json")["files"].as_array().unwrap().clone();
    let last: Vec<_> = list[list.len() - 2..].iter().map(|item| &item["path"]).collect();
    assert!(last == ["index.html", "index.html.gz"] && !run.paths().contains(&"assets.d.ts.gz"));

    let config = std::fs::read_to_string(project.path("aigrette.toml")).unwrap();
    let project = project.file("aigrette.toml", format!("publish.keep = 2\n{config}"));
    assert!(project.publish().paths().contains(&"index.html.gz"));
    assert!(!project.file("index.html", "short").publish().paths().contains(&"index.html.gz"));
}
