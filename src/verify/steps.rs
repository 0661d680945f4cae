//! What `verify` does to a game after its first screen.

use std::fmt;
use std::str::FromStr;

/// A longer wait is refused.
const MOST_FRAMES: u32 = 3600;

#[derive(Clone)]
pub enum PlayerStep {
    Click(u32, u32),
    /// By its name in the browser, such as `Space`, `ArrowLeft` or `a`.
    Key(String),
    /// This many frames, of which a second has 60.
    Wait(u32),
}

impl FromStr for PlayerStep {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let click = |place: &str| {
            let (x, y) = place.split_once(',')?;
            Some(Self::Click(x.trim().parse().ok()?, y.trim().parse().ok()?))
        };
        let step = match text.trim().split_once(' ') {
            Some(("click", place)) => click(place),
            Some(("key", name)) => Some(Self::Key(name.trim().to_owned())),
            Some(("wait", frames)) => {
                frames.trim().parse().ok().filter(|&frames| frames <= MOST_FRAMES).map(Self::Wait)
            }
            _ => None,
        };
        step.ok_or("write it as \"click 400,300\", \"key Space\" or \"wait 60\"; a wait has at most 3600 frames")
    }
}

impl fmt::Display for PlayerStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Click(x, y) => write!(f, "click {x},{y}"),
            Self::Key(name) => write!(f, "key {name}"),
            Self::Wait(frames) => write!(f, "wait {frames}"),
        }
    }
}
