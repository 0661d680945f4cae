//! A language changes the bytes of a release, and none of its paths or keys.

use serde_json::json;

use crate::project::{Project, Run, picture, png};

const LOCALIZE: &str = "localize\nlanguage = '{set:lang=en}'\nlanguages = ['en', 'fr', 'pt-BR']";

/// A project in which each of these files holds its own path.
fn with_files(commands: &[&str], paths: &[&str]) -> Project {
    paths.iter().fold(Project::with(commands), |project, path| project.file(path, path))
}

#[track_caller]
fn publish(project: &Project, language: &str) -> Run {
    project.run(&["publish", "--strict", "--set", &format!("lang={language}")]).exits(0)
}

fn font(pages: &[&str]) -> String {
    let lines = pages.iter().enumerate().map(|(id, page)| format!("page id={id} file=\"{page}\"\n"));
    format!(
        "info face=\"a\" size=8\ncommon lineHeight=8 pages={}\n{}chars count=0\n",
        pages.len(),
        String::from_iter(lines)
    )
}

#[test]
fn the_nearest_language_takes_the_place_of_the_plain_file() {
    let paths = ["a.txt", "a.fr.txt", "a.pt.txt", "d/b.txt", "d/pt_BR/b.txt", "pt/d/b.txt", "c.en.txt", "c.fr.txt"];
    let project = with_files(&[LOCALIZE], &paths);
    let sources = |language| {
        let run = publish(&project, language);
        Vec::from_iter(run.paths().into_iter().map(|path| format!("{path}={}", run.text(path)))).join(" ")
    };
    assert_eq!(sources("en"), "a.txt=a.txt c.txt=c.en.txt d/b.txt=d/b.txt");
    assert_eq!(sources("fr-CA"), "a.txt=a.fr.txt c.txt=c.fr.txt d/b.txt=d/b.txt");
    assert_eq!(sources("pt-BR"), "a.txt=a.pt.txt d/b.txt=d/pt_BR/b.txt");
    project.run(&["publish", "--set=lang=de"]).exits(2).says("the language `de` is not in `languages`");
    project.file("fr/a.txt", "").run(&["publish"]).exits(1).says("are both the `fr` version of a.txt");
}

#[test]
fn check_lists_what_each_language_lacks() {
    let project =
        with_files(&[LOCALIZE, "scan"], &["assets/a.txt", "assets/a.fr.txt", "assets/b.txt", "assets/b.fr.txt"]);
    let run = project.file("assets/b.pt.txt", "assets/b.fr.txt").run(&["check"]).exits(0);
    insta::assert_snapshot!(run.problems(), @r"
    warning[localize]: assets/a.txt: the language `pt-BR` has no version of this file, so it gets the plain file
      help: add a.pt-BR.txt
    ");
}

#[test]
fn a_translated_image_is_a_frame_under_the_plain_key() {
    let project =
        Project::with(&[LOCALIZE, "atlas", "groups", "version"]).image("ui.logo", "logo.png").image("ui.ok", "ok.png");
    // Egret's editor lists every file.
    let french = picture(7, 5, 0, 9);
    let project =
        project.resource("ui.logo_fr", "image", "logo.fr.png", png(&french)).group("all", "ui.logo,ui.logo_fr").game();
    let (en, fr) = (publish(&project, "en").frames(), publish(&project, "fr").frames());
    assert_eq!(Vec::from_iter(fr.keys()), ["ui.logo", "ui.ok"]);
    assert!(en.keys().eq(fr.keys()) && fr["ui.logo"] == french && en["ui.logo"] != french);
}

#[test]
fn a_font_brings_its_own_pages() {
    let pages = ["f/title_0.png", "f/title_1.png", "f/titre.png", "f/pt/a.png", "f/pt/b.png", "f/pt/c.png"];
    let project = with_files(&[LOCALIZE], &pages).file("f/title.fnt", font(&["title_0.png", "title_1.png"]));
    let project =
        project.file("f/title.fr.fnt", font(&["titre.png"])).file("f/pt/title.fnt", font(&["a.png", "b.png", "c.png"]));
    let entry =
        json!({ "type": "bitmapFont", "key": "title", "textureURL": "f/title_0.png", "fontDataURL": "f/title.fnt" });
    let project = project.file("pack.json", json!({ "all": { "files": [entry] } }).to_string());

    let fr = publish(&project, "fr");
    assert_eq!(fr.paths(), ["f/title.fnt", "f/title_0.png", "pack.json"]);
    assert_eq!([fr.text("f/title.fnt"), fr.text("f/title_0.png")], [&*font(&["title_0.png"]), "f/titre.png"]);
    assert_eq!(publish(&project, "en").paths(), ["f/title.fnt", "f/title_0.png", "f/title_1.png", "pack.json"]);
    let pt = publish(&project, "pt-BR");
    assert_eq!(pt.text("f/title.fnt"), font(&["title_0.png", "title_1.png", "c.png"]));
    assert_eq!(["f/title_0.png", "f/title_1.png", "f/c.png"].map(|page| pt.text(page)), pages[3..]);
}

#[test]
fn no_player_gets_an_untranslated_format_of_a_translated_sound() {
    let sounds = ["assets/hi.ogg", "assets/hi.mp3", "assets/hi.fr.ogg"];
    let run = publish(&with_files(&[LOCALIZE, "scan", "phaser-pack"], &sounds), "fr");
    assert_eq!(run.paths(), ["assets/hi.ogg", "assets/pack.json"]);

    let pack = json!({ "all": { "files": [{ "type": "audio", "key": "hi", "url": sounds[..2] }] } });
    let run = publish(&with_files(&[LOCALIZE], &sounds).file("pack.json", pack.to_string()), "fr");
    assert_eq!(run.json("pack.json")["all"]["files"][0]["url"], json!(["assets/hi.ogg"]));

    let manifest =
        json!({ "bundles": [{ "name": "all", "assets": [{ "alias": "hi", "src": "assets/hi.{ogg,mp3}" }] }] });
    let project = with_files(&[LOCALIZE], &[sounds[0], sounds[1], "assets/hi.pt.mp3", "assets/hi.pt-BR.ogg"]);
    let run = publish(&project.file("manifest.json", manifest.to_string()), "pt-BR");
    assert_eq!(run.paths(), ["assets/hi.ogg", "manifest.json"]);
}

#[test]
fn a_computed_path_finds_the_translation_and_nothing_is_lost_in_silence() {
    let project =
        with_files(&[LOCALIZE, "version"], &["voice/a.en.mp3", "voice/a.fr.mp3", "flag.en.png", "flag.fr.png"]);
    let page = |code: &str| format!("<script>play('voice/' + name + '.mp3')</script><audio src=voice/a.mp3>{code}");
    let project = project.file("index.html", page(""));
    assert_eq!(publish(&project, "fr").files["voice/a.mp3"], b"voice/a.fr.mp3");
    project
        .file("index.html", page("<img src=flag.fr.png>"))
        .run(&["publish"])
        .exits(1)
        .says("`flag.fr.png` leads nowhere");
}

#[test]
fn it_refuses_to_run_too_late() {
    let late = |commands: &[&str]| {
        Project::with(commands).png("assets/ui/a.fr.png", &picture(4, 4, 0, 0)).run(&["publish", "--set=lang=fr"])
    };
    late(&["scan", LOCALIZE]).exits(1).says("put `localize` before `scan`");
    late(&["scan", "atlas", LOCALIZE]).exits(1).says("already merged or hashed");
}

#[test]
fn the_page_that_a_phaser_pack_names_is_translated_whatever_the_descriptor_says() {
    let entry = json!({ "type": "bitmapFont", "key": "f", "textureURL": "f.png", "fontDataURL": "f.fnt" });
    let project = with_files(&[LOCALIZE], &["f.png", "french.png"])
        .file("pack.json", json!({ "all": { "files": [entry] } }).to_string());
    let project = project.file("f.fnt", font(&["stale.png"])).file("f.fr.fnt", font(&["french.png"]));
    assert_eq!(project.run(&["publish", "--set=lang=fr"]).exits(0).text("f.png"), "french.png");
}

#[test]
fn a_manifest_can_be_translated() {
    let manifest =
        |url| json!({ "groups": [], "resources": [{ "name": "a", "type": "text", "url": url }] }).to_string();
    let project = with_files(&[LOCALIZE], &["r/a.txt", "r/b.txt"]).file("r/default.res.json", manifest("a.txt"));
    let run = publish(&project.file("r/default.fr.res.json", manifest("b.txt")), "fr");
    assert_eq!(run.json("r/default.res.json")["resources"][0]["url"], "b.txt");
}
