//! What a ray hits first.

use glam::{Mat4, Vec3};
use wgpu_types::{Face, FrontFace, PrimitiveTopology};

use super::{Bounds, Mesh, Scene};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    pub origin: Vec3,
    /// Distances along the ray count in its length.
    pub direction: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub instance: usize,
    pub point: Vec3,
}

impl Ray {
    pub fn at(self, distance: f32) -> Vec3 {
        self.origin + distance * self.direction
    }

    fn crosses(self, bounds: Bounds) -> bool {
        let margin = 1e-4 * bounds.size().max_element();
        let [a, b] = [bounds.min - margin, bounds.max + margin].map(|side| (side - self.origin) / self.direction);
        a.min(b).max_element().max(0.0) <= a.max(b).min_element()
    }

    /// The distance to each triangle of `mesh` that it hits, but for the `culled` faces. The mesh is placed by `world`.
    pub fn hits(self, mesh: &Mesh, world: Mat4, culled: Option<Face>) -> impl Iterator<Item = f32> {
        let inverse = world.as_dmat4().inverse();
        let (origin, direction) =
            (inverse.transform_point3(self.origin.as_dvec3()), inverse.transform_vector3(self.direction.as_dvec3()));
        let indices = if mesh.topology == PrimitiveTopology::TriangleList { &mesh.indices[..] } else { &[] };
        // Möller and Trumbore's test.
        indices.as_chunks::<3>().0.iter().filter_map(move |triangle| {
            let [a, b, c] = triangle.map(|index| mesh.positions[index as usize].as_dvec3());
            let (p, offset) = (direction.cross(c - a), origin - a);
            let (determinant, q) = (p.dot(b - a), offset.cross(b - a));
            let (u, v, distance) =
                (p.dot(offset) / determinant, q.dot(direction) / determinant, q.dot(c - a) / determinant);
            let face = if determinant > 0.0 { Face::Front } else { Face::Back };
            (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0 && culled != Some(face)).then_some(distance as f32)
        })
    }
}

impl Scene {
    /// The nearest surface along `ray` at `time`, among the instances that are `wanted`. Alpha does not count.
    pub fn pick(&self, ray: Ray, time: f32, wanted: impl Fn(usize) -> bool) -> Option<Hit> {
        let (graph, pose) = (&self.graph, self.evaluate(time));
        let is_hidden = graph.hidden_from(ray.origin, time);
        let is_candidate = |&index: &usize| {
            !is_hidden[index]
                && pose.bounds[index].is_some_and(|bounds| ray.crosses(bounds))
                && graph.material_of(index).is_surface()
                && wanted(index)
        };
        let nearest = |index: usize| {
            let state = graph.material_of(index).passes.last()?.state;
            let culled = state.cull.filter(|_| state.front_face == FrontFace::Ccw);
            let mesh = pose.deformed.get(&index).map_or(&graph.instances[index].mesh, |deformed| &deformed.mesh);
            Some((ray.hits(mesh, pose.objects[index].world, culled).reduce(f32::min)?, index))
        };
        let hits = (0..graph.instances.len()).filter(is_candidate).filter_map(nearest);
        hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(distance, instance)| Hit { instance, point: ray.at(distance) })
    }
}
