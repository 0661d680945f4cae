//! Changes a sound's sample rate, and keeps its start and its length exact.

use aigrette::Result;
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Async, FixedAsync, Resampler, SincInterpolationParameters, SincInterpolationType, WindowFunction};

use super::decode::{Sound, Unconverted};

/// The frames that are resampled at once.
const CHUNK: usize = 1024;

impl Sound {
    /// Like [`read`](Self::read), at this rate. The length is rounded up, so a browser that resamples back gets the source's.
    pub fn read_at(
        &self,
        rate: u32,
        channels: usize,
        mut take: impl FnMut(&[f32]) -> Result<()>,
    ) -> Result<(), Unconverted> {
        if rate == self.rate {
            return self.read(channels, take);
        }
        let filter = SincInterpolationParameters::new(128, WindowFunction::Blackman2)
            .interpolation(SincInterpolationType::Linear);
        let ratio = f64::from(rate) / f64::from(self.rate);
        let resampler =
            Async::<f32>::new_sinc(ratio, 1.0, &filter.oversampling_factor(256), CHUNK, channels, FixedAsync::Input);
        let mut resampler = resampler.map_err(aigrette::Diagnostic::from)?;
        let (delay, mut made, mut waiting, mut frames) = (resampler.output_delay() as u64, 0, Vec::new(), 0);
        // Resamples one chunk, and hands over what lies between the filter's delay and the `end`.
        let mut step = |chunk: &[f32], end: u64| -> Result<u64> {
            let block = resampler.process(&InterleavedSlice::new(chunk, channels, CHUNK)?, None)?.take_data();
            let after = made + (block.len() / channels) as u64;
            let [from, to] =
                [delay, delay.saturating_add(end)].map(|at| (at.clamp(made, after) - made) as usize * channels);
            made = after;
            take(&block[from..to]).map(|()| made)
        };
        self.read(channels, |block| {
            frames += (block.len() / channels) as u64;
            waiting.extend_from_slice(block);
            let whole = waiting.len() / (CHUNK * channels) * CHUNK * channels;
            waiting[..whole].chunks(CHUNK * channels).try_for_each(|chunk| step(chunk, u64::MAX).map(drop))?;
            waiting.drain(..whole);
            Ok(())
        })?;
        let end = (frames * u64::from(rate)).div_ceil(self.rate.into());
        loop {
            waiting.resize(CHUNK * channels, 0.0);
            if step(&std::mem::take(&mut waiting), end)? >= delay + end {
                return Ok(());
            }
        }
    }
}
