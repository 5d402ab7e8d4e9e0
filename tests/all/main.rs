//! Every integration test, in one binary that shares one device.

mod capture;
mod cocos;
mod corpus;
mod docs;
mod drive;
mod edit;
mod enviro;
mod fog;
mod gltf;
mod obj;
mod panels;
mod paradise;
mod reload;
mod scene_file;
mod session;
mod shaders;
mod sky;
mod support;
mod wfx;
#[cfg(target_os = "linux")]
mod window;
