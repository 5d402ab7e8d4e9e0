//! The lane that the car drives, where it is under cover, and the shots along it.

use glam::{Vec3, vec3};

use super::file::{Lane, TrackFile};
use super::ground::Ground;
use crate::scene::{Bounds, Camera, Rig, Route, SceneGraph, Shot, Volume};

/// Metres between the points of the route, and between the rays that look for cover.
const SPACING: f32 = 4.0;
/// A longer route has its points further apart.
const MAX_POINTS: f32 = 20_000.0;
/// A point that is this near a surface lies on it.
const ON_GROUND: f32 = 3.0;

/// How many of some points of `lane` lie on the road.
fn fit(lane: &Lane, ground: &Ground, has_collision: bool) -> usize {
    let is_on_road = |point: &Vec3| {
        let height = if has_collision {
            ground.contact(*point).map(|it| it.height)
        } else {
            ground.floor(*point).map(|it| it.1)
        };
        height.is_some_and(|height| point.y - height < ON_GROUND)
    };
    (0..32).filter_map(|step| lane.points.get(step * lane.points.len() / 32)).filter(|point| is_on_road(point)).count()
}

fn length(points: &[Vec3]) -> f32 {
    points.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

/// The full lap that lies best on the road, or else the longest lane, or else the middles of the units.
fn waypoints(file: &TrackFile, ground: &Ground) -> Vec<Vec3> {
    let has_collision = file.units.iter().any(|unit| !unit.collision.is_empty());
    let lanes = file.lanes.iter().rev().filter(|lane| length(&lane.points).is_normal());
    let laps = lanes.clone().filter(|lane| lane.is_full_lap);
    let lane = laps
        .max_by_key(|lane| fit(lane, ground, has_collision))
        .or_else(|| lanes.max_by_key(|it| length(&it.points) as u64));
    let mut points = match lane {
        Some(lane) => lane.points.clone(),
        None => ground.unit_bounds().map(|(_, bounds)| middle(bounds, ground)).collect(),
    };
    points.dedup();
    // A lap from one place to another is not closed.
    if let [first, _, .., last] = points[..]
        && first != last
        && first.distance(last) < 3.0 * length(&points) / points.len() as f32
    {
        points.push(first);
    }
    points
}

/// The lowest ground in the middle of a unit.
fn middle(bounds: Bounds, ground: &Ground) -> Vec3 {
    let mut point = bounds.center().with_y(bounds.max.y);
    let mut height = bounds.min.y;
    for _ in 0..8 {
        let Some((_, floor)) = ground.floor(point) else { break };
        (height, point.y) = (floor, floor - ON_GROUND);
    }
    point.with_y(height)
}

/// A Catmull-Rom curve through `points`, so that the car does not turn in jerks.
fn smoothed(points: &[Vec3]) -> Vec<Vec3> {
    let (last, spacing) = (points.len() - 1, SPACING.max(length(points) / MAX_POINTS));
    let tangent = |index: usize| {
        let is_end = index == 0 || index == last;
        let (before, after) =
            if is_end && points[0] == points[last] { (last - 1, 1) } else { (index.max(1) - 1, last.min(index + 1)) };
        (points[after] - points[before]).normalize_or_zero()
    };
    let mut curve = Vec::new();
    for index in 0..last {
        let (from, to) = (points[index], points[index + 1]);
        let reach = from.distance(to);
        let [near, far] = [from + tangent(index) * reach / 3.0, to - tangent(index + 1) * reach / 3.0];
        let steps = (reach / spacing).ceil().max(1.0);
        curve.extend((0..steps as u32).map(|step| {
            let (t, s) = (step as f32 / steps, 1.0 - step as f32 / steps);
            s * s * s * from + 3.0 * s * t * (s * near + t * far) + t * t * t * to
        }));
    }
    curve.push(points[last]);
    curve
}

/// Boxes round the stretches that have a roof. No game's own flag for a tunnel is known.
fn cover(points: &[Vec3], ground: &Ground) -> Vec<Volume> {
    let steps: Vec<_> = points.windows(2).map(|pair| (pair, ground.is_covered(pair[0].midpoint(pair[1])))).collect();
    let covered = steps.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1);
    let volume = |run: &[(&[Vec3], bool)]| {
        let (from, to) = (run[0].0[0], run[run.len() - 1].0[1]);
        let size = vec3(8.0, 4.0 + (to.y - from.y).abs(), from.distance(to) + 0.5);
        Volume { center: from.midpoint(to) + Vec3::Y, size, yaw: (to.x - from.x).atan2(to.z - from.z) }
    };
    covered.flat_map(|run| run.chunks(4).map(volume)).collect()
}

pub fn route(file: &TrackFile, ground: &Ground) -> Route {
    let mut points = waypoints(file, ground);
    if !length(&points).is_normal() || points.iter().any(|point| point.abs().max_element() > 1e6) {
        let backdrops = file.backdrops.iter().flatten().flat_map(|mesh| mesh.positions.iter().copied());
        let start = points.first().copied().unwrap_or_else(|| middle(Bounds::around(backdrops), ground));
        let start = start.clamp(Vec3::splat(-1e6), Vec3::splat(1e6));
        points = vec![start, start + 20.0 * Vec3::Z];
    }
    let on_ground = |point: Vec3| match ground.floor(point) {
        Some((_, height)) if point.y - height < ON_GROUND => point.with_y(height),
        _ => point,
    };
    let points: Vec<_> = smoothed(&points).into_iter().map(on_ground).collect();
    let cover = cover(&points, ground);
    Route::new(points, Route::USUAL_SPEED, cover).unwrap_or_else(Route::short)
}

/// A `vista` along the start of the route, and a time for `tunnel` on a track that has none.
pub fn shots(graph: &SceneGraph, route: &Route, ground: &Ground) -> Vec<Shot> {
    let mut places = (0..64).map(|step| route.length() * step as f32 / 64.0);
    let start = places.find(|&distance| !ground.is_covered(route.point(distance))).unwrap_or(0.0);
    let target = route.point(start + 160.0_f32.min(route.length() / 3.0));
    let eye = route.point(start) - 20.0 * route.heading(start) + 24.0 * Vec3::Y;
    let vista = Rig::Fixed(Camera::new(graph.above_nearby(eye, target), target, 50.0));
    vec![Shot::new("vista", vista, 0.0), Shot::new("tunnel", vista, route.duration() / 2.0)]
}
