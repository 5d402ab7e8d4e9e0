//! One number for each of a track's meshes and placements.

use std::ops::Range;

use super::file::{Group, Mesh, Placement, TrackFile, Unit};

/// What decides whether a mesh is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Unit(usize),
    Backdrop(usize),
    Chevrons(usize),
    Water(usize),
}

impl Unit {
    /// The fine meshes, then the coarse ones.
    pub(super) fn meshes(&self) -> impl Iterator<Item = &Mesh> {
        self.fine.iter().chain(&self.coarse)
    }

    /// The instances, then the props.
    pub(super) fn placements(&self) -> impl Iterator<Item = &Placement> {
        self.instances.iter().chain(&self.props)
    }

    pub(super) fn placement(&self, index: usize) -> &Placement {
        self.instances.get(index).unwrap_or_else(|| &self.props[index - self.instances.len()])
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum List {
    Backdrops,
    Chevrons,
    Water,
    Reflections,
    InstanceTypes,
    PropTypes,
}

impl List {
    const ALL: [Self; 6] =
        [Self::Backdrops, Self::Chevrons, Self::Water, Self::Reflections, Self::InstanceTypes, Self::PropTypes];

    fn of(self, file: &TrackFile) -> &[Group] {
        match self {
            Self::Backdrops => &file.backdrops,
            Self::Chevrons => &file.chevrons,
            Self::Water => &file.water,
            Self::Reflections => &file.reflections,
            Self::InstanceTypes => &file.instance_types,
            Self::PropTypes => &file.prop_types,
        }
    }
}

/// Numbers the meshes that belong to no unit.
pub struct StaticMeshes {
    /// Each one's list, its group in that, and its index in the group.
    places: Vec<(List, usize, usize)>,
    /// For each list, the numbers of each group's meshes.
    groups: [Vec<Range<usize>>; 6],
}

impl StaticMeshes {
    pub fn new(file: &TrackFile) -> Self {
        let mut places = Vec::new();
        let groups = List::ALL.map(|list| {
            let number = |(group, meshes): (usize, &Group)| {
                places.extend((0..meshes.len()).map(|mesh| (list, group, mesh)));
                places.len() - meshes.len()..places.len()
            };
            list.of(file).iter().enumerate().map(number).collect()
        });
        Self { places, groups }
    }

    pub fn get<'a>(&self, file: &'a TrackFile, number: usize) -> &'a Mesh {
        let (list, group, mesh) = self.places[number];
        &list.of(file)[group][mesh]
    }

    /// Each with its list, in the order of their numbers.
    pub fn all<'a>(&self, file: &'a TrackFile) -> impl Iterator<Item = (List, &'a Mesh)> {
        self.places.iter().map(|&(list, group, mesh)| (list, &list.of(file)[group][mesh]))
    }

    /// The numbers of the meshes that one of [`Unit::placements`] places.
    pub fn of_placement(&self, unit: &Unit, index: usize) -> Range<usize> {
        let list = if index < unit.instances.len() { List::InstanceTypes } else { List::PropTypes };
        self.groups[list as usize][unit.placement(index).kind].clone()
    }

    /// Those that are drawn where they are stored.
    pub fn owners(&self) -> impl Iterator<Item = (usize, Owner)> {
        self.places.iter().enumerate().filter_map(|(number, &(list, group, _))| match list {
            List::Backdrops => Some((number, Owner::Backdrop(group))),
            List::Chevrons => Some((number, Owner::Chevrons(group))),
            List::Water => Some((number, Owner::Water(group))),
            List::Reflections | List::InstanceTypes | List::PropTypes => None,
        })
    }
}
