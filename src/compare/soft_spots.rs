//! Detects soft spots: small regions of error that fade out smoothly.
//!
//! Drivers disagree on a few texels of a shadow map. Filtered and magnified, each is a spot that can be larger than a
//! square of the gate. It fades out towards its border, except where its surface ends. A patch or an object that
//! changed ends in a step.

use super::grid::{Grid, SIGNIFICANT, sign};

/// A spot covers at most 1 in this many of the picture's pixels.
const PIXELS_PER_SPOT_PIXEL: usize = 100;
/// The greatest typical errors, in levels, of a shadow's spot and of a faint ramp.
const STRONGEST_SHADOW: i16 = 48;
const STRONGEST_RAMP: f64 = 6.0;

/// Zeroes the `errors` of each soft spot. `errors` is the other picture minus `picture`.
pub fn clear(grid: Grid, picture: &[[u8; 4]], errors: &mut [[i16; 4]]) {
    let (largest, mut spots) = (errors.len() / PIXELS_PER_SPOT_PIXEL, Vec::<(usize, usize)>::new());
    // Scattered errors beside a patch would make its border look faded, so only solid areas count.
    let solid = grid.opening(&Vec::from_iter(errors.iter().map(|&error| magnitude(error) >= SIGNIFICANT)));
    grid.for_each_region(solid.iter().copied().map(i8::from).collect(), |region| {
        if region.len() <= largest && is_shadow(grid, region, &solid, picture, errors) {
            spots.extend(region.iter().flat_map(|&at| (0..4).map(move |channel| (at, channel))));
        }
    });
    for channel in 0..4 {
        let signs = errors.iter().map(|error| sign(error[channel], SIGNIFICANT) as i8).collect();
        grid.for_each_region(signs, |region| {
            if region.len() <= largest && is_faint_ramp(grid, region, |at| errors[at][channel]) {
                spots.extend(region.iter().map(|&at| (at, channel)));
            }
        });
    }
    for (at, channel) in spots {
        errors[at][channel] = 0;
    }
}

fn magnitude(levels: [i16; 4]) -> i16 {
    levels.into_iter().fold(0, |largest, level| largest.max(level.abs()))
}

/// Whether the error is smooth within `region`, and falls to half its peak along most of the border.
fn is_shadow(grid: Grid, region: &[usize], solid: &[bool], picture: &[[u8; 4]], errors: &[[i16; 4]]) -> bool {
    let mut sorted: Vec<_> = region.iter().map(|&at| magnitude(errors[at])).collect();
    sorted.sort_unstable();
    let (median, peak) = (sorted[sorted.len() / 2], sorted[sorted.len() * 3 / 4]);
    // A slope passes through every level on its way down from the peak.
    let midway = sorted.iter().filter(|&&error| peak <= 3 * error && 3 * error <= 2 * peak).count();
    if median >= STRONGEST_SHADOW || 8 * midway < sorted.len() {
        return false;
    }
    // Counts of adjacent pairs of pixels.
    let (mut inner, mut rough, mut cliffs) = (0, 0, 0);
    let (mut border, mut faded, mut new_edges) = (0, 0, 0);
    for &at in region {
        for near in grid.adjacent(at) {
            let step: [i16; 4] = std::array::from_fn(|channel| errors[at][channel] - errors[near][channel]);
            if solid[near] {
                inner += 1;
                rough += usize::from(magnitude(step) > median);
                let (here, there) = (magnitude(errors[at]), magnitude(errors[near]));
                cliffs += usize::from(here >= peak && here > 2 * there);
                continue;
            }
            let in_first =
                std::array::from_fn(|channel| i16::from(picture[at][channel]) - i16::from(picture[near][channel]));
            let in_second = std::array::from_fn(|channel| in_first[channel] + step[channel]);
            let (step, shared_edge) = (magnitude(step), magnitude(in_first).min(magnitude(in_second)));
            border += 1;
            faded += usize::from(2 * magnitude(errors[at]) <= peak);
            new_edges += usize::from(step >= SIGNIFICANT.max(peak / 2) && step > 2 * shared_edge);
        }
    }
    let share = |count: usize| count as f64 / f64::from(border);
    // A hard-edged patch inside a wider, fainter region is surrounded by steep steps.
    let is_smooth = 10 * rough <= inner && cliffs < 16 + region.len() / 40;
    is_smooth && share(faded) >= 0.45 && share(new_edges) < 0.6 * share(faded)
}

/// Whether one channel's error is slight, and has no step along most of the border. Such a spot is too faint to fall
/// to half its peak before it stops being significant.
fn is_faint_ramp(grid: Grid, region: &[usize], error: impl Fn(usize) -> i16) -> bool {
    let mean = region.iter().map(|&at| f64::from(error(at).abs())).sum::<f64>() / region.len() as f64;
    let (mut border, mut steps) = (0, 0);
    for &at in region {
        for near in grid.adjacent(at).filter(|&near| sign(error(near), SIGNIFICANT) != sign(error(at), SIGNIFICANT)) {
            border += 1;
            steps += usize::from((error(at) - error(near)).abs() >= SIGNIFICANT);
        }
    }
    mean < STRONGEST_RAMP && 2 * steps < border
}
