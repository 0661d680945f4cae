//! The file of `publish --report`, and its data. `tests/browser/report.test.mjs` looks at the page.

use serde_json::{Value, json};

use crate::project::{Project, picture, png};

fn report(project: &Project, status: i32) -> Value {
    project.run(&["publish", "--report", "report.html"]).exits(status);
    let page = std::fs::read_to_string(project.path("report.html")).unwrap();
    serde_json::from_str(page.split_once(r#"id="data">"#).unwrap().1.split_once("</script>").unwrap().0).unwrap()
}

fn find<'a>(list: &'a Value, key: &str, value: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|one| one[key] == value).unwrap()
}

#[test]
fn it_has_the_costs_the_pages_the_waste_and_each_files_way() {
    let project = Project::sample().file("resource/old.png", png(&picture(50, 50, 2, 5)));
    let data = report(&project, 0);
    let (release, run) = (&data["release"], project.publish());
    let size = |path: &str| run.files[run.path(&format!("resource/{path}"))].len() as i64;
    let source = |path: &str| project.path(&format!("resource/{path}")).metadata().unwrap().len() as i64;

    // The group asked for one image of `ui`, and gets its three pages.
    let group = find(&release["groups"], "name", "all");
    let download: i64 =
        ["ui.pct", "ui.png", "ui-1.png", "ui-2.png", "fx.pct", "fx.png", "loose.png"].map(size).iter().sum();
    let (gpu, loose) =
        (4 * (4 * 48 * 48 + 50 * 50), ["ui.a.png", "fx.a.png", "loose.png"].map(source).iter().sum::<i64>());
    assert_eq!(
        group["cost"],
        json!({ "download": download, "gpu": gpu, "compressedGpu": gpu, "pages": 4, "requests": 7 })
    );
    assert_eq!((&group["merging"]["gpu"], &group["merging"]["requests"]), (&json!(gpu - 3 * 4 * 50 * 50), &json!(4)));
    // Later each page's name in its descriptor got a dot and a hash.
    assert_eq!(group["merging"]["download"], download - loose - 4 * 9);

    let page = find(&release["pages"], "path", run.path("resource/fx.png"));
    assert_eq!((&page["width"], &page["covered"]), (&json!(48), &json!(46 * 46)));
    assert_eq!(page["frames"], json!([{ "name": "fx.a", "size": [50.0, 50.0], "outline": "M1 47L1 1L47 1L47 47Z" }]));

    let file = |origin| find(&release["files"], "origin", origin);
    assert_eq!(file("resource/ui.b.png")["events"], json!([["atlas", "merged into the atlas `ui`"]]));
    let renamed = format!("changed, and renamed to {}", run.path("resource/ui.pct"));
    assert_eq!(file("resource/ui.pct")["events"], json!([["atlas", "created"], ["version", renamed]]));
    assert_eq!(
        (&file("resource/old.png")["isUnused"], &file("resource/old.png")["copyOf"]),
        (&json!(true), &json!("resource/loose.png"))
    );
    assert_eq!(file("resource/loose.png")["isUnused"], false);

    let (cold, warm) = (find(&data["stages"], "name", "atlas"), report(&project, 0));
    assert!(
        cold["hits"] == 0 && cold["misses"] != 0 && find(&warm["stages"], "name", "atlas")["hits"] == cold["misses"]
    );
}

#[test]
fn it_changes_no_output_and_is_never_input() {
    let project = Project::sample();
    let plain = project.publish().files;
    report(&project, 0);
    assert!(project.publish().files == plain);
}

#[test]
fn it_is_written_when_the_budget_fails() {
    let data = report(&Project::sample().chain(&["atlas", "budget\nrelease.pages = 1"]), 1);
    assert_eq!((&data["ok"], data["release"]["pages"].as_array().unwrap().len()), (&json!(false), 2));
    assert_eq!(find(&data["diagnostics"], "severity", "error")["command"], "budget");

    let data = report(&Project::empty().chain(&[]).file("a.res.json", "{"), 1);
    assert_eq!(find(&data["diagnostics"], "severity", "error")["file"], "a.res.json");
}

#[test]
fn it_overwrites_only_an_earlier_report() {
    let project = Project::sample();
    for (name, message) in [("index.html", "is no report"), ("js", "is no report"), ("report.txt", "end it in .html")] {
        assert!(project.run(&["publish", "--report", name]).exits(2).says(message).files.is_empty());
    }
    project.run(&["publish", "--report", "dist/publish/index.html"]).exits(2).says("would lie in an output folder");
    project.run(&["publish", "--report", "new/folder/r.html"]).exits(0).says("report: wrote new/folder/r.html");
    project.run(&["publish", "--report", "index.html/r.html"]).exits(1).says("error: ");
}
