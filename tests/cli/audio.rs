//! `audio` and `font`. Chromium judges what they write, in `tests/browser/`.

use serde_json::json;

use crate::project::Project;

/// A 16-bit WAV. `sample` takes the frame and the channel.
pub fn wav(rate: u32, channels: u16, frames: u32, sample: impl Fn(u32, u16) -> i16) -> Vec<u8> {
    let spec =
        hound::WavSpec { channels, sample_rate: rate, bits_per_sample: 16, sample_format: hound::SampleFormat::Int };
    let mut file = std::io::Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut file, spec).unwrap();
    (0..frames).for_each(|at| (0..channels).for_each(|channel| writer.write_sample(sample(at, channel)).unwrap()));
    writer.finalize().unwrap();
    file.into_inner()
}

fn stereo() -> Vec<u8> {
    wav(48_000, 2, 12_000, |at, channel| (at * at / (50 + u32::from(channel) * 9) % 9000) as i16)
}

/// What the header of an Ogg Opus file says.
fn channels(opus: &[u8]) -> u8 {
    opus[opus.windows(8).position(|mark| mark == b"OpusHead").unwrap() + 9]
}

#[test]
fn rules_set_the_bitrate_the_channels_and_the_encoding() {
    let rules = "rules = [{ match = '**/low.*', bitrate = 16 }, { match = '**/mono.*', channels = 1 }, { match = '**/exact.*', encoding = 'flac' }]";
    let add = |project: Project, name| project.resource(name, "sound", &format!("{name}.wav"), stereo());
    let run = ["plain", "low", "mono", "exact"]
        .into_iter()
        .fold(Project::with(&[&format!("audio\nbitrate = 96\n{rules}")]), add)
        .publish();
    let opus = |name: &str| &run.files[&format!("resource/{name}.opus")];
    assert!(opus("low").len() * 3 < opus("plain").len());
    assert_eq!([channels(opus("plain")), channels(opus("mono"))], [2, 1]);
    assert!(run.files["resource/exact.flac"].starts_with(b"fLaC") && run.files["resource/plain.wav"] == stereo());
    let variants = json!([{ "url": "plain.wav", "scale": 1, "format": "wav" }, { "url": "plain.opus", "scale": 1, "format": "opus" }]);
    assert_eq!(
        run.resources()[0],
        json!({ "name": "plain", "type": "sound", "url": "plain.wav", "variants": variants })
    );
}

#[test]
fn a_pack_of_the_game_lists_the_opus_first_and_keeps_its_fields() {
    let pack = json!({ "all": { "files": [{ "type": "audio", "key": "hit", "url": ["hit.wav"], "config": { "instances": 2 } }] } });
    let project = Project::with(&["audio"])
        .file("pack.json", pack.to_string())
        .file("hit.wav", stereo())
        .file("hit.opus", "another");
    let entry =
        json!({ "type": "audio", "key": "hit", "url": ["hit_2.opus", "hit.wav"], "config": { "instances": 2 } });
    assert_eq!(project.publish().json("pack.json")["all"]["files"], json!([entry]));
}

#[test]
fn a_sound_that_cannot_get_smaller_or_is_broken_stays_as_it_is() {
    let mut endless = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sounds/chirp.flac")).unwrap();
    endless[22] = 0x7f;
    for (bytes, severity, cause) in [
        (wav(8000, 1, 20, |_, _| 5), "note", "it is small enough"),
        (wav(8000, 6, 2000, |_, _| 5), "note", "it has 6 channels"),
        (endless, "note", "it is longer than 30 minutes"),
        (Vec::new(), "warning", "the sound is broken: the file is empty"),
        (wav(8000, 1, 0, |_, _| 5), "warning", "the sound is broken: it has no samples"),
        (b"<h1>404 Not Found</h1>".to_vec(), "warning", "the sound is broken: it is no WAV"),
    ] {
        let run = Project::with(&["audio"]).resource("a", "sound", "a.snd", &bytes).publish();
        let run = run.says(&format!("{severity}[audio]: resource/a.snd: stays as it is: {cause}"));
        assert!(run.files.len() == 2 && run.files["resource/a.snd"] == bytes, "{cause}");
    }
}

#[test]
fn damaged_sounds_never_fail_a_run() {
    let (mut rng, mut project) = (fastrand::Rng::with_seed(7), Project::with(&["audio"]));
    for extension in ["aac", "flac", "m4a", "mp3", "ogg"] {
        let whole = std::fs::read(format!("{}/tests/sounds/chirp.{extension}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        for number in 0..4 {
            let mut bytes = whole[..if extension == "m4a" { whole.len() } else { 6000 }].to_vec();
            let header = if extension == "m4a" { bytes.len() - 900..bytes.len() } else { 0..200 };
            (0..=number * 3).for_each(|_| bytes[rng.usize(header.clone())] = rng.u8(..));
            project =
                project.resource(&format!("{extension}{number}"), "sound", &format!("{number}.{extension}.snd"), bytes);
        }
    }
    assert_eq!(project.publish().resources().len(), 20);
}

#[test]
fn what_cannot_be_done_is_refused() {
    for (options, status, said) in [
        ("bitrate = 64000", 2, "give kbit/s from 6 to 510"),
        ("encoding = \"flac\"\nbitrate = 64", 2, "FLAC has no `bitrate`"),
        ("channels = 6", 2, "choose 1 for mono"),
        ("sprites = { all = ['**/*.wav'] }", 1, "they are for Phaser and Pixi"),
    ] {
        Project::with(&[&format!("audio\n{options}")])
            .resource("a", "sound", "a.wav", stereo())
            .run(&["publish"])
            .exits(status)
            .says(said);
    }
    Project::with(&["font\nsubset-ranges = ['4E00']"])
        .file("a.txt", "")
        .run(&["publish"])
        .exits(2)
        .says("write it as \"U+4E00-9FFF\"");
    Project::with(&["font\nsubset-files = ['text/**']"])
        .file("a.txt", "")
        .run(&["publish"])
        .exits(1)
        .says("matches no text file");
}

#[test]
fn a_broken_font_stays_as_it_is() {
    let cut = [&b"\0\x01\0\0\0\x01\0\x10\0\0\0\0head"[..], &[0, 0, 0, 0, 0, 0, 0, 28, 0x7f, 0, 0, 0]].concat();
    for (bytes, cause) in
        [(&[][..], "the file is empty"), (b"<h1>404 Not Found</h1>", "it is no TrueType"), (&cut, "it is cut short")]
    {
        let project = Project::with(&["font\nsubset-ranges = ['U+41']"])
            .file("a.css", "@font-face { src: url(a.ttf) }")
            .file("a.ttf", bytes);
        assert_eq!(
            project.publish().says(&format!("warning[font]: a.ttf: stays as it is: the font is broken: {cause}")).files
                ["a.ttf"],
            bytes
        );
    }
}
