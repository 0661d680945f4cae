//! An atlas format of the user's own, written as a MiniJinja template. A template gets only the atlas: it has no way to read
//! a file, and the amount of its work is limited.

mod escape;
mod settings;
mod variables;

use std::path::Path;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Serde, ValueKind};
use minijinja::{AutoEscape, Environment, Error, ErrorKind, UndefinedBehavior};

use self::settings::TemplateSettings;
use super::atlas::{Atlas, AtlasFormat, Capabilities, Loader};
use crate::{Diagnostic, Result};

/// The steps that a template may take for a descriptor, and for each of its frames.
const STEPS: u64 = 10_000_000;
const STEPS_FOR_A_FRAME: u64 = 10_000;

const LOADER: Loader = Loader {
    description: "A format of your own, which the file under `template` describes.",
    engine: "the template",
    is_template: true,
    ..Loader::PLAIN
};

/// The format `template` before its file is read. It allows every option, and the options are checked again afterwards.
pub(crate) struct UnreadTemplate;

impl AtlasFormat for UnreadTemplate {
    fn extension(&self) -> &str {
        "txt"
    }

    fn write(&self, _: &Atlas) -> Result<String> {
        Err(Diagnostic::error("the format `template` needs a file").help("name it in the option `template`"))
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            several_pages: true,
            rotation: true,
            counter_clockwise: false,
            outlines: true,
            meshes: true,
            pivots: true,
            nine_slices: true,
            animations: true,
            frame_rates: true,
            normal_maps: true,
        }
    }

    fn loader(&self) -> Loader {
        LOADER
    }
}

/// The format `template`.
pub struct Template {
    /// The template's path, for messages.
    path: String,
    source: String,
    settings: TemplateSettings,
    environment: Environment<'static>,
}

impl Template {
    /// Compiles the text of the file at `path`.
    pub fn new(path: &Path, source: String) -> Result<Self> {
        let (name, path) = (path.file_name().unwrap_or_default().to_string_lossy(), path.display().to_string());
        let settings = TemplateSettings::read(&name, &source).map_err(|error| error.file(&path))?;
        let (mut environment, escape) = (Environment::new(), settings.escape);
        environment.set_syntax(
            SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build()?,
        );
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        // With this, the output of a macro counts as escaped already.
        environment.set_auto_escape_callback(|_| AutoEscape::Custom("descriptor".into()));
        environment.set_formatter(move |out, state, value| {
            let text = match value.kind() {
                ValueKind::None => return Err(Error::new(ErrorKind::UndefinedError, "this value is not set")),
                ValueKind::Bool => value.is_true().to_string(),
                _ if value.is_safe() || matches!(state.auto_escape(), AutoEscape::None) => value.to_string(),
                _ => escape.apply(&value.to_string()),
            };
            Ok(out.write_str(&text)?)
        });
        let compiled = environment.add_template_owned(path.clone(), source.clone());
        let template = Self { path, source, settings, environment };
        compiled.map_err(|error| template.explain(&error))?;
        Ok(template)
    }

    fn explain(&self, error: &Error) -> Diagnostic {
        // An error inside a macro is the cause of one at the call.
        let causes = std::iter::successors(Some(error), |outer| std::error::Error::source(*outer)?.downcast_ref());
        let error = causes.filter(|one| one.line().is_some()).last().unwrap_or(error);
        let detail = error.detail().unwrap_or_default();
        let reads_file =
            ["include", "import", "extends", "from"].iter().any(|tag| detail.ends_with(&format!("statement {tag}")));
        let remedy = match error.kind() {
            _ if reads_file => "a template cannot read other files, so copy their text into it",
            ErrorKind::UndefinedError => {
                "check the spelling; test a value that may be missing, as in `{% if frame.pivot %}`"
            }
            ErrorKind::OutOfFuel => "the template takes too many steps, so shorten its loops",
            _ => "correct the template, which has the syntax of Jinja",
        };
        let lines_before = self.source.split_inclusive('\n').take(error.line().unwrap_or(1).saturating_sub(1));
        let offset = lines_before.map(str::len).sum();
        let cause = if detail.is_empty() { error.kind().to_string() } else { format!("{}: {detail}", error.kind()) };
        Diagnostic::error(cause).file(&self.path).at(&self.source, offset).help(remedy)
    }
}

impl AtlasFormat for Template {
    fn extension(&self) -> &str {
        &self.settings.extension
    }

    fn write(&self, atlas: &Atlas) -> Result<String> {
        let frames = || atlas.pages.iter().flat_map(|page| &page.frames).map(|frame| &frame.name);
        let animations = atlas.pages.iter().flat_map(|page| &page.animations).map(|animation| &animation.name);
        let pages = atlas.pages.iter().map(|page| &page.file);
        frames().chain(animations).chain(pages).chain([&atlas.name]).try_for_each(|name| self.check_name(name))?;
        let mut environment = self.environment.clone();
        environment.set_fuel(Some(STEPS + STEPS_FOR_A_FRAME * frames().count() as u64));
        let text = environment.get_template(&self.path).and_then(|one| one.render(Serde(variables::of(atlas))));
        text.map_err(|error| self.explain(&error))
    }

    fn capabilities(&self) -> Capabilities {
        self.settings.capabilities
    }

    fn check_name(&self, frame: &str) -> Result<()> {
        self.settings.escape.check(frame)
    }

    fn loader(&self) -> Loader {
        Loader { animates_by_default: self.settings.capabilities.animations, ..LOADER }
    }
}
