//! What a command's author uses, from outside the crate: chains in Rust, options, and the test kit.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use aigrette::testing::Test;
use aigrette::texture::{Effort, Image, Size};
use aigrette::{Chain, Command, Context, Diagnostic, File, Profile, Result, on_file, on_finish};
use serde::Deserialize;

fn chain() -> Chain {
    Chain::new(aigrette::builtins())
}

fn test(command: impl Command + Clone + 'static) -> Test {
    Test::new(chain().command("mine", command)).file("a.txt", "one 1").file("b.txt", "two 2").outside_file("rules", "x")
}

#[test]
fn a_chain_runs_on_a_folder_with_no_toml() -> Result<()> {
    let project = tempfile::tempdir()?;
    for name in ["a.txt", "b.txt", "c.md"] {
        std::fs::write(project.path().join(name), "_V_")?;
    }
    let mut seen = 0;
    let number = on_file(move |file, _| {
        seen += 1;
        Ok(Some(file.clone().with_contents(format!("{seen} {}", file.contents().text()?))))
    });
    let chain = chain().setting("input", ["*.txt"]).setting("publish.out", "www").set("v", "1.0");
    let chain = chain.command("number", number).option("exclude", ["a.txt"]);
    let chain = chain.step("replace").option("with", serde_json::json!({ "_V_": "{set:v}" })).only(Profile::Publish);
    let work = [0; 2].map(|_| chain.run(project.path(), Profile::Publish).work_done());
    assert_eq!((work, std::fs::read_to_string(project.path().join("www/b.txt"))?), ([2, 0], "1 1.0".to_owned()));
    let run = chain.run(project.path(), Profile::Build);
    assert_eq!((run.paths(), run.text("b.txt")?), (vec!["a.txt", "b.txt"], "1 _V_".to_owned()));
    Ok(())
}

#[test]
fn a_mistake_in_a_chain_is_an_error_with_no_place_in_a_file() {
    let idle = || on_finish(|_| Ok(()));
    let cases = [
        (chain().step("atlsa"), "unknown command `atlsa`"),
        (chain().step("atlas").option("max_size", 1), "unknown key `max_size`"),
        (chain().command("mine", idle()).option("x", 1), "unknown key `x`"),
        (chain().setting("inputs", ["a"]), "unknown key `inputs`"),
        (chain().option("format", "pct"), "`format` comes before any step"),
        (chain().command("x", idle()).command("x", idle()), "two commands are called `x`"),
        (chain().step("atlas").option("format", ()), "`format`: unsupported unit type"),
    ];
    for (chain, message) in cases {
        assert_eq!(chain.run("no/such/folder", Profile::Build).problems(), [message]);
        assert_eq!(Test::new(chain).check().unwrap_err().to_string(), message);
    }
}

#[test]
fn an_unknown_key_is_refused_at_any_depth() {
    #[derive(Deserialize)]
    struct Options {
        levels: Option<Vec<Level>>,
    }
    #[derive(Deserialize)]
    struct Level {
        title: Option<String>,
    }
    let run = |levels| {
        let mut registry = aigrette::builtins();
        registry.add("levels", |Options { levels }| {
            let titles: String = levels.into_iter().flatten().filter_map(|level| level.title).collect();
            Ok(on_finish(move |cx| cx.create_file("titles", titles.as_str())))
        });
        Test::new(Chain::new(registry).step("levels").option("levels", levels)).run()
    };
    assert_eq!(run(serde_json::json!([{ "title": "a" }, {}])).text("titles").unwrap(), "a");
    let error = run(serde_json::json!([{ "titel": "a" }])).text("titles").unwrap_err();
    assert_eq!((error.command_name(), error.remedy()), (Some("levels"), Some("did you mean `title`?")));
}

#[test]
fn the_kit_finds_what_is_not_deterministic() {
    static RUNS: AtomicUsize = AtomicUsize::new(0);
    let texts: [fn(&Context) -> String; 4] = [
        |_| format!("{:?}", (0..20).collect::<HashSet<_>>()),
        |cx| cx.project_dir().display().to_string(),
        |_| rayon::current_num_threads().to_string(),
        |_| RUNS.fetch_add(1, Ordering::Relaxed).to_string(),
    ];
    for text in texts {
        let error = test(on_finish(move |cx| cx.create_file("out", text(cx)))).check().unwrap_err();
        assert_eq!(error.cause(), "the chain is not deterministic: in two clean runs, out differs");
    }
}

#[test]
fn the_kit_finds_each_thing_that_a_key_lacks() {
    fn text(file: &File, cx: &Context) -> Result<String> {
        let (rules, other) = (cx.outside_file("rules")?, cx.file("b.txt").map(File::contents));
        Ok(format!(
            "{} {:?}",
            file.path(),
            [Some(file.contents()), rules.as_ref(), other].map(|one| one.map(|one| one.text()))
        ))
    }
    let lacking = |part: usize| {
        test(on_file(move |file, cx| {
            let mut key = [
                Some(file.contents().clone()),
                cx.outside_file("rules")?,
                cx.file("b.txt").map(|b| b.contents().clone()),
                Some(file.path().as_str().into()),
            ];
            key.iter_mut().skip(part).take(1).for_each(|part| *part = None);
            let text: String = cx.cached(&key, |_| text(&file, cx))?;
            Ok(Some(file.with_contents(text)))
        }))
    };
    let edits = [
        "changing the first letter of a.txt",
        "changing the first letter of rules",
        "changing the first letter of b.txt",
        "copying a.txt to a_2.txt",
    ];
    for (part, edit) in edits.iter().enumerate() {
        assert!(lacking(part).check_deterministic().is_ok());
        assert!(
            lacking(part).check_incremental().unwrap_err().cause().starts_with(&format!("after {edit}, ")),
            "{edit}"
        );
    }
    assert!(lacking(4).check().unwrap().is_success());
}

#[test]
fn the_kit_finds_work_that_a_hit_does_not_repeat() {
    let counting = on_finish(|cx| {
        let mut is_odd = false;
        cx.cached(&(), |_| {
            is_odd = true;
            Ok(())
        })?;
        is_odd.then(|| cx.report(Diagnostic::warning("odd")));
        Ok(())
    });
    assert!(test(counting).check().unwrap_err().cause().ends_with("disagree: the messages differ"));
}

#[test]
fn the_built_in_commands_pass_the_kit() -> Result<()> {
    let image =
        |shade: u8| Image::from_rgba(Size { w: 4, h: 4 }, vec![shade; 64]).unwrap().encode_png(Effort::Fast).unwrap();
    let chain = chain()
        .step("scan")
        .step("remove")
        .option("include", ["**/*.md"])
        .step("atlas")
        .option("effort", "fast")
        .step("groups");
    let chain = chain.step("rename").option("from", "**/*.dat").option("to", "{1}/{2}.bin").step("minify-json");
    let chain = chain.step("replace").option("with", serde_json::json!({ "_V_": "{set:v=1}" })).step("version");
    let chain = chain
        .step("budget")
        .option("release", serde_json::json!({ "pages": 1 }))
        .step("compress")
        .option("effort", "fast");
    let test = Test::new(chain.step("zip").option("file", "all.zip").step("deploy-manifest"));
    let test = test
        .file("resource/ui/a.png", image(9))
        .file("resource/ui/b.png", image(200))
        .file("resource/x.dat", "_V_ ".repeat(99));
    let run = test.file("notes.md", "").check()?;
    assert_eq!((run.problems(), run.text("resource/x.dat")?.len()), (Vec::new(), 198));
    Ok(())
}

#[test]
fn a_command_may_have_a_built_in_name_and_a_check_fails_with_its_chain() {
    assert_eq!(Test::new(chain().command("zip", on_finish(|_| Ok(())))).file("a", "").check().unwrap().paths(), ["a"]);
    let limits = std::collections::BTreeMap::from([("size", aigrette::Bytes(2))]);
    let test = Test::new(chain().step("budget").option("release", limits)).file("a", "abc");
    assert!(test.check().unwrap_err().cause().contains("1 B over") && test.check_deterministic().is_ok());
}

#[test]
fn a_reader_can_resolve_against_the_page_or_only_pin() -> Result<()> {
    use aigrette::refs::{Link, Reader, Syntax};

    /// One path, which is fixed if the file's name says so.
    struct Pointer;
    impl Reader for Pointer {
        fn accepts(&self, path: &aigrette::ProjectPath) -> bool {
            path.has_extension(&["ptr"])
        }

        fn read(&self, path: &aigrette::ProjectPath, bytes: &[u8]) -> Result<Option<Vec<Link>>> {
            let link = Link::new(0..bytes.len(), str::from_utf8(bytes)?, Syntax::Plain).against_page();
            Ok(Some(vec![if path.stem() == "fixed" { link.fixed() } else { link }]))
        }
    }
    let mut registry = aigrette::builtins();
    registry.add_reader(Pointer);
    let test =
        Test::new(Chain::new(registry).step("version")).file("a.bin", "a").file("d/a.bin", "").file("b.bin", "b");
    let run = test.file("d/free.ptr", "a.bin").file("d/fixed.ptr", "b.bin").run();
    assert_eq!((&*run.text("d/free.ptr")?, run.file("b.bin")?.path().as_str()), ("a.0cc175b9.bin", "b.bin"));
    Ok(())
}

#[test]
fn an_absurd_scale_is_an_error() {
    let image = Image::from_rgba(Size { w: 1, h: 1 }, vec![0; 4]).unwrap();
    for factor in [0.0, -1.0, 1e-4, f64::NAN, f64::INFINITY] {
        assert!(image.resized(factor, Default::default(), aigrette::texture::EdgeMode::Edge).is_err());
    }
}
