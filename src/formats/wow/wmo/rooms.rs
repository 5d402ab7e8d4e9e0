//! A building's groups as places: which of them a point is in, and where a camera can stand in one.

use std::ops::Range;
use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3, Vec3Swizzles};

use super::super::UPRIGHT;
use super::super::file::wmo::{Group, Root};
use super::OUTDOORS;
use crate::asset::{Attachment, Model, ModelCamera, Projection};
use crate::scene::animation::{Joint, Motion, Skeleton};
use crate::scene::{Bounds, Mesh, MeshBuilder, Ray};

/// In yards.
const EYE_HEIGHT: f32 = 2.2;

/// A group, without what only drawing needs.
#[derive(Debug)]
pub struct Room {
    pub is_outdoors: bool,
    pub bounds: Bounds,
    pub doodads: Vec<u16>,
    pub fogs: [u8; 4],
    pub portals: Range<usize>,
    mesh: Mesh,
}

impl Room {
    /// The distance along the unit vector `direction` to its nearest triangle, from either side.
    fn cast(&self, origin: Vec3, direction: Vec3) -> Option<f32> {
        Ray { origin, direction }.hits(&self.mesh, Mat4::IDENTITY, None).reduce(f32::min)
    }
}

#[derive(Debug)]
pub struct Rooms(pub Vec<Room>);

impl Rooms {
    pub fn new(groups: Vec<Group>) -> Self {
        let room = |Group { flags, doodads, fogs, portals, positions, indices, .. }| {
            let mesh = Mesh { positions, indices, ..MeshBuilder::default().into() };
            Room { is_outdoors: flags & OUTDOORS != 0, bounds: mesh.bounds(), doodads, fogs, portals, mesh }
        };
        Self(groups.into_iter().map(room).collect())
    }

    /// The indoor room that `point` is in. As in the game, that is the one with the nearest floor below it.
    pub fn indoors_at(&self, point: Vec3) -> Option<&Room> {
        let holds = |room: &&Room| !room.is_outdoors && room.bounds.distance(point) == 0.0;
        self.0.iter().find(holds)?;
        let below = self.0.iter().filter(|room| room.bounds.distance(point.with_z(room.bounds.min.z)) == 0.0);
        let floors = below.filter_map(|room| Some((room.cast(point, Vec3::NEG_Z)?, room)));
        floors.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, room)| room).filter(holds)
    }

    /// Adds the camera `inside`. It looks across the indoor room that has the most doodads, from as far back as it can.
    pub fn add_camera(&self, model: &mut Model, root: &Root) {
        const BEARINGS: usize = 16;
        let indoors = self.0.iter().filter(|room| !room.is_outdoors);
        let Some(room) = indoors.max_by_key(|room| (room.doodads.len(), room.mesh.indices.len())) else { return };
        let doodads = room.doodads.iter().filter_map(|&index| Some(root.doodads.get(usize::from(index))?.position));
        let mut places: Vec<_> = doodads.filter(|position| position.is_finite()).collect();
        places.sort_by(|a, b| a.z.total_cmp(&b.z));
        // Most doodads stand on the floor, or on something that does. A room that bends has no floor in its middle.
        let center = room.bounds.center().with_z(places.get(places.len() / 4).map_or(room.bounds.min.z, |it| it.z));
        places.sort_by(|a, b| a.distance(center).total_cmp(&b.distance(center)));
        let standing = |place: Vec3| {
            let above = place + EYE_HEIGHT * Vec3::Z;
            Some(above + (EYE_HEIGHT - room.cast(above, Vec3::NEG_Z)?) * Vec3::Z)
        };
        let Some(middle) = [center].into_iter().chain(places).take(BEARINGS).find_map(standing) else { return };
        let bearing =
            |step| Vec2::from_angle(std::f32::consts::TAU * (step as f32 + 0.25) / BEARINGS as f32).extend(0.0);
        // Where the room is open, the camera stays near.
        let walls: Vec<_> = (0..BEARINGS).map(|step| room.cast(middle, bearing(step)).unwrap_or(EYE_HEIGHT)).collect();
        let span = |step: usize| walls[step].min(walls[(step + BEARINGS / 2) % BEARINGS]);
        let step = (0..BEARINGS).max_by(|&a, &b| span(a).total_cmp(&span(b))).unwrap_or(0);
        let (eye, behind) = (middle + 0.7 * walls[step] * bearing(step), bearing(step));
        let axes = [behind.xy().perp().extend(0.0), Vec3::Z, behind].map(|axis| axis.extend(0.0));
        let frame = UPRIGHT * Mat4::from_cols(axes[0], axes[1], axes[2], eye.extend(1.0));
        let skeleton = Skeleton { joints: vec![Joint::from_matrix(None, frame.as_dmat4())], ..Skeleton::default() };
        let camera = ModelCamera { name: "inside".into(), projection: Projection::Perspective(55_f32.to_radians()) };
        model.cameras.push((camera, Attachment(Motion::on(&Arc::new(skeleton), 0))));
    }
}
