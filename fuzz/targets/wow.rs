//! An M2 with its skin, its first `.anim` file and its tables; or a WMO with its first group, a doodad and its liquids' table.

#![no_main]

use slicelight_fuzz::{model, write};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let names = match data.starts_with(b"MD2") {
        true => ["a.m2", "a00.skin", "a0000-00.anim", "CreatureModelData.dbc", "CreatureDisplayInfo.dbc"],
        false => ["a.wmo", "a_000.wmo", "a.m2", "a00.skin", "LiquidType.dbc"],
    };
    if let Some(input) = write(data, &names).first().filter(|input| input.path.ends_with(names[0])) {
        model(input);
    }
});
