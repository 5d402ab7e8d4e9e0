//! Reads an object of the file as JSON, since most extensions have no types in `gltf_json`.

use glam::Affine2;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Gltf;
use crate::diag::Result;

/// A reference to a texture.
#[derive(Clone, Copy, Debug)]
pub struct TextureUse {
    pub index: u32,
    /// The set of coordinates that it is read with, and their transform.
    pub set: u32,
    pub transform: Affine2,
}

pub struct Properties<'a> {
    gltf: &'a Gltf<'a>,
    label: String,
    json: Value,
}

impl<'a> Properties<'a> {
    /// `label` says where `object` is in the file.
    pub fn new(gltf: &'a Gltf, label: String, object: &impl Serialize) -> Self {
        Self { gltf, label, json: serde_json::to_value(object).unwrap_or_default() }
    }

    fn find(&self, path: &str) -> Option<&Value> {
        path.split('.').try_fold(&self.json, |json, key| json.get(key)).filter(|json| !json.is_null())
    }

    /// `path` has keys with dots between.
    pub fn has(&self, path: &str) -> bool {
        self.find(path).is_some()
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>> {
        let read = self.find(path).map(T::deserialize).transpose();
        read.map_err(|error| self.gltf.error(format!("{}{path}: {error}", self.label)))
    }

    pub fn number(&self, path: &str, default: f32) -> Result<f32> {
        Ok(self.get(path)?.unwrap_or(default))
    }

    pub fn numbers<const N: usize>(&self, path: &str, default: [f32; N]) -> Result<[f32; N]>
    where
        [f32; N]: DeserializeOwned,
    {
        Ok(self.get(path)?.unwrap_or(default))
    }

    /// A whole number may be written as `4.0`.
    pub fn index(&self, path: &str) -> Result<Option<u32>> {
        match self.get::<f64>(path)? {
            Some(number) if f64::from(number as u32) != number => {
                Err(self.gltf.error(format!("{}{path}: {number} is not an index", self.label)))
            }
            number => Ok(number.map(|number| number as u32)),
        }
    }

    /// The items of a list.
    pub fn list(&self, path: &str) -> Result<Vec<Self>> {
        let item = |(index, json)| Self { gltf: self.gltf, label: format!("{}{path}[{index}].", self.label), json };
        Ok(self.get::<Vec<Value>>(path)?.into_iter().flatten().enumerate().map(item).collect())
    }

    pub fn texture(&self, path: &str) -> Result<Option<TextureUse>> {
        let Some(index) = self.index(&format!("{path}.index"))? else { return Ok(None) };
        let moved = |key: &str| format!("{path}.extensions.KHR_texture_transform.{key}");
        let set = self.index(&moved("texCoord"))?.or(self.index(&format!("{path}.texCoord"))?).unwrap_or(0);
        let transform = Affine2::from_scale_angle_translation(
            self.numbers(&moved("scale"), [1.0; 2])?.into(),
            -self.number(&moved("rotation"), 0.0)?,
            self.numbers(&moved("offset"), [0.0; 2])?.into(),
        );
        Ok(Some(TextureUse { index, set, transform }))
    }
}
