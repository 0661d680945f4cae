//! Games that load by URL: the strings that are rewritten, and `url-map` for the others.

use crate::project::{Project, picture, unhashed};

fn game(commands: &[&str], code: &str) -> Project {
    let project = Project::with(commands).file("index.html", "<script src=main.js></script>").file("main.js", code);
    project.png("art/a.png", &picture(40, 40, 0, 1)).file("data/b.json", "[1]")
}

#[test]
fn a_string_that_goes_straight_to_a_loader_is_rewritten() {
    for (file, code) in [
        ("data/b.json", "fetch('data/b.json', {})"),
        ("data/b.json", "request.open('GET', \"data/b.json\", true)"),
        ("data/b.json", "this.load.json('level', `data/b.json`)"),
        ("art/a.png", "this.load.spritesheet('a', 'art/a.png', { frameWidth: 8 })"),
        ("art/a.png", "const logo = new Image()\nlogo.src = 'art/a.png'\nstart()"),
    ] {
        let run = game(&["version"], code).publish();
        assert!(run.is_hashed(file), "{code}");
        assert_eq!(run.text("main.js"), code.replace(file, run.path(file)));
    }
}

#[test]
fn a_string_that_may_be_a_key_or_a_part_of_a_url_is_not() {
    for (file, code) in [
        ("data/b.json", "fetch(folder + 'data/b.json')"),
        ("data/b.json", "fetch('data/b.json'); cache['data/b.json'] = 1"),
        ("data/b.json", "request.open('POST', 'data/b.json')"),
        ("data/b.json", "store.fetch('data/b.json')"),
        ("art/a.png", "this.load.image('art/a.png', 'art/a.png')"),
        ("art/a.png", "Assets.load('art/a.png')"),
        ("art/a.png", "item.src = 'art/a.png';"),
        ("art/a.png", "var logo = new Image(); logo.src = 'art/a.png'; logo.src = logo.src.replace('a.', 'c.');"),
    ] {
        let run = game(&["version"], code).publish();
        assert_eq!((run.path(file), run.text("main.js")), (file, code));
    }
}

const COMPUTED: &str = "image.src = 'art/' + name + '.png'; load('data/b.json')";

#[test]
fn the_map_has_hashed_copies_and_the_originals_stay() {
    for commands in
        [["optimize\nencoding = 'webp'", "url-map", "version"], ["optimize\nencoding = 'webp'", "version", "url-map"]]
    {
        let run = game(&commands, COMPUTED).publish();
        let mut files = Vec::from_iter(run.paths().into_iter().map(|path| (unhashed(path), unhashed(path) != path)));
        files.sort();
        let expected = [
            ("art/a.png", false),
            ("art/a.png", true),
            ("art/a.webp", true),
            ("data/b.json", false),
            ("data/b.json", true),
            ("index.html", false),
            ("main.js", true),
            ("url-map.js", true),
        ];
        assert_eq!(files, expected.map(|(path, is_hashed)| (path.to_owned(), is_hashed)));
        assert!(
            run.text("index.html").starts_with(&format!("<script src=\"{}\"></script><script", run.path("url-map.js")))
        );
        assert!(run.text("url-map.js").contains(&run.name("art/a.webp")[2..]));
    }
}

#[test]
fn a_page_in_a_subfolder_finds_the_map_and_a_file_name_stays_text() {
    let project = game(&["url-map"], COMPUTED).file("play/index.html", "<!doctype html><title>a</title><body>");
    let run = project.png("art/');alert(1);('.png", &picture(4, 4, 0, 2)).publish();
    let tag = format!("</title><script src=\"../{}\"></script><body>", run.path("url-map.js"));
    assert!(run.text("play/index.html").ends_with(&tag));
    assert!(run.text("url-map.js").contains("\"art/');alert(1);('.png\":["));
}

#[test]
fn the_map_is_left_out_where_nothing_needs_it_and_refused_without_a_page() {
    let run = game(&["url-map", "version"], "fetch('data/b.json'); this.load.image('a', 'art/a.png')").publish();
    assert_eq!(run.says("0 files mapped").paths().len(), 4);
    Project::with(&["url-map"])
        .file("a.json", "1")
        .run(&["publish"])
        .exits(1)
        .says("there is no page that could load the map");
}

#[test]
fn a_reference_that_the_source_has_broken_stays_a_warning() {
    let font = "<font><info face='a'/><common pages='1'/><pages><page id='0' file='gone.png'/></pages><chars/></font>";
    let run = game(&["url-map", "version"], "load('a.xml')").file("a.xml", font).run(&["publish"]).exits(0);
    assert_eq!(run.problems().matches("gone.png").count(), 1);
}

#[test]
fn css_gets_the_smallest_copy_that_every_browser_shows() {
    let project = game(&["optimize\nencoding = 'webp'", "url-map", "version"], COMPUTED);
    let run = project.file("style.css", "a { background: url(art/a.png) }").publish();
    assert!(run.text("style.css").contains(run.path("art/a.webp")));
}
