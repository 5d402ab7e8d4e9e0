//! Burnout Paradise techniques, models and keyframes, as parts of a scene.
