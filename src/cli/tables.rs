//! What `edit` and `diff` need for a game's tables of light.

use std::path::PathBuf;

use crate::asset::{EditRequest, InputFile, NOON, TableFormat};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::Files;
use crate::options::{CompileOptions, SceneOptions, Setup, TableRequest, Weather};
use crate::params::{Param, Values};

#[derive(Clone, Debug, clap::Args)]
pub struct TableOptions {
    /// The row of Light.dbc
    #[arg(long, value_name = "ID")]
    light: Option<u32>,
    /// Which of that light's parameters [default: clear]
    #[arg(long, ignore_case = true)]
    weather: Option<Weather>,
    /// The time of day, from 0 to 24
    #[arg(long, value_name = "H")]
    hour: Option<f32>,
    /// A client's folder, an MPQ archive or a folder that has the tables which are not beside Light.dbc; or one with Cocos assets
    #[arg(short = 'I', long, value_name = "DIR")]
    pub include: Vec<PathBuf>,
}

impl TableOptions {
    /// `None` for a file of another kind, which must not be given these options.
    pub fn format_of(&self, file: &InputFile) -> Result<Option<&'static dyn TableFormat>> {
        let format = file.format.table_format();
        if format.is_none() && (self.light.is_some() || self.weather.is_some() || self.hour.is_some()) {
            let message = format!("--light, --weather and --hour are for Light.dbc, and this is {}", file.format.name);
            return Err(Diagnostic::error(message).in_file(&file.path));
        }
        Ok(format)
    }

    pub fn request(&self, files: &Files) -> Result<TableRequest> {
        let Self { light, weather, hour, include } = self.clone();
        let scene = SceneOptions { light, weather, hour, ..SceneOptions::default() };
        let setup = Setup { compile: CompileOptions { include, ..CompileOptions::default() }, ..scene.into() };
        setup.check().map_err(|(_, error)| error)?;
        setup.compile.include.iter().try_for_each(|root| files.container(root).map(drop))?;
        Ok(setup.table_request(files))
    }
}

/// The values of the chosen light, as `edit` changes them.
pub fn edited_values(
    files: &Files,
    (file, format): (&InputFile, &dyn TableFormat),
    request: &TableRequest,
    edit: &EditRequest,
    report: &mut Report,
) -> Result<Values> {
    let refuse = |message: &str| Err(Diagnostic::error(message).in_file(&file.path));
    if !edit.textures.is_empty() || edit.with_textures || edit.repaint || edit.within.is_some() {
        return refuse("these tables hold no textures and no techniques");
    }
    let light = format.open(files, file, request, report)?;
    let (params, mut values) = (light.params(), light.values(report));
    if let Some(other) = edit.from {
        if !other.is(file.format) {
            return refuse("--from takes another Light.dbc, whose light of the same id gives the values");
        }
        let mut taken = format.open(files, other, request, report)?.values(report);
        taken.retain(|name, _| light.sharing().is_none_or(|(_, switch)| name != switch));
        values.extend(taken);
    }
    for set in edit.set {
        let param = Param::find(&params, &set.name).map_err(|error| error.in_file(&file.path))?;
        if !light.stores(&param.name) {
            return refuse(&format!("{} is not stored in the tables", param.name));
        }
        param.warning().into_iter().for_each(|warning| report.warn(warning));
        let all = set.clone().with_all_keys(&params, &values, request.hour.unwrap_or(NOON));
        all.and_then(|all| all.apply(&params, &mut values)).map_err(|error| error.in_file(&file.path))?;
    }
    Ok(values)
}
