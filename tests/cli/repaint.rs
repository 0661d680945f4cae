//! A repaint compresses only the strips of its page that changed, and gives the bytes of a clean build.

use aigrette::texture::Image;

use crate::project::{Project, picture, png, tree};

const SPRITES: u32 = 16;

/// One page of several strips.
fn project(options: &str, art: fn(u32) -> Image) -> Project {
    let add = |project: Project, number| {
        project.resource(&format!("ui.s{number}"), "image", &format!("{number}.png"), png(&art(number)))
    };
    (0..SPRITES).fold(Project::with(&[&format!("atlas\nmay-grow = true\n{options}")]).game(), add)
}

fn sprite(seed: u32) -> Image {
    picture(180, 170, 2, seed)
}

fn recolored(image: &Image, color: fn([u8; 4]) -> [u8; 4]) -> Image {
    Image::from_rgba(image.size(), image.rgba().as_chunks().0.iter().copied().flat_map(color).collect()).unwrap()
}

fn opaque(seed: u32) -> Image {
    recolored(&picture(200, 200, 0, seed), |[r, g, b, _]| [r, g, b, 255])
}

/// Saves the image and publishes. It gives what is said of the page that was redone.
#[track_caller]
fn repaint(project: &Project, number: u32, image: &Image) -> String {
    project.write(&format!("resource/{number}.png"), png(image));
    let run = project.publish();
    assert!(Some(tree(&project.path("dist/publish"))) == project.clean_output("publish"), "sprite {number}");
    let page = run.redone().into_iter().find(|work| work.starts_with("page")).unwrap();
    page.split(':').next().unwrap().to_owned()
}

#[test]
fn a_repaint_copies_the_other_strips() {
    type Paint = fn(u32) -> Image;
    let cases: [(&str, Paint); 4] = [
        ("effort = 'fast'", sprite),
        ("effort = 'fast'\npadding = 3\nbleed = true", sprite),
        ("effort = 'fast'", opaque),
        ("", sprite),
    ];
    for (options, art) in cases {
        let project = project(options, art);
        project.publish();
        let redone = [0, 7, 15].map(|number| repaint(&project, number, &art(100 + number)));
        assert!(redone.iter().any(|page| page.ends_with("strips")), "{options}: {redone:?}");
    }
}

#[test]
fn a_repaint_that_changes_the_form_of_the_page_redoes_all_of_it() {
    let project = project("effort = 'fast'", opaque);
    project.publish();
    let translucent = |seed| recolored(&opaque(seed), |[r, g, b, _]| [r, g, b, 200]);
    assert_eq!(repaint(&project, 3, &translucent(20)), "page 1 of `ui`");
    assert_eq!(repaint(&project, 3, &opaque(21)), "page 1 of `ui`");

    // The last sprite with colours becomes grey, and so does the page.
    let grey = |seed| recolored(&opaque(seed), |[r, ..]| [r, r, r, 255]);
    (1..SPRITES).for_each(|number| project.write(&format!("resource/{number}.png"), png(&grey(number))));
    project.publish();
    assert_eq!(repaint(&project, 0, &grey(0)), "page 1 of `ui`");
}

#[test]
fn a_damaged_earlier_page_is_not_copied() {
    let project = project("effort = 'fast'", sprite);
    project.publish();
    for (name, mut bytes) in tree(&project.path(".aigrette")).into_iter().filter(|(_, bytes)| bytes.len() > 100_000) {
        bytes.chunks_mut(1000).for_each(|chunk| chunk[0] ^= 1);
        project.write(&format!(".aigrette/{name}"), bytes);
    }
    assert_eq!(repaint(&project, 0, &sprite(50)), "page 1 of `ui`");
}
