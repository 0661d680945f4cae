//! Turns tags into plain lists of frames. Few engines know directions, and all can play a list.

use std::collections::BTreeSet;

use super::super::limits::{cannot_draw, damaged};
use super::super::model::{Outline, Tag};
use super::document::{Document, StoredTag};
use crate::{Diagnostic, Result};

/// In all tags of a file together.
const MOST_STEPS: usize = 100_000;

pub fn add(document: &Document, outline: &mut Outline) -> Result<()> {
    let (count, mut names, mut steps) = (document.frames.len(), BTreeSet::new(), 0);
    if document.tags.is_empty() && count > 1 {
        outline.tags.push(Tag { name: None, frames: (0..count).collect(), repeat: -1 });
    }
    for stored in &document.tags {
        if !names.insert(&stored.name) {
            let cause = format!("several tags have the name `{}`, and only the first is an animation", stored.name);
            outline.warnings.push((cause, "give each tag its own name".to_owned()));
            continue;
        }
        let tag = outline.tags.push_mut(play(stored, count)?);
        steps += tag.frames.len();
        if steps > MOST_STEPS {
            return Err(Diagnostic::error(format!("its tags play more than {MOST_STEPS} frames together"))
                .help("lower the Repeat of its ping-pong tags"));
        }
    }
    Ok(())
}

fn play(StoredTag { name, from, to, direction, plays }: &StoredTag, count: usize) -> Result<Tag> {
    // A tag can reach past the last frame, after frames were deleted.
    let mut frames: Vec<usize> = (*from..=*to.min(&(count - 1))).collect();
    let (is_reversed, turns) = match direction {
        _ if frames.is_empty() => return Err(damaged(format_args!("the tag `{name}` has no frames"))),
        0..4 => (direction & 1 != 0, direction & 2 != 0 && frames.len() > 1),
        _ => return Err(cannot_draw(format_args!("the direction of the tag `{name}`"), "choose another direction")),
    };
    if is_reversed {
        frames.reverse();
    }
    let mut repeat = i32::from(*plays) - 1;
    if turns {
        let steps = frames.len() - 1;
        frames.extend(Vec::from_iter(frames[1..steps].iter().rev().copied()));
        // Aseprite counts each direction as one play, so three plays are 0 1 2 1 0 1 2.
        if *plays > 0 {
            let length = (steps * usize::from(*plays)).min(MOST_STEPS) + 1;
            (frames, repeat) = (frames.into_iter().cycle().take(length).collect(), 0);
        }
    }
    Ok(Tag { name: Some(name.clone()), frames, repeat })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_direction_and_a_count_of_plays_become_frames_and_a_repeat() {
        let cases: [(u8, u16, &[usize], i32); 7] = [
            (0, 0, &[1, 2, 3], -1),
            (1, 3, &[3, 2, 1], 2),
            (2, 0, &[1, 2, 3, 2], -1),
            (2, 1, &[1, 2, 3], 0),
            (2, 2, &[1, 2, 3, 2, 1], 0),
            (3, 0, &[3, 2, 1, 2], -1),
            (3, 3, &[3, 2, 1, 2, 3, 2, 1], 0),
        ];
        for (direction, plays, frames, repeat) in cases {
            let tag = play(&StoredTag { name: String::new(), from: 1, to: 9, direction, plays }, 4).unwrap();
            assert_eq!((&tag.frames[..], tag.repeat), (frames, repeat), "{direction} {plays}");
        }
    }
}
