//! Interned text, which is copied, compared and hashed as one pointer.

use std::fmt;
use std::ops::Deref;

use internment::Intern;

pub type AtomMap<V> = ahash::HashMap<Atom, V>;
pub type AtomSet = ahash::HashSet<Atom>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Atom(Intern<String>);

impl Atom {
    pub fn as_str(self) -> &'static str {
        self.0.as_ref()
    }
}

impl From<&str> for Atom {
    fn from(text: &str) -> Self {
        Self(Intern::from_ref(text))
    }
}

impl From<String> for Atom {
    fn from(text: String) -> Self {
        Self(Intern::new(text))
    }
}

impl Deref for Atom {
    type Target = str;

    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl PartialEq<&str> for Atom {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl fmt::Display for Atom {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl fmt::Debug for Atom {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(f)
    }
}
