//! Sprites under a Canvas.

use super::*;

/// A project whose design is 200 by 100. Its image has 8 by 4 texels, red on the left and green on the right.
fn project_with(fit: [bool; 2], frame: Json) -> Folder {
    let folder = project();
    let design = json!({"width": 200, "height": 100, "fitWidth": fit[0], "fitHeight": fit[1]});
    folder.write("settings/v2/packages/project.json", json!({"general": {"designResolution": design}}).to_string());
    let image = image::RgbaImage::from_fn(8, 4, |x, _| if x < 4 { [200, 0, 0, 255] } else { [0, 100, 0, 255] }.into());
    folder.write("assets/image.png", png(&image));
    let subs =
        json!({"6c48a": {"userData": {"magfilter": "nearest"}}, "f": {"importer": "sprite-frame", "userData": frame}});
    folder.write("assets/image.png.meta", json!({"uuid": "image", "subMetas": subs}).to_string());
    folder
}

/// Writes `a.scene`, with one sprite of 40 by 20.
fn write_scene(folder: &Folder, widget: Json, mut sprite: Json) {
    let mut scene = Objects::scene();
    let camera = scene.camera("camera", json!({"_near": 0, "_far": 2000}));
    let canvas = scene.node(ROOT, "canvas", json!({}));
    scene.component(canvas, "cc.UITransform", json!({}));
    scene.component(canvas, "cc.Canvas", json!({"_cameraComponent": id(camera)}));
    scene.component(canvas, "cc.Widget", json!({"_alignFlags": 45}));
    let node = scene.node(canvas, "sprite", json!({}));
    scene.component(node, "cc.UITransform", json!({"_contentSize": {"width": 40, "height": 20}}));
    scene.component(node, "cc.Widget", widget);
    sprite["_spriteFrame"] = uuid("image@f");
    scene.component(node, "cc.Sprite", sprite);
    scene.write(folder, "a.scene");
}

fn extent(model: &Model) -> [f32; 4] {
    let bounds = model.bounds();
    [bounds.min.x, bounds.min.y, bounds.max.x, bounds.max.y]
}

#[test]
fn widgets_align_with_what_the_design_resolution_shows() {
    let top_right = json!({"_alignFlags": 33, "_top": 5, "_right": 0.25, "_isAbsRight": false});
    let stretched = json!({"_alignFlags": 42, "_left": 10, "_right": 30, "_verticalCenter": 7});
    for (fit, widget, expected, half_height) in [
        ([true, false], &top_right, [110.0, 175.0, 150.0, 195.0], 100.0),
        ([false, true], &top_right, [35.0, 75.0, 75.0, 95.0], 50.0),
        ([true, true], &stretched, [10.0, 47.0, 170.0, 67.0], 100.0),
        ([false, false], &stretched, [10.0, 47.0, 170.0, 67.0], 50.0),
    ] {
        let folder = project_with(fit, json!({}));
        write_scene(&folder, widget.clone(), json!({}));
        assert_eq!(extent(&load(&folder, "a.scene --size 64x64").0), expected, "{fit:?}");
        let camera = folder.open("@assets/a.scene --size 64x64").view().unwrap().camera;
        assert!((camera.slope() * camera.eye.distance(camera.target) - half_height).abs() < 0.01, "{camera:?}");
    }
}

#[test]
fn each_type_of_sprite_has_its_own_corners() {
    let frame = json!({"width": 8, "height": 4, "rawWidth": 16, "rawHeight": 4, "offsetX": 2, "borderLeft": 2});
    let folder = project_with([true, true], frame);
    // Each distinct x from the sprite's left edge, with its U in texels.
    for (sprite, expected) in [
        (json!({}), vec![(0, 0), (40, 8)]),
        (json!({"_isTrimmedMode": false}), vec![(15, 0), (35, 8)]),
        (json!({"_type": 1}), vec![(0, 0), (2, 2), (40, 8)]),
        (json!({"_type": 3, "_fillStart": 0.75, "_fillRange": -0.5}), vec![(10, 2), (30, 6)]),
        (
            json!({"_type": 3, "_fillType": 2, "_fillRange": 0.25, "_fillCenter": {"x": 0.5, "y": 0.5}}),
            vec![(20, 4), (40, 8)],
        ),
        (
            json!({"_type": 2}),
            [(0, 0), (2, 2)]
                .into_iter()
                .chain((1..7).flat_map(|tile| [(2 + 6 * tile, 2), (2 + 6 * tile, 8)]))
                .chain([(40, 4)])
                .collect(),
        ),
    ] {
        write_scene(&folder, json!({"_alignFlags": 12}), sprite.clone());
        let mesh = &load(&folder, "a.scene").0.parts[0].mesh;
        let corners = mesh.positions.iter().zip(mesh.uvs.iter().flatten());
        let corners = corners.map(|(position, uv)| (position.x.round() as i32, (8.0 * uv[0]).round() as i32));
        assert_eq!(Vec::from_iter(std::collections::BTreeSet::from_iter(corners)), expected, "{sprite}");
    }
}

#[test]
fn a_sprite_is_drawn_tinted_where_its_widget_puts_it() {
    let folder = project_with([true, true], json!({}));
    write_scene(
        &folder,
        json!({"_alignFlags": 9, "_left": 10}),
        json!({"_color": {"r": 255, "g": 255, "b": 255, "a": 102}}),
    );
    let picture = folder.draw("@assets/a.scene --size 200x100");
    for ((x, y), expected) in
        [((10, 0), [80.0, 0.0, 0.0]), ((49, 19), [0.0, 40.0, 0.0]), ((9, 0), [0.0; 3]), ((49, 20), [0.0; 3])]
    {
        assert_near(rgb(&picture, x, y), expected, 1.0, &format!("{x},{y}"));
    }
}
