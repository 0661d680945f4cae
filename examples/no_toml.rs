//! A chain that is built in Rust, with a closure as one of its commands. The project needs no `aigrette.toml`.
//!
//! `cargo run --example no_toml -- publish project-template`, or `watch` or any other action.

use aigrette::{Chain, Profile, on_finish};

fn main() -> std::process::ExitCode {
    chain().main()
}

fn chain() -> Chain {
    // For a service worker, which fetches these ahead of time.
    let precache = on_finish(|cx| {
        let urls: Vec<String> = cx.files().map(|file| file.path().url_from("")).collect();
        cx.create_file("precache.json", serde_json::to_string(&urls)?)
    });
    Chain::new(aigrette::builtins())
        .setting("input", ["index.html", "manifest.json", "libs/*.js", "js/**", "resource/**"])
        .step("import")
        .step("scan")
        .step("atlas")
        .option("max-size", 1024)
        .step("groups")
        .step("version")
        .only(Profile::Publish)
        .command("precache", precache)
}

#[test]
fn the_list_has_the_final_names() -> aigrette::Result<()> {
    let test = aigrette::testing::Test::new(chain()).file("index.html", "<script src=js/a.js></script>");
    let mut test = test.file("js/a.js", "").file("resource/default.res.json", r#"{"resources": []}"#);
    assert_eq!(
        test.check()?.text("precache.json")?,
        r#"["index.html","js/a.d41d8cd9.js","resource/default.res.json"]"#
    );
    test = test.profile(Profile::Build);
    assert!(test.run().text("precache.json")?.contains("js/a.js"));
    Ok(())
}
