//! Joins short sounds into an audio sprite: one WAV, which is the fallback, and a descriptor with the place of each sound.

use std::io::Cursor;

use aigrette::{Batch, Contents, Context, Diagnostic, File, ProjectPath, Result};
use serde_json::{Map, Value, json};

use super::convert;
use super::decode::Unconverted;

/// The silence after each sound. A lossy codec rings, and a browser may stop a sound a little late.
const GAP_MILLISECONDS: u64 = 100;

/// A browser decodes all of a sprite into memory.
const LONGEST_SECONDS: u64 = 300;

/// The WAV, and the `spritemap` of these sounds, each of which has its keys.
pub fn join(name: &str, sounds: &[(&[String], File)], cx: &Context) -> Result<(Contents, Value)> {
    let key = Vec::from_iter(sounds.iter().map(|(keys, file)| (keys, file.contents())));
    let Batch(made) = cx.cached_by_key(&("sprite", key), |work| {
        work.describe(format_args!("the audio sprite `{name}`"), sounds.iter().map(|(_, file)| file));
        let (wav, map) = joined(name, sounds)?;
        Ok(Batch(vec![(ProjectPath::new("wav")?, wav.into()), (ProjectPath::new("map")?, map.to_string().into())]))
    })?;
    Ok((made[0].1.clone(), serde_json::from_slice(&made[1].1.bytes()?)?))
}

fn joined(name: &str, sounds: &[(&[String], File)]) -> Result<(Vec<u8>, Value)> {
    let blame = |file: &File, why: Unconverted| {
        let cause = match &why {
            Unconverted::Kind(reason) => reason,
            Unconverted::Broken(error) => error.cause(),
        };
        let error = Diagnostic::error(format!("cannot be part of the sprite `{name}`: {cause}")).file(file.path());
        error.help("save it as a WAV, or take it out of the sprite's globs")
    };
    let (mut rate, mut channels) = (0, 1);
    for (_, file) in sounds {
        let sound = convert::open(file.contents()).map_err(|why| blame(file, why))?;
        rate = rate.max(sound.rate.min(48_000));
        channels = channels.max(sound.distinct_channels().map_err(|why| blame(file, why))?);
    }
    let spec = hound::WavSpec {
        channels: channels as u16,
        sample_rate: rate,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let (mut wav, mut map) = (Cursor::new(Vec::new()), Map::new());
    let mut writer = hound::WavWriter::new(&mut wav, spec)?;
    let seconds = |frames: u32| (f64::from(frames) / f64::from(rate) * 1e6).round() / 1e6;
    for (keys, file) in sounds {
        let start = seconds(writer.duration());
        let write = |block: &[f32]| {
            if u64::from(writer.duration()) > LONGEST_SECONDS * u64::from(rate) {
                return Err(Diagnostic::error(format!("the sprite would be longer than {LONGEST_SECONDS} seconds")));
            }
            Ok(block.iter().try_for_each(|sample| writer.write_sample((sample * 32768.0).round() as i16))?)
        };
        convert::open(file.contents())
            .and_then(|sound| sound.read_at(rate, channels, write))
            .map_err(|why| blame(file, why))?;
        let place = json!({ "start": start, "end": seconds(writer.duration()), "loop": false });
        map.extend(keys.iter().map(|key| (key.clone(), place.clone())));
        (0..u64::from(rate) * GAP_MILLISECONDS / 1000 * channels as u64)
            .try_for_each(|_| writer.write_sample(0_i16))?;
    }
    writer.finalize()?;
    Ok((wav.into_inner(), map.into()))
}
