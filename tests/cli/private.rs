//! Which files the input takes: no wildcard publishes what is not meant for players.

use crate::project::Project;

const KEY: &str = "-----BEGIN OPENSSH PRIVATE KEY-----\nAAAA\n";

const PRIVATE: [(&str, &str); 10] = [
    ("certs/site.pem", KEY),
    ("deploy_key", KEY),
    ("account.json", r#"{"private_key": "-----BEGIN PRIVATE KEY-----"}"#),
    ("android/upload.keystore", ""),
    ("prod.env", "TOKEN=1"),
    (".env.local", "TOKEN=1"),
    ("art/hero.psd", ""),
    ("art/hero.aseprite", ""),
    ("node_modules/kit/index.js", ""),
    ("vendor/.git/config", ""),
];

fn project(input: &str) -> Project {
    let project = Project::empty().file("aigrette.toml", input).file("index.html", "");
    PRIVATE.iter().fold(project, |project, (path, text)| project.file(path, text))
}

#[test]
fn no_wildcard_takes_a_private_file_and_the_summary_counts_them() {
    for input in ["", "input = ['**']", "input = ['*', '*/**', '**/.*', '**/.*/**']"] {
        let run = project(input).run(&["publish", "--strict"]).exits(0);
        let paths: Vec<_> = run.paths().into_iter().filter(|path| !path.starts_with("aigrette.")).collect();
        assert_eq!(paths, ["index.html"], "{input}");
        run.says("4 key files").says("2 working files");
    }
}

#[test]
fn a_private_file_is_published_if_the_config_names_it_or_the_game_refers_to_it() {
    let run = project("input = ['*.html', 'prod.env', '**/*.psd', 'node_modules/kit/**']").publish();
    assert_eq!(run.paths(), ["art/hero.psd", "index.html", "node_modules/kit/index.js", "prod.env"]);
    let page = "<script src=node_modules/kit/index.js></script><script>load('art/hero.aseprite')</script>";
    let run = project("").file("index.html", page).file("node_modules/kit/README", "").publish();
    assert_eq!(run.paths(), ["art/hero.aseprite", "index.html", "node_modules/kit/index.js"]);
}

#[test]
fn a_glob_that_names_one_dotfile_opens_only_that_file() {
    let project = project("input = ['**/.htaccess']").file("a/.htaccess", "").file(".cache/.htaccess", "");
    assert_eq!(project.file("a/.secret", "").publish().paths(), ["a/.htaccess"]);
}

#[cfg(unix)]
#[test]
fn a_link_that_leaves_the_project_is_followed_only_if_input_names_it() {
    let (project, home) = (Project::with(&[]).file("art/a.txt", ""), Project::empty().file("notes.txt", "mine"));
    std::os::unix::fs::symlink(home.path("notes.txt"), project.path("art/b.txt")).unwrap();
    std::os::unix::fs::symlink("a.txt", project.path("art/c.txt")).unwrap();
    assert!(
        project
            .run(&["publish"])
            .exits(1)
            .says("art/b.txt: this symbolic link leads out of the project")
            .files
            .is_empty()
    );
    let run = project.file("aigrette.toml", "input = ['art/**', 'art/b.txt']").publish();
    assert_eq!(run.paths(), ["art/a.txt", "art/b.txt", "art/c.txt"]);
}

#[test]
fn a_copy_of_another_release_is_published_if_input_names_its_folder() {
    let project =
        Project::empty().file("mini/index.html", "").file("mini/.aigrette-output.json", r#"{"version":1,"files":[]}"#);
    let project = project.file("aigrette.toml", "").file("a.txt", "");
    assert_eq!(project.publish().says("1 earlier output folder").paths(), ["a.txt"]);
    assert_eq!(project.file("aigrette.toml", "input = ['mini/**']").publish().paths(), ["mini/index.html"]);
}

#[test]
fn globs_do_what_people_type() {
    let files = ["art/a.png", "art/a.png.txt", "art/old/b.png", "cafe\u{301}/c.txt"];
    let cases: [(&str, &[&str]); 4] = [
        ("'art/**', '!art/old/**', '!**/*.txt'", &["art/a.png"]),
        (r"'art\old\*.png'", &["art/old/b.png"]),
        ("'art/a.png{,.txt}'", &["art/a.png", "art/a.png.txt"]),
        ("'caf\u{e9}/*'", &["cafe\u{301}/c.txt"]),
    ];
    for (globs, wanted) in cases {
        let project = files.iter().fold(Project::empty(), |project, path| project.file(path, ""));
        assert_eq!(project.file("aigrette.toml", format!("input = [{globs}]")).publish().paths(), wanted, "{globs}");
    }
}

#[cfg(unix)]
#[test]
fn no_zip_entry_can_leave_its_folder_on_windows() {
    for name in [r"a\..\..\b.txt", "C:b.txt"] {
        let run = Project::with(&["zip\nfile = 'game.zip'"]).file(name, "").run(&["publish"]).exits(1);
        assert!(run.says("b.txt").says("rename").files.is_empty());
    }
}
