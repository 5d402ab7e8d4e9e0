//! The files that hold the values of an environment, of a material, or of a scene that came as a model.

use std::path::Path;

use super::inputs::Inputs;
use crate::asset::{EnvironmentSource, Home, Model, Role};
use crate::formats;
use crate::params::Param;
use crate::scene::Material;

fn home(file: &Path) -> Option<Home> {
    let format = formats::by_name(file).find(|format| format.editable.is_some())?;
    Some(Home { file: file.into(), format, address: None })
}

/// Those of the `settings` that `model` brought, and of the `materials`' parameters.
pub fn of(inputs: &Inputs, model: Option<&Model>, settings: &[Param], materials: &[Param]) -> Vec<(String, Home)> {
    // With another technique, the parameters are not the file's.
    let given = inputs.of(Role::Material).find(|input| input.format.editable.is_some());
    let given = given.filter(|_| inputs.setup.compile.technique.is_none());
    let of_setting = settings.iter().filter_map(|param| Some((param, model?.homes.get(&param.name)?)));
    let of_material = materials.iter().filter_map(|param| match param.group() {
        Material::USER => Some((param, &given?.path)),
        group => Some((param, model?.homes.get(group)?)),
    });
    of_setting.chain(of_material).filter_map(|(param, file)| Some((param.name.clone(), home(file)?))).collect()
}

/// Those of the `params` that an environment stores in the file at `path`.
pub fn of_environment(
    path: Option<&Path>,
    environment: &dyn EnvironmentSource,
    params: &[Param],
) -> Vec<(String, Home)> {
    let Some((path, file)) = path.and_then(|path| Some((path, environment.file()?))) else { return Vec::new() };
    let home = Home { file: path.into(), format: file.format, address: None };
    let stored = params.iter().filter(|param| environment.stores(&param.name));
    stored.map(|param| (param.name.clone(), home.clone())).collect()
}
