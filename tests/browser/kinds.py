"""Writes a small image of every kind that people save into the folder given. Each has many colours and no symmetry."""

import io
import struct
import sys
import zlib
from pathlib import Path

from PIL import Image

WIDTH, HEIGHT = 19, 13
ADAM7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)]
# The channels and the depths of each colour type.
TYPES = {0: (1, [1, 2, 4, 8, 16]), 2: (3, [8, 16]), 3: (1, [1, 2, 4, 8]), 4: (2, [8, 16]), 6: (4, [8, 16])}
SRGB = [(0.4361, 0.2225, 0.0139), (0.3851, 0.7169, 0.0971), (0.1431, 0.0606, 0.7141)]
WIDE = [(0.6097, 0.3111, 0.0195), (0.2053, 0.6257, 0.0609), (0.1492, 0.0632, 0.7446)]


def chunk(kind: bytes, data: bytes, is_sound: bool = True) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data) ^ (not is_sound))


def sample(x: int, y: int, channel: int, depth: int) -> int:
    return (x * 3371 + y * 5407 * (channel + 1) + channel * 21011) % 65536 >> (16 - depth)


def png(kind: int, depth: int, *chunks: bytes, interlaced: bool = False, transparent: bool = False) -> bytes:
    channels, rows = TYPES[kind][0], b""
    for left, top, across, down in ADAM7 if interlaced else [(0, 0, 1, 1)]:
        for y in range(top, HEIGHT, down):
            samples = [sample(x, y, channel, depth) for x in range(left, WIDTH, across) for channel in range(channels)]
            bits = "".join(f"{value:0{depth}b}" for value in samples)
            rows += b"\0" + bytes(int(bits[at : at + 8].ljust(8, "0"), 2) for at in range(0, len(bits), 8))
    palette = chunk(b"PLTE", bytes(at * 53 % 256 for at in range(3 << depth))) if kind == 3 else b""
    key = b"".join(struct.pack(">H", sample(2, 1, channel, depth)) for channel in range(channels))
    alphas = chunk(b"tRNS", bytes([0, 130]) if kind == 3 else key) if transparent else b""
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", WIDTH, HEIGHT, depth, kind, 0, 0, interlaced))
    data = chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + header + b"".join(chunks) + palette + alphas + data


def profile(primaries: list[tuple[float, float, float]] | None, gamma: float) -> bytes:
    """An ICC profile with one curve, and a matrix unless it is for grey."""

    def xyz(values: tuple[float, float, float]) -> bytes:
        return b"XYZ \0\0\0\0" + b"".join(struct.pack(">i", round(value * 65536)) for value in values)

    white, curve = xyz((0.9642, 1.0, 0.8249)), b"curv\0\0\0\0" + struct.pack(">IHH", 1, round(gamma * 256), 0)
    tags = {b"wtpt": white} | ({} if primaries else {b"kTRC": curve})
    for letter, primary in zip([b"r", b"g", b"b"], primaries or []):
        tags |= {letter + b"XYZ": xyz(primary), letter + b"TRC": curve}
    table, body = struct.pack(">I", len(tags)), b""
    for name, data in tags.items():
        table += name + struct.pack(">II", 132 + 12 * len(tags) + len(body), len(data))
        body += data
    header = b"\0\0\0\0\x02\x10\0\0mntr" + (b"RGB " if primaries else b"GRAY") + b"XYZ "
    header += struct.pack(">6H", 2020, 1, 1, 0, 0, 0) + b"acsp" + bytes(28) + white[8:]
    return struct.pack(">I", 128 + len(table) + len(body)) + header.ljust(124, b"\0") + table + body


def saved(image: Image.Image, form: str, **options: object) -> bytes:
    file = io.BytesIO()
    image.save(file, form, **options)
    return file.getvalue()


def exif(orientation: int) -> bytes:
    return b"II*\0" + struct.pack("<IHHHIII", 8, 1, 0x112, 3, 1, orientation, 0)


def kinds() -> dict[str, bytes]:
    files = {}
    for kind, (_, depths) in TYPES.items():
        for depth in depths:
            files[f"type{kind}-{depth}.png"] = png(kind, depth)
            files[f"type{kind}-{depth}-interlaced.png"] = png(kind, depth, interlaced=True)
            if kind < 4:
                files[f"type{kind}-{depth}-trns.png"] = png(kind, depth, transparent=True)

    def gamma(value: float, is_sound: bool = True) -> bytes:
        return chunk(b"gAMA", struct.pack(">I", round(value * 100000)), is_sound)

    def iccp(data: bytes) -> bytes:
        return chunk(b"iCCP", b"p\0\0" + zlib.compress(data))

    usual = chunk(b"cHRM", struct.pack(">8I", 31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000))
    warm = chunk(b"cHRM", struct.pack(">8I", 34570, 35850, 64000, 33000, 21000, 71000, 15000, 6000))
    files |= {
        "bad-text-checksum.png": png(6, 8, chunk(b"tEXt", b"a\0b", False)),
        "bad-gamma-checksum.png": png(6, 8, gamma(0.55, False)),
        "turned.png": png(6, 8, chunk(b"eXIf", exif(6))),
        "trailing-bytes.png": png(6, 8) + b"more",
        "usual-gamma.png": png(6, 8, gamma(0.45455)),
        "gamma-under-srgb.png": png(6, 8, gamma(0.55), chunk(b"sRGB", b"\0")),
        "primaries-alone.png": png(2, 8, warm),
        "broken-profile.png": png(2, 8, iccp(b"no profile" * 20)),
        "grey-profile-on-colour.png": png(2, 8, iccp(profile(None, 1.5))),
        "slight-usual-gamma-and-primaries.png": png(6, 8, gamma(0.45455), usual),
        "slight-plain-profile.png": png(6, 8, iccp(profile(SRGB, 2.2))),
        "shifted-gamma.png": png(6, 8, gamma(0.55)),
        "shifted-gamma-palette.png": png(3, 8, gamma(1.0), transparent=True),
        "shifted-gamma-grey.png": png(0, 8, gamma(0.3)),
        "shifted-primaries.png": png(2, 8, gamma(0.45455), warm),
        "shifted-profile.png": png(6, 8, iccp(profile(WIDE, 2.2)), gamma(1.0)),
        "shifted-grey-profile.png": png(0, 8, iccp(profile(None, 1.5))),
        "shifted-code-points.png": png(2, 8, chunk(b"cICP", bytes([12, 13, 0, 1]))),
    }

    sharp = Image.open(io.BytesIO(png(6, 8)))
    smooth = Image.new("RGB", (48, 32))
    smooth.putdata([(20 + 4 * x, 30 + 6 * y, 200 - 2 * x - 2 * y) for y in range(32) for x in range(48)])
    for orientation in range(1, 9):
        files[f"lossy-turned{orientation}.jpg"] = saved(smooth, "JPEG", exif=b"Exif\0\0" + exif(orientation))
    for form in ["png", "gif", "webp"]:
        files[f"animated.{form}"] = saved(smooth, form, save_all=True, append_images=[smooth.rotate(180)])
    return files | {
        "lossy-progressive.JPEG": saved(smooth, "JPEG", progressive=True, subsampling=0),
        "lossy-grey.jpg": saved(smooth.convert("L"), "JPEG"),
        "lossy-cmyk.jpg": saved(smooth.convert("CMYK"), "JPEG"),
        "lossy-shifted-profile.jpg": saved(smooth, "JPEG", icc_profile=profile(WIDE, 1.8)),
        "lossy-jpeg-in-disguise.png": saved(smooth, "JPEG"),
        "lossy.webp": saved(smooth, "WEBP"),
        "exact.webp": saved(sharp, "WEBP", lossless=True),
        "turned.webp": saved(sharp, "WEBP", lossless=True, exif=b"Exif\0\0" + exif(6)),
        "shifted-profile.webp": saved(sharp, "WEBP", lossless=True, icc_profile=profile(WIDE, 2.2)),
        "plain.gif": saved(sharp.convert("RGB").quantize(40), "GIF", interlace=False),
        "clear.gif": saved(sharp.convert("RGB").quantize(40), "GIF", transparency=3),
        "colour.bmp": saved(sharp.convert("RGB"), "BMP"),
        "alpha.bmp": saved(sharp, "BMP"),
        "palette.bmp": saved(sharp.convert("RGB").quantize(40), "BMP"),
        "black-and-white.bmp": saved(sharp.convert("1"), "BMP"),
        "png-in-disguise.jpg": png(6, 8),
    }


if __name__ == "__main__":
    for name, data in kinds().items():
        (Path(sys.argv[1]) / name).write_bytes(data)
