//! What is derived from a file that we rewrite stays true.

use aigrette::formats::compressed::Compression;
use aigrette::texture::Effort;

use base64::Engine;
use sha2::{Digest, Sha256};

use crate::project::Project;

fn digest(text: &str) -> String {
    format!("sha256-{}", base64::engine::general_purpose::STANDARD.encode(Sha256::digest(text)))
}

fn game(chain: &[&str], script: &str) -> Project {
    Project::with(chain).image("hero", "hero.png").file("index.html", "<script src=a.js></script>").file("a.js", script)
}

#[test]
fn a_source_map_follows_the_columns_that_move() {
    // The second segment starts at the column 35, which is `mC`. With 9 more letters it is `4C`, and with 2 fewer `iC`.
    let script = "start('resource/default.res.json');go()\n//# sourceMappingURL=a.js.map\n";
    let map = r#"{"version":3,"sources":["a.ts"],"names":[],"mappings":"AAAA,mCACA"}"#;
    for (command, segment) in [("version", "4C"), ("replace\ninclude = ['a.js']\nwith = { start = 'run' }", "iC")] {
        let project = game(&[command], script).file("a.js.map", map);
        let run = project.publish();
        let named = run.text("a.js").rsplit_once('=').unwrap().1.trim();
        assert_eq!(run.json(named)["mappings"], format!("AAAA,{segment}ACA"));
        project.run(&["check", "--strict"]).exits(0);
    }
}

#[test]
fn a_compressed_sibling_has_the_published_bytes() {
    let page = "<script src=a.js></script>";
    let sibling = Compression::Gzip.compress(&page.to_owned().into(), Effort::Fast).unwrap();
    let (run, mut unpacked) = (game(&["version"], "").file("index.html.gz", sibling).publish(), [0; 99]);
    let length = libdeflater::Decompressor::new().gzip_decompress(&run.files["index.html.gz"], &mut unpacked).unwrap();
    assert!(run.is_hashed("a.js") && unpacked[..length] == run.files["index.html"]);
}

#[test]
fn a_service_worker_changes_with_what_it_precaches() {
    let worker =
        "addEventListener('install', e => e.waitUntil(caches.open('v').then(c => c.addAll(['index.html', 'a.js']))))";
    let script = "navigator.serviceWorker.register('sw.js'); fetch('resource/default.res.json')";
    let project = game(&["version"], script).file("sw.js", worker);
    let first = project.publish();
    assert_eq!(project.publish().files["sw.js"], first.files["sw.js"]);
    assert_ne!(project.image("foe", "foe.png").publish().files["sw.js"], first.files["sw.js"]);
}

#[test]
fn a_content_security_policy_has_the_digest_of_the_published_script() {
    let code = "import './a.js'";
    let policy = format!("<meta http-equiv=Content-Security-Policy content=\"script-src 'self' '{}'\">", digest(code));
    let run =
        game(&["version"], "").file("index.html", format!("{policy}<script type=module>{code}</script>")).publish();
    let page = run.text("index.html");
    let published = page.split_once("module>").unwrap().1.strip_suffix("</script>").unwrap();
    assert!(published.contains(run.name("a.js")) && page.contains(&digest(published)), "{page}");
}

#[test]
fn a_module_with_a_digest_in_an_import_map_keeps_its_bytes() {
    let module = "import './b.js'";
    let map = format!(r#"<script type=importmap>{{"integrity": {{"./a.js": "{}"}}}}</script>"#, digest(module));
    let project = game(&["version"], module).file("b.js", "");
    let run = project.file("index.html", map + "<script type=module src=a.js></script>").publish();
    assert!(run.text("a.js") == module && !run.is_hashed("b.js"));
}

#[test]
fn the_version_map_is_no_reference_to_the_files_that_it_lists() {
    let project = Project::sample().chain(&["atlas", "groups", "version\nmap = 'map.json'"]);
    let run = project.run(&["publish", "--strict"]).exits(0);
    assert_eq!(run.json("map.json")["js/main.js"], run.path("js/main.js"));
}
