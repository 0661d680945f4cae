//! `check` on the keys and the URLs in the code of Phaser and Pixi games.

use serde_json::json;

use crate::adopt_packs::depending_on;
use crate::scanned::with_images;

fn problems(package: &str, code: &str) -> String {
    let project = with_images(depending_on(json!({ package: "8", "vite": "8" })), &["logo.png", "hero/walk.png"]);
    project.run(&["init"]).exits(0);
    project.file("src/main.ts", code).run(&["check"]).exits(0).problems()
}

#[test]
fn a_key_or_a_url_that_no_asset_has_is_reported() {
    for (package, code, message) in [
        ("phaser", "this.add.image(0, 0, 'lgo')", "the key `lgo`"),
        ("phaser", "const KEY = 'gone'; this.physics.add.sprite(x + 1, f(y, 2), KEY, 'walk')", "the key `gone`"),
        ("phaser", "this.sound.play('hit')", "the key `hit`"),
        ("phaser", "this.load.image('sky', 'assets/sky.png')", "loads `assets/sky.png`, which is missing"),
        ("pixi.js", "Sprite.from('hero/wlak')", "the key `hero/wlak`"),
        ("pixi.js", "await Assets.load('assets/sky.png')", "`assets/sky.png`"),
    ] {
        let found = problems(package, code);
        assert!(found.contains(message) && found.contains("src/main.ts"), "{code}: {found}");
    }
}

#[test]
fn keys_that_exist_or_that_code_makes_are_not() {
    for (package, code) in [
        (
            "phaser",
            "this.add.image(0, 0, 'logo'); this.add.sprite(0, 0, 'hero', 'walk'); this.add.image(0, 0, '__WHITE')",
        ),
        ("phaser", "shape.generateTexture('dot', 2, 2); this.add.image(0, 0, 'dot')"),
        ("phaser", "names.forEach((name) => this.textures.addCanvas(name, canvas)); this.add.image(0, 0, 'dot')"),
        (
            "pixi.js",
            "Sprite.from('hero/walk'); Texture.from('logo'); Texture.from(canvas); Assets.load('https://cdn.example/a.png')",
        ),
    ] {
        assert_eq!(problems(package, code), "", "{code}");
    }
}
