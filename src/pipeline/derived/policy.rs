//! A Content-Security-Policy may allow an inline script by its digest. When the script changes, so does the digest, in the
//! page and in the files from which hosts take their headers.

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256, Sha384, Sha512};

use super::origins::{by_origin, replace_digests};
use crate::refs::inline_code;
use crate::{Context, File, ProjectPath, Result};

const HOST_FILES: [&str; 7] =
    ["_headers", ".htaccess", "firebase.json", "netlify.toml", "staticwebapp.config.json", "vercel.json", "web.config"];

pub struct Policies {
    /// The origins of the files that state such digests.
    holders: Vec<ProjectPath>,
    /// The pages as they were after the last command.
    pages: Vec<File>,
}

impl Policies {
    pub fn find(cx: &Context) -> Result<Self> {
        let may_hold =
            |path: &ProjectPath| path.is_page() || HOST_FILES.contains(&path.name()) || path.has_extension(&["conf"]);
        let mut holders = Vec::new();
        for file in
            cx.files().filter(|file| may_hold(file.path()) && file.contents().size().is_ok_and(|size| size <= 64 << 20))
        {
            let bytes = file.contents().bytes()?;
            let text = String::from_utf8_lossy(&bytes);
            let has_digest = ["sha256-", "sha384-", "sha512-"].iter().any(|start| text.contains(start));
            holders.extend(has_digest.then(|| file.origin().clone()));
        }
        let pages = cx.files().filter(|file| !holders.is_empty() && file.path().is_page()).cloned().collect();
        Ok(Self { holders, pages })
    }

    pub fn update(&mut self, cx: &mut Context) -> Result<()> {
        if self.holders.is_empty() {
            return Ok(());
        }
        let (files, mut digests) = (by_origin(cx), Vec::new());
        for before in &mut self.pages {
            let Some(now) = files.get(before.origin()).filter(|now| now.contents().differs(before.contents())) else {
                continue;
            };
            let [old, new] = [&*before, now].map(|page| page.contents().bytes().map(|bytes| inline_code(&bytes)));
            let (old, new) = (old?, new?);
            // A command that adds or removes code leaves no way to pair the pieces, and allows none by it.
            let pairs = old.iter().zip(&new).filter(|(before, now)| before != now && old.len() == new.len());
            digests.extend(pairs.flat_map(|(old, new)| sources(old).into_iter().zip(sources(new))));
            *before = now.clone();
        }
        let holders = self.holders.iter().filter(|_| !digests.is_empty()).filter_map(|origin| files.get(origin));
        holders.into_iter().try_for_each(|holder| replace_digests(holder, &digests, cx))
    }
}

/// How a policy can name this code. Browsers hash it with `\n` for each line break.
fn sources(code: &[u8]) -> [String; 3] {
    let code = String::from_utf8_lossy(code).replace("\r\n", "\n").replace('\r', "\n");
    [
        format!("sha256-{}", BASE64_STANDARD.encode(Sha256::digest(&code))),
        format!("sha384-{}", BASE64_STANDARD.encode(Sha384::digest(&code))),
        format!("sha512-{}", BASE64_STANDARD.encode(Sha512::digest(&code))),
    ]
}
