//! Converts one sound, through the cache.

use aigrette::{Batch, Bytes, Contents, Context, Diagnostic, File, Result, Work};

use super::decode::{LARGEST_FILE, Sound, Unconverted};
use super::encode;
use super::options::{AudioEncoding, SoundSettings};

/// A second lossy encoding costs quality, so it has to save at least this many percent.
const WORTH_ANOTHER_LOSS: u64 = 10;

pub fn open(contents: &Contents) -> Result<Sound, Unconverted> {
    if contents.size()? > LARGEST_FILE {
        return Err(Unconverted::Kind(format!("it is larger than {}", Bytes(LARGEST_FILE))));
    }
    Sound::open(contents.bytes()?.into())
}

/// The sound in the new encoding, if it then has fewer bytes than `least`. Otherwise a message says why there is none.
pub fn smaller(file: &File, settings: SoundSettings, least: u64, cx: &Context) -> Result<Option<Contents>> {
    let Batch(made) = cx.cached_by_key(&(file.path(), file.contents(), settings, least), |work| {
        work.describe(format_args!("the encoding of {}", file.path()), [file]);
        match converted(file.contents(), settings, least, work) {
            Ok(bytes) => Ok(Batch(vec![(file.path().clone(), bytes.into())])),
            Err(Unconverted::Broken(error)) if work.is_interrupted() => Err(error),
            Err(why) => {
                work.report(message(why).file(file.path()));
                Ok(Batch::default())
            }
        }
    })?;
    Ok(made.into_iter().next().map(|(_, contents)| contents))
}

fn message(why: Unconverted) -> Diagnostic {
    match why {
        Unconverted::Kind(reason) => Diagnostic::note(format!("stays as it is: {reason}")),
        Unconverted::Broken(error) => Diagnostic::warning(format!("stays as it is: {}", error.cause()))
            .help("save it again from an audio editor, or list it under `exclude`"),
    }
}

fn converted(contents: &Contents, settings: SoundSettings, least: u64, work: &Work) -> Result<Vec<u8>, Unconverted> {
    let sound = open(contents)?;
    let channels =
        settings.channels.map_or_else(|| sound.distinct_channels(), |wanted| Ok(wanted.min(sound.channels)))?;
    let bytes = match settings.encoding {
        AudioEncoding::Opus => {
            encode::opus(&sound, channels, settings.bitrate.unwrap_or(if channels == 1 { 48 } else { 64 }), work)?
        }
        AudioEncoding::Flac if sound.is_lossless => encode::flac(&sound, channels, work)?,
        AudioEncoding::Flac => return Err(Unconverted::Kind("a lossless copy of a lossy sound is larger".to_owned())),
    };
    let most = if sound.is_lossless { least } else { least * (100 - WORTH_ANOTHER_LOSS) / 100 };
    if (bytes.len() as u64) < most { Ok(bytes) } else { Err(Unconverted::Kind("it is small enough".to_owned())) }
}
