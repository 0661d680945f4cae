//! Atlases by folder, by group and by lists, and the manifests of real games.

use aigrette::texture::{Image, Size};
use serde_json::json;

use crate::project::{Project, RES, Run, picture, png};

/// Images named as their files, each `folder/name`.
fn game(options: &str, images: &str) -> Project {
    let project = Project::with(&[&format!("atlas\nformat = \"egret\"\n{options}"), "groups", "version"]).game();
    images
        .split(' ')
        .fold(project, |project, path| project.image(path.rsplit('/').next().unwrap(), &format!("{path}.png")))
}

/// Each resource, and a sheet with its frames.
fn layout(run: &Run) -> String {
    let entry = |entry: serde_json::Value| {
        let name = entry["name"].as_str().unwrap().to_owned();
        entry["subkeys"].as_str().map_or(name.clone(), |keys| format!("{name}({keys})"))
    };
    run.resources().into_iter().map(entry).collect::<Vec<_>>().join(" ")
}

const IMAGES: &str = "x/a x/b x/c y/d x/e x/f x/g x/h y/i y/j y/k";

fn grouped(options: &str) -> Run {
    game(options, IMAGES).group("early", "a,b,c,d,h").group("late", "e,f,g,h").publish()
}

#[test]
fn images_share_an_atlas_only_if_the_same_groups_load_them() {
    let run =
        grouped("by = \"group\"").says("7 images merged, 4 unmerged").says("y/i.png: stays loose: no group has it");
    assert_eq!(layout(&run), "early_atlas(a,b,c,d) late_atlas(e,f,g) h i j k");
    assert_eq!(
        run.json(RES)["groups"],
        json!([{"name": "early", "keys": "early_atlas,h"}, {"name": "late", "keys": "late_atlas,h"}])
    );
    run.says("x/h.png: stays loose: too few images");
    assert_eq!(layout(&grouped("by = \"folder\"")), "x_atlas(a,b,c) d x_atlas_2(e,f,g) h y_atlas(i,j,k)");
    assert_eq!(
        layout(&grouped("by = \"group\"\nungrouped = \"folder\"")),
        "early_atlas(a,b,c,d) late_atlas(e,f,g) h y_atlas(i,j,k)"
    );
}

#[test]
fn a_list_is_followed_across_groups_and_its_longest_glob_counts() {
    let lists = "atlases = { all = [\"resource\"], some = [\"resource/x/[ah].png\"], none = [\"art\"] }";
    let run = grouped(&format!("by = \"group\"\n{lists}")).says("the list of the atlas `none` has no image");
    assert_eq!(layout(&run), "some(a,h) all(b,c,d,e,f,g,i,j,k)");
    let run = grouped("by = \"list\"\natlases.y = [\"resource/y\"]").says("no list under `atlases` has it");
    assert_eq!(layout(&run), "a b c y(d,i,j,k) e f g h");
    game("atlases.\"a,b\" = []", "a").run(&["publish"]).exits(2).says("`a,b` cannot be the name of an atlas");
}

#[test]
fn what_gains_nothing_from_an_atlas_stays_loose_unless_it_is_chosen() {
    let mut jpeg = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(8, 8).write_to(&mut jpeg, image::ImageFormat::Jpeg).unwrap();
    let opaque = Image::from_rgba(Size { w: 480, h: 320 }, vec![255; 480 * 320 * 4]).unwrap();
    let with_large = |options| {
        game(options, "x/a x/b x/c")
            .resource("photo", "image", "x/photo.png", jpeg.get_ref())
            .resource("sky", "image", "x/sky.png", png(&opaque))
            .resource("mist", "image", "x/mist.png", png(&picture(600, 500, 2, 1)))
    };
    let run = with_large("by = \"folder\"")
        .resource("rope", "image", "x/rope.png", png(&picture(2100, 2, 0, 1)))
        .resource("vast", "image", "x/vast.png", png(&picture(20000, 1, 0, 1)))
        .resource("vector", "image", "x/vector.png", "<svg xmlns='http://www.w3.org/2000/svg'/>")
        .resource("broken", "image", "x/broken.png", "oops")
        .entry(json!({"name": "own", "type": "image", "url": "x/a.png", "anchor": "1,2"}))
        .publish();
    assert_eq!(layout(&run), "x_atlas(a,b,c) photo sky mist rope vast vector broken own");
    run.says("photo.png: stays loose: a JPEG")
        .says("sky.png: stays loose: it is as large as a background")
        .says("vast.png: stays loose: it is too large")
        .says("warning[atlas]: resource/x/broken.png: stays loose: the image is broken")
        .says("no place for its field `anchor`");
    assert_eq!(layout(&with_large("atlases.x = [\"resource/x\"]").publish()), "x(a,b,c,mist,photo,sky)");
}

#[test]
fn a_found_atlas_takes_no_name_that_is_in_use() {
    for taken in ["x_atlas", "X_atlas", "x_atlas.a"] {
        let run = game("by = \"folder\"", "x/a x/b x/c").resource(taken, "text", "t.txt", "").publish();
        assert_eq!(layout(&run), format!("x_atlas_2(a,b,c) {taken}"));
    }
    let run = game("by = \"folder\"", "x/a x/b x/c").group("x_atlas", "a,b,c").publish();
    assert_eq!(layout(&run), "x_atlas_2(a,b,c)");
}

#[test]
fn a_group_that_code_lists_keeps_its_resources() {
    let project =
        game("by = \"group\"", "a b c").group("cards", "a,b,c").file("js/deck.js", "RES.getGroupByName('cards')");
    assert_eq!(layout(&project.publish().says("js/deck.js asks for the resources of the group `cards`")), "a b c");
}

#[test]
fn a_group_of_one_manifest_may_load_the_images_of_another() {
    let more = json!({"groups": [{"name": "late", "keys": "d,e,f"}], "resources": []});
    let run = game("by = \"group\"", "a b c d e f")
        .group("early", "a,b,c")
        .file("resource/more.res.json", more.to_string())
        .publish();
    assert_eq!(layout(&run), "early_atlas(a,b,c) late_atlas(d,e,f)");
    assert_eq!(run.json("resource/more.res.json")["groups"][0]["keys"], "late_atlas");
}

#[test]
fn one_url_may_have_several_names_and_one_name_several_types() {
    let run = game("by = \"folder\"", "x/a x/b x/c x/hit")
        .entry(json!({"name": "also", "type": "image", "url": "./x/a.png"}))
        .entry(json!({"name": "raw", "type": "bin", "url": "x/b.png"}))
        .resource("hit", "sound", "hit.mp3", "")
        .publish()
        .says("`hit` is also the name of the image x/hit.png");
    assert_eq!(layout(&run), "x_atlas(a,also,b,c) hit raw hit");
    assert_eq!(run.frames()["a"], run.frames()["also"]);
    assert!(run.is_hashed("resource/x/b.png") && run.is_hashed("resource/x/hit.png"));
}

#[test]
fn a_key_that_two_sheets_have_stays_as_it_is() {
    let sheet =
        |name: &str| json!({"name": name, "type": "sheet", "url": "s.json", "subkeys": format!("both,{name}1")});
    let project =
        game("", "a").file("resource/s.json", r#"{"file": "a.png", "frames": {}}"#).entry(sheet("s")).entry(sheet("t"));
    assert_eq!(project.group("g", "both,t1").publish().json(RES)["groups"][0]["keys"], "both,t");
}

#[test]
fn a_custom_type_is_hashed_unless_files_of_its_name_lie_beside_it() {
    let run = game("by = \"folder\"", "x/a x/b x/c x/hero")
        .resource("level", "level", "x/one.lvl", "")
        .resource("hero_ske", "bones", "x/hero_ske.bin", "")
        .publish()
        .says("x/hero.png: keeps its name: x/hero_ske.bin has a custom type");
    assert_eq!(run.listed(), ["x_atlas:sheet", "hero:image", "level:level", "hero_ske:bones"]);
    assert!(run.is_hashed("resource/x/one.lvl") && !run.is_hashed("resource/x/hero_ske.bin"));
}

/// A manifest at this path whose URLs are `a.png`, `b.png` and `c.png`, which each of the folders has.
fn rooted(manifest: &str, code: &str, folders: &[&str]) -> Project {
    let entries = ["a", "b", "c"].map(|name| json!({"name": name, "type": "image", "url": format!("{name}.png")}));
    let project =
        Project::with(&["atlas\nby = \"folder\"", "version"]).file("index.html", format!("<script>{code}</script>"));
    for (folder, (name, seed)) in
        folders.iter().flat_map(|folder| ["a", "b", "c"].into_iter().zip(1..).map(move |one| (folder, one)))
    {
        project.write(&format!("{folder}/{name}.png"), png(&picture(8, 8, 1, seed)));
    }
    project.file(manifest, json!({"groups": [], "resources": entries}).to_string())
}

#[test]
fn the_resource_root_is_where_the_files_are() {
    let cases = [
        ("resource/config/x.res.json", "RES.loadConfig('config/x.res.json', root)", "resource"),
        ("config/x.res.json", "RES.loadConfig('config/x.res.json', cdn + 'art/all/')", "art/all"),
    ];
    for (manifest, code, root) in cases {
        let run = rooted(manifest, code, &[root]).publish();
        let url = run.json(manifest)["resources"][0]["url"].as_str().unwrap().to_owned();
        assert!(url.ends_with(".pct") && run.paths().contains(&format!("{root}/{url}").as_str()), "{url}");
        assert!(run.is_hashed(manifest) && run.problems().is_empty(), "{}", run.said);
    }
}

#[test]
fn with_several_roots_nothing_moves_until_the_config_names_one() {
    let project = rooted(RES, "RES.loadConfig(url, hd ? 'resource/hd/' : 'resource/')", &["resource", "resource/hd"]);
    let run = project.publish().says("its files are in each of `resource`, `resource/hd`");
    assert!(!run.is_hashed("resource/a.png") && !run.is_hashed("resource/hd/a.png"));
    assert_eq!(run.listed(), ["a:image", "b:image", "c:image"]);

    let config = std::fs::read_to_string(project.path("aigrette.toml")).unwrap();
    let with_root = |root| format!("resource-roots = {{ \"{RES}\" = \"{root}\" }}\n{config}");
    let project = project.file("aigrette.toml", with_root("resource/hd"));
    assert!(project.publish().is_hashed("resource/hd/hd_atlas.pct"));
    project.file("aigrette.toml", with_root("../hd")).run(&["publish"]).exits(2).says("is no folder of the project");
}

#[test]
fn a_rival_root_needs_neither_a_slash_nor_every_file() {
    let project = rooted(RES, "root = hd ? 'resource/hd' : 'resource'", &["resource", "resource/hd"]);
    std::fs::remove_file(project.path("resource/hd/c.png")).unwrap();
    assert_eq!(project.publish().says("its files are in each of").listed(), ["a:image", "b:image", "c:image"]);
}

#[test]
fn an_image_that_code_singles_out_or_that_a_sheet_has_too_stays_loose() {
    let project = game("by = \"folder\"", "x/a x/b x/c x/d x/e x/f").file("resource/s.png", "");
    let project = project.resource("s", "sheet", "s.json", r#"{"file": "s.png", "frames": {"d": {}}}"#);
    let run = project.file("js/more.js", "RES.getResourceInfo('e').url; RES.destroyRes('f')").publish();
    assert_eq!(layout(&run), "x_atlas(a,b,c) d e f s");
}
