//! Where the HTML page is, and where it finds the output. If a bundler builds the page, the output is a folder beside the
//! sources, or on another host.

use crate::formats::url;

#[derive(Clone, Default)]
pub(crate) struct Site {
    /// The folder that the page's URLs resolve against.
    pub root: String,
    /// The URL of the output folder, with its final `/`, if the page is not in it.
    pub base_url: Option<String>,
}

impl Site {
    /// Beside another's page, files keep their paths from `root` on.
    #[doc(hidden)]
    pub fn output_path<'p>(&self, path: &'p str) -> &'p str {
        if self.base_url.is_some() { self.below_root(path) } else { path }
    }

    /// The path from `root` on, or the whole of one that lies elsewhere.
    pub fn below_root<'p>(&self, path: &'p str) -> &'p str {
        let rest = path.strip_prefix(&self.root);
        rest.and_then(|rest| rest.strip_prefix('/').or(rest.is_empty().then_some(rest))).unwrap_or(path)
    }

    /// The folder of the output that a server gives.
    pub fn served_folder(&self) -> &str {
        if self.base_url.is_some() { "" } else { &self.root }
    }
}

/// The URL, after that of a folder if it is relative.
pub(crate) fn within(folder: &str, url: &str) -> String {
    let is_whole = url.starts_with('/') || url::is_external(url);
    if is_whole { url.to_owned() } else { format!("{}/{}", folder.trim_end_matches('/'), url.trim_start_matches("./")) }
}
