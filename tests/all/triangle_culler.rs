//! Leaving out the triangles that cannot show changes no pixel. The device, given them all, is the reference.

use std::fmt::Write;
use std::sync::Arc;

use slicelight::noise::Random;

use crate::support::{differing, folder, with_renderer};

/// Triangles of every size and slenderness, which cut through each other, in three materials; one is see-through.
fn heap(count: usize, offset: f32) -> String {
    let (mut text, mut random) = (String::from("mtllib heap.mtl\n"), Random::new(11));
    for number in 0..count {
        let mut near = |reach: f32| [(); 3].map(|()| random.between(-reach, reach));
        let (center, size) = (near(1.0), 0.6 * near(1.0)[0].powi(4) + 0.002);
        writeln!(text, "usemtl {}", ["red", "blue", "blue", "glass"][number * 4 / count]).unwrap();
        for step in [near(size), near(size), near(size)] {
            let [x, y, z] = [0, 1, 2].map(|axis| offset + center[axis] + step[axis]);
            writeln!(text, "v {x} {y} {z}").unwrap();
        }
        text += "f -3 -2 -1\n";
    }
    text
}

/// A wall, and small fans of triangles behind it, beside it, in it and before it, each with a material of its own.
fn room() -> String {
    let mut text = String::from("v -0.7 -0.7 0\nv 0.7 -0.7 0\nv 0.7 0.7 0\nv -0.7 0.7 0\nf 1 2 3 4\n");
    let mut random = Random::new(5);
    for number in 0..300 {
        let center = [1.0, 1.0, 0.2].map(|reach| random.between(-reach, reach));
        writeln!(text, "o fan{number}\nusemtl fan{number}").unwrap();
        for corner in 0..12 {
            let [x, y, z] = center.map(|middle| middle + random.between(-0.04, 0.04));
            writeln!(text, "v {x} {y} {z}{}", if corner % 3 == 2 { "\nf -3 -2 -1" } else { "" }).unwrap();
        }
    }
    text
}

/// The share of the primitives that is still drawn.
fn assert_same(line: &str) -> f64 {
    let folder = folder();
    folder.write("heap.obj", heap(6000, 0.0));
    folder.write("room.obj", room());
    folder.write("far.obj", heap(6000, 3000.0));
    folder.write("heap.mtl", "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0.3 1\nnewmtl glass\nKd 1 1 1\nd 0.4\n");
    folder.write("a.wfx", include_str!("../../shaders/starter.wfx"));
    let document = folder.open(&format!("--size 255x143 {line}"));
    let (sifted, view) = (document.scene(), document.view().unwrap());
    let mut whole = sifted.clone();
    for pass in Arc::make_mut(&mut whole.graph).materials.iter_mut().flat_map(|material| &mut material.passes) {
        Arc::make_mut(&mut pass.program).info.rigid = false;
    }
    let [(whole, all), (sifted, left)] = [whole, sifted].map(|scene| {
        with_renderer(|renderer| {
            // The first frame may also draw the shadow map.
            renderer.draw(&scene, &view).unwrap();
            let before = renderer.primitives_drawn();
            (slicelight::capture::still(renderer, &scene, &view).unwrap(), renderer.primitives_drawn() - before)
        })
    });
    assert_eq!(differing(&whole, &sifted, 0), [], "{line}");
    left as f64 / all as f64
}

#[test]
fn a_heap_of_triangles_looks_the_same() {
    for samples in [1, 4] {
        for view in ["heap.obj", "heap.obj --camera 0.1,0,0.2 --target 1,0.2,-1", "far.obj"] {
            assert_same(&format!("@{view} --samples {samples}"));
        }
    }
}

#[test]
fn small_meshes_around_a_wall_look_the_same() {
    for (samples, camera) in [(1, "0,0,3"), (4, "0,0,3"), (1, "2,1,-1"), (4, "0.6,0,0.05")] {
        assert_same(&format!("@room.obj --samples {samples} --camera {camera} --target 0,0,0"));
    }
}

#[test]
fn the_drive_looks_the_same_with_far_fewer_triangles() {
    let is_software = with_renderer(|renderer| renderer.gpu().is_software());
    for (shot, samples) in [("chase", 1), ("sun", 4), ("tunnel", 4), ("vista", 1)] {
        let left = assert_same(&format!("--shot {shot} --samples {samples}"));
        assert!(if is_software { left < 0.5 } else { left == 1.0 }, "{shot}: {left}");
    }
}

#[test]
fn states_that_show_hidden_faces_keep_them() {
    for setting in ["culling=0", "culling=2", "depth_test=false", "depth_write=false", "depth_func=2", "color_write=1"]
    {
        assert_same(&format!("@heap.obj @a.wfx --samples 1 --set material.{setting}"));
    }
}
