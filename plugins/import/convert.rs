//! From one artist's file to its images. All that is read from the file is cached by its contents, and not by its path.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use aigrette::formats::artwork::{self, ArtFormat, Artwork, Outline, Picture};
use aigrette::formats::url;
use aigrette::formats::variant::split_scale;
use aigrette::texture::{EdgeMode, Effort};
use aigrette::{Batch, Contents, Context, Diagnostic, Drawing, File, Imported, ProjectPath, Result, Work};
use rayon::prelude::*;

use super::super::drawing;
use super::options::FileSettings;

/// How the images are stored.
#[derive(Clone, Copy)]
pub struct ImageOutput {
    pub effort: Effort,
    /// Whether an image's name ends as that of the artist's file does, and not in `.png`.
    pub keeps_extension: bool,
}

/// An artist's file and what became of it.
pub struct Conversion {
    pub source: File,
    /// There is at least one.
    pub images: Vec<File>,
}

impl Conversion {
    /// What the name of one of the images adds to that of the artist's file, such as `_3`.
    pub fn ending<'a>(&self, image: &'a File) -> &'a str {
        let start = split_scale(self.source.path().stem()).0.len();
        split_scale(image.path().stem()).0.get(start..).unwrap_or_default()
    }
}

/// Converts the files in parallel, and reports each file's problems. It gives `None` if one of them has an error.
pub fn all(files: Vec<(File, FileSettings)>, output: ImageOutput, cx: &mut Context) -> Option<Vec<Conversion>> {
    cx.expect_work(2 * files.len());
    let convert = |(file, settings): &(File, FileSettings)| one(file, settings, output, cx);
    let outcomes: Vec<_> = files.par_iter().with_max_len(1).map(convert).collect();
    let mut conversions = Vec::new();
    for ((source, _), outcome) in files.into_iter().zip(outcomes) {
        let (images, problems) = outcome.map_or_else(|error| (None, vec![error]), |(made, said)| (Some(made), said));
        problems.into_iter().for_each(|problem| cx.report(problem.file(source.path())));
        conversions.push(images.map(|images| Conversion { source, images }));
    }
    conversions.into_iter().collect()
}

/// The images, and the warnings.
fn one(
    file: &File,
    settings: &FileSettings,
    output: ImageOutput,
    cx: &Context,
) -> Result<(Vec<File>, Vec<Diagnostic>)> {
    let format = ArtFormat::of(file.path()).expect("only an artist's file is converted");
    format.check_file_size(file.contents().size()?)?;
    let drawing = (format == ArtFormat::Svg).then(|| drawing_of(file, settings.svg_scale, cx)).transpose()?;
    let (Outline { pictures, tags, warnings }, pngs) = match &drawing {
        Some(drawing) => (Outline::single(), vec![draw_svg(file, drawing, output.effort, cx)?]),
        None => draw_all(file, format, settings, output.effort, cx)?,
    };
    let has_frames = pictures.iter().any(|picture| picture.number > Some(0));
    let is_numbered = has_frames || settings.number_single_frame.unwrap_or(pictures[0].part.is_none());
    let extension = file.path().extension().filter(|_| output.keeps_extension).unwrap_or("png");
    let (tags, mut taken, mut images) = (Arc::<[_]>::from(tags), BTreeMap::new(), Vec::new());
    for (picture, png) in pictures.into_iter().zip(pngs) {
        let name = |source: &ProjectPath| {
            source.sibling(&format!("{}.{extension}", stem(source.stem(), &picture, is_numbered)))
        };
        let (path, origin) = (name(file.path())?, name(file.origin())?);
        if let Some(Some(other)) = taken.insert(path.name().to_lowercase(), picture.part.clone()) {
            let (kind, own) =
                (if format == ArtFormat::Psd { "layers" } else { "slices" }, picture.part.unwrap_or_default());
            let cause = format!("the {kind} `{other}` and `{own}` would both become {}", path.name());
            return Err(Diagnostic::error(cause).help("rename one of them"));
        }
        let imported =
            Imported { source: file.origin().clone(), picture, tags: tags.clone(), drawing: drawing.clone() };
        images.push(File::of_import(origin, png, imported).with_path(path));
    }
    Ok((images, warnings.into_iter().map(|(cause, remedy)| Diagnostic::warning(cause).help(remedy)).collect()))
}

/// `hero_arm_3@2x` for frame 3 of the part `arm` of `hero@2x`. Engines read a scale only at the end of a name.
fn stem(source: &str, picture: &Picture, is_numbered: bool) -> String {
    let (start, scale) = source.split_at(split_scale(source).0.len());
    let safe = |c: char| if c.is_alphanumeric() || c == '-' { c } else { '_' };
    let part = picture.part.as_ref().map(|part| part.trim().chars().take(48).map(safe).collect::<String>());
    let number = picture.number.filter(|_| is_numbered).map(|number| number.to_string());
    Vec::from_iter([start.to_owned()].into_iter().chain(part).chain(number)).join("_") + scale
}

fn draw_all(
    file: &File,
    format: ArtFormat,
    &FileSettings { layers, crop_layers, slices, .. }: &FileSettings,
    effort: Effort,
    cx: &Context,
) -> Result<(Outline, Vec<Contents>)> {
    let is_psd = format == ArtFormat::Psd;
    let key = (file.contents(), is_psd, if is_psd { [layers, layers && crop_layers] } else { [slices, false] });
    let bytes = LazyCell::new(|| file.contents().bytes());
    let read = |work: &mut Work, task: &str| -> Result<Box<dyn Artwork + '_>> {
        work.describe(format_args!("the {task} of {}", file.path()), [file]);
        let bytes = bytes.as_ref().map_err(Clone::clone)?;
        match (is_psd, layers) {
            (true, true) => artwork::read_psd_layers(bytes, crop_layers),
            (true, false) => artwork::read_psd(bytes),
            (false, _) => artwork::read_aseprite(bytes, slices),
        }
    };
    let outline: Outline = cx.cached_by_key(&key, |work| Ok(read(work, "structure")?.outline().clone()))?;
    let Batch(pngs) = cx.cached_by_key(&(key, effort), |work| {
        let artwork = read(work, "images")?;
        let png = |index: usize| {
            let path = ProjectPath::new(&format!("{index}.png"))?;
            Ok((path, artwork.draw(index)?.encode_png(effort)?.into()))
        };
        let pngs: Vec<_> = (0..outline.pictures.len()).into_par_iter().map(png).collect();
        pngs.into_iter().collect::<Result<_>>().map(Batch)
    })?;
    Ok((outline, pngs.into_iter().map(|(_, png)| png).collect()))
}

/// The SVG with the images that it links to. Only files of the chain count, so nothing outside the project is read.
fn drawing_of(file: &File, scale: f64, cx: &Context) -> Result<Drawing> {
    let urls: Vec<String> = cx.cached_by_key(&("links", file.contents()), |work| {
        work.describe(format_args!("the links of {}", file.path()), [file]);
        drawing::links(file)
    })?;
    let find = |link: String| {
        let path = url::decode(url::split(link.trim()).0);
        let is_relative = !url::is_external(link.trim()) && !path.starts_with('/');
        match file.path().sibling(&path).ok().filter(|_| is_relative).and_then(|path| cx.file(path)) {
            Some(image) => Ok((link, image.contents().clone())),
            None => Err(Diagnostic::error(format!("the linked image `{link}` is no input file"))
                .help("embed the image in the SVG, or put it among the input files and link to it by a relative path")),
        }
    };
    Ok(Drawing { svg: file.contents().clone(), linked: urls.into_iter().map(find).collect::<Result<_>>()?, scale })
}

fn draw_svg(file: &File, drawing: &Drawing, effort: Effort, cx: &Context) -> Result<Contents> {
    cx.cached_by_key(&(drawing, effort), |work| {
        work.describe(format_args!("the image of {}", file.path()), [file]);
        Ok(drawing::draw(drawing, 1.0, EdgeMode::Edge)?.encode_png(effort)?.into())
    })
}
