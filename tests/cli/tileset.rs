//! `tileset`: every tile looks the same afterwards, wherever a file says that it is.

use aigrette::texture::{Image, Size};
use serde_json::{Value, json};

use crate::project::{Project, Run, picture, png};

const LOAD: &str = "this.load.image('tiles', 'art/tiles.png'); this.load.tilemapTiledJSON('map', 'maps/a.json');\n";
const USE: &str = "const map = this.make.tilemap({ key: 'map' }); map.addTilesetImage('ground', 'tiles');\n";

/// Three columns and two rows of 8×8 tiles.
fn tiles() -> Image {
    picture(24, 16, 0, 1)
}

fn tileset() -> Value {
    json!({ "firstgid": 1, "name": "ground", "image": "../art/tiles.png", "imagewidth": 24, "imageheight": 16,
        "tilewidth": 8, "tileheight": 8, "margin": 0, "spacing": 0, "columns": 3, "tilecount": 6 })
}

fn changed(mut object: Value, fields: Value) -> Value {
    object.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    object
}

fn map(tileset: Value) -> String {
    json!({ "version": "1.10", "tilewidth": 8, "tileheight": 8, "layers": [], "tilesets": [tileset] }).to_string()
}

fn game(options: &str, code: &str) -> Project {
    let project = Project::with(&[&format!("tileset\n{options}")]).file("index.html", "<script src=main.js></script>");
    let project = project.file("main.js", code).png("art/tiles.png", &tiles()).file("maps/a.json", map(tileset()));
    let config = std::fs::read_to_string(project.path("aigrette.toml")).unwrap();
    project.file("aigrette.toml", format!("input = ['index.html', '*.js', '*.css', 'art/**', 'maps/**']\n{config}"))
}

fn plain_game() -> Project {
    game("", &[LOAD, USE].concat())
}

fn image(run: &Run, path: &str) -> Image {
    Image::decode(&run.files[run.path(path)]).unwrap()
}

/// `source` has 3×2 tiles of 8×8 at this margin and spacing.
#[track_caller]
fn assert_extruded(result: &Image, source: &Image, (margin, spacing): (i32, i32), border: i32) {
    let cell = 8 + 2 * border;
    assert_eq!(result.size(), Size { w: 3 * cell as u32, h: 2 * cell as u32 });
    let from = |at: i32| (margin + at / cell * (8 + spacing) + (at % cell - border).clamp(0, 7)) as u32;
    for (x, y) in (0..3 * cell).flat_map(|x| (0..2 * cell).map(move |y| (x, y))) {
        assert_eq!(result.pixel(x as u32, y as u32), source.pixel(from(x), from(y)), "at {x}, {y}");
    }
}

#[track_caller]
fn assert_skipped(project: &Project, reason: &str) {
    let run = project.publish().says(reason);
    for path in ["art/tiles.png", "maps/a.json"] {
        assert!(run.files[path] == std::fs::read(project.path(path)).unwrap(), "{path} changed");
    }
}

#[test]
fn an_image_and_all_its_maps_change_together_and_keep_their_layout() {
    let pretty = "\u{feff}{ \"tilewidth\": 8, \"layers\": [], \"n\": 1.50,\r\n \"tilesets\": [{\r\n\t\"name\":\"b\",\r\n\t\
        \"image\":\"..\\/art\\/tiles.png\",\r\n\t\"imagewidth\":24,\r\n\t\"tilewidth\":8,\r\n\t\"tileheight\":8\r\n}]}";
    let tmx = "<?xml version=\"1.0\"?>\n<map>\n <!-- mine -->\n <tileset firstgid='1' name='c' tilewidth='8' tileheight='8' margin='0'>\n  \
        <image source=\"../art/tiles.png\" trans=\"ff00ff\" width=\"24\" />\n </tileset>\n <layer><data><tile gid=\"1\"/></data></layer>\n</map>";
    let project = plain_game().file("maps/b.tmj", pretty).file("maps/c.tmx", tmx);
    let run = project.publish().says("1 of 1 image extruded");
    assert_eq!(run.problems(), "");
    assert_extruded(&image(&run, "art/tiles.png"), &tiles(), (0, 0), 1);
    let new = json!({ "imagewidth": 30, "imageheight": 20, "margin": 1, "spacing": 2 });
    assert_eq!(run.text("maps/a.json"), map(changed(tileset(), new)));
    let added = ":8,\r\n\t\"imageheight\":20,\r\n\t\"margin\":1,\r\n\t\"spacing\":2\r\n}";
    assert_eq!(run.text("maps/b.tmj"), pretty.replace(":24", ":30").replace(":8\r\n}", added));
    let wanted = tmx.replace("margin='0'", "margin='1' spacing=\"2\"").replace("\"24\"", "\"30\" height=\"20\"");
    assert_eq!(run.text("maps/c.tmx"), wanted);

    assert_eq!(project.publish().redone(), [""; 0]);
    project.write("art/tiles.png", png(&picture(24, 16, 0, 2)));
    let again = project.publish();
    assert_eq!(again.redone().len(), 2, "{}", again.said);
    assert_extruded(&image(&again, "art/tiles.png"), &picture(24, 16, 0, 2), (0, 0), 1);
}

#[test]
fn an_old_margin_and_leftover_pixels_are_dropped() {
    let source = picture(2 + 3 * 8 + 2 * 3 + 2 + 5, 2 + 2 * 8 + 3 + 2 + 1, 0, 1);
    let project = game("extrude = 2", USE).png("art/tiles.png", &source);
    let run = project.file("maps/a.json", map(changed(tileset(), json!({ "margin": 2, "spacing": 3 })))).publish();
    assert_extruded(&image(&run, "art/tiles.png"), &source, (2, 3), 2);
    let new = json!({ "imagewidth": 36, "imageheight": 24, "margin": 2, "spacing": 4 });
    assert_eq!(run.json("maps/a.json")["tilesets"][0], changed(tileset(), new));
}

#[test]
fn an_image_that_is_extruded_already_stays_without_a_warning() {
    let first = plain_game().publish();
    let project = game("", "map.addTilesetImage('ground', 'tiles', 8, 8, 1, 2)");
    let project =
        project.file("art/tiles.png", &first.files["art/tiles.png"]).file("maps/a.json", first.text("maps/a.json"));
    assert_skipped(&project, "is extruded already");
    assert_eq!(project.publish().problems(), "");
}

#[test]
fn code_that_depends_on_the_old_layout_keeps_the_image_as_it_is() {
    let cases = [
        ("map.addTilesetImage('ground', 'tiles', 8, 8, 0, 0)", "passes its own margin or spacing"),
        (
            "for (const t of m.tilesets) m.addTilesetImage(t.name, t.name, t.w, t.h, 0)",
            "passes its own margin or spacing",
        ),
        ("const SIZE = 4; map.addTilesetImage('ground', 'tiles', SIZE, SIZE)", "passes its own tile size"),
        ("map.addTilesetImage('ground', 'tiles').setSpacing(0, 0)", "calls `setSpacing`"),
        ("m = this.make.tilemap({ data }); m.addTilesetImage('ground', 'tiles')", "no Tiled JSON file"),
        (
            "this.load.tilemapCSV('c', 'c.csv'); this.m = this.add.tilemap('c'); this.m.addTilesetImage('ground', 'tiles')",
            "no Tiled JSON",
        ),
        ("map.addTilesetImage('tiles')", "no Tiled JSON file"),
        ("this.load.setPath('art').spritesheet('items', 'tiles.png', { frameWidth: 8 })", "with `load.spritesheet`"),
        ("this.load.spritesheet([{ key: 'items', url: `${base}/tiles.png` }])", "with `load.spritesheet`"),
        ("const Keys = { all: 'tiles' }; this.add.image(0, 0, Keys.all)", "uses the texture `tiles` as a whole image"),
        ("this.textures.get('tiles').add('rock', 0, 8, 0, 8, 8)", "uses the texture `tiles` as a whole image"),
        ("preview.src = 'art/tiles.png'", "may use the whole image"),
        ("for (const { firstgid, image } of level.tilesets) draw(image, firstgid)", "not their `spacing`"),
    ];
    for (code, reason) in cases {
        assert_skipped(&game("", &[LOAD, code].concat()), reason);
    }
    game("assume-safe = ['art/tiles.png']", &[LOAD, cases[0].0].concat()).publish().says("1 of 1 image extruded");
}

#[test]
fn usual_code_is_no_obstacle() {
    let cases = [
        "const T = 8, URL = 'art/tiles.png'; this.load.image('t', URL); map.addTilesetImage('ground', 't', T, T, undefined)",
        "this.load.image({ key: 'tiles', url: 'art/tiles.png' }); map.createLayer('tiles', map.addTilesetImage('ground', 'tiles'))",
        "for (const n of all) this.load.image(n, `art/${n}.png`); map.tilesets.forEach((t) => map.addTilesetImage(t.name))",
        "for (const { firstgid, margin, spacing } of level.tilesets) draw(firstgid, margin, spacing)",
    ];
    for code in cases {
        assert_eq!(game("", code).publish().says("1 of 1 image extruded").problems(), "", "{code}");
    }
}

#[test]
fn the_code_of_a_bundled_game_is_read_too() {
    let config = "input = ['art/**', 'maps/**']\nroot = 'public'\npublish.out = 'public/packed'\npublish.commands = [{ use = 'tileset' }]";
    let project = Project::empty()
        .file("aigrette.toml", config)
        .png("art/tiles.png", &tiles())
        .file("maps/a.json", map(tileset()));
    let project = project.file("src/keys.ts", "export const TILES: string = 'tiles';");
    let run = project.file("src/level.ts", "this.map!.addTilesetImage('ground', TILES, 8, 8, 0, 0)!;").publish();
    run.says("src/level.ts passes its own margin");
}

#[test]
fn other_uses_of_the_image_keep_it_as_it_is() {
    let layer =
        json!({ "tilewidth": 8, "tilesets": [], "layers": [{ "type": "imagelayer", "image": "../art/tiles.png" }] });
    let collection = json!({ "name": "props", "tilewidth": 24, "tileheight": 16, "tiles": [{ "id": 0, "image": "../art/tiles.png" }] });
    let cases = [
        ("maps/b.json", map(changed(tileset(), json!({ "tilewidth": 4 }))), "and maps/b.json into 4×8 tiles"),
        ("maps/b.json", layer.to_string(), "maps/b.json also uses the whole image"),
        ("maps/b.json", map(collection), "maps/b.json also uses the whole image"),
        (
            "art/sheet.json",
            json!({ "file": "tiles.png", "frames": {} }).to_string(),
            "art/sheet.json uses the image too",
        ),
        ("menu.css", "p { background: url(art/tiles.png) }".to_owned(), "menu.css uses the image too"),
        ("index.html", "<img src=art/tiles.png>".to_owned(), "index.html uses the image too"),
        ("maps/a.json", map(changed(tileset(), json!({ "margin": 8 }))), "count its tiles differently"),
        ("maps/a.json", map(changed(tileset(), json!({ "tilewidth": 32 }))), "too small for 32×8 tiles"),
    ];
    for (path, text, reason) in cases {
        assert_skipped(&plain_game().file(path, text), reason);
    }
    assert_skipped(&game("max-size = 29", USE), "it would grow from 24×16 to 30×20, and the limit is 29 pixels a side");
    assert_skipped(&game("exclude = ['maps/a.json']", USE), "`exclude` names maps/a.json");
}

#[test]
fn the_image_that_the_code_hands_to_a_tileset_is_extruded_too() {
    let winter = picture(24, 16, 0, 5);
    let code =
        "this.load.image('cold', ['art/winter.png', 'art/winter_n.png']); map.addTilesetImage('ground', 'cold');";
    let project =
        |more: &str| game("", &[code, more].concat()).png("art/winter.png", &winter).png("art/winter_n.png", &winter);
    let run = project("").publish().says("3 of 3 images extruded");
    assert_extruded(&image(&run, "art/winter_n.png"), &winter, (0, 0), 1);
    assert_skipped(&project("this.add.image(0, 0, 'cold')"), "it shares a tileset with art/winter.png");
    let computed = game("", "map.addTilesetImage('ground', season)").png("art/winter.png", &winter);
    assert_skipped(&computed, "may pass art/winter.png, which has the same size");
}

#[test]
fn a_path_on_the_artists_disk_finds_the_image_by_its_name_and_size() {
    let stale =
        |width: u32| map(changed(tileset(), json!({ "image": "../../Desktop/tiles.png", "imagewidth": width })));
    assert_eq!(plain_game().file("maps/a.json", stale(24)).publish().json("maps/a.json")["tilesets"][0]["margin"], 1);
    assert_skipped(&plain_game().file("maps/a.json", stale(48)), "has a path that leads nowhere and the size 48×16");
}

const TSX: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" tiledversion="1.11.0" name="ground" tilewidth="8" tileheight="8" tilecount="6" columns="3">
 <tileoffset x="0" y="-2"/>
 <image source="../../art/tiles.png" trans="ff00ff" width="24" height="16"/>
 <tile id="1" type="R&amp;D" probability="0.5">
  <properties>
   <property name="solid" type="bool" value="true"/>
   <property name="code" value="12"/>
   <property name="sign">two
lines</property>
   <property name="script" type="file" value="door.lua"/>
   <property name="loot" type="class" propertytype="Loot"><properties><property name="gold" type="int" value="3"/></properties></property>
  </properties>
  <objectgroup draworder="index"><object id="1" x="1.5" y="2"><polygon points="0,0 4,-1"/></object></objectgroup>
  <animation><frame tileid="1" duration="90"/><frame tileid="2" duration="60"/></animation>
 </tile>
 <wangsets><wangset name="w" type="corner" tile="-1"><wangtile tileid="0" wangid="0,1,0,1,0,1,0,1"/></wangset></wangsets>
</tileset>
"#;

#[test]
fn a_phaser_game_gets_its_external_tilesets_embedded() {
    let reference = |source: &str| map(json!({ "firstgid": 7, "source": source }));
    let props = json!({ "type": "tileset", "name": "props", "tilewidth": 9, "tileheight": 9, "mine": [1],
        "tiles": [{ "id": 0, "image": "rock.png" }] });
    let project = plain_game().file("maps/sets/ground.tsx", TSX).file("maps/a.json", reference("sets/ground.tsx"));
    let project =
        project.file("maps/sets/props.tsj", props.to_string()).png("maps/sets/rock.png", &picture(9, 9, 0, 3));
    let run = project.file("maps/b.tmj", reference("sets/props.tsj")).publish().says("2 external tilesets embedded");
    assert_eq!(run.problems(), "");
    let tile = json!({
        "id": 1, "type": "R&D", "probability": 0.5,
        "properties": [
            { "name": "solid", "type": "bool", "value": true },
            { "name": "code", "type": "string", "value": "12" },
            { "name": "sign", "type": "string", "value": "two\nlines" },
            { "name": "script", "type": "file", "value": "sets/door.lua" },
            { "name": "loot", "type": "class", "propertytype": "Loot", "value": { "gold": 3 } },
        ],
        "objectgroup": { "draworder": "index", "type": "objectgroup", "name": "", "opacity": 1, "visible": true, "x": 0, "y": 0,
            "objects": [{ "id": 1, "x": 1.5, "y": 2, "name": "", "type": "", "width": 0, "height": 0, "rotation": 0, "visible": true,
                "polygon": [{ "x": 0, "y": 0 }, { "x": 4, "y": -1 }] }] },
        "animation": [{ "tileid": 1, "duration": 90 }, { "tileid": 2, "duration": 60 }],
    });
    let wanted = json!({
        "firstgid": 7, "name": "ground", "tilewidth": 8, "tileheight": 8, "tilecount": 6, "columns": 3, "margin": 1, "spacing": 2,
        "image": "../art/tiles.png", "imagewidth": 30, "imageheight": 20, "transparentcolor": "#ff00ff", "tileoffset": { "x": 0, "y": -2 },
        "tiles": [tile],
        "wangsets": [{ "name": "w", "type": "corner", "tile": -1, "colors": [], "wangtiles": [{ "tileid": 0, "wangid": [0, 1, 0, 1, 0, 1, 0, 1] }] }],
    });
    assert_eq!(run.json("maps/a.json")["tilesets"][0], wanted);
    let wanted = json!({ "firstgid": 7, "name": "props", "tilewidth": 9, "tileheight": 9, "mine": [1], "tiles": [{ "id": 0, "image": "sets/rock.png" }] });
    assert_eq!(run.json("maps/b.tmj")["tilesets"][0], wanted);
    assert_eq!(image(&run, "maps/sets/rock.png"), picture(9, 9, 0, 3));
}

#[test]
fn an_xml_map_keeps_its_external_tileset_unless_embed_is_set() {
    let tmx = "<map>\n <tileset firstgid=\"1\" source=\"sets/ground.tsx\"/>\n</map>";
    let publish = |options| game(options, USE).file("maps/sets/ground.tsx", TSX).file("maps/c.tmx", tmx).publish();
    let extruded = TSX
        .replace("\"3\">\n", "\"3\" spacing=\"2\" margin=\"1\">\n")
        .replace("\"24\" height=\"16\"", "\"30\" height=\"20\"");
    let run = publish("");
    assert_eq!([run.text("maps/c.tmx"), run.text("maps/sets/ground.tsx")], [tmx, &extruded]);
    let body =
        extruded[extruded.find(" name=").unwrap()..].replace("../../", "../").replace("door.lua", "sets/door.lua");
    assert_eq!(publish("embed = true").text("maps/c.tmx"), format!("<map>\n <tileset firstgid=\"1\"{body}</map>"));
}

#[test]
fn a_tileset_that_cannot_be_embedded_gets_a_warning() {
    let reference = map(json!({ "firstgid": 1, "source": "sets/ground.tsx" }));
    let project = plain_game().file("maps/b.json", &reference);
    project.publish().says("the tileset sets/ground.tsx is not embedded: that file is not in the chain");
    let project = project.file("maps/sets/ground.tsx", TSX.replace("<tileoffset", "<future/><tileoffset"));
    assert_eq!(project.publish().says("cannot convert this tileset's <future>").text("maps/b.json"), reference);
    let project = project.file("maps/sets/ground.tsx", TSX).file("maps/b.json", reference.replace("\"1.10\"", "1"));
    project.publish().says("the map is in the format of Tiled 1.1");
}

#[test]
fn a_sprite_sheet_of_a_pack_survives_the_later_commands() {
    let pack = r#"{"level": {"files": [
  {"type": "spritesheet", "key": "hero", "url": "assets/hero.png", "frameConfig": { "frameWidth": 8, "endFrame": 4 }, "mine": 1.0},
  {"type": "tilemapTiledJSON", "key": "map", "url": "assets/a.json"},
  {"type": "image", "key": "tiles", "url": "assets/tiles.png"},
  {"type": "image", "key": "gem", "url": "assets/gem.png"}, {"type": "image", "key": "key", "url": "assets/key.png"}]}}"#;
    let project = Project::with(&["tileset", "atlas\nkeyed = \"merge\"", "optimize\nencoding = \"webp\"", "version"]);
    let config = std::fs::read_to_string(project.path("aigrette.toml")).unwrap();
    let project = project
        .file("aigrette.toml", format!("input = ['index.html', 'assets/**']\n{config}"))
        .file("assets/pack.json", pack);
    let project = project.file(
        "index.html",
        format!("<script>this.load.pack('p', 'assets/pack.json'); {USE} this.add.sprite(0, 0, 'hero', 1)</script>"),
    );
    let project = project.png("assets/hero.png", &picture(27, 16, 0, 2)).png("assets/tiles.png", &tiles());
    let project = project.png("assets/gem.png", &picture(5, 5, 0, 3)).png("assets/key.png", &picture(6, 5, 0, 4));
    let run = project.file("assets/a.json", map(changed(tileset(), json!({ "image": "tiles.png" })))).publish();
    assert_eq!(run.problems(), "");
    let config = r#""frameConfig": { "frameWidth": 8, "endFrame": 4, "margin": 1, "spacing": 2 }, "mine": 1.0}"#;
    assert!(run.text("assets/pack.json").contains(config), "{}", run.text("assets/pack.json"));
    let published =
        |entry: usize| image(&run, run.json("assets/pack.json")["level"]["files"][entry]["url"].as_str().unwrap());
    assert_extruded(&published(0), &picture(27, 16, 0, 2), (0, 0), 1);
    assert_extruded(&published(2), &tiles(), (0, 0), 1);
}

#[test]
fn a_sprite_sheet_that_is_a_tileset_too_is_extruded_only_for_phaser_3() {
    let sheet =
        json!({ "type": "spritesheet", "key": "tiles", "url": "art/tiles.png", "frameConfig": { "frameWidth": 8 } });
    let project = game("", USE).file("art/pack.json", json!({ "level": { "files": [sheet] } }).to_string());
    assert_skipped(&project, "Phaser 4 then counts its margin twice");
    project.write("node_modules/phaser/package.json", r#"{"version": "3.90.0"}"#);
    project.publish().says("1 of 1 image extruded");
}

#[test]
fn a_colour_profile_is_applied() {
    let bytes = include_bytes!("../seeds/image/shifted-profile.png");
    let stored = Image::decode(bytes).unwrap();
    let whole = changed(tileset(), json!({ "tilewidth": stored.size().w, "tileheight": stored.size().h }));
    let project = plain_game().file("art/tiles.png", bytes).file("maps/a.json", map(whole.clone()));
    let (result, shown) = (image(&project.publish(), "art/tiles.png"), stored.to_srgb(bytes).unwrap());
    let row = |image: &Image, at: u32| Vec::from_iter((0..stored.size().w).map(|x| image.pixel(x + at, 1 + at)));
    assert!(row(&result, 1) == row(&shown, 0) && row(&shown, 0) != row(&stored, 0));
    let keyed = project.file("maps/a.json", map(changed(whole, json!({ "transparentcolor": "#ff00ff" }))));
    assert_skipped(&keyed, "its colour profile would change its transparent colour");
}

#[test]
fn bad_input_is_an_error_that_names_the_file() {
    let cases = [
        (
            "maps/b.json",
            map(changed(tileset(), json!({ "tilewidth": 0 }))).into_bytes(),
            "`tilewidth` must be a whole number from 1",
        ),
        (
            "maps/b.json",
            map(changed(tileset(), json!({ "spacing": -1e30 }))).into_bytes(),
            "`spacing` must be a whole number from 0",
        ),
        ("maps/b.tsx", TSX.as_bytes()[..300].to_vec(), "the XML is broken: it is cut short"),
        ("maps/b.tmx", b"<map><layer></map>".to_vec(), "this end tag closes no open element"),
        (
            "maps/b.tmx",
            ["<map>", &"<group>".repeat(100_000)].concat().into_bytes(),
            "deeper than the limit of 128 levels",
        ),
        ("art/tiles.png", png(&tiles())[..90].to_vec(), "the image is broken"),
    ];
    for (path, bytes, cause) in cases {
        plain_game().file(path, bytes).run(&["publish"]).exits(1).says(path).says(cause).says("help: ");
    }
    game("extrude = 65", USE).run(&["publish"]).says("`extrude` must be from 0 to 64");
}
