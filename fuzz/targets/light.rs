//! The five tables of outdoor light: one light at some hours, and a patch with a copy of it.

#![no_main]

use slicelight::asset::HOUR;
use slicelight::formats;
use slicelight::params::Value;
use slicelight_fuzz::{FOLDER, attempt, write};

const NAMES: [&str; 5] = ["Light.dbc", "LightParams.dbc", "LightIntBand.dbc", "LightFloatBand.dbc", "LightSkybox.dbc"];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let inputs = write(data, &NAMES);
    let Some((file, format)) = inputs.first().and_then(|file| Some((file, file.format.table_format()?))) else { return };
    attempt(|_, _, report| {
        let (files, request) = (&formats::files(), &Default::default());
        let light = format.open(files, file, request, report)?;
        let mut values = light.values(report);
        for hour in [0.0, 6.5, 24.0] {
            values.insert(HOUR.into(), hour.into());
            light.evaluate(&values);
        }
        values.insert("light.own_copy".into(), Value::Bool(true));
        values.insert("sky.top".into(), values["fog.color"].clone());
        format.save(files, file, request, &values, Some(&FOLDER.join("patch.mpq")), report)?;
        format.diff(files, [file; 2], request)
    });
});
