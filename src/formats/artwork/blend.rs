//! Blend modes: the colour that two opaque colours give. Aseprite and Photoshop agree on that. They differ in how they treat
//! transparency, so each has its own code for it.

/// Named as in Photoshop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlendMode {
    Normal,
    Darken,
    Multiply,
    ColorBurn,
    LinearBurn,
    DarkerColor,
    Lighten,
    Screen,
    ColorDodge,
    LinearDodge,
    LighterColor,
    Overlay,
    SoftLight,
    HardLight,
    LinearLight,
    PinLight,
    Difference,
    Exclusion,
    Subtract,
    Divide,
    Hue,
    Saturation,
    Color,
    Luminosity,
}

/// The product of two fractions of 255, rounded.
pub fn times(a: i32, b: i32) -> i32 {
    let product = a * b + 128;
    (product + (product >> 8)) >> 8
}

/// The quotient of two fractions of 255, rounded, and at most 255.
fn over(a: i32, b: i32) -> i32 {
    match () {
        () if a == 0 => 0,
        () if a >= b => 255,
        () => (a * 255 + b / 2) / b,
    }
}

impl BlendMode {
    pub fn mix(self, below: [u8; 3], above: [u8; 3]) -> [u8; 3] {
        let fractions = |color: [u8; 3]| color.map(|sample| f64::from(sample) / 255.0);
        let (under, top) = (fractions(below), fractions(above));
        let mixed = match self {
            Self::DarkerColor => return if luminosity(top) < luminosity(under) { above } else { below },
            Self::LighterColor => return if luminosity(top) > luminosity(under) { above } else { below },
            Self::Hue => with_luminosity(with_saturation(top, under), under),
            Self::Saturation => with_luminosity(with_saturation(under, top), under),
            Self::Color => with_luminosity(top, under),
            Self::Luminosity => with_luminosity(under, top),
            _ => return [0, 1, 2].map(|at| self.mix_channel(below[at].into(), above[at].into()).clamp(0, 255) as u8),
        };
        // Aseprite rounds down here.
        mixed.map(|sample| (sample * 255.0) as u8)
    }

    fn mix_channel(self, below: i32, above: i32) -> i32 {
        match self {
            Self::Darken => below.min(above),
            Self::Multiply => times(below, above),
            Self::ColorBurn => 255 - over(255 - below, above),
            Self::LinearBurn => below + above - 255,
            Self::Lighten => below.max(above),
            Self::Screen => below + above - times(below, above),
            Self::ColorDodge => over(below, 255 - above),
            Self::LinearDodge => below + above,
            Self::Overlay => Self::HardLight.mix_channel(above, below),
            Self::SoftLight => (soft_light(f64::from(below) / 255.0, f64::from(above) / 255.0) * 255.0).round() as i32,
            Self::HardLight if above < 128 => times(below, 2 * above),
            Self::HardLight => Self::Screen.mix_channel(below, 2 * above - 255),
            Self::LinearLight => below + 2 * above - 255,
            Self::PinLight => below.min(2 * above).max(2 * above - 255),
            Self::Difference => (below - above).abs(),
            Self::Exclusion => below + above - 2 * times(below, above),
            Self::Subtract => below - above,
            Self::Divide => over(below, above),
            _ => above,
        }
    }
}

// The rest follows the W3C's "Compositing and Blending".

fn soft_light(below: f64, above: f64) -> f64 {
    let room = match () {
        () if above <= 0.5 => below * (1.0 - below),
        () if below <= 0.25 => ((16.0 * below - 12.0) * below + 3.0) * below,
        () => below.sqrt() - below,
    };
    below + (2.0 * above - 1.0) * room
}

fn luminosity([red, green, blue]: [f64; 3]) -> f64 {
    0.3 * red + 0.59 * green + 0.11 * blue
}

fn extremes([red, green, blue]: [f64; 3]) -> (f64, f64) {
    (red.min(green).min(blue), red.max(green).max(blue))
}

fn with_saturation(color: [f64; 3], model: [f64; 3]) -> [f64; 3] {
    let ((least, most), (low, high)) = (extremes(color), extremes(model));
    color.map(|sample| if most > least { (sample - least) * (high - low) / (most - least) } else { 0.0 })
}

fn with_luminosity(color: [f64; 3], model: [f64; 3]) -> [f64; 3] {
    let shift = luminosity(model) - luminosity(color);
    let shifted = color.map(|sample| sample + shift);
    let (grey, (least, most)) = (luminosity(shifted), extremes(shifted));
    // A colour that has left the range moves towards its grey until it fits.
    shifted.map(|sample| match () {
        () if least < 0.0 => grey + (sample - grey) * grey / (grey - least),
        () if most > 1.0 => grey + (sample - grey) * (1.0 - grey) / (most - grey),
        () => sample,
    })
}
