//! `edge-padding`, `fixed-size` and `trim-threshold`.

use aigrette::texture::{Image, Size};

use crate::project::{Project, Run, picture, png};

fn with_images(options: &str, images: &[Image]) -> Project {
    let add = |project: Project, (number, image)| {
        project.resource(&format!("ui.s{number}"), "image", &format!("{number}.png"), png(image))
    };
    images.iter().enumerate().fold(Project::with(&[&format!("atlas\nmay-grow = true\n{options}")]).game(), add)
}

/// Publishes, checks that every frame shows its image, and gives the sizes of the pages.
#[track_caller]
fn pages(options: &str, images: &[Image]) -> Vec<[u32; 2]> {
    let run = with_images(options, images).publish();
    assert!(run.frames().values().eq(images), "{options}");
    sizes(&run)
}

fn sizes(run: &Run) -> Vec<[u32; 2]> {
    run.pages().iter().map(|page| [page.size.w, page.size.h]).collect()
}

#[test]
fn an_image_as_large_as_the_page_fits() {
    let images = [picture(64, 64, 0, 1), picture(20, 10, 0, 2)];
    for more in ["", "power-of-two = true\npadding = 3", "bleed = true", "packer = 'shelf'"] {
        assert!(pages(&format!("max-size = 64\n{more}"), &images).contains(&[64, 64]), "{more}");
    }
    let strict = with_images("max-size = 64\nedge-padding = true", &images);
    strict.run(&["publish"]).exits(1).says("the image is 64×64, or 66×66 with its padding");
}

#[test]
fn without_edge_padding_frames_keep_their_distance_and_touch_the_edge() {
    let images = [1, 2, 3, 4].map(|seed| picture(31, 31, 0, seed));
    assert_eq!(pages("max-size = 64\nedge-padding = false", &images), [[64, 64]]);
    assert_eq!(pages("max-size = 64\nedge-padding = false\npower-of-two = true", &images), [[64, 64]]);
    assert_eq!(pages("max-size = 64", &images).len(), 4);
    let polygons = with_images("format = 'json'\nlayout = 'polygon'\nedge-padding = false", &images);
    polygons.run(&["publish"]).exits(2).says("meshes need the padding");
}

#[test]
fn previous_keeps_a_page_whose_frames_touch_the_edge() {
    let project =
        with_images("edge-padding = false\nprevious = 'dist/publish'", &[1, 2, 3].map(|seed| picture(9, 9, 0, seed)));
    let first = project.publish();
    assert!(project.publish().says("keeps 1 page of the live release\n").files == first.files);
}

#[test]
fn a_fixed_size_holds_for_every_page() {
    let images = [1, 2, 3].map(|seed| picture(50, 40, 0, seed));
    assert_eq!(pages("max-size = '128x64'\nfixed-size = true", &images), [[128, 64]; 2]);
}

#[test]
fn a_threshold_cuts_off_a_faint_border_and_nothing_inside() {
    let alpha = |at: u32| if [33, 66].contains(&at) { 200 } else { 7 };
    let glow =
        [Image::from_rgba(Size { w: 10, h: 10 }, (0..100).flat_map(|at| [9, 9, 9, alpha(at)]).collect()).unwrap()];
    assert_eq!(pages("trim-threshold = 7", &glow), [[12, 12]]);
    let run = with_images("trim-threshold = 8\ntrim-margin = 0", &glow).publish();
    assert_eq!(sizes(&run), [[6, 6]]);
    let frame = &run.frames()["ui.s0"];
    assert_eq!([0, 33, 44].map(|at| frame.rgba()[at * 4 + 3]), [0, 200, 7]);
    with_images("trim-threshold = 0", &glow).run(&["publish"]).exits(2).says("`trim-threshold` is out of range");
}
