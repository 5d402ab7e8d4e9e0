//! Every integration test, in one binary that shares one device.

mod back_ends;
mod capture;
mod cocos;
mod compare;
mod corpus;
mod docs;
mod drive;
mod edit;
mod enviro;
mod faults;
mod fog;
mod gltf;
mod hlsl;
mod layers;
mod library;
mod manual;
mod obj;
mod package;
mod panels;
mod paradise;
mod reload;
mod scale;
mod scene_file;
mod sequences;
mod session;
mod shaders;
mod sieve;
mod sky;
mod stills;
mod suite;
mod support;
mod variants;
mod verify;
mod wfx;
#[cfg(target_os = "linux")]
mod window;
