//! One line each for the many small things that a Paradise file lists.

use serde_json::Value as Json;

use super::file::short_name;
use crate::asset::plain_text::plain;

fn known(value: &Json, before: &str, after: &str) -> String {
    if value.is_null() { String::new() } else { format!("{before}{}{after}", plain(value)) }
}

/// The lines for an item of the list `key`, or `None` if it is not of Paradise.
pub fn lines(key: &str, item: &Json) -> Option<Vec<String>> {
    let [name, hex, ty] = ["name", "hex", "type"].map(|key| known(&item[key], "", ""));
    let line = match key {
        "constants" => {
            let (handle, value) = (&item["handle"], known(&item["value"], " = ", ""));
            let place = known(&item["stage"], "  (", ", ") + &known(&item["scope"], "", ")");
            let handle = known(&handle["index"], "  handle ", "")
                + &known(&handle["count"], " x", " ")
                + &known(&handle["flag_names"], "", "");
            format!("{name}{value}{place}{handle}")
        }
        "samplers" if item["channel"].is_number() => {
            format!("{:>2}  {name}{}", plain(&item["channel"]), known(&item["texture"], " = ", ""))
        }
        "hash_table" => {
            let fault = if item["matches"] == true { "" } else { "  (not its JAMCRC)" };
            format!("0x{:08X}  {name}{fault}", item["hash"].as_u64()?)
        }
        "imports" => {
            // A resource that is loaded has its full name on its own line.
            let (name, fault) = if item["missing"] == true { (name, "  (missing)") } else { (short_name(&name), "") };
            format!("at 0x{:02X}: {hex}  {ty}  {name}", item["offset"].as_u64()?).trim_end().to_owned() + fault
        }
        "resources" => {
            let (texture, bytes) =
                (&item["texture"], item["sizes"].as_array()?.iter().filter_map(Json::as_u64).sum::<u64>());
            let picture = known(&texture["width"], ", ", "x")
                + &known(&texture["height"], "", "")
                + &known(&texture["format"], " ", "");
            let imports = item["imports"].as_array()?.iter().filter_map(|import| lines("imports", import)).flatten();
            let heading = format!("{hex}  {ty}  {name}").trim_end().to_owned() + &format!("  ({bytes} bytes{picture})");
            return Some([heading].into_iter().chain(imports.map(|line| format!("  imports {line}"))).collect());
        }
        _ => return None,
    };
    Some(vec![line])
}
