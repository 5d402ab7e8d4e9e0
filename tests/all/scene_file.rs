//! Scene files.

use crate::support::*;

const SCENE: &str = r##"version = 1
files = ['Track\enviro.dat']
shot = "mine"
background = "#336699"
[set]
fog.end = 300
"fog.color" = "#ff0000"
[set.light]
ambient = [1, 0.5, 0]
[shots.mine]
from = "tunnel"
fov = 30
"##;

#[test]
fn a_scene_file_says_what_flags_say_and_flags_win() {
    let folder = folder();
    folder.write("set/track/ENVIRO.DAT", sample_bytes("psp-legends"));
    folder.write("set/s.toml", format!("\u{FEFF}{}", SCENE.replace('\n', "\r\n")));
    let flags = "--background 0.2,0.4,0.6 --set fog.end=300 --set fog.color=1,0,0 --set light.ambient=1,0.5,0";
    assert!(folder.draw("@set/s.toml") == folder.draw(&format!("$psp-legends {flags} --shot tunnel --fov 30")));
    assert!(
        folder.draw("@set/s.toml $psp-dominator --shot vista --set fog.end=90")
            == folder.draw(&format!("$psp-dominator {flags} --shot vista --set fog.end=90"))
    );
}

#[test]
fn faults_have_a_line_and_a_remedy() {
    let cases = [
        ("\nstag = 'drive'", &["s.toml:2:1", "stage"][..]),
        ("[set]\n\nfog.colour = [1, 1, 1]", &["s.toml:3:5", "did you mean `fog.color`"]),
        ("[set]\nfog.end = '1,5'", &["s.toml:2:5", "decimal comma"]),
        ("stage = 'Drive'\nfiles = [\"a\\tracks\"]", &["s.toml:2:12", "single quotes"]),
        ("[fog]\nend = 1", &["s.toml:1:2", "--from"]),
        ("version = 2", &["s.toml:1:11", "version 2"]),
        ("[shots.a]\nfov = 400", &["s.toml:2:1", "range"]),
        ("camera = [1, 2]", &["s.toml:1:10", "three"]),
        ("files = ['gone.glb']", &["gone.glb"]),
    ];
    for (text, expected) in cases {
        let folder = folder();
        folder.write("s.toml", text);
        assert_has(&folder.error("@s.toml"), expected);
    }
}

#[test]
fn the_starter_opens_with_its_own_shot() {
    let folder = folder();
    folder.run(0, "new --format scene -o s.toml");
    assert_eq!(
        folder.json("inspect s.toml --json")["shots"],
        serde_json::json!(["chase", "sun", "tunnel", "vista", "bridge"])
    );
}

#[test]
fn an_empty_shot_with_a_mistaken_name_is_refused() {
    let folder = folder();
    for (scene, help) in
        [("[shots.tunel]", "name it `tunnel`"), ("shape = 'torus'\n[shots.chase]", "stage = \"drive\"")]
    {
        folder.write("a.toml", scene);
        assert_has(&String::from_utf8_lossy(&folder.command("test a.toml --update").output().unwrap().stderr), &[help]);
        assert_eq!(folder.names(), ["a.toml"]);
    }
    folder.write("a.toml", "[shots.overview]\n[shots.tunel]\nfrom = 'vista'");
    let document = folder.open("@a.toml");
    assert!(["overview", "tunel"].iter().all(|name| document.shot(name, glam::uvec2(4, 3)).is_ok()));
}
