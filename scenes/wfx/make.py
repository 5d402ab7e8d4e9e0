"""Writes gallery.glb and stripes.png beside this script. Needs Pillow.

Each shape's material bears the name of an effect of gallery.wfx, and so is drawn with it.
"""

import colorsys
import io
import json
import math
import re
import struct
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageFont

Numbers = Sequence[float]
Vertex = tuple[Numbers, Numbers, Numbers]
Json = dict[str, Any]

HERE = Path(__file__).parent
NAMES = re.findall(r"^Effect\((\w+)", (HERE / "gallery.wfx").read_text(), re.MULTILINE)[2:]
COLUMNS, ROWS, STEP = 7, 4, 2.7
gltf: Json = {key: [] for key in ["nodes", "meshes", "materials", "accessors", "bufferViews", "images", "textures"]}
gltf["samplers"] = [{}, {"wrapT": 33071}]
data = bytearray()


def add(key: str, item: Json) -> int:
    gltf[key].append(item)
    return len(gltf[key]) - 1


def view(raw: bytes) -> int:
    index = add("bufferViews", {"buffer": 0, "byteOffset": len(data), "byteLength": len(raw)})
    data.extend(raw + bytes(-len(raw) % 4))
    return index


def accessor(rows: Sequence[Numbers]) -> int:
    size, columns = len(rows[0]), list(zip(*rows))
    raw = b"".join(struct.pack(f"<{size}f", *row) for row in rows)
    return add(
        "accessors",
        {
            "bufferView": view(raw),
            "componentType": 5126,
            "count": len(rows),
            "type": f"VEC{size}",
            "min": [min(c) for c in columns],
            "max": [max(c) for c in columns],
        },
    )


def grid(across: int, down: int, vertex: Callable[[float, float], Vertex]) -> Json:
    """`vertex` gives the position, normal and UV at (u, v), which runs from the top left."""
    vertices = [vertex(x / across, y / down) for y in range(down + 1) for x in range(across + 1)]
    positions, normals, uvs = (accessor(rows) for rows in zip(*vertices))
    steps = (0, across + 1, 1, 1, across + 1, across + 2)
    indices = [y * (across + 1) + x + step for y in range(down) for x in range(across) for step in steps]
    raw = struct.pack(f"<{len(indices)}H", *indices)
    return {
        "attributes": {"POSITION": positions, "NORMAL": normals, "TEXCOORD_0": uvs, "TEXCOORD_1": uvs},
        "indices": add(
            "accessors", {"bufferView": view(raw), "componentType": 5123, "count": len(indices), "type": "SCALAR"}
        ),
    }


def on_ball(u: float, v: float) -> Vertex:
    turn, tilt = 2 * math.pi * (u - 0.5), math.pi * v
    point = (math.sin(turn) * math.sin(tilt), math.cos(tilt), math.cos(turn) * math.sin(tilt))
    return point, point, (2 * u - 0.5, v)


def on_ring(u: float, v: float) -> Vertex:
    turn, tilt = 2 * math.pi * u, 2 * math.pi * v
    normal = (math.sin(turn) * math.sin(tilt), math.cos(tilt), math.cos(turn) * math.sin(tilt))
    centre = (0.68 * math.sin(turn), 0, 0.68 * math.cos(turn))
    return tuple(c + 0.36 * n for c, n in zip(centre, normal)), normal, (2 * u, v)


def paint(size: tuple[int, int], texel: Callable[[float, float], Numbers]) -> Image.Image:
    image = Image.new("RGBA", size)
    image.putdata(
        [
            tuple(round(255 * c) for c in texel((x + 0.5) / size[0], (y + 0.5) / size[1]))
            for y in range(size[1])
            for x in range(size[0])
        ]
    )
    return image


def texture(image: Image.Image, sampler: int = 0) -> int:
    png = io.BytesIO()
    image.save(png, "PNG", optimize=True)
    return add(
        "textures",
        {"sampler": sampler, "source": add("images", {"bufferView": view(png.getvalue()), "mimeType": "image/png"})},
    )


def place(name: str, primitive: Json, image: int, at: Numbers, turn: Numbers = (0, 0, 0, 1)) -> None:
    material = add("materials", {"name": name, "pbrMetallicRoughness": {"baseColorTexture": {"index": image}}})
    add(
        "nodes",
        {
            "mesh": add("meshes", {"primitives": [{**primitive, "material": material}]}),
            "translation": at,
            "rotation": turn,
        },
    )


def checker(u: float, v: float, count: int) -> int:
    return (int(u * count) + int(v * count)) % 2


WIDTH, HEIGHT = COLUMNS * STEP, ROWS * STEP
fading = texture(
    paint(
        (64, 64),
        lambda u, v: (
            *colorsys.hsv_to_rgb(0.14 - 0.14 * v, 0.8, 1 - 0.2 * checker(u, v, 8)),
            min(1, max(0.02, 2.1 - 2.7 * v)),
        ),
    ),
    1,
)
chart = texture(
    paint((64, 64), lambda u, v: (*colorsys.hsv_to_rgb(u, 0.25 + 0.6 * v, 1 - 0.35 * checker(u, v, 4)), 1 - 0.7 * v))
)
spark = texture(paint((32, 32), lambda u, v: (1, 0.8, 0.4, max(0, 1 - 2 * math.hypot(u - 0.5, v - 0.5)) ** 0.8)))
wall = texture(paint((64, 64), lambda u, v: (0.30, 0.40, 0.52, 1) if checker(u, v, 2) else (0.22, 0.30, 0.41, 1)))
paint((32, 32), lambda u, v: (0.1, 0.25, 0.6, 1) if int(v * 8) % 2 else (0.6, 0.5, 0.35, 1)).save(HERE / "stripes.png")

ball, ring = grid(40, 20, on_ball), grid(40, 20, on_ring)
cloud = [on_ball(i * 0.381966 % 1, math.acos(1 - (2 * i + 1) / 60) / math.pi)[0] for i in range(60)]
points = {"attributes": {"POSITION": accessor([[0.9 * c for c in point] for point in cloud])}, "mode": 0}
labels = Image.new("RGBA", (COLUMNS * 256, ROWS * 256), (255, 255, 255, 0))
for index, name in enumerate(NAMES):
    row, column = divmod(index, COLUMNS)
    at = [(column + 0.5) * STEP - WIDTH / 2, HEIGHT / 2 - (row + 0.43) * STEP, 0]
    image = spark if name == "PointSprite" else fading if row < 2 else chart
    if row == 2:
        place(name, ring, image, at, (0.46, 0.1, 0.19, 0.862))
    else:
        place(name, points if image == spark else ball, image, at)
    ImageDraw.Draw(labels).text((256 * column + 128, 256 * row + 232), name, "white", ImageFont.load_default(21), "mm")


def sheet(scale: float, uv: Callable[[float, float], Numbers]) -> Json:
    return grid(1, 1, lambda u, v: ((scale * WIDTH * (u - 0.5), scale * HEIGHT * (0.5 - v), 0), (0, 0, 1), uv(u, v)))


place("Wall", sheet(1.5, lambda u, v: (4.5 * COLUMNS * u, 4.5 * ROWS * v)), wall, [0, 0, -1.2])
place("Labels", sheet(1, lambda u, v: (u, v)), texture(labels), [0, 0, 0.01])
gltf.update(
    asset={"version": "2.0"}, buffers=[{"byteLength": len(data)}], scenes=[{"nodes": list(range(len(gltf["nodes"])))}]
)
text = json.dumps(gltf, separators=(",", ":")).encode()
text += b" " * (-len(text) % 4)
chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN\0") + data
(HERE / "gallery.glb").write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
