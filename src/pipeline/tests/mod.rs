//! What a command's author can rely on.

mod caching;
mod guard;

use std::sync::{Arc, Mutex};

use super::config::Settings;
use super::{Command, Context, Environment, Profile, Registry, Runner, Step, Transform, Work, closures};
use crate::diagnostic::fails;
use crate::files::stamp::Stamp;
use crate::refs::{Link, Reader, Scanner, Syntax};
use crate::{Contents, Diagnostic, File, Globs, ProjectPath, Result};

fn step(command: impl Command + 'static) -> Step {
    Step { name: "test".to_owned(), settings: Settings::default(), command: Box::new(command) }
}

fn on_file(hook: impl FnMut(File, &mut Context) -> Result<Option<File>> + Clone + Send + 'static) -> Step {
    step(closures::on_file(hook))
}

fn on_finish(hook: impl FnMut(&mut Context) -> Result<()> + Clone + Send + 'static) -> Step {
    step(closures::on_finish(hook))
}

fn path(path: &str) -> ProjectPath {
    ProjectPath::new(path).unwrap()
}

fn renaming(old: &'static str, new: &'static str) -> Step {
    on_finish(move |cx| cx.rename([(path(old), path(new))]))
}

fn environment(readers: Vec<Arc<dyn Reader>>) -> Environment {
    Environment {
        scanner: Scanner::new(readers, Default::default()),
        ..Environment::bare(".".as_ref(), Profile::Publish)
    }
}

/// Each resulting file as `path=text`, or nothing after an error; and each diagnostic.
fn run_in(environment: Environment, files: &[(&str, &str)], steps: Vec<Step>) -> (Vec<String>, Vec<String>) {
    let mut chain = Runner::new(files.iter().map(|&(name, text)| (path(name), text.into())).collect(), environment);
    chain.run_game(steps);
    let mut diagnostics = Vec::new();
    let files = chain.finish(&mut diagnostics, false).map(|release| release.files).unwrap_or_default();
    let files = files.iter().map(|file| format!("{}={}", file.path(), file.contents().text().unwrap()));
    (files.collect(), diagnostics.iter().map(ToString::to_string).collect())
}

fn run(files: &[(&str, &str)], steps: Vec<Step>) -> (Vec<String>, Vec<String>) {
    run_in(environment(Vec::new()), files, steps)
}

#[test]
fn each_command_sees_every_file_in_order_before_the_next_starts() {
    struct Logger(&'static str, Arc<Mutex<Vec<String>>>);
    impl Command for Logger {
        fn on_file(&mut self, file: File, cx: &mut Context) -> Result<Option<File>> {
            self.1.lock().unwrap().push(format!("{} {}", self.0, file.path()));
            if file.path().as_str() == "a" {
                cx.create_file(format!("z-{}", self.0), "")?;
            }
            Ok(Some(file))
        }
        fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
            self.1.lock().unwrap().push(format!("{} finish", self.0));
            cx.create_file(format!("b-{}", self.0), "")
        }
    }
    let log = Arc::default();
    run(&[("c", ""), ("a", "")], ["1", "2"].map(|name| step(Logger(name, Arc::clone(&log)))).into());
    assert_eq!(*log.lock().unwrap(), ["1 a", "1 c", "1 finish", "2 a", "2 b-1", "2 c", "2 z-1", "2 finish"]);
}

#[test]
fn on_file_changes_renames_and_drops_and_the_origin_stays() {
    let change = on_file(|file, _| {
        Ok(match file.path().as_str() {
            "a" => Some(file.with_path(path("b"))),
            "b" => Some(file.with_path(path("a"))),
            _ => None,
        })
    });
    let stamp = on_file(|file, _| Ok(Some(file.clone().with_contents(file.origin().as_str()))));
    assert_eq!(run(&[("a", ""), ("b", ""), ("c", "")], vec![change, stamp]).0, ["a=b", "b=a"]);
}

#[test]
fn a_file_that_only_passes_through_is_never_read() {
    let unreadable = Contents::on_disk("no/such/movie.mp4".into(), Stamp::of(&std::fs::metadata(".").unwrap()), None);
    let mut chain = Runner::new(vec![(path("movie.mp4"), unreadable)], environment(Vec::new()));
    chain.run_game(vec![on_file(|file, _| Ok(Some(file)))]);
    assert_eq!(chain.finish(&mut Vec::new(), true).map(|release| release.files.len()), Some(1));
}

#[test]
fn include_and_exclude_limit_what_a_command_gets_but_not_what_it_reads() {
    let mut limited = on_file(|file, cx| Ok(Some(file.with_contents(cx.file("c").unwrap().contents().clone()))));
    limited.settings.include = Some(Globs::new(["a/**"]).unwrap());
    limited.settings.exclude = Globs::new(["**/y"]).unwrap();
    assert_eq!(run(&[("a/x", "1"), ("a/y", "2"), ("c", "3")], vec![limited]).0, ["a/x=3", "a/y=2", "c=3"]);
}

#[test]
fn every_failing_file_is_named_and_later_commands_do_not_run() {
    let parse = on_file(|file, _| Ok(file.contents().text()?.parse::<u8>().map(|_| Some(file))?));
    let (files, said) = run(&[("a", "x"), ("b", "1"), ("c", "")], vec![parse, on_finish(|_| panic!("it ran"))]);
    assert_eq!(files, [""; 0]);
    assert_eq!(said, ["a: invalid digit found in string", "c: cannot parse integer from empty string"]);
}

#[test]
fn no_two_files_claim_one_path() {
    let said = |step| run(&[("a", ""), ("b", "")], vec![step]).1.join("\n");
    assert_eq!(said(on_file(|file, _| Ok(Some(file.with_path(path("c")))))), "c: two files claim this path: a and b");
    assert!(said(on_finish(|cx| cx.create_file("A", ""))).starts_with("A: this path and a differ only by letter case"));
    assert!(said(on_finish(|cx| cx.create_file("a/x", ""))).starts_with("a: this path is claimed by a file, and by"));
    assert_eq!(said(on_finish(|cx| cx.create_file("../x", ""))), "the path `../x` leaves the output folder");
}

#[test]
fn other_files_change_only_in_on_finish() {
    let (_, said) = run(&[("a", "")], vec![on_file(|file, cx| cx.remove(file.path()).map(Some))]);
    assert_eq!(said, ["a: a command can replace, rename or remove other files only in `on_finish`"]);
}

#[test]
fn a_move_to_another_folder_rewrites_both_directions() {
    let files = [
        ("i.html", "<script src='./js/a.js?v=1'></script>"),
        ("js/a.js", "import './b.js'"),
        ("js/b.js", "import './a.js'"),
    ];
    let wanted = [
        "i.html=<script src='./lib/x/a.js?v=1'></script>",
        "js/b.js=import '../lib/x/a.js'",
        "lib/x/a.js=import '../../js/b.js'",
    ];
    assert_eq!(run(&files, vec![renaming("js/a.js", "lib/x/a.js")]).0, wanted);
}

#[test]
fn a_new_name_stays_text_in_every_syntax() {
    let files = [
        ("a.js", ""),
        ("b.js", "import './a.js'"),
        ("i.html", "<script src=a.js></script>"),
        ("manifest.json", r#"{"initial":["a.js"],"game":[]}"#),
    ];
    let (files, said) = run(&files, vec![renaming("a.js", "x '\"<&#.js")]);
    let wanted = [
        r"b.js=import './x \u0027\u0022\u003c&%23.js'",
        "i.html=<script src=x%20&#39;&#34;&#60;&amp;%23.js></script>",
        r#"manifest.json={"initial":["x '\"<&%23.js"],"game":[]}"#,
    ];
    assert_eq!(files[..3], wanted);
    assert_eq!(said, [""; 0], "every reference still resolves");
}

#[test]
fn a_pinned_file_cannot_be_renamed() {
    let (_, said) = run(&[("a.png", ""), ("b.js", "load('a.png')")], vec![renaming("a.png", "c.png")]);
    assert_eq!(said, ["a.png: cannot rename it to c.png: b.js has \"a.png\", which cannot safely be rewritten"]);
    let game = [("a.res.json", r#"{"resources":[]}"#), ("b.js", "load('a.res.json')")];
    assert!(run(&game, vec![renaming("a.res.json", "x/a.res.json")]).1[0].contains("states the folder"));
}

#[test]
fn a_custom_reader_takes_part_in_renames() {
    struct WholeFile;
    impl Reader for WholeFile {
        fn accepts(&self, path: &ProjectPath) -> bool {
            path.has_extension(&["link"])
        }
        fn read(&self, path: &ProjectPath, bytes: &[u8]) -> Result<Option<Vec<Link>>> {
            let link = Link::new(0..bytes.len(), str::from_utf8(bytes)?, Syntax::Plain);
            Ok(Some(vec![if path.stem() == "page" { link.against_page() } else { link }]))
        }
    }
    let files = [("d/a.link", "../a.png"), ("d/page.link", "a.png"), ("a.png", "")];
    let (files, _) = run_in(environment(vec![Arc::new(WholeFile)]), &files, vec![renaming("a.png", "b.png")]);
    assert_eq!(files, ["b.png=", "d/a.link=../b.png", "d/page.link=b.png"]);
}
