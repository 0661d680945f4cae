//! What the author of a command can rely on from the cache. Every run here opens the cache's folder anew.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use tempfile::{TempDir, tempdir};

use super::*;
use crate::Digest;
use crate::pipeline::memo::{History, Memo};
use crate::store::cache::{self, Cache};

/// Runs a program of this digest with the cache in `place`, and saves that.
fn run_cached(
    place: &TempDir,
    program: &str,
    adjust: impl FnOnce(&mut Environment),
    files: &[(&str, &str)],
    steps: Vec<Step>,
) -> (Vec<String>, Vec<String>) {
    let cache = Arc::new(Cache::open(place.path()));
    let memo = Memo { cache: Some(cache.clone()), program: Some(Digest::of(program.as_bytes())), ..Memo::default() };
    let mut environment = Environment { memo, ..environment(Vec::new()) };
    adjust(&mut environment);
    let outcome = run_in(environment, files, steps);
    cache.save(None, cache::LIMIT).unwrap();
    outcome
}

/// A command that reads each file in cached work, warns with its text, and counts that work.
fn reader(runs: &Arc<AtomicUsize>, options: &str, built_in: bool) -> Step {
    let runs = Arc::clone(runs);
    let step = on_finish(move |cx| {
        cx.files().collect::<Vec<_>>().par_iter().try_for_each(|file| {
            let text: String = cx.cached(file.contents(), |work| {
                runs.fetch_add(1, Ordering::Relaxed);
                work.report(Diagnostic::warning(file.contents().text()?));
                file.contents().text()
            })?;
            assert_eq!(text, file.contents().text()?);
            Ok(())
        })
    });
    Step { settings: Settings { options: options.to_owned(), built_in, ..Settings::default() }, ..step }
}

#[test]
fn a_hit_skips_the_work_and_repeats_its_warnings() {
    let (place, runs) = (tempdir().unwrap(), Arc::default());
    for _ in 0..2 {
        let steps = vec![reader(&runs, "", false), reader(&runs, "", false)];
        let (_, said) = run_cached(&place, "", |_| {}, &[("a", "x"), ("b", "y")], steps);
        assert_eq!((runs.load(Ordering::Relaxed), said.concat().as_str()), (2, "xyxy"));
    }
}

#[test]
fn other_contents_options_profiles_and_code_miss() {
    let place = tempdir().unwrap();
    let work_done = |program, text, options, built_in, adjust: fn(&mut Environment)| {
        let runs = Arc::default();
        run_cached(&place, program, adjust, &[("a", text)], vec![reader(&runs, options, built_in)]);
        runs.load(Ordering::Relaxed)
    };
    assert_eq!(work_done("v1", "x", "one", false, |_| {}), 1);
    assert_eq!(work_done("v1", "y", "one", false, |_| {}), 1);
    assert_eq!(work_done("v1", "x", "two", false, |_| {}), 1);
    assert_eq!(work_done("v2", "x", "one", false, |_| {}), 1);
    assert_eq!(work_done("v1", "x", "one", false, |run| run.profile = Profile::Build), 1);
    assert_eq!(work_done("v1", "x", "one", false, |run| run.values.given = [("a".into(), "b".into())].into()), 0);
    assert_eq!(work_done("v1", "x", "one", false, |run| run.memo.cache = None), 1);
    assert_eq!(work_done("v1", "x", "one", false, |_| {}), 0);
    assert_eq!([0; 2].map(|_| work_done("v1", "x", "one", false, |run| run.memo.program = None)), [1, 1]);
    assert_eq!(["v1", "v2"].map(|program| work_done(program, "x", "one", true, |_| {})), [1, 0], "built in");
}

#[test]
fn new_code_is_given_as_the_reason() {
    let (place, runs) = (tempdir().unwrap(), Arc::default());
    let memo = Memo { program: Some(Digest::of(b"v1")), ..Memo::default() };
    let mut chain = Runner::new(Vec::new(), Environment { memo, ..environment(Vec::new()) });
    chain.run(reader(&runs, "", false));
    let history = History { scopes: chain.finish(&mut Vec::new(), false).unwrap().scopes, ..History::default() };
    let explain = |run: &mut Environment| run.memo.history = Some(history);
    let (_, said) = run_cached(&place, "v2", explain, &[("a", "x")], vec![reader(&runs, "", false)]);
    assert_eq!(said, ["redid work: the command's code changed", "x"]);
}

#[test]
fn a_command_that_takes_the_name_of_a_built_in_one_is_not_built_in() {
    let mut registry = crate::builtins();
    assert!(!registry.has_own_code());
    registry.add("atlas", |()| Ok(closures::on_finish(|_| Ok(()))));
    assert!(registry.has_own_code() && !registry.built_in.contains("atlas"));
}

#[test]
fn an_error_is_not_stored() {
    let place = tempdir().unwrap();
    let said = [Err(Diagnostic::error("first")), Ok(1), Err(Diagnostic::error("third"))].map(|outcome: Result<u8>| {
        let step = on_finish(move |cx| cx.cached(&"key", |_| outcome.clone()).map(drop));
        run_cached(&place, "", |_| {}, &[], vec![step]).1.concat()
    });
    assert_eq!(said, ["first", "", ""]);
}

#[test]
fn a_transform_converts_and_references_follow() {
    static RUNS: AtomicUsize = AtomicUsize::new(0);
    struct Shout;
    impl Transform for Shout {
        fn accepts(&self, path: &ProjectPath) -> bool {
            path.has_extension(&["low"])
        }
        fn transform(&self, file: File, work: &mut Work) -> Result<File> {
            RUNS.fetch_add(1, Ordering::Relaxed);
            work.report(Diagnostic::warning(format!("loud in {:?}, {:?}", work.profile(), work.value("mood"))));
            let path = file.path().sibling(&format!("{}.up", file.path().stem()))?;
            Ok(file.clone().with_contents(file.contents().text()?.to_uppercase()).with_path(path))
        }
    }
    let (mut registry, place, long) = (Registry::default(), tempdir().unwrap(), "b".repeat(5000));
    registry.add_transform("shout", |()| Ok(Shout));
    for _ in 0..2 {
        let shout = Step { command: registry.make("shout", toml::Table::new()).ok().unwrap(), ..on_finish(|_| Ok(())) };
        let files = [("a.low", "a"), ("b.low", &long), ("i.html", "<img src=a.low>")];
        let (files, said) = run_cached(&place, "", |_| {}, &files, vec![shout]);
        assert_eq!(files, ["a.up=A", &format!("b.up={}", long.to_uppercase()), "i.html=<img src=a.up>"]);
        assert_eq!(said, ["a.low: loud in Publish, None", "b.low: loud in Publish, None"]);
        assert_eq!(RUNS.load(Ordering::Relaxed), 2);
    }
}

#[test]
fn what_is_kept_in_memory_is_made_once_for_each_version_of_a_file() {
    let (place, memory, runs) = (tempdir().unwrap(), Arc::default(), Arc::new(AtomicUsize::new(0)));
    let made = ["x", "x", "y"].map(|text| {
        let counter = runs.clone();
        let step = on_finish(move |cx| {
            let make = |bytes: &[u8]| Ok((bytes.to_vec(), counter.fetch_add(1, Ordering::Relaxed)));
            assert_eq!(*cx.kept(cx.file("a").unwrap().contents(), &(), make)?, text.as_bytes());
            Ok(())
        });
        run_cached(&place, "", |run| run.memo.memory = Arc::clone(&memory), &[("a", text)], vec![step]);
        runs.load(Ordering::Relaxed)
    });
    assert_eq!(made, [1, 1, 2]);
}
