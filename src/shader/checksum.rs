//! The last line of a translation, which tells whether anyone has edited it.

const MARK: &str = "// Slicelight's checksum, by which `translate` sees and keeps your edits: ";

fn line_for(text: &str) -> String {
    let mut hasher = crc32fast::Hasher::new();
    // Editors and git change line ends, which loses nothing.
    text.lines().for_each(|line| hasher.update(format!("{line}\n").as_bytes()));
    format!("{MARK}{:08x}", hasher.finalize())
}

/// For any language with `//` comments. A checksum that came with the source is left out.
pub fn appended(code: &str) -> String {
    let kept: String = code.split_inclusive('\n').filter(|line| !line.starts_with(MARK)).collect();
    let text = format!("{}\n\n", kept.trim_end());
    format!("{text}{}\n", line_for(&text))
}

/// Whether `code` is just what [`appended`] returned.
pub fn is_unedited(code: &str) -> bool {
    code.rfind(MARK).is_some_and(|at| code[at..].trim_end() == line_for(&code[..at]))
}
