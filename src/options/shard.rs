//! One part of work that several machines share.

use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// `I/N`: the I-th of N parts, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Default for Shard {
    fn default() -> Self {
        Self { index: 1, count: 1 }
    }
}

impl Shard {
    /// This shard's range of `total` items. The shards' ranges are contiguous, and differ in length by at most 1.
    pub fn of(self, total: u32) -> Range<u32> {
        let end = |index: u32| (u64::from(total) * u64::from(index)).div_ceil(u64::from(self.count)) as u32;
        end(self.index - 1)..end(self.index)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let shard = text.split_once('/').and_then(|(index, count)| {
            Some(Self { index: index.trim().parse().ok()?, count: count.trim().parse().ok()? })
        });
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or("expected I/N with I from 1 to N, such as 2/4")
    }
}

impl TryFrom<String> for Shard {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(Shard { index, count }: Shard) -> Self {
        format!("{index}/{count}")
    }
}
