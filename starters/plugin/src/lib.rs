//! A command for Aigrette. Another program can depend on this crate, and call [`register`].

use aigrette::{Diagnostic, File, ProjectPath, Registry, Result, Transform, Work};
use schemars::JsonSchema;
use serde::Deserialize;

/// Makes `use = "strip-comments"` work in `aigrette.toml`.
pub fn register(registry: &mut Registry) {
    registry.add_transform("strip-comments", StripComments::checked);
    registry.describe::<StripComments>("strip-comments");
}

/// Takes the comment lines out of text files.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
struct StripComments {
    /// What a comment starts with.
    marker: String,
}

impl StripComments {
    /// Checks the options.
    fn checked(self) -> Result<Self> {
        if self.marker.is_empty() {
            return Err(Diagnostic::error("`marker` is empty").help("give one, such as `#`"));
        }
        Ok(self)
    }
}

// A `Transform` runs in parallel and is cached. To see several files at once, implement `Command`.
impl Transform for StripComments {
    fn accepts(&self, path: &ProjectPath) -> bool {
        path.has_extension(&["txt"])
    }

    fn transform(&self, file: File, _: &mut Work) -> Result<File> {
        let text = file.contents().text()?;
        let is_kept = |line: &&str| !line.trim_start().starts_with(&self.marker);
        let kept: String = text.split_inclusive('\n').filter(is_kept).collect();
        Ok(file.with_contents(kept))
    }
}

#[cfg(test)]
mod tests {
    use aigrette::{Chain, Result, testing::Test};

    #[test]
    fn comments_go() -> Result<()> {
        let mut registry = aigrette::builtins();
        super::register(&mut registry);
        let chain = Chain::new(registry).step("strip-comments");
        let test = Test::new(chain.option("marker", "#")).file("a.txt", "# Too sad?\nGame over\n");

        // `check` also fails if two runs differ, or a cached run from a clean one.
        assert_eq!(test.check()?.text("a.txt")?, "Game over\n");
        Ok(())
    }
}
