//! Atlases back to loose images. Each frame succeeds or fails by itself.

mod inputs;
mod names;
mod pages;
mod summary;
mod write;

pub use self::summary::Summary;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use self::inputs::{Descriptor, Inputs};
use self::names::FileNames;
use self::pages::PageFinder;
use self::summary::Failure;
use self::write::ImageWriter;
use crate::diagnostic::count;
use crate::formats::atlas::regions::Cut;
use crate::pipeline::progress::Tally;
use crate::store::real_path;
use crate::texture::{Effort, FrameGeometry, Image};
use crate::{Diagnostic, Result, Severity};

pub struct UnpackRequest<'a> {
    /// Descriptors, and folders to search for them.
    pub inputs: &'a [PathBuf],
    pub out: &'a Path,
    pub overwrite: bool,
    pub effort: Effort,
    pub strict: bool,
}

const MOST_PIXELS_OF_A_PAGE: f64 = 4e9;

/// A frame to restore.
struct Task<'a> {
    descriptor: &'a Path,
    frame: &'a str,
    cut: &'a Cut,
    is_premultiplied: bool,
    file: String,
}

/// `tally` counts the frames.
pub fn run(request: &UnpackRequest, tally: &Tally) -> Summary {
    let (mut summary, out) = (Summary::default(), real_path(request.out));
    let Inputs { descriptors, images } = Inputs::gather(request.inputs, &out, &mut summary);
    let (mut pages, mut names) = (PageFinder::new(&images), FileNames::default());
    let mut tasks = BTreeMap::<PathBuf, Vec<Task>>::new();
    for descriptor in &descriptors {
        summary.plan(descriptor, &mut pages, &mut names, &mut tasks);
    }
    summary.descriptors = descriptors.len();
    summary.unused_pages = pages.unused().map(|page| page.display().to_string()).collect();
    if !request.overwrite {
        let all = tasks
            .values_mut()
            .flat_map(|tasks| tasks.extract_if(.., |task| out.join(&task.file).symlink_metadata().is_ok()));
        summary.skipped = all.map(|task| task.file).collect();
        summary.skipped.sort_unstable();
        tasks.retain(|_, tasks| !tasks.is_empty());
    }
    if let [first, ..] = &summary.skipped[..] {
        let cause =
            format!("kept {} that the folder has already, such as {first}", count(summary.skipped.len(), "file"));
        let warning = Diagnostic::warning(cause).file(request.out.display());
        summary.diagnostics.push(warning.help("pass `--overwrite` to replace them, or choose another `--out`"));
    }
    if tasks.is_empty() || request.strict && summary.diagnostics.iter().any(|one| one.severity() >= Severity::Warning) {
        return summary;
    }
    let sources = pages.used().cloned().chain(descriptors.iter().map(|one| real_path(&one.path)));
    match ImageWriter::new(&out, request.effort, sources.collect()) {
        Ok(output) => summary.restore(Vec::from_iter(tasks), &output, tally),
        Err(error) => summary.diagnostics.push(error),
    }
    summary
}

impl Summary {
    /// One error for all frames of a page that cannot be had.
    fn fail_all(&mut self, tasks: &[Task], error: Diagnostic) {
        let failure = |task: &Task| Failure {
            descriptor: task.descriptor.display().to_string(),
            frame: Some(task.frame.to_owned()),
        };
        self.failed.extend(tasks.iter().map(failure));
        self.diagnostics.push(error);
    }

    fn plan<'a>(
        &mut self,
        descriptor: &'a Descriptor,
        pages: &mut PageFinder,
        names: &mut FileNames,
        tasks: &mut BTreeMap<PathBuf, Vec<Task<'a>>>,
    ) {
        let Descriptor { path, regions } = descriptor;
        let mut by_page = Vec::from_iter(regions.pages.iter().map(|_| Vec::new()));
        for frame in &regions.frames {
            // One that fails keeps its name too, so that a later run gives each frame the same file.
            let file = names.claim(path, &frame.name);
            match &frame.cut {
                Ok((page, cut)) => {
                    let is_premultiplied = regions.pages[*page].is_premultiplied;
                    by_page[*page].push(Task { descriptor: path, frame: &frame.name, cut, is_premultiplied, file });
                }
                Err(error) => self.fail(path, Some(&frame.name), error.clone()),
            }
        }
        for (hint, frames) in regions.pages.iter().zip(by_page) {
            match pages.find(path, hint, &mut self.diagnostics) {
                _ if frames.is_empty() => {}
                Err(error) => self.fail_all(&frames, error.file(path.display())),
                Ok(page) => tasks.entry(page).or_default().extend(frames),
            }
        }
        self.diagnostics.extend(names.changes(path));
    }

    fn restore(&mut self, pages: Vec<(PathBuf, Vec<Task>)>, output: &ImageWriter, tally: &Tally) {
        tally.expect(pages.iter().map(|(_, tasks)| tasks.len()).sum());
        let step = || tally.count(false);
        let restore = |task: &Task, page: &Image| {
            crate::pipeline::interrupt::check()?;
            let mut picture = (task.cut)(page.size())?.restore(page)?;
            if task.is_premultiplied {
                picture.unpremultiply();
            }
            Ok((picture.size().area(), output.write(&task.file, &picture)?))
        };
        let outcomes = pages.par_iter().with_max_len(1).map(|(path, tasks)| {
            let page = crate::pipeline::interrupt::check().and_then(|()| pages::decode(path));
            let page = page
                .and_then(|page| check_total(tasks, &page).map(|()| page))
                .inspect_err(|_| tasks.iter().for_each(|_| step()))?;
            Ok(tasks.par_iter().with_max_len(4).map(|task| restore(task, &page)).inspect(|_| step()).collect())
        });
        for ((_, tasks), outcomes) in pages.iter().zip(outcomes.collect::<Vec<Result<Vec<Result<_>>>>>()) {
            let outcomes = outcomes.map_err(|error| self.fail_all(tasks, error));
            for (task, outcome) in tasks.iter().zip(outcomes.unwrap_or_default()) {
                match outcome {
                    Ok((pixels, bytes)) => {
                        (self.pixels, self.bytes) = (self.pixels + pixels, self.bytes + bytes);
                        self.restored.push(task.file.clone());
                    }
                    Err(error) => self.fail(task.descriptor, Some(task.frame), error),
                }
            }
        }
        self.restored.sort_unstable();
    }
}

/// A small descriptor can claim thousands of frames of the largest size, which would take hours to write.
fn check_total(tasks: &[Task], page: &Image) -> Result<()> {
    let areas =
        tasks.iter().filter_map(|task| (task.cut)(page.size()).ok()).map(|FrameGeometry { size: [w, h], .. }| w * h);
    // A frame that is too large by itself fails alone.
    if areas.filter(|&area| area <= 8192.0 * 8192.0).sum::<f64>() > MOST_PIXELS_OF_A_PAGE {
        let error = Diagnostic::error("the frames of one page have over 4,000 megapixels together");
        return Err(error
            .file(tasks[0].descriptor.display())
            .help("check the `sourceSize` of the frames, and export the atlas again"));
    }
    Ok(())
}
