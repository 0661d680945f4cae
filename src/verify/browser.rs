//! Plays a game once in a new Chrome or Chromium, which has nothing stored and reaches only the hosts that are allowed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::input::{
    DispatchKeyEventParams, DispatchKeyEventType, DispatchMouseEventParams, DispatchMouseEventType, MouseButton,
};
use chromiumoxide::detection::{DetectionOptions, default_executable};
use chromiumoxide::handler::viewport::Viewport;
use chromiumoxide::keys::{USKEYBOARD_LAYOUT, get_key_definition};
use chromiumoxide::page::ScreenshotParams;
use chromiumoxide::{Browser, BrowserConfig, Page};
use futures_util::StreamExt;

use super::options::VerifyOptions;
use super::server::FolderServer;
use super::steps::PlayerStep;
use super::visit::Visit;
use crate::pipeline::interrupt;
use crate::texture::Image;
use crate::{Diagnostic, Result};

/// The frames with no loading that come before the first screen, after a click or a key, and while one is held.
const FIRST_FRAMES: u32 = 120;
const STEP_FRAMES: u32 = 60;
const HELD_FRAMES: u32 = 4;

/// A game that does not answer for this long has hung.
const PATIENCE: Duration = Duration::from_secs(180);

fn start_failed(error: impl std::fmt::Display) -> Diagnostic {
    let error = Diagnostic::error("the browser does not start").quote(&error.to_string());
    error.help("name another one with `--browser`; in a container, try `--no-sandbox`")
}

pub fn find(options: &VerifyOptions) -> Result<PathBuf> {
    let found = match &options.browser {
        Some(named) => which::which(named).ok(),
        None => default_executable(DetectionOptions::default()).ok().or(which::which("chromium-headless-shell").ok()),
    };
    found.ok_or_else(|| {
        let error = Diagnostic::error("cannot find Chrome or Chromium");
        error.help("install one, or name its program with `--browser PATH` or the environment variable CHROME")
    })
}

pub fn visit(program: &Path, server: &FolderServer, page: &str, options: &VerifyOptions) -> Result<Visit> {
    let profile = tempfile::tempdir()?;
    let (width, height) = options.size;
    // Without `<-loopback>`, other servers on this machine would not go through the proxy.
    let direct = [format!("<-loopback>;{}", server.address)].into_iter().chain(options.allowed_hosts.iter().cloned());
    let mut config = BrowserConfig::builder()
        .chrome_executable(program)
        .user_data_dir(profile.path())
        .viewport(Viewport { width, height, ..Viewport::default() })
        .request_timeout(PATIENCE)
        .respect_https_errors()
        .arg(("proxy-server", &*format!("http://{}", server.address)))
        .arg(("proxy-bypass-list", &*Vec::from_iter(direct).join(";")))
        .arg(("force-webrtc-ip-handling-policy", "disable_non_proxied_udp"))
        .arg(("autoplay-policy", "no-user-gesture-required"))
        .args(["enable-unsafe-swiftshader", "disable-component-update"]);
    if options.no_sandbox || is_root(profile.path()) {
        config = config.no_sandbox();
    }
    let config = config.build().map_err(start_failed)?;
    let url = format!("http://{}/{page}", server.address);
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let (mut browser, handler) = Browser::launch(config).await.map_err(start_failed)?;
        tokio::spawn(handler.for_each(async |_| {}));
        let played = play(&browser, &url, &options.steps).await;
        if browser.close().await.is_err() {
            browser.kill().await;
        }
        browser.wait().await?;
        played.map(|(screens, errors)| Visit { traffic: server.traffic(), errors, screens })
    })
}

/// Chrome has no sandbox for the user root. `own` is a folder that this program made.
fn is_root(own: &Path) -> bool {
    #[cfg(unix)]
    return own.metadata().is_ok_and(|found| std::os::unix::fs::MetadataExt::uid(&found) == 0);
    #[cfg(not(unix))]
    return !own.exists();
}

async fn play(browser: &Browser, url: &str, steps: &[PlayerStep]) -> Result<(Vec<Image>, BTreeSet<String>)> {
    let page = browser.new_page("about:blank").await?;
    page.evaluate_on_new_document(format!("({})();", include_str!("page.js"))).await?;
    page.goto(url).await?;
    let (mut screens, mut errors) = (Vec::new(), BTreeSet::new());
    for step in [&PlayerStep::Wait(FIRST_FRAMES)].into_iter().chain(steps) {
        take(step, &page).await?;
        errors.extend(call::<Vec<String>>(&page, "rest()").await?);
        screens.push(Image::decode(&page.screenshot(ScreenshotParams::default()).await?)?);
    }
    Ok((screens, errors))
}

/// Calls `page.js`. It tries again, because a game may go to another page meanwhile.
async fn call<T: serde::de::DeserializeOwned>(page: &Page, call: &str) -> Result<T> {
    let mut tries = 0;
    loop {
        interrupt::check()?;
        match page.evaluate(format!("aigretteVerify.{call}.then((result) => result ?? true)")).await {
            Ok(result) => return Ok(result.into_value()?),
            Err(error) if tries == 5 => return Err(error.into()),
            Err(_) => tokio::time::sleep(Duration::from_millis(300)).await,
        }
        tries += 1;
    }
}

async fn run(frames: u32, page: &Page) -> Result<()> {
    call::<bool>(page, &format!("run({frames})")).await.map(drop)
}

async fn take(step: &PlayerStep, page: &Page) -> Result<()> {
    use DispatchMouseEventType::{MouseMoved, MousePressed, MouseReleased};
    match step {
        PlayerStep::Wait(frames) => return run(*frames, page).await,
        PlayerStep::Click(x, y) => {
            for kind in [MouseMoved, MousePressed, MouseReleased] {
                let mut event = DispatchMouseEventParams::new(kind.clone(), *x, *y);
                (event.button, event.click_count) = ((kind != MouseMoved).then_some(MouseButton::Left), Some(1));
                page.execute(event).await?;
                run(HELD_FRAMES, page).await?;
            }
        }
        PlayerStep::Key(name) => {
            let by_code = || USKEYBOARD_LAYOUT.iter().find(|key| key.code == name);
            let key = get_key_definition(name).or_else(by_code).ok_or_else(|| {
                Diagnostic::error(format!("there is no key `{name}`"))
                    .help("name one such as Space, Enter, ArrowLeft or a")
            })?;
            for kind in [DispatchKeyEventType::KeyDown, DispatchKeyEventType::KeyUp] {
                let mut event = DispatchKeyEventParams::new(kind);
                (event.key, event.code) = (Some(key.key.to_owned()), Some(key.code.to_owned()));
                event.text = key.text.or((key.key.len() == 1).then_some(key.key)).map(str::to_owned);
                event.windows_virtual_key_code = Some(key.key_code);
                page.execute(event).await?;
                run(HELD_FRAMES, page).await?;
            }
        }
    }
    run(STEP_FRAMES, page).await
}
