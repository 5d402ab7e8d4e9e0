//! The names in an archive's `(listfile)`, as a tree. They serve browsing only: a file is found by its hash.

use std::cmp::Ordering;

const MAX_NAME_BYTES: usize = 512;
const MAX_DEPTH: usize = 32;

/// With forward slashes, and in order whatever their letter case.
#[derive(Debug, Default)]
pub struct Names(Vec<Name>);

#[derive(Debug)]
struct Name {
    upper: String,
    stored: String,
}

/// Whether a name stays below the folder that it is joined to, on any system, and is safe to print.
fn is_plain(name: &str) -> bool {
    name.len() <= MAX_NAME_BYTES
        && name.matches('/').count() <= MAX_DEPTH
        && !name.contains(|c: char| c.is_control() || c == ':')
        && name.split('/').all(|part| !matches!(part, "" | "." | ".."))
}

impl Names {
    /// Those that are not [plain](is_plain) are left out, and all after the first `limit`.
    pub fn parse(listfile: &[u8], limit: usize) -> Self {
        let text = String::from_utf8_lossy(listfile).replace('\\', "/");
        let lines = text.trim_start_matches('\u{FEFF}').split(['\r', '\n', ';']).filter(|name| is_plain(name));
        let named = |name: &str| Name { upper: name.to_ascii_uppercase(), stored: name.into() };
        let mut names: Vec<_> = lines.take(limit).map(named).collect();
        names.sort_by(|a, b| a.upper.cmp(&b.upper));
        names.dedup_by(|a, b| a.upper == b.upper);
        Self(names)
    }

    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|name| &*name.stored)
    }

    /// Those that start with `upper`.
    fn starting(&self, upper: &str) -> &[Name] {
        let order =
            |name: &Name| if name.upper.starts_with(upper) { Ordering::Equal } else { (*name.upper).cmp(upper) };
        &self.0[self.0.partition_point(|name| order(name).is_lt())..self.0.partition_point(|name| order(name).is_le())]
    }

    /// How a folder's own name is stored.
    pub fn folder(&self, path: &str) -> Option<&str> {
        let first = self.starting(&(path.to_ascii_uppercase() + "/")).first()?;
        first.stored[..path.len()].rsplit('/').next()
    }

    /// How a file's own name is stored.
    pub fn file(&self, path: &str) -> Option<&str> {
        let first = self.starting(&path.to_ascii_uppercase()).first().filter(|name| name.upper.len() == path.len())?;
        first.stored.rsplit('/').next()
    }

    /// The names in a folder, each with whether it is a folder itself.
    pub fn children(&self, folder: &str) -> Vec<(&str, bool)> {
        let start = if folder.is_empty() { String::new() } else { folder.to_ascii_uppercase() + "/" };
        let (mut rest, mut children) = (self.starting(&start), Vec::new());
        while let Some(Name { upper, stored }) = rest.first() {
            let slash = upper[start.len()..].find('/').map(|at| start.len() + at);
            children.push((&stored[start.len()..slash.unwrap_or(stored.len())], slash.is_some()));
            rest = &rest[slash.map_or(1, |slash| self.starting(&upper[..=slash]).len())..];
        }
        children
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_in_too_many_folders_is_left_out() {
        let [deepest, too_deep] = [32, 33].map(|depth| "a/".repeat(depth) + "b");
        let names = Names::parse(format!("{too_deep}\r\n{deepest}").as_bytes(), 10);
        assert_eq!(Vec::from_iter(names.all()), [deepest]);
    }
}
