//! A command that breaks a reference fails the run, under its own name.

use super::*;

const MANIFEST: &str = r#"{"groups": [{"name": "g", "keys": "b"}], "resources": [
{"name": "a", "type": "image", "url": "a.png"}, {"name": "b", "type": "text", "url": "b.txt"}]}"#;
const GAME: [(&str, &str); 9] = [
    ("i.html", "<script src='m.js'></script><img src='gone.png'>"),
    ("m.js", "load('r/x.res.json', 'r/c.mp3', 'r/maps/' + n)"),
    ("r/a.png", ""),
    ("r/b.txt", ""),
    ("r/c.mp3", ""),
    ("r/maps/1.dat", ""),
    ("r/s.exml", "<e:Image source='a'/>"),
    ("r/x.res.json", MANIFEST),
    ("z.txt", ""),
];

fn moving(old: &'static str, new: Option<&'static str>) -> Step {
    on_file(move |file, _| {
        Ok(if file.path().as_str() == old { new.map(|new| file.with_path(path(new))) } else { Some(file) })
    })
}

fn editing(origin: &'static str, old: &'static str, new: &'static str) -> Step {
    on_file(move |file, _| {
        let text = file.contents().text()?.replace(old, new);
        Ok(Some(if file.origin().as_str() == origin { file.with_contents(text) } else { file }))
    })
}

/// What is said besides the warning of the source, each with its command. The steps are numbered from 1.
fn said_of(files: &[(&str, &str)], steps: Vec<Step>) -> Vec<String> {
    let sources = files.iter().map(|&(name, text)| (path(name), text.into())).collect();
    let (mut chain, mut said) = (Runner::new(sources, environment(Vec::new())), Vec::new());
    chain.run_game(
        steps.into_iter().zip(1..).map(|(step, number)| Step { name: format!("{number}"), ..step }).collect(),
    );
    let is_released = chain.finish(&mut said, false).is_some();
    assert_eq!(is_released, !fails(&said, false));
    said.retain(|fault| fault.cause() != "`gone.png` is missing");
    let line =
        |fault: &Diagnostic| format!("{:?}[{}] {fault}", fault.severity(), fault.0.command.as_deref().unwrap_or(""));
    said.iter().map(line).collect()
}

fn said(steps: Vec<Step>) -> Vec<String> {
    said_of(&GAME, steps)
}

#[test]
fn the_command_at_fault_is_named_whatever_it_broke() {
    let idle = || moving("z.txt", Some("y.txt"));
    let cases = [
        (moving("r/a.png", None), "r/x.res.json:2:40: `a.png`"),
        (moving("r/a.png", Some("r/A.png")), "r/x.res.json:2:40: `a.png`"),
        (moving("m.js", Some("js/m.js")), "i.html:1:14: `m.js`"),
        (moving("r/c.mp3", Some("r/c.ogg")), "m.js:1:23: `r/c.mp3`"),
        (moving("r/x.res.json", Some("r/y.res.json")), "m.js:1:7: `r/x.res.json`"),
        (editing("i.html", "m.js", "n.js"), "i.html:1:14: `n.js`"),
        (editing("r/x.res.json", "\"b.txt", "\"c.txt"), "r/x.res.json:2:87: `c.txt`"),
        (editing("r/x.res.json", "name\": \"b", "name\": \"c"), "r/x.res.json:1:13: the key `b` of the group `g`"),
        (editing("r/x.res.json", "name\": \"a", "name\": \"c"), "r/s.exml:1:18: `a`"),
        (editing("m.js", "x.res", "wrong.res"), "m.js:1:7: `r/wrong.res.json`"),
    ];
    for (step, what) in cases {
        assert_eq!(said(vec![idle(), step, idle()]), [format!("Error[2] {what} leads nowhere after this command")]);
    }
}

#[test]
fn a_reference_that_a_rename_wrote_is_guarded_too() {
    let steps = vec![renaming("r/x.res.json", "r/y.res.json"), moving("r/y.res.json", Some("r/z.res.json"))];
    assert_eq!(said(steps), ["Error[2] m.js:1:7: `r/y.res.json` leads nowhere after this command"]);
    let steps = vec![moving("r/b.txt", None), renaming("r/x.res.json", "r/y.res.json")];
    assert_eq!(said(steps), ["Error[1] r/x.res.json:2:87: `b.txt` leads nowhere after this command"]);
}

#[test]
fn a_string_is_guarded_in_a_bundle_and_a_spoilt_sheet_gets_a_warning() {
    let bundle = on_finish(|cx| {
        let script = cx.remove(&path("m.js"))?;
        cx.remove(&path("c.mp3"))?;
        cx.create_file("all.js", script.contents().clone())
    });
    let said = said_of(&[("m.js", "load('c.mp3')"), ("c.mp3", "")], vec![bundle]);
    assert_eq!(said, ["Error[1] all.js:1:7: `c.mp3` leads nowhere after this command"]);

    let listing = r#"{"resources": [{"name": "s", "type": "sheet", "url": "s.json"}]}"#;
    let files = [("a.png", ""), ("s.json", r#"{"file": "a.png", "frames": {}}"#), ("x.res.json", listing)];
    assert!(
        said_of(&files, vec![editing("s.json", "}}", "")])[0]
            .starts_with("Warning[1] x.res.json:1:16: `s` has the type")
    );
}

#[test]
fn the_names_that_scripts_ask_for_are_guarded() {
    let said =
        |script, steps| said_of(&[("a.png", ""), ("b.txt", ""), ("m.js", script), ("x.res.json", MANIFEST)], steps);
    let naming = |old, new| editing("x.res.json", old, new);
    let without_a = || naming("name\": \"a", "name\": \"c");
    let gone = |what| [format!("Error[1] m.js: the {what} is gone after this command")];
    assert_eq!(said("RES.getRes('a'); RES.getRes('a')", vec![without_a()]), gone("resource `a`"));
    assert_eq!(said("R.getResAsync('a', f)", vec![without_a(), renaming("m.js", "n.js")]), gone("resource `a`"));
    assert_eq!(said("RES.loadGroup('g', 1)", vec![naming("\"g\"", "\"h\"")]), gone("group `g`"));

    let bundle = on_finish(|cx| {
        let script = cx.remove(&path("m.js"))?;
        cx.create_file("all.js", script.contents().clone())
    });
    let wanted = "Error[1] all.js: the resource `a` is gone after this command";
    assert_eq!(said("RES.getRes('a')", vec![without_a(), bundle]), [wanted]);

    for script in ["RES.getRes('a' + n)", "RES.hasRes('a') && RES.getRes('a')", "RES.getRes('never'); say('a')"] {
        assert_eq!(said(script, vec![without_a()]), [""; 0], "{script}");
    }
    assert_eq!(said("RES.getRes('a')", vec![without_a(), editing("m.js", "'a'", "'c'")]), [""; 0]);
    assert_eq!(said("RES.getRes('a')", vec![naming("name\": \"a", "subkeys\": \"a\", \"name\": \"s")]), [""; 0]);
}

#[test]
fn a_later_command_may_mend_it_and_the_last_to_break_it_is_at_fault() {
    let fixed = || vec![moving("r/a.png", Some("r/d.png")), editing("r/x.res.json", "a.png", "d.png")];
    assert_eq!(said(fixed()), [""; 0]);
    let back = vec![moving("r/a.png", Some("d")), moving("d", Some("r/a.png")), moving("r/a.png", None)];
    assert!(matches!(&said(back)[..], [only] if only.starts_with("Error[3]")));
}

#[test]
fn what_never_resolved_or_may_not_be_meant_is_a_warning() {
    let added = said(vec![editing("i.html", "<img", "<script src=cordova.js></script><img")]);
    assert_eq!(added, ["Warning[] i.html:1:41: `cordova.js` is missing"]);
    let computed = said(vec![moving("r/maps/1.dat", None)]);
    assert_eq!(computed, ["Warning[1] m.js: r/maps/1.dat is gone after this command, and `r/maps/*` may name it"]);
}

#[test]
fn a_command_may_neither_spoil_a_manifest_nor_outdate_an_integrity_attribute() {
    assert!(said(vec![editing("r/x.res.json", "]}", "")])[0].starts_with("Error[1] r/x.res.json:"));
    let files = [("i.html", "<script src=m.js integrity=sha256-x></script>"), ("m.js", "a  = 1")];
    let wanted = "Error[2] m.js: the command changed this file, so its `integrity` in i.html is wrong";
    assert_eq!(said_of(&files, vec![renaming("m.js", "n.js"), editing("m.js", "  ", "")]), [wanted]);
}
