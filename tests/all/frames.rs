//! The renderer runs any frame that a scene describes, and queues each pass by its own state.

use std::sync::Arc;

use glam::{Mat4, UVec2, Vec3, vec3};
use image::Rgba32FImage;
use slicelight::capture::Readback;
use slicelight::scene::{
    Animator, Attribute, Frame, FrameEffect, Image, Instance, Load, Mesh, MeshBuilder, Phase, Step, Target, Texture,
    Vertex,
};

use crate::support::{assert_near, folder, middle, rgb, with_renderer};

/// A body, and a half-transparent red shell that is larger.
const HALO: &str = "float4x4 WorldViewProjection;
float4 body(float4 at : POSITION) : POSITION { return mul(float4(0.6 * at.xyz, 1), WorldViewProjection); }
float4 shell(float4 at : POSITION) : POSITION { return mul(at, WorldViewProjection); }
float4 blue() : COLOR { return float4(0, 0, 1, 1); }
float4 red() : COLOR { return float4(1, 0, 0, 0.5); }
#define BODY pass { VertexShader = compile vs_2_0 body(); PixelShader = compile ps_2_0 blue(); \\
    ZFunc = Always; ZWriteEnable = true; AlphaBlendEnable = false; }
#define SHELL pass { VertexShader = compile vs_2_0 shell(); PixelShader = compile ps_2_0 red(); ZWriteEnable = false; \\
    AlphaBlendEnable = true; SrcBlend = SrcAlpha; DestBlend = InvSrcAlpha; }
technique Over { BODY SHELL }
technique Under { SHELL BODY }";

#[test]
fn a_blended_pass_is_drawn_over_the_sky_and_passes_keep_their_order() {
    let folder = folder();
    folder.write("halo.fx", HALO);
    folder.write("none.frag", "void main() { discard; }");
    let draw = |files: &str| folder.draw(&format!("{files} --stage studio --shape sphere --shot front"));
    let sky = rgb(&draw("@none.frag"), 128, 20);
    let tinted = [0, 1, 2].map(|channel| 0.5 * sky[channel] + [127.5, 0.0, 0.0][channel]);
    for (technique, center) in [("Over", [127.5, 0.0, 127.5]), ("Under", [0.0, 0.0, 255.0])] {
        let picture = draw(&format!("@halo.fx --technique {technique}"));
        assert_near(rgb(&picture, 128, 20), tinted, 1.5, technique);
        assert_near(middle(&picture), center, 1.0, technique);
    }
}

/// Draws a phase of its own into a half-float target, ahead of the main step.
#[derive(Debug)]
struct Offscreen;

impl FrameEffect for Offscreen {
    fn add_to(&self, frame: &mut Frame) {
        let target = Target::color("offscreen", UVec2::splat(4));
        frame.targets.push(Target { format: wgpu::TextureFormat::Rgba16Float, ..target });
        let step = Step::over(target.name, frame.main.camera);
        frame.before.push(Step { phases: vec![Phase::Named("offscreen")], load: Load::Clear(Vec3::ZERO), ..step });
    }
}

#[test]
fn content_adds_a_step_whose_float_target_a_material_reads() {
    let folder = folder();
    folder.write("a.frag", "uniform sampler2D t; void main() { gl_FragColor = 0.25 * texture2D(t, vec2(0.5)); }");
    let document = folder.open("@a.frag --size 8x8 --samples 1");
    let mut scene = document.scene();
    let graph = Arc::make_mut(&mut scene.graph);
    let mut first = graph.material_of(0).clone();
    let bright = Image::from(image::DynamicImage::from(Rgba32FImage::from_pixel(2, 2, [12.8, 6.4, 3.2, 1.0].into())));
    first.textures.insert("t".into(), Texture::image(bright, slicelight::scene::Sampler::CLAMPED));
    first.passes[0].phase = Some(Phase::Named("offscreen"));
    let (material, shown) = (graph.add_material(first), graph.instances[0].material);
    graph.instances.push(Instance { material, ..graph.instances[0].clone() });
    graph.materials[shown].textures.insert("t".into(), Texture::target("offscreen"));
    graph.effects.push(Arc::new(Offscreen));
    let picture = with_renderer(|renderer| {
        let texture = renderer.run(&scene.frame(&document.view().unwrap(), None)).unwrap();
        Readback::start(renderer.gpu(), &texture).finish().unwrap()
    });
    // A sixteenth of each, which an 8-bit image or target would have clamped on the way.
    assert_near(middle(&picture), [204.0, 102.0, 51.0], 1.0, "two steps");
}

#[derive(Debug)]
struct Slide(Vec3);

impl Animator for Slide {
    fn transform(&self, time: f32) -> Mat4 {
        Mat4::from_translation(time * self.0)
    }
}

#[test]
fn a_pose_follows_nodes_through_their_parents() {
    let mut scene = folder().open("--shape cube").scene();
    let graph = Arc::make_mut(&mut scene.graph);
    let parent = graph.add_node(None, Arc::new(Slide(Vec3::X)));
    graph.instances[0].node = Some(graph.add_node(Some(parent), Arc::new(Slide(2.0 * Vec3::Y))));
    assert_eq!(scene.evaluate(3.0).bounds[0].unwrap().center(), vec3(3.0, 6.0, 0.0));
}

#[test]
fn a_mesh_stores_only_the_streams_that_it_has() {
    let mut builder = MeshBuilder::default();
    let corner = |x: f32| Vertex { uv: [x, 1.0], uv1: [x, 1.0], ..Vertex::at(vec3(x, x * x, 0.0)) };
    builder.push_polygon([0.0, 1.0, 2.0].map(corner));
    let mesh = Mesh::from(builder);
    assert!(mesh.uvs.is_some() && mesh.second_uvs.is_none() && mesh.colors.is_none() && mesh.normals.is_none());
    assert_eq!(mesh.vertex(2), corner(2.0));
    assert_eq!(mesh.stream(Attribute::SecondUv), mesh.stream(Attribute::Uv));
    assert_eq!(*mesh.stream(Attribute::Color), *bytemuck::cast_slice::<f32, u8>(&[1.0; 12]));
}

#[test]
fn a_cocos_effects_opaque_pass_is_drawn_before_its_blended_one() {
    let folder = folder();
    let effect = "CCEffect %{
  techniques:
  - passes:
    - vert: vs:vert
      frag: fs:red
      depthStencilState: { depthWrite: false, depthTest: false }
      blendState: { targets: [ { blend: true, blendSrc: src_alpha, blendDst: one_minus_src_alpha } ] }
    - { vert: vs:vert, frag: fs:blue }
}%
CCProgram vs %{
  precision highp float;
  #include <builtin/uniforms/cc-global>
  in vec3 a_position;
  vec4 vert() { return cc_matViewProj * vec4(a_position, 1.0); }
}%
CCProgram fs %{
  precision highp float;
  vec4 blue() { return vec4(0.0, 0.0, 1.0, 1.0); }
  vec4 red() { return vec4(1.0, 0.0, 0.0, 0.5); }
}%";
    folder.write("a.effect", effect);
    assert_near(
        middle(&folder.draw("@a.effect --stage studio --shape sphere")),
        [127.5, 0.0, 127.5],
        1.0,
        "red over blue",
    );
}
