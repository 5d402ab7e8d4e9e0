"""Draws a model with F3D's library, as the benchmark does with Slicelight: `still|orbit|frames COUNT MODEL [HDRI]`.

`frames` writes no picture, and prints the median milliseconds of a frame.
"""

import sys
from time import perf_counter

import f3d


def main(work: str, count: int, model: str, hdri: str | None = None) -> None:
    f3d.Log.set_verbose_level(f3d.Log.VerboseLevel.ERROR)
    f3d.Engine.autoload_plugins()
    engine = f3d.Engine.create_egl()
    window = engine.window
    window.size = (1280, 720)
    if hdri is not None:
        engine.options.update(
            {"render.hdri.file": hdri, "render.hdri.ambient": True, "render.effect.tone_mapping": True}
        )
    engine.scene.add(model)
    window.camera.azimuth(30).elevation(20).reset_to_bounds(0.9)
    if work == "frames":
        # The first frame compiles shaders.
        window.render_to_image()
    laps = []
    for frame in range(count):
        start = perf_counter()
        if work == "frames":
            window.render()
        else:
            window.render_to_image().save(f"f3d_{frame}.png")
        laps.append(perf_counter() - start)
        window.camera.view_up = (0, 1, 0)
        window.camera.azimuth(360 / count)
    print(1e3 * sorted(laps)[count // 2])


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), *sys.argv[3:])
