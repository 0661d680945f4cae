//! The option `template`: the file that describes the format `template`.

use std::borrow::Cow;

use aigrette::formats::template::Template;
use aigrette::{Context, Diagnostic, Result};

use super::options::AtlasOptions;

/// The options with their template compiled, and checked against what the template says that it can hold.
pub fn load<'a>(options: &'a AtlasOptions, cx: &Context) -> Result<Cow<'a, AtlasOptions>> {
    let Some(path) = &options.template else { return Ok(Cow::Borrowed(options)) };
    let missing = || Diagnostic::error("there is no such template").help("correct the path under `template`");
    let text = cx.outside_file(path).and_then(|found| found.ok_or_else(missing)?.text());
    let template = Template::new(path, text.map_err(|error| error.file(path.display()))?)?;
    let mut options = options.clone();
    options.formats.set_template(template);
    options.check().map_err(|error| error.file(path.display()))?;
    Ok(Cow::Owned(options))
}
