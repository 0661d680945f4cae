//! Input past a limit is refused, with the real cause. The large files are sparse, and take no room on disk.

use crate::project::Project;

fn sparse(project: &Project, path: &str, start: &str, size: u64) {
    project.write(path, start);
    std::fs::File::options().write(true).open(project.path(path)).unwrap().set_len(size).unwrap();
}

#[test]
fn a_huge_config_manifest_or_descriptor_is_refused() {
    let project = Project::empty();
    sparse(&project, "aigrette.toml", "", 5 << 20);
    project.run(&["publish"]).exits(2).says("4 MiB");
    sparse(&project, "sheet.json", "{\"frames\": {", 65 << 20);
    project.run(&["unpack", "sheet.json", "--out", "art"]).exits(1).says("64 MiB");
    let project = Project::with(&["version"]);
    sparse(&project, "resource/default.res.json", "{\"resources\": [", 65 << 20);
    project.run(&["publish"]).exits(1).says("64 MiB");
}

#[test]
fn a_glob_with_too_many_alternatives_is_refused() {
    let config = format!("input = ['{}']", "{a,b}".repeat(40));
    Project::empty().file("aigrette.toml", config).run(&["publish"]).exits(2).says("over 1024 patterns");
}

#[test]
fn a_binary_plist_that_shares_its_arrays_is_refused() {
    // Each of 40 arrays holds the next one twice, so the whole tree has 2⁴⁰ leaves.
    let arrays = (1..=40).flat_map(|next| [0xA2, next, next]).chain([0xA0]);
    let offsets = (0..=40).map(|index| 8 + 3 * index);
    let trailer = [&[0, 0, 0, 0, 0, 0, 1, 1][..], &41u64.to_be_bytes(), &[0; 8], &129u64.to_be_bytes()].concat();
    let bytes: Vec<u8> = b"bplist00".iter().copied().chain(arrays).chain(offsets).chain(trailer).collect();
    Project::empty()
        .file("a.plist", bytes)
        .run(&["unpack", "a.plist", "--out", "art"])
        .exits(1)
        .says("256 times its size");
}
