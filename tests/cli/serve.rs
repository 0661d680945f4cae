//! The development server, asked byte for byte, since clients tidy up the requests that matter here.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::{Value, json};

use crate::project::{Project, picture, png};
use crate::watching::Watching;

struct Answer {
    status: u16,
    head: String,
    body: Vec<u8>,
}

impl Answer {
    fn header(&self, name: &str) -> &str {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap_or_default()
    }

    fn text(&self) -> &str {
        str::from_utf8(&self.body).unwrap()
    }
}

fn serving<'a>(project: &'a Project, profile: &str) -> Watching<'a> {
    Watching::start(project, &["--profile", profile, "--serve", "0"])
}

fn ask(watching: &Watching, line: &str, headers: &str) -> Answer {
    let address = watching.first["url"].as_str().unwrap().strip_prefix("http://").unwrap().trim_end_matches('/');
    assert!(address.starts_with("127.0.0.1:"));
    let (mut stream, mut bytes) = (TcpStream::connect(address).unwrap(), Vec::new());
    write!(stream, "{line} HTTP/1.1\r\n{headers}Connection: close\r\n\r\n").unwrap();
    stream.read_to_end(&mut bytes).unwrap();
    let end = bytes.windows(4).position(|window| window == b"\r\n\r\n").unwrap();
    let head = String::from_utf8(bytes[..end].to_vec()).unwrap();
    Answer { status: head[9..12].parse().unwrap(), head, body: bytes[end + 4..].to_vec() }
}

fn get(watching: &Watching, path: &str) -> Answer {
    ask(watching, &format!("GET {path}"), "Host: localhost\r\n")
}

#[test]
fn files_have_their_types_and_are_never_stale() {
    let types = [
        ("a.png", "image/png"),
        ("a.JPG", "image/jpeg"),
        ("a.webp", "image/webp"),
        ("a.svg", "image/svg+xml"),
        ("a.js", "text/javascript"),
        ("a.mjs", "text/javascript"),
        ("a.json", "application/json"),
        ("a.css", "text/css"),
        ("a.wasm", "application/wasm"),
        ("a.mp3", "audio/mpeg"),
        ("a.ogg", "audio/ogg"),
        ("a.wav", "audio/wav"),
        ("a.woff2", "font/woff2"),
        ("a.pct", "text/plain; charset=utf-8"),
        ("a.tsx", "application/xml"),
        ("a", "application/octet-stream"),
    ];
    let project =
        types.iter().fold(Project::with(&[]), |project, (path, _)| project.file(path, path)).file("鹭 #%.txt", "one");
    let watching = serving(&project, "build");
    for (path, kind) in types {
        let answer = get(&watching, &format!("/{path}?v=1"));
        assert_eq!(
            (answer.header("content-type"), answer.header("cache-control"), answer.text()),
            (kind, "no-store", path)
        );
    }
    project.write("鹭 #%.txt", "two");
    watching.next();
    assert_eq!(get(&watching, "/%E9%B9%AD%20%23%25.txt").text(), "two");
    let head = ask(&watching, "HEAD /a.png", "Host: localhost\r\n");
    assert_eq!((head.status, head.header("content-length"), head.text()), (200, "5", ""));
    assert_eq!(ask(&watching, "PUT /a.png", "Host: localhost\r\n").status, 405);
}

#[test]
fn second_outputs_are_laid_over_the_main_one() {
    let project =
        Project::with(&["split\npart = 'remote'\ninclude = ['art']"]).file("a.txt", "a").file("art/b.txt", "b");
    let watching = serving(&project, "publish");
    assert_eq!(["/a.txt", "/art/b.txt"].map(|path| get(&watching, path).body), [b"a", b"b"]);
    assert!(project.path("dist/publish-remote/art/b.txt").exists());
}

#[test]
fn ranges_give_parts() {
    let long: Vec<u8> = (0..3_000_000u32).map(|at| (at % 251) as u8).collect();
    let project = Project::with(&[]).file("a.ogg", "0123456789").file("long.bin", &long).file("empty.bin", "");
    let watching = serving(&project, "build");
    let part = |path: &str, range: &str| {
        ask(&watching, &format!("GET /{path}"), &format!("Host: localhost\r\nRange: {range}\r\n"))
    };
    let cases = [
        ("bytes=2-4", 206, "bytes 2-4/10", "234"),
        ("bytes=7-", 206, "bytes 7-9/10", "789"),
        ("bytes=-2", 206, "bytes 8-9/10", "89"),
        ("bytes=8-99", 206, "bytes 8-9/10", "89"),
        ("bytes=10-", 416, "bytes */10", ""),
        ("bytes=0-1,5-6", 200, "", "0123456789"),
        ("lines=1", 200, "", "0123456789"),
    ];
    for (range, status, span, text) in cases {
        let answer = part("a.ogg", range);
        assert_eq!((answer.status, answer.header("content-range"), answer.text()), (status, span, text), "{range}");
    }
    assert!(part("long.bin", "bytes=5-2999990").body == long[5..=2_999_990]);
    assert_eq!(part("empty.bin", "bytes=0-").status, 416);
}

#[test]
fn nothing_outside_the_output_is_served() {
    let project =
        Project::empty().file("aigrette.toml", "input = ['a']").file("a/b.txt", "").file("secret.txt", "secret");
    let watching = serving(&project, "build");
    #[cfg(unix)]
    for (target, link) in [("../../secret.txt", "link.txt"), ("../..", "up")] {
        std::os::unix::fs::symlink(target, project.path("dist/build").join(link)).unwrap();
    }
    let absolute = format!("/{}", project.path("secret.txt").display());
    let paths = [
        "/secret.txt",
        "/../../secret.txt",
        "/a/../../../secret.txt",
        "/%2e%2e/%2e%2e/secret.txt",
        "/..%2f..%2fsecret.txt",
        "/..%5c..%5csecret.txt",
        "/a/b.txt%00",
        &absolute,
        "/link.txt",
        "/up/secret.txt",
        "/up",
        "/.aigrette-output.json",
        "/a/",
    ];
    for path in paths {
        assert_eq!(get(&watching, path).status, 404, "{path}");
    }
    assert_eq!(get(&watching, "/a/b.txt").status, 200);
    assert_eq!(get(&watching, "//a?b").header("location"), "/a/?b");
}

#[test]
fn a_foreign_host_is_refused() {
    let project = Project::with(&[]).file("index.html", "");
    let watching = serving(&project, "build");
    for path in ["/", "/.aigrette/news"] {
        let status = |host: &str| ask(&watching, &format!("GET {path}"), &format!("Host: {host}\r\n")).status;
        assert_eq!(["localhost:1", "127.0.0.1", "[::1]:80", "Game.LocalHost"].map(status), [200; 4]);
        let foreign = [
            "game.example",
            "localhost.example",
            "127.0.0.1.example:80",
            "notlocalhost",
            "a@localhost",
            "",
            "localhost\r\nHost: game.example",
        ];
        assert_eq!(foreign.map(status), [403; 7]);
    }
    assert_ne!(ask(&watching, "GET /", "").status, 200);
}

#[test]
fn only_served_pages_get_the_client() {
    let page = "<!doctype html><p>game";
    let project = Project::empty()
        .file("aigrette.toml", "root = 'public'")
        .file("public/index.html", page)
        .file("public/a.txt", page);
    let watching = serving(&project, "build");
    let served = get(&watching, "/");
    assert!(
        served.text().starts_with("<!doctype html><script src=\"/.aigrette/client.js?")
            && served.text().ends_with("<p>game")
    );
    assert_eq!(get(&watching, "/a.txt").text(), page);
    assert_eq!(std::fs::read_to_string(project.path("dist/build/public/index.html")).unwrap(), page);
}

#[test]
fn a_page_is_told_to_swap_images_and_to_reload_for_the_rest() {
    let project = Project::sample();
    let watching = serving(&project, "publish");
    let loaded = get(&watching, "/").text().split(['?', '"']).nth(2).unwrap().to_owned();
    let news = |running: &str| {
        serde_json::from_str::<Value>(get(&watching, &format!("/.aigrette/news?{loaded},{running},0")).text()).unwrap()
    };
    assert_eq!((&news(&loaded)["changes"], &news("5")["changes"]), (&json!([]), &Value::Null));

    project.write("resource/fx.a.png", png(&picture(50, 50, 2, 20)));
    let old = format!("/{}", watching.next()["removed"].as_array().unwrap().last().unwrap().as_str().unwrap());
    assert_eq!(get(&watching, &old).status, 404);
    let changes = news(&loaded)["changes"].as_array().unwrap().clone();
    let images: Vec<&Value> =
        changes.iter().filter(|change| change["image"] == true).map(|change| &change["origin"]).collect();
    assert_eq!(images, ["resource/fx.png"]);
    let renewal = changes.iter().find(|change| change["from"] == old).unwrap();
    assert_eq!(renewal["to"], get(&watching, &old).header("location"), "the page still has the old names");

    project.write("js/main.js", "RES.loadConfig('resource/default.res.json')");
    watching.next();
    assert_eq!(news(&loaded)["changes"], Value::Null);
}

#[test]
fn a_port_that_is_taken_is_an_error() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    Project::sample().run(&["watch", "--serve", &port]).exits(2).says(&format!("cannot serve on port {port}"));
    Project::sample().run(&["watch", "--serve", "my-game"]).exits(2).says("name the project before `--serve`");
}
