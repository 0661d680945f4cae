//! Writes Ogg Opus and FLAC. Each decodes to exactly the length of its source, so a loop has no gap.

use aigrette::{Diagnostic, Result, Work};
use flacenc::bitsink::ByteSink;
use flacenc::component::{BitRepr, Stream, StreamInfo};
use flacenc::error::Verify;
use flacenc::source::{Fill, FrameBuf};
use opus_pure::{Application, MAX_PACKET_BYTES, OggOpusWriter, OpusEncoder, OpusHead, OpusTags};

use super::decode::{Sound, Unconverted};

/// Browsers decode all Opus at this rate.
const OPUS_RATE: u32 = 48_000;
/// The frames of a packet, which are 20 ms.
const OPUS_BLOCK: usize = 960;
const FLAC_BLOCK: usize = 4096;

fn failed(cause: impl std::fmt::Debug) -> Diagnostic {
    Diagnostic::error(format!("the sound cannot be encoded: {cause:?}"))
}

/// Collects samples, and hands them on in blocks of one size. The last block, which may be shorter, stays in `waiting`.
fn in_blocks(
    waiting: &mut Vec<f32>,
    new: &[f32],
    size: usize,
    mut take: impl FnMut(&[f32]) -> Result<()>,
) -> Result<()> {
    waiting.extend_from_slice(new);
    let done = waiting.len().saturating_sub(1) / size * size;
    waiting[..done].chunks(size).try_for_each(&mut take)?;
    waiting.drain(..done);
    Ok(())
}

fn go_on(work: &Work) -> Result<()> {
    if work.is_interrupted() { Err(Diagnostic::error("the run was interrupted")) } else { Ok(()) }
}

pub fn opus(sound: &Sound, channels: usize, kilobits: u32, work: &Work) -> Result<Vec<u8>, Unconverted> {
    let mut encoder = OpusEncoder::new(OPUS_RATE as i32, channels, Application::Audio).map_err(failed)?;
    (encoder.bitrate_bps, encoder.complexity) = (kilobits as i32 * 1000, 10);
    let head = OpusHead::for_encoder(&encoder, sound.rate);
    let (delay, size) = (usize::from(head.pre_skip), OPUS_BLOCK * channels);
    let tags = OpusTags { vendor: "aigrette".to_owned(), comments: Vec::new() };
    let mut file = OggOpusWriter::with_serial(Vec::new(), head, tags, 1).map_err(failed)?;
    let (mut packet, mut waiting) = (vec![0; MAX_PACKET_BYTES], Vec::new());
    // A packet that is said to be shorter than it is ends the sound there.
    let mut write = |block: &[f32], played: usize| {
        let length = encoder.encode(block, OPUS_BLOCK, &mut packet).map_err(failed)?;
        file.write_packet_with_duration(&packet[..length], played as u32).map_err(failed).and_then(|()| go_on(work))
    };
    sound.read_at(OPUS_RATE, channels, |new| in_blocks(&mut waiting, new, size, |block| write(block, OPUS_BLOCK)))?;
    // The encoder lags behind by `delay` frames, which this silence pushes out.
    in_blocks(&mut waiting, &vec![0.0; delay * channels], size, |block| write(block, OPUS_BLOCK))?;
    let played = waiting.len() / channels;
    waiting.resize(size, 0.0);
    write(&waiting, played)?;
    Ok(file.finish().map_err(failed)?)
}

pub fn flac(sound: &Sound, channels: usize, work: &Work) -> Result<Vec<u8>, Unconverted> {
    let Some(bits) = sound.bits.filter(|_| sound.rate <= 96_000) else {
        return Err(Unconverted::Kind("FLAC is for whole samples of up to 24 bits, at up to 96 kHz".to_owned()));
    };
    let config = flacenc::config::Encoder::default().into_verified().map_err(|(_, error)| failed(error))?;
    let mut info = StreamInfo::new(sound.rate as usize, channels, bits as usize).map_err(failed)?;
    let (mut buffer, mut waiting) = (FrameBuf::with_size(channels, FLAC_BLOCK).map_err(failed)?, Vec::new());
    let (mut frames, mut number, mut length) = (ByteSink::new(), 0, 0);
    let mut write = |block: &[f32]| {
        let whole = Vec::from_iter(block.iter().map(|sample| (sample * (1 << (bits - 1)) as f32).floor() as i32));
        buffer.fill_interleaved(&whole).map_err(failed)?;
        let frame = flacenc::encode_fixed_size_frame(&config, &buffer, number, &info).map_err(failed)?;
        (number, length) = (number + 1, length + block.len() / channels);
        info.update_frame_info(&frame);
        frame.write(&mut frames).map_err(failed).and_then(|()| go_on(work))
    };
    sound.read(channels, |new| in_blocks(&mut waiting, new, FLAC_BLOCK * channels, &mut write))?;
    write(&waiting)?;
    info.set_block_sizes(FLAC_BLOCK, FLAC_BLOCK).map_err(failed)?;
    info.set_total_samples(length);
    let mut head = ByteSink::new();
    Stream::with_stream_info(info).write(&mut head).map_err(failed)?;
    Ok([head.as_slice(), frames.as_slice()].concat())
}
