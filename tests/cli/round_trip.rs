//! `unpack` gives back the visible pixels of whatever `pack` was given, in every format and layout.

use aigrette::texture::{Image, Sprite};
use fastrand::Rng;

use crate::art::{Pictures, folder, frames_in, painted, pictures_in, pixel, shaped};

/// Blobs, rings, lines, dust, solid boxes, nothing at all, and copies of earlier pictures, moved or retouched.
fn random_picture(rng: &mut Rng, earlier: &[Image]) -> Image {
    let (w, h, seed) = (rng.u32(1..=44), rng.u32(1..=44), rng.u32(..1000));
    let [a, b, c, d] = [(); 4].map(|()| rng.i32(0..44));
    match (rng.u8(..10), rng.choice(earlier)) {
        (0, Some(old)) => {
            painted(50, 50, |x, y| if x < a % 5 || y < b % 5 { [0; 4] } else { pixel(old, x - a % 5, y - b % 5) })
        }
        (1, Some(old)) => {
            painted(old.size().w, old.size().h, |x, y| if (x, y) == (a, b) { [1, 2, 3, 4] } else { pixel(old, x, y) })
        }
        (2, _) => shaped(w, h, seed, |_, _| a > 10),
        (3, _) => shaped(w, h, seed, |x, y| (x * 31 + y * 17 + x * y * a) % (2 + 3 * b) == 0),
        (4, _) => shaped(w, h, seed, |x, y| x == y || x == a || (x + y) % 19 == c),
        (5, _) => shaped(w, h, seed, |x, y| (200..330 + 9 * a).contains(&((x - 22).pow(2) + (y - 22).pow(2)))),
        _ => shaped(w, h, seed, |x, y| {
            (x - a).abs() + (y - b).abs() < 5 + c / 2 || (x - c).pow(2) + (y - d).pow(2) < 4 * a
        }),
    }
}

fn trimmed(image: &Image) -> Image {
    let kept = Sprite::cut(image).shape().kept;
    painted(kept.w, kept.h, |x, y| pixel(image, x + kept.x as i32, y + kept.y as i32))
}

const KINDS: [(&str, &str); 20] = [
    ("pct", "rect"),
    ("egret", "rect"),
    ("tpsheet", "rect"),
    ("tpsheet", "polygon"),
    ("json", "rect"),
    ("json", "polygon"),
    ("json", "dice"),
    ("phaser", "rect"),
    ("phaser", "polygon"),
    ("phaser", "dice"),
    ("pixi", "rect"),
    ("pixi", "polygon"),
    ("pixi", "dice"),
    ("json", "polygon"),
    ("libgdx", "rect"),
    ("starling", "rect"),
    ("cocos", "rect"),
    ("cocos", "polygon"),
    ("css", "rect"),
    ("godot", "rect"),
];

#[test]
fn random_art_comes_back_under_random_options() {
    let rounds = std::env::var("AIGRETTE_ROUNDS").map_or(4, |rounds| rounds.parse().unwrap());
    for (seed, (format, layout)) in (0..).zip(KINDS.repeat(rounds)) {
        let (mut rng, mut images) = (Rng::with_seed(seed), Vec::new());
        for _ in 0..rng.u8(1..=9) {
            images.push(random_picture(&mut rng, &images));
        }
        let name = |index: usize| format!("{}_{index}.png", ["walk", "deep/er/鹭 (1)"][index % 2]);
        let pictures: Pictures = images.into_iter().enumerate().map(|(index, image)| (name(index), image)).collect();
        let padding = rng.u8(..3);
        let mut flags = format!(
            "pack art --out out/a.{} --format {format} --layout {layout} --padding {padding}",
            if format == "pct" { "pct" } else { "json" }
        );
        let choices = [
            (true, format!("--max-size {}", rng.u32(64..100))),
            (true, "--effort fast".to_owned()),
            (true, "--power-of-two".to_owned()),
            (true, "--square".to_owned()),
            (true, "--bleed".to_owned()),
            (true, "--encoding webp".to_owned()),
            (format != "tpsheet", "--trim-margin 2".to_owned()),
            (
                layout != "dice" && ["json", "pixi", "libgdx", "starling", "cocos"].contains(&format),
                "--rotate".to_owned(),
            ),
            (layout == "polygon", format!("--max-vertices {}", rng.u8(4..20))),
            (layout == "dice", format!("--cell-size {}", rng.u8(2..20))),
            (layout == "rect" && format != "tpsheet", "--trim group".to_owned()),
        ];
        choices
            .into_iter()
            .filter(|(applies, _)| *applies && rng.u8(..5) < 2)
            .for_each(|(_, flag)| flags += &format!(" {flag}"));
        // A tpsheet keeps no size from before trimming, so a margin would come back as a part of the sprite.
        flags += if format == "tpsheet" { " --trim-margin 0" } else { "" };
        println!("seed {seed}: {flags}");

        let project = folder(&pictures);
        project.run(&Vec::from_iter(flags.split(' '))).exits(0);
        project.run(&["unpack", "out", "--out", "back", "--strict"]).exits(0);
        let wanted = pictures
            .iter()
            .map(|(name, image)| (name.clone(), if format == "tpsheet" { trimmed(image) } else { image.clone() }));
        assert_eq!(pictures_in(&project, "back"), wanted.collect());
        if layout != "rect" && ["json", "pixi"].contains(&format) {
            // Duplicates have one border, so only art that has none can be held to its filtering.
            let digests: std::collections::HashSet<_> =
                pictures.values().map(|image| Sprite::cut(image).digest()).collect();
            let is_filtered = padding > 0 && digests.len() == pictures.len();
            frames_in(&project, "out")
                .iter()
                .for_each(|(name, frame)| frame.assert_shows(&pictures[name], is_filtered));
        }
    }
}
