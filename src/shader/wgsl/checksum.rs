//! The last line of a translation, which tells whether anyone has edited it.

const MARK: &str = "// Slicelight's checksum, by which `translate` sees and keeps your edits: ";

fn line_for(text: &str) -> String {
    let mut hasher = crc32fast::Hasher::new();
    // Editors and git change line ends and byte-order marks, which loses nothing.
    text.trim_start_matches('\u{feff}').lines().for_each(|line| hasher.update(format!("{line}\n").as_bytes()));
    format!("{MARK}{:08x}", hasher.finalize())
}

pub fn with_checksum(wgsl: String) -> String {
    if is_unedited(&wgsl) {
        return wgsl;
    }
    let text = format!("{}\n\n", wgsl.trim_end());
    format!("{text}{}\n", line_for(&text))
}

/// Whether `wgsl` is just what [`with_checksum`] returned.
pub fn is_unedited(wgsl: &str) -> bool {
    wgsl.rfind(MARK).is_some_and(|at| wgsl[at..].trim_end() == line_for(&wgsl[..at]))
}
