//! The node, light or material that is selected, and what can be done with it.

use std::sync::{Arc, Weak};

use egui::{Painter, Ui};

use super::lens::Lens;
use super::{Editor, widgets};
use crate::scene::{Bounds, Scene};
use crate::stages::{ItemKind, Outline};

/// It is kept by its key, so that it outlives a reload.
#[derive(Clone)]
pub struct Selection {
    key: String,
    /// The key of the material that was under the pointer.
    pub clicked_material: Option<String>,
    /// Its index in `outline`, and the instances of it and of all below it.
    pub item: usize,
    pub instances: Arc<[usize]>,
    outline: Weak<Outline>,
}

impl Selection {
    fn new(outline: &Arc<Outline>, item: usize, clicked_material: Option<String>) -> Self {
        let (key, instances) = (outline.items[item].key.clone(), outline.instances_of(item).into());
        Self { key, clicked_material, item, instances, outline: Arc::downgrade(outline) }
    }
}

impl Editor {
    /// The key of what is selected, as `--hide` takes it.
    #[cfg(feature = "internals")]
    pub fn selected(&self) -> Option<&str> {
        self.selection.as_ref().map(|selection| &*selection.key)
    }

    /// The selection, found again if the stage has been built anew.
    pub(super) fn selection(&mut self) -> Option<Selection> {
        let outline = &self.session.document().outline;
        if let Some(old) = self.selection.take_if(|old| !old.outline.ptr_eq(&Arc::downgrade(outline))) {
            let item = outline.items.iter().position(|item| item.key == old.key);
            self.selection = item.map(|item| Selection::new(outline, item, old.clicked_material));
        }
        self.selection.clone()
    }

    pub(super) fn select(&mut self, item: usize) {
        self.selection = Some(Selection::new(&self.session.document().outline, item, None));
    }

    /// Selects the node of an instance, or its material if it has none.
    pub(super) fn select_instance(&mut self, instance: Option<usize>) {
        let outline = &self.session.document().outline;
        let material = instance.and_then(|instance| outline.material_of(instance));
        let item = instance.and_then(|instance| outline.node_of(instance)).or(material);
        self.selection =
            item.map(|item| Selection::new(outline, item, material.map(|it| outline.items[it].key.clone())));
        self.tree.reveal(outline, item);
    }

    fn bounds_of(&self, scene: &Scene, instances: impl Iterator<Item = usize>) -> Option<Bounds> {
        let pose = scene.evaluate(self.navigation.shot.time);
        let shown = instances.filter(|&instance| scene.graph.material_of(instance).is_surface());
        let corners = Vec::from_iter(shown.filter_map(|it| pose.bounds[it]).flat_map(|it| [it.min, it.max]));
        (!corners.is_empty()).then(|| Bounds::around(corners))
    }

    /// Fills the picture with the selection; with none, with the model or the vehicle.
    pub(super) fn frame_selection(&mut self) {
        let (selection, document) = (self.selection(), self.session.document());
        let (scene, outline) = (document.scene(), &document.outline);
        let vehicle = outline.items.iter().position(|item| item.name == Outline::VEHICLE);
        let instances = match (selection, vehicle) {
            (Some(selection), _) => selection.instances.to_vec(),
            (None, Some(vehicle)) => outline.instances_of(vehicle),
            (None, None) => outline.subject.clone().collect(),
        };
        if let Some(bounds) = self.bounds_of(&scene, instances.into_iter()).filter(|_| !scene.graph.is_flat) {
            let aspect = self.view().aspect();
            let along = self.navigation.camera(&scene, aspect).forward();
            self.navigation.frame(&scene, aspect, bounds, along);
        }
    }

    pub(super) fn mark_selection(&mut self, painter: &Painter, lens: &Lens, scene: &Scene) {
        if let Some(bounds) = self.selection().and_then(|it| self.bounds_of(scene, it.instances.iter().copied())) {
            lens.cage(painter, bounds.corners(), 0.15, widgets::HIGHLIGHT);
        }
    }

    /// Hides an item, or shows it and all that it lies in.
    pub(super) fn toggle_hidden(&mut self, item: usize) {
        let document = self.session.document();
        let hide = document.outline.toggled(&document.setup.scene.hide, item);
        self.change(move |setup| setup.scene.hide = hide);
    }

    /// Frame, Hide and Isolate.
    pub(super) fn selection_buttons(&mut self, ui: &mut Ui) {
        let Some(Selection { item, .. }) = self.selection() else { return };
        let outline = Arc::clone(&self.session.document().outline);
        let has_surfaces = outline.items[item].kind != ItemKind::Light;
        if has_surfaces && ui.button("Frame").on_hover_text("Fill the picture with it (F)").clicked() {
            self.frame_selection();
        }
        if ui.button(if outline.items[item].is_hidden { "Show" } else { "Hide" }).on_hover_text("X").clicked() {
            self.toggle_hidden(item);
        }
        if has_surfaces && ui.button("Isolate").on_hover_text("Hide all else (I)").clicked() {
            self.isolate(item);
        }
    }

    /// Hides all but an item; or if that is so already, shows all.
    pub(super) fn isolate(&mut self, item: usize) {
        let document = self.session.document();
        let hide = Some(document.outline.all_but(item)).filter(|hide| *hide != document.setup.scene.hide);
        self.change(move |setup| setup.scene.hide = hide.unwrap_or_default());
    }
}
