//! Reads a sound block by block, so that its length does not decide the memory. It gives the samples that a browser plays:
//! without the silence that an encoder put before and after them.

use std::io::{Cursor, ErrorKind};
use std::ops::ControlFlow;
use std::sync::Arc;

use aigrette::{Diagnostic, Result};
use symphonia::core::codecs::audio::well_known as codec;
use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;

use super::edit_list;

/// Longer sounds and larger files stay as they are.
pub const LONGEST_MINUTES: u64 = 30;
pub const LARGEST_FILE: u64 = 200_000_000;

pub struct Sound {
    bytes: Arc<[u8]>,
    pub rate: u32,
    /// 1 or 2.
    pub channels: usize,
    /// Whether its codec loses nothing.
    pub is_lossless: bool,
    /// The bits of a sample, if its samples are whole numbers that FLAC can hold.
    pub bits: Option<u32>,
}

/// Why a sound is not converted.
pub enum Unconverted {
    /// It is sound, but of a kind that we leave alone.
    Kind(String),
    Broken(Diagnostic),
}

impl From<Diagnostic> for Unconverted {
    fn from(error: Diagnostic) -> Self {
        Self::Broken(error)
    }
}

fn broken(cause: impl std::fmt::Display) -> Unconverted {
    Diagnostic::error(format!("the sound is broken: {cause}")).into()
}

fn too_long() -> Unconverted {
    Unconverted::Kind(format!("it is longer than {LONGEST_MINUTES} minutes"))
}

type Reader = (Box<dyn FormatReader>, Box<dyn AudioDecoder>);

fn reader(bytes: &Arc<[u8]>) -> Result<Reader, Unconverted> {
    let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes.clone())), Default::default());
    let format = symphonia::default::get_probe().probe(&Hint::new(), stream, Default::default(), Default::default());
    let format = format.map_err(|error| match error {
        _ if bytes.is_empty() => broken("the file is empty"),
        _ if bytes.starts_with(b"version https://git-lfs") => {
            broken("the file is a Git LFS pointer; run `git lfs pull`")
        }
        Error::Unsupported(_) => broken("it is no WAV, FLAC, MP3, Ogg or AAC that Aigrette can read"),
        other => broken(other),
    })?;
    let track = format.default_track(TrackType::Audio).and_then(|track| track.codec_params.as_ref()?.audio());
    let track = track.ok_or_else(|| broken("it has no audio track"))?;
    let decoder = symphonia::default::get_codecs().make_audio_decoder(track, &AudioDecoderOptions::default());
    let decoder = decoder.map_err(|error| match error {
        _ if track.codec == codec::CODEC_ID_OPUS => Unconverted::Kind("it is Opus already".to_owned()),
        Error::Unsupported(what) => Unconverted::Kind(format!("Aigrette cannot decode it ({what})")),
        other => broken(other),
    })?;
    Ok((format, decoder))
}

impl Sound {
    pub fn open(bytes: Arc<[u8]>) -> Result<Self, Unconverted> {
        let (format, decoder) = reader(&bytes)?;
        let stated = decoder.codec_params();
        let rate = stated.sample_rate.filter(|rate| (3000..=384_000).contains(rate));
        let rate = rate.ok_or_else(|| broken("its sample rate is not from 3 to 384 kHz"))?;
        let channels = stated.channels.as_ref().map_or(0, |channels| channels.count());
        // An exact length is stated by these two only. For others it may be a guess.
        let is_lossless = bytes.starts_with(b"RIFF") || stated.codec == codec::CODEC_ID_FLAC;
        let frames = format.default_track(TrackType::Audio).and_then(|track| track.num_frames);
        let bits = match stated.codec {
            codec::CODEC_ID_PCM_U8 => Some(8),
            codec::CODEC_ID_PCM_S16LE => Some(16),
            codec::CODEC_ID_PCM_S24LE => Some(24),
            codec::CODEC_ID_FLAC => stated.bits_per_sample.filter(|bits| [8, 16, 24].contains(bits)),
            _ => None,
        };
        if stated.codec == codec::CODEC_ID_FLAC && frames.is_some_and(|frames| frames > longest(rate)) {
            Err(too_long())
        } else if !(1..=2).contains(&channels) {
            Err(Unconverted::Kind(format!("it has {channels} channels")))
        } else if stated.codec == codec::CODEC_ID_AAC && rate <= 24_000 {
            // Such a file may hold its high tones in an extension that the decoder skips.
            Err(Unconverted::Kind("it may be HE-AAC, which Aigrette cannot decode".to_owned()))
        } else {
            Ok(Self { bytes, rate, channels, is_lossless, bits })
        }
    }

    /// Hands over the interleaved samples, from -1 to 1, until `take` breaks off.
    fn blocks(&self, mut take: impl FnMut(&mut [f32]) -> Result<ControlFlow<()>>) -> Result<(), Unconverted> {
        let (mut format, mut decoder) = reader(&self.bytes)?;
        let track = format.default_track(TrackType::Audio).map(|track| track.id);
        let (played, mut position, mut samples) =
            (edit_list::played(&self.bytes, self.rate).unwrap_or(0..u64::MAX), 0, Vec::new());
        loop {
            let packet = match format.next_packet() {
                Ok(Some(packet)) if Some(packet.track_id) != track => continue,
                Ok(Some(packet)) => packet,
                Ok(None) => break,
                // A WAV that was recorded as a stream states too great a length. Browsers play what is there.
                Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => break,
                Err(Error::ResetRequired) => {
                    return Err(Unconverted::Kind("it is a chain of several streams".to_owned()));
                }
                Err(error) => return Err(broken(error)),
            };
            let block = decoder.decode(&packet).map_err(broken)?;
            if (block.spec().rate(), block.spec().channels().count()) != (self.rate, self.channels) {
                return Err(Unconverted::Kind("its sample rate or its channels change on the way".to_owned()));
            }
            samples.resize(block.samples_interleaved(), 0.0_f32);
            block.copy_to_slice_interleaved(&mut samples);
            let end = position + block.frames() as u64;
            let [from, to] =
                [played.start, played.end].map(|at| (at.clamp(position, end) - position) as usize * self.channels);
            position = end;
            if position > longest(self.rate) {
                return Err(too_long());
            } else if !samples.iter().all(|sample| sample.is_finite()) {
                return Err(broken("a sample is no number"));
            } else if take(&mut samples[from..to])?.is_break() {
                return Ok(());
            }
        }
        if position > played.start { Ok(()) } else { Err(broken("it has no samples")) }
    }

    /// 1 if both channels are the same.
    pub fn distinct_channels(&self) -> Result<usize, Unconverted> {
        let mut is_mono = true;
        if self.channels == 2 {
            self.blocks(|block| {
                is_mono = block.as_chunks().0.iter().all(|[left, right]| left == right);
                Ok(if is_mono { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
            })?;
        }
        Ok(if is_mono { 1 } else { 2 })
    }

    /// Hands over all samples, in 1 or 2 channels.
    pub fn read(&self, channels: usize, mut take: impl FnMut(&[f32]) -> Result<()>) -> Result<(), Unconverted> {
        self.blocks(|block| {
            match (self.channels, channels) {
                (2, 1) => take(&Vec::from_iter(block.as_chunks().0.iter().map(|[left, right]| (left + right) / 2.0))),
                (1, 2) => take(&Vec::from_iter(block.iter().flat_map(|&sample| [sample; 2]))),
                _ => take(block),
            }
            .map(ControlFlow::Continue)
        })
    }
}

fn longest(rate: u32) -> u64 {
    LONGEST_MINUTES * 60 * u64::from(rate)
}
