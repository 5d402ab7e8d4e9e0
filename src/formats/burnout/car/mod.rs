//! A car of the game.

pub mod file;
