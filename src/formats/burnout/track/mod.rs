//! A track of the game.

pub mod file;
