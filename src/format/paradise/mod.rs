//! Burnout Paradise bundles and their resources.
