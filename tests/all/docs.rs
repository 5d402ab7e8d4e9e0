//! The reference tables say what the program says.

use crate::support::*;
use slicelight::options::Variant;

#[test]
fn the_enviro_page_has_a_true_row_for_every_field() {
    let page = std::fs::read_to_string(root().join("docs/enviro.md")).unwrap();
    let fields = [Variant::Ps2, Variant::PspLegends]
        .into_iter()
        .flat_map(Variant::fields)
        .filter(|field| field.param.group() != "max");
    let rows = fields.map(|field| {
        format!(
            "| 0x{:02X} | `{}` | {} | {} | {} |",
            field.offset,
            field.param.name,
            field.param.kind.name(),
            field.formula.name(),
            field.param.help.split(" The game is not known").next().unwrap()
        )
    });
    assert_eq!(rows.filter(|row| !page.contains(row)).collect::<Vec<_>>().join("\n"), "");
}
