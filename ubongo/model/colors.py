"""The colours that a tile may have, and those that it gets if it has none.

Each is safe to write into SVG as it is.
"""

from __future__ import annotations

import colorsys
import math
import re
import zlib
from collections.abc import Sequence
from functools import cache, lru_cache, partial
from itertools import product
from typing import TypeAlias

import numpy as np

Look: TypeAlias = tuple[float, float, float]  # A colour as the eye sees it: see `look_of`.


def _table(text: str) -> dict[str, str]:
    """The colour of each name, from words such as "red#ff0000"."""
    return dict(re.findall(r"(\w+)(#\w+)", text))


_HEX = re.compile("#[0-9a-fA-F]{3}|#[0-9a-fA-F]{6}")
# These are the named colours of CSS Color Level 4.
_CSS_NAMES = _table("""
aliceblue#f0f8ff antiquewhite#faebd7 aqua#00ffff aquamarine#7fffd4 azure#f0ffff beige#f5f5dc
bisque#ffe4c4 black#000000 blanchedalmond#ffebcd blue#0000ff blueviolet#8a2be2 brown#a52a2a
burlywood#deb887 cadetblue#5f9ea0 chartreuse#7fff00 chocolate#d2691e coral#ff7f50
cornflowerblue#6495ed cornsilk#fff8dc crimson#dc143c cyan#00ffff darkblue#00008b darkcyan#008b8b
darkgoldenrod#b8860b darkgray#a9a9a9 darkgreen#006400 darkgrey#a9a9a9 darkkhaki#bdb76b
darkmagenta#8b008b darkolivegreen#556b2f darkorange#ff8c00 darkorchid#9932cc darkred#8b0000
darksalmon#e9967a darkseagreen#8fbc8f darkslateblue#483d8b darkslategray#2f4f4f darkslategrey#2f4f4f
darkturquoise#00ced1 darkviolet#9400d3 deeppink#ff1493 deepskyblue#00bfff dimgray#696969
dimgrey#696969 dodgerblue#1e90ff firebrick#b22222 floralwhite#fffaf0 forestgreen#228b22
fuchsia#ff00ff gainsboro#dcdcdc ghostwhite#f8f8ff gold#ffd700 goldenrod#daa520 gray#808080
green#008000 greenyellow#adff2f grey#808080 honeydew#f0fff0 hotpink#ff69b4 indianred#cd5c5c
indigo#4b0082 ivory#fffff0 khaki#f0e68c lavender#e6e6fa lavenderblush#fff0f5 lawngreen#7cfc00
lemonchiffon#fffacd lightblue#add8e6 lightcoral#f08080 lightcyan#e0ffff lightgoldenrodyellow#fafad2
lightgray#d3d3d3 lightgreen#90ee90 lightgrey#d3d3d3 lightpink#ffb6c1 lightsalmon#ffa07a
lightseagreen#20b2aa lightskyblue#87cefa lightslategray#778899 lightslategrey#778899
lightsteelblue#b0c4de lightyellow#ffffe0 lime#00ff00 limegreen#32cd32 linen#faf0e6 magenta#ff00ff
maroon#800000 mediumaquamarine#66cdaa mediumblue#0000cd mediumorchid#ba55d3 mediumpurple#9370db
mediumseagreen#3cb371 mediumslateblue#7b68ee mediumspringgreen#00fa9a mediumturquoise#48d1cc
mediumvioletred#c71585 midnightblue#191970 mintcream#f5fffa mistyrose#ffe4e1 moccasin#ffe4b5
navajowhite#ffdead navy#000080 oldlace#fdf5e6 olive#808000 olivedrab#6b8e23 orange#ffa500
orangered#ff4500 orchid#da70d6 palegoldenrod#eee8aa palegreen#98fb98 paleturquoise#afeeee
palevioletred#db7093 papayawhip#ffefd5 peachpuff#ffdab9 peru#cd853f pink#ffc0cb plum#dda0dd
powderblue#b0e0e6 purple#800080 rebeccapurple#663399 red#ff0000 rosybrown#bc8f8f royalblue#4169e1
saddlebrown#8b4513 salmon#fa8072 sandybrown#f4a460 seagreen#2e8b57 seashell#fff5ee sienna#a0522d
silver#c0c0c0 skyblue#87ceeb slateblue#6a5acd slategray#708090 slategrey#708090 snow#fffafa
springgreen#00ff7f steelblue#4682b4 tan#d2b48c teal#008080 thistle#d8bfd8 tomato#ff6347
turquoise#40e0d0 violet#ee82ee wheat#f5deb3 white#ffffff whitesmoke#f5f5f5 yellow#ffff00
yellowgreen#9acd32
""")
# These are the colours of tiles that are named by a capital letter. They were found by a search
# that keeps all of them apart, also in a terminal of 256 colours, and keeps farthest apart the
# letters that share a built-in set.
_LETTERS = _table("""
A#af005f B#afaf5f C#3cf5d7 D#d7f53c E#f5afaf F#3cafd7 G#5f5f87 H#00af87 I#d85ab2 J#0087f5 K#af5f3c
L#008700 M#f5d787 N#af0000 O#5fd7f5 P#873caf Q#f58787 R#afafaf S#9883e2 T#008787 U#f5af3c V#875f00
W#f55f00 X#af8787 Y#87d73c Z#d7aff5
""")

# Any other name gets a hue of its own. Neighbouring characters are a golden angle apart, as a
# share of the colour wheel, and they take turns among these lightnesses.
_GOLDEN_ANGLE = 0.381966
_LIGHTNESSES = (0.5, 0.6, 0.7)
_SATURATION = 0.62

# These are the least distances between the looks of two tiles.
# The eye notices about 0.02 in colours that are side by side.
_WELL_APART = 0.11
_APART = 0.07
_FEW_TILES = 12  # A set of more has no room to keep its colours well apart.
_MOST_TILES = 64  # A set of more has no room to keep them apart at all.
_LIGHTNESS_WEIGHT = 0.7  # The faces of a solid are shaded, so lightness tells less than hue.

# A terminal of 256 colours has these levels of red, of green and of blue.
_TERMINAL_LEVELS = (0x00, 0x5F, 0x87, 0xAF, 0xD7, 0xFF)

# In Oklab, a darker colour looks like ink, a lighter one like an empty region, and one with more
# chroma glares. No spare colour is beyond these.
_DARKEST_SPARE = 0.45
_LIGHTEST_SPARE = 0.88
_MOST_CHROMA = 0.22

# These two matrices define Oklab (Bjorn Ottosson, 2020).
_TO_CONES = (
    (0.4122214708, 0.5363325363, 0.0514459929),
    (0.2119034982, 0.6806995451, 0.1073969566),
    (0.0883024619, 0.2817188376, 0.6299787005),
)
_TO_OKLAB = (
    (0.2104542553, 0.7936177850, -0.0040720468),
    (1.9779984951, -2.4285922050, 0.4505937099),
    (0.0259040371, 0.7827717662, -0.8086757660),
)


def is_color(value: object) -> bool:
    """Whether a tile may have this as its colour: "#rgb", "#rrggbb" or a CSS name."""
    if not isinstance(value, str) or not value.isascii():
        return False
    return bool(_HEX.fullmatch(value)) or value.lower() in _CSS_NAMES


def as_hex(color: str) -> str:
    """Any colour of a tile as "#rrggbb"."""
    if not color.startswith("#"):
        return _CSS_NAMES[color.lower()]
    if len(color) == len("#rgb"):
        return "#" + "".join(2 * digit for digit in color[1:])
    return color


def default_color(name: str) -> str:
    """The colour for a tile of this name, if neither it nor its set gives it another."""
    if name in _LETTERS:
        return _LETTERS[name]
    key = ord(name) if len(name) == 1 else zlib.crc32(name.encode(errors="replace"))
    hue = key * _GOLDEN_ANGLE % 1
    lightness = _LIGHTNESSES[key % len(_LIGHTNESSES)]
    rgb = colorsys.hls_to_rgb(hue, lightness, _SATURATION)
    return "#" + "".join(f"{round(255 * part):02x}" for part in rgb)


@lru_cache(1024)
def look_of(color: str) -> Look:
    """A colour's place in Oklab, where distances are as the eye sees them.

    The coordinates are its lightness, which is scaled down, its redness and its yellowness.
    """
    srgb = np.array(list(_channels(color))) / 255
    # The sRGB standard gives this curve from stored values to amounts of light.
    linear = np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
    cones = np.cbrt(np.dot(_TO_CONES, linear))
    lightness, redness, yellowness = np.dot(_TO_OKLAB, cones).tolist()
    return _LIGHTNESS_WEIGHT * lightness, redness, yellowness


@lru_cache(64)  # Each board of a deck may be given the same tiles.
def kept_apart(
    wishes: tuple[str, ...], given: tuple[str, ...], is_whole_set: bool
) -> tuple[str, ...]:
    """A colour for each wish, unlike the others and unlike the `given` colours of the same set.

    A wish is the colour that a tile would get by default. It is granted unless it is too near an
    earlier or a given one, and otherwise gets the spare colour that is farthest from all the rest.
    A part of a set is held to a lower standard than the whole, so that it keeps the set's colours.
    """
    n_tiles = len(wishes) + len(given)
    if n_tiles > _MOST_TILES:
        return wishes
    has_room = is_whole_set and n_tiles <= _FEW_TILES
    least_distance = _WELL_APART if has_room else _APART
    chosen: dict[int, str] = {}  # By the number of the wish.
    for number, wish in enumerate(wishes):
        is_unlike_earlier = _distance_to_nearest(wish, list(chosen.values())) >= least_distance
        if is_unlike_earlier and _distance_to_nearest(wish, given) >= _APART:
            chosen[number] = wish
    for number in range(len(wishes)):
        if number not in chosen:
            taken = [*given, *chosen.values()]
            chosen[number] = max(_spares(), key=partial(_distance_to_nearest, others=taken))
    return tuple(chosen[number] for number in range(len(wishes)))


def _distance_to_nearest(color: str, others: Sequence[str]) -> float:
    """The distance from a colour to the nearest of the others, in full colour or in a terminal."""
    pairs = [(color, other) for other in others]
    pairs += [(_in_a_terminal(color), _in_a_terminal(other)) for other in others]
    distances = [math.dist(look_of(first), look_of(second)) for first, second in pairs]
    return min(distances, default=math.inf)


def _channels(color: str) -> bytes:
    """A colour's red, green and blue, each from 0 to 255."""
    return bytes.fromhex(as_hex(color).removeprefix("#"))


@lru_cache(1024)
def _in_a_terminal(color: str) -> str:
    """What a terminal of 256 colours makes of a colour."""
    return "#" + bytes(map(_nearest_terminal_level, _channels(color))).hex()


def _nearest_terminal_level(channel: int) -> int:
    return min(_TERMINAL_LEVELS, key=lambda level: abs(level - channel))


@cache
def _spares() -> list[str]:
    """The colours for a tile whose wish is refused: the moderate ones that a terminal can show."""
    colors = ["#" + bytes(channels).hex() for channels in product(_TERMINAL_LEVELS, repeat=3)]
    return list(filter(_is_moderate, colors))


def _is_moderate(color: str) -> bool:
    scaled_lightness, redness, yellowness = look_of(color)
    lightness = scaled_lightness / _LIGHTNESS_WEIGHT
    chroma = math.hypot(redness, yellowness)
    return _DARKEST_SPARE < lightness < _LIGHTEST_SPARE and chroma <= _MOST_CHROMA
