//! Hot reload, however an editor saves.

use std::time::Duration;

use slicelight::document::{Session, Watcher};

use crate::cocos::effect;
use crate::support::*;

struct Live {
    session: Session,
    watcher: Watcher,
}

impl Live {
    fn new(folder: &Folder, line: &str) -> Self {
        let session = Session::open(
            &slicelight::formats::mounts(),
            folder.setup(&format!("{line} --size 32x32 --samples 1")),
            None,
        )
        .unwrap();
        let mut live = Self { session, watcher: Watcher::new(|| ()).unwrap() };
        live.watcher.update(&mut live.session);
        live
    }

    #[track_caller]
    fn wait(&mut self, what: &str, done: impl Fn(&Session) -> bool) {
        wait_for(what, || {
            self.watcher.update(&mut self.session);
            done(&self.session)
        });
    }

    #[track_caller]
    fn wait_for_red(&mut self, level: u8) {
        self.wait(&format!("red {level}"), |session| {
            session.problem.is_none() && middle(&draw(session.document()))[0] == f32::from(level)
        });
    }
}

fn chunk(level: u8) -> String {
    format!("vec4 frag () {{ return vec4({level:3}.0 / 255.0, 0.0, 0.0, 1.0); }}\n")
}

fn shader_with_nested_include(inner: &str) -> (Folder, Live) {
    let folder = folder();
    folder.write("a.effect", effect("", "", "#include <lib/outer>"));
    folder.write("lib/outer.chunk", "#include \"inner\"");
    folder.write("lib/inner.chunk", inner);
    let live = Live::new(&folder, "@a.effect --stage quad");
    (folder, live)
}

#[test]
fn saves_by_overwriting_renaming_and_deleting_all_appear() {
    let (folder, mut live) = shader_with_nested_include(&chunk(0));
    for level in 1..=9 {
        match level % 3 {
            0 => _ = folder.write("lib/inner.chunk", chunk(level)),
            1 => std::fs::rename(folder.write("lib/inner.tmp", chunk(level)), folder.path("lib/inner.chunk")).unwrap(),
            _ => {
                std::fs::remove_file(folder.path("lib/inner.chunk")).unwrap();
                folder.write("lib/inner.chunk", chunk(level));
            }
        }
        live.wait_for_red(level);
    }
}

#[test]
fn the_last_of_many_quick_saves_wins_and_unchanged_content_loads_nothing() {
    let (folder, mut live) = shader_with_nested_include(&chunk(0));
    for level in 1..=20 {
        folder.write("lib/inner.chunk", chunk(level));
        std::thread::sleep(Duration::from_millis(50));
    }
    live.wait_for_red(20);
    let revision = live.session.revision();
    // Wine refuses to replace a file while it is being read.
    let replace = |level| {
        let new = folder.write("lib/new.tmp", chunk(level));
        wait_for("the rename", || std::fs::rename(&new, folder.path("lib/inner.chunk")).is_ok());
    };
    // Were the first of these loaded, it would count before the second.
    replace(20);
    std::thread::sleep(Duration::from_millis(300));
    replace(21);
    live.wait_for_red(21);
    assert_eq!(live.session.revision(), revision + 1);
}

#[test]
fn a_broken_or_missing_file_leaves_the_last_picture_until_it_is_mended() {
    let (folder, mut live) = shader_with_nested_include("vec4 frag () { oops }");
    assert_has(&live.session.problem.as_ref().unwrap().to_string(), &["inner.chunk:1", "vec4 frag () { oops }"]);
    folder.write("lib/inner.chunk", chunk(7));
    live.wait_for_red(7);
    folder.write("lib/inner.chunk", "broken again");
    live.wait("the error", |session| session.problem.is_some());
    std::fs::remove_dir_all(folder.path("lib")).unwrap();
    live.wait("the missing include", |session| {
        session.problem.as_ref().is_some_and(|problem| problem.message.contains("cannot find"))
    });
    assert_eq!(middle(&draw(live.session.document()))[0], 7.0);
    folder.write("lib/outer.chunk", chunk(8));
    live.wait_for_red(8);
}

#[test]
fn a_texture_a_library_or_a_buffer_alone_reloads_and_edits_stay() {
    let folder = folder();
    folder.write("m.obj", format!("mtllib m.mtl\nusemtl a\n{}", wall(1.0)));
    folder.write("m.mtl", "newmtl a\nmap_Kd maps/t.png");
    let mut live = Live::new(&folder, &format!("@m.obj --shot front {PLAIN_LIGHT}"));
    live.session.set("", "light.ambient", &[0.5; 3].into()).unwrap();
    // The texture is missing at first, and so is its folder.
    for level in [200, 100] {
        folder.solid("maps/t.png", [level, 0, 0, 255]);
        live.wait_for_red(level / 2);
    }
    folder.write("m.mtl", "newmtl a\nKd 0.4 0 0");
    live.wait_for_red(51);

    let mut gltf = crate::gltf::square();
    gltf["buffers"][0]["uri"] = "m.bin".into();
    gltf["materials"][0]["extensions"] = serde_json::json!({"KHR_materials_unlit": {}});
    folder.write("m.gltf", gltf.to_string());
    let square = |x: f32| {
        folder.write(
            "m.bin",
            bytemuck::cast_slice(&[x - 1.0, -1.0, 0.0, x + 1.0, -1.0, 0.0, x - 1.0, 1.0, 0.0, x + 1.0, 1.0, 0.0_f32]),
        )
    };
    square(0.0);
    let mut live =
        Live::new(&folder, &format!("@m.gltf --camera 0,0,3 --target 0,0,0 --background 0,0,0 {PLAIN_LIGHT}"));
    live.wait_for_red(255);
    square(9.0);
    live.wait_for_red(0);
}

#[test]
fn a_reloaded_environment_keeps_the_meshes_and_builds_no_pipeline() {
    let folder = folder();
    folder.write("E.DAT", sample_bytes("ps2"));
    folder.write("m.obj", wall(1.0));
    let mut live = Live::new(&folder, "@E.DAT @m.obj");
    let before = live.session.document().clone();
    folder.run(0, "edit E.DAT --set fog.distance=7");
    live.wait("the new value", |session| crate::session::value(session, "fog.distance") == "7");
    let (old, new) = (before.scene().graph, live.session.document().scene().graph);
    let solid =
        |instance: &&slicelight::scene::Instance| instance.mesh.colors.is_some() || instance.mesh.positions.len() == 6;
    assert!(
        old.instances
            .iter()
            .filter(solid)
            .zip(new.instances.iter().filter(solid))
            .all(|(a, b)| std::sync::Arc::ptr_eq(&a.mesh, &b.mesh))
    );
    with_renderer(|renderer| {
        let built = [&before, live.session.document()].map(|document| {
            renderer.draw(&document.scene(), &document.view().unwrap()).unwrap();
            renderer.pipelines_built()
        });
        assert_eq!(built[0], built[1]);
    });
}

/// Writes a shader whose colour comes from an include.
fn project(folder: &Folder, name: &str, level: u8) {
    folder.write(&format!("{name}/src/a.effect"), effect("", "", "#include \"inner\""));
    folder.write(&format!("{name}/src/inner.chunk"), chunk(level));
}

#[test]
fn a_folder_further_up_can_be_swapped() {
    let folder = folder();
    project(&folder, "live/deep", 0);
    let mut live = Live::new(&folder, "@live/deep/src/a.effect --stage quad");
    for level in [10, 20] {
        folder.write("live/deep/src/inner.chunk", chunk(level - 1));
        live.wait_for_red(level - 1);
        project(&folder, "next/deep", level);
        std::fs::rename(folder.path("live"), folder.path(&format!("old{level}"))).unwrap();
        std::fs::rename(folder.path("next"), folder.path("live")).unwrap();
        live.wait_for_red(level);
    }
}

#[cfg(unix)]
#[test]
fn a_link_in_the_path_can_be_repointed() {
    let folder = folder();
    let point = |level: u8| {
        project(&folder, &format!("v{level}"), level);
        std::os::unix::fs::symlink(format!("v{level}"), folder.path("new")).unwrap();
        std::fs::rename(folder.path("new"), folder.path("current")).unwrap();
    };
    point(0);
    let mut live = Live::new(&folder, "@current/src/a.effect --stage quad");
    for level in [10, 20] {
        folder.write("current/src/inner.chunk", chunk(level - 1));
        live.wait_for_red(level - 1);
        point(level);
        live.wait_for_red(level);
    }
}

#[test]
fn a_write_that_sends_no_event_appears() {
    let (folder, mut live) = shader_with_nested_include(&chunk(0));
    // As on a network drive, the watched folder hears nothing of a write through a hard link elsewhere.
    std::fs::create_dir(folder.path("far")).unwrap();
    std::fs::hard_link(folder.path("lib/inner.chunk"), folder.path("far/link")).unwrap();
    for level in 1..=3 {
        folder.write("far/link", chunk(level));
        live.wait_for_red(level);
    }
}
