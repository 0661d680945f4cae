//! Packs exactly the images that it is given into one atlas: for a command of your own, and for `aigrette pack`.

use std::sync::mpsc::Sender;

use aigrette::catalog::Asset;
use aigrette::formats::animation;
use aigrette::formats::artwork::ArtFormat;
use aigrette::texture::{Capacity, Effort, sweep};
use aigrette::{Command, Context, Diagnostic, File, ProjectPath, Result, read_options};
use serde::{Deserialize, Serialize};

use super::super::import::{self, FileSettings, ImageOutput};
use super::super::refusal::refuse;
use super::animations::{self, natural_key};
use super::choices::FrameLayout;
use super::layout::items;
use super::live::LiveRelease;
use super::measure::{self, ImageJob, InputImage, MeasuredImage};
use super::normal_maps;
use super::options::AtlasOptions;
use super::parts::AtlasOrder;
use super::template;
use super::write::{self, Destination};

/// Packs images into an atlas, with the cache and the options of the command `atlas`. It can be a field of your command's
/// options, so that users set those in the config.
///
/// Without the option `format`, it writes the format that the game's engine loads.
///
/// ```
/// # use aigrette::{atlas::AtlasPacker, Context, Result};
/// fn pack_icons(cx: &mut Context) -> Result<()> {
///     let icons = cx.files().filter(|file| file.path().folder() == "assets/icons");
///     let frames: Vec<_> = icons.map(|file| (file.path().stem().to_owned(), file.path().clone())).collect();
///     AtlasPacker::default().option("max-size", 1024)?.pack("assets", "icons", frames, cx)?;
///     Ok(())
/// }
/// ```
#[derive(Clone, Default, Deserialize)]
pub struct AtlasPacker(toml::Table);

impl AtlasPacker {
    /// Sets an option of `atlas`, by its name in the config.
    pub fn option(mut self, key: &str, value: impl Serialize) -> Result<Self> {
        self.0.insert(key.to_owned(), toml::Value::try_from(value)?);
        Ok(self)
    }

    /// Adds the descriptors and the pages of the atlas `name` to the chain, in `folder`. Each of `frames` is a frame's name and
    /// the path of its image, which stays in the chain.
    ///
    /// It gives the assets that stand for the atlas: one, or one for each page in a format such as `egret`. Hand them to
    /// [`Edit::merge`](aigrette::catalog::Edit::merge) or [`Edit::add`](aigrette::catalog::Edit::add).
    pub fn pack(
        &self,
        folder: &str,
        name: &str,
        frames: impl IntoIterator<Item = (impl Into<String>, impl AsRef<str>)>,
        cx: &mut Context,
    ) -> Result<Vec<Asset>> {
        const SELECTING: [&str; 12] = [
            "by",
            "texture-merger",
            "ungrouped",
            "atlases",
            "nine-slice",
            "keys",
            "keyed",
            "rules",
            "split-by-group",
            "may-grow",
            "previous",
            "normal-maps",
        ];
        if let Some(key) = SELECTING.into_iter().find(|key| self.0.contains_key(*key)) {
            return refuse(&format!("`{key}` is an option of `atlas` that this command does not have"), "remove it");
        }
        let (catalog, uses, mut table) = (cx.catalog()?, cx.uses()?, self.0.clone());
        table.entry("format").or_insert(catalog.native_atlas_format().into());
        let options = AtlasOptions { formats: cx.atlas_formats().clone(), ..read_options(table)? };
        options.check()?;
        let mut options = template::load(&options, cx)?.into_owned();
        options.check_fallback()?;
        if options.encoding.is_gpu() {
            options.gpu_engine = Some(catalog.gpu_engine(None, options.gpu_engine, cx)?);
        }
        let listed: foldhash::HashMap<_, _> =
            catalog.assets().iter().filter_map(|asset| Some((asset.file()?, asset))).collect();
        let mut images = Vec::new();
        for (frame, path) in frames {
            let missing =
                || Diagnostic::error("there is no such file in the chain").file(path.as_ref()).help("check `input`");
            let file = cx.file(&path).ok_or_else(missing)?;
            let mut image = InputImage::new(file.clone(), options.settings(), cx);
            listed.get(file.path()).into_iter().for_each(|asset| image.learn(asset, &catalog.references, &uses));
            images.push((frame.into(), image));
        }
        let (ending, stem) = (format!(".{}", options.format().extension()), write::file_stem(name));
        let texture_scale = catalog.references.texture_scale().ok();
        let to = Destination { folder, stem: &stem, ending: &ending, is_listed: true, texture_scale };
        let (keys, sources) = measure_all(images, &options, Some("raise `max-size`, or leave the image out"), cx)?;
        let mut assets = pack(name, to, keys, sources, &options, cx)?;
        assets.iter_mut().for_each(|asset| asset.listing.format.clone_from(&options.format.0));
        Ok(assets)
    }
}

/// The images with their frames' names, in the order of those. Without a remedy for one that is too large, any size will do.
fn measure_all(
    mut images: Vec<(String, InputImage)>,
    options: &AtlasOptions,
    remedy: Option<&str>,
    cx: &mut Context,
) -> Result<(Vec<String>, Vec<MeasuredImage>)> {
    images.sort_by_cached_key(|(name, _)| natural_key(name).0);
    let outcomes = measure::measure(images.iter().map(|(_, image)| ImageJob::new(image, options, false)).collect(), cx);
    let (mut sources, mut error) = (Vec::with_capacity(images.len()), None);
    for ((name, InputImage { file, .. }), outcome) in images.iter().zip(outcomes) {
        let unfit = |reason| Diagnostic::error(reason).help("save it as a PNG, or leave it out");
        let source = outcome.and_then(|fit| fit.map_err(|why| unfit(why.reason())));
        match source.and_then(|source| {
            if let Some(remedy) = remedy { source.checked(name, options, remedy) } else { Ok(source) }
        }) {
            Ok(source) => {
                if source.measured.is_animated {
                    let warning = Diagnostic::warning("the image is animated, and only its first picture is packed");
                    cx.report(warning.file(file.path()).help("save each picture as a file of its own"));
                }
                source.warnings(options).for_each(|warning| cx.report(warning));
                sources.push(source);
            }
            // The last error is returned, and the others are reported.
            Err(next) => error.replace(next.file(file.path())).into_iter().for_each(|earlier| cx.report(earlier)),
        }
    }
    match error {
        None if sources.is_empty() => refuse("an atlas needs at least one image", "check which images are chosen"),
        None => Ok((images.into_iter().map(|(name, _)| name).collect(), sources)),
        Some(error) => Err(error),
    }
}

fn pack(
    name: &str,
    to: Destination,
    keys: Vec<String>,
    sources: Vec<MeasuredImage>,
    options: &AtlasOptions,
    cx: &mut Context,
) -> Result<Vec<Asset>> {
    let keys = write::final_keys(keys.iter().map(String::as_str).collect(), &sources, options)?;
    let format = options.format();
    let found = animations::find(
        &keys,
        &sources,
        name,
        format.loader().animates_by_default && format.capabilities().animations,
    );
    let release = options.previous.as_deref().map(|folder| LiveRelease::open(folder, cx)).transpose()?.flatten();
    let live = release.map(|live| live.pages("", &[to.stem.to_owned()], to.ending, options.padding, cx)).transpose()?;
    let (animations, is_listed) = (found, to.is_listed);
    let order =
        AtlasOrder { name, options, sources, animations, is_listed, has_global_frames: false, may_leave: None, live };
    let packed = order.pack(cx)?.0.expect("no image may leave");
    cx.report(Diagnostic::info(if to.is_listed { format!("{name}: {}", packed.summary()) } else { packed.summary() }));
    let names: Vec<String> = (0..packed.asset_count()).map(|index| write::numbered(name, index)).collect();
    packed.write(to, &keys, &names, cx)
}

/// The command behind `aigrette pack`. Every file becomes a frame named by its path, and the atlas is all that it passes on.
pub struct PackRequest {
    /// The name of the first descriptor. Without one no atlas is made.
    name: Option<ProjectPath>,
    options: AtlasOptions,
    /// Where to tell what pages of other sizes would hold.
    sweep: Option<Sender<Vec<Capacity>>>,
    /// How to make images of Aseprite, Photoshop and SVG files.
    import: FileSettings,
}

impl PackRequest {
    pub fn new(
        name: Option<ProjectPath>,
        (options, import): (AtlasOptions, FileSettings),
        sweep: Option<Sender<Vec<Capacity>>>,
    ) -> Result<Self> {
        options.check().and_then(|()| import.check())?;
        options.encoding.is_gpu().then(|| options.gpu_engine()).transpose()?;
        // There is no manifest here that could hold what the descriptor cannot.
        let (can, format) = (options.format().capabilities(), &options.format.0);
        if options.pivot.is_some() && !can.pivots {
            refuse(&format!("the format `{format}` has no field for a `pivot`"), &options.advice(|can| can.pivots))
        } else if sweep.is_some() && options.layout != FrameLayout::Rect {
            refuse("`--sweep` tries rectangles alone", "drop it, or `--layout`")
        } else if options.settings().has_pace() && can.animations && !can.frame_rates {
            refuse(
                &format!("the format `{format}` has no `frame-rate` or `repeat`"),
                "drop those, or choose the format `phaser`",
            )
        } else {
            Ok(Self { name, options, sweep, import })
        }
    }

    /// Takes every file out of the chain, and gives the images with their frames' names. `None` if an error was reported.
    fn take_images(&self, cx: &mut Context) -> Result<Option<Vec<(String, InputImage)>>> {
        let files: Vec<File> = cx.files().cloned().collect();
        let (art, plain): (Vec<_>, Vec<_>) =
            files.iter().cloned().partition(|file| ArtFormat::of(file.path()).is_some());
        let output = ImageOutput { effort: Effort::Fast, keeps_extension: true };
        let art = art.into_iter().map(|file| (file, self.import)).collect();
        let Some(conversions) = import::convert_all(art, output, cx) else { return Ok(None) };
        let mut all = Vec::from_iter(plain.into_iter().chain(conversions.into_iter().flat_map(|one| one.images)));
        let candidates = if self.options.looks_for_normal_maps(false)? { &all[..] } else { &[] };
        let pairs = normal_maps::pairs(candidates, self.options.normal_maps == Some(true), cx)?;
        let maps = foldhash::HashSet::from_iter(pairs.values().map(|map| map.path()));
        all.retain(|file| !maps.contains(file.path()));
        let image = |file: File| {
            let (name, normal_map) = (file.path().to_string(), pairs.get(file.path()).cloned());
            (name, InputImage { normal_map, ..InputImage::new(file, self.options.settings(), cx) })
        };
        let images = all.into_iter().map(image).collect();
        files.iter().try_for_each(|file| cx.remove(file.path()).map(drop)).map(|()| Some(images))
    }
}

impl Command for PackRequest {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let options = &*template::load(&self.options, cx)?;
        let format = options.format();
        let remedy = self.name.as_ref().map(|_| "raise `--max-size`, or move the image out of the folder");
        let Some(images) = self.take_images(cx)? else { return Ok(()) };
        let (keys, sources) = measure_all(images, options, remedy, cx)?;
        if let Some(sliced) =
            sources.iter().find(|source| source.measured.marked.is_some() && !format.capabilities().nine_slices)
        {
            let error = Diagnostic::error(format!(
                "the format `{}` has no field for the borders of a nine-patch",
                options.format.0
            ));
            return Err(error
                .file(sliced.file.path())
                .help(options.advice(|can| can.nine_slices) + ", or use `atlas` in a project"));
        }
        if let Some(listener) = &self.sweep {
            listener.send(sweep(
                &items(&sources, &[], options),
                &options.limits_for(sources.iter().map(|one| (one.shape(), one.may_rotate()))),
            )?)?;
        }
        let Some(name) = &self.name else { return Ok(()) };
        let stem = name.stem();
        let to =
            Destination { folder: "", stem, ending: &name.name()[stem.len()..], is_listed: false, texture_scale: None };
        let animations = &pack(stem, to, keys, sources, options, cx)?[0].animations;
        if format.loader().has_animation_file && !format.capabilities().animations && !animations.is_empty() {
            cx.create_file(format!("{stem}.anims.json"), animation::write(stem, animations))?;
        }
        Ok(())
    }
}
