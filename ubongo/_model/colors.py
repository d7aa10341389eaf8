"""The colours that a tile may have. Each is safe to write into SVG as it is."""

import colorsys
import re
import zlib

_HEX = re.compile("#[0-9a-fA-F]{3}|#[0-9a-fA-F]{6}")
_CSS_NAMES = """
aliceblue antiquewhite aqua aquamarine azure beige bisque black blanchedalmond blue blueviolet brown
burlywood cadetblue chartreuse chocolate coral cornflowerblue cornsilk crimson cyan darkblue
darkcyan darkgoldenrod darkgray darkgreen darkgrey darkkhaki darkmagenta darkolivegreen darkorange
darkorchid darkred darksalmon darkseagreen darkslateblue darkslategray darkslategrey darkturquoise
darkviolet deeppink deepskyblue dimgray dimgrey dodgerblue firebrick floralwhite forestgreen fuchsia
gainsboro ghostwhite gold goldenrod gray green greenyellow grey honeydew hotpink indianred indigo
ivory khaki lavender lavenderblush lawngreen lemonchiffon lightblue lightcoral lightcyan
lightgoldenrodyellow lightgray lightgreen lightgrey lightpink lightsalmon lightseagreen lightskyblue
lightslategray lightslategrey lightsteelblue lightyellow lime limegreen linen magenta maroon
mediumaquamarine mediumblue mediumorchid mediumpurple mediumseagreen mediumslateblue
mediumspringgreen mediumturquoise mediumvioletred midnightblue mintcream mistyrose moccasin
navajowhite navy oldlace olive olivedrab orange orangered orchid palegoldenrod palegreen
paleturquoise palevioletred papayawhip peachpuff peru pink plum powderblue purple rebeccapurple red
rosybrown royalblue saddlebrown salmon sandybrown seagreen seashell sienna silver skyblue slateblue
slategray slategrey snow springgreen steelblue tan teal thistle tomato turquoise violet wheat white
whitesmoke yellow yellowgreen
"""


def is_color(value: object) -> bool:
    if not isinstance(value, str) or not value.isascii():
        return False
    return bool(_HEX.fullmatch(value)) or value.lower() in _CSS_NAMES.split()


def default_color(name: str) -> str:
    """A colour that depends only on the name. Letters are a golden angle of hue apart."""
    key = ord(name) if len(name) == 1 else zlib.crc32(name.encode(errors="replace"))
    rgb = colorsys.hls_to_rgb(key * 0.381966 % 1, (0.5, 0.6, 0.7)[key % 3], 0.62)
    return "#" + "".join(f"{round(255 * part):02x}" for part in rgb)
