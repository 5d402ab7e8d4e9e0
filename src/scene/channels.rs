//! The channels of a texture that a program reads. A device stores one or two without the others.

use std::borrow::Cow;

use wgpu_types::TextureFormat;

/// A bit for each, from red.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Channels(u8);

impl Channels {
    pub const ALL: Self = Self(0b1111);

    /// Those to store for reading `channels`, which count from 0 for red.
    pub fn holding(channels: impl IntoIterator<Item = usize>) -> Self {
        let bits = channels.into_iter().fold(0_u8, |bits, channel| bits | 1 << channel);
        if matches!(bits.count_ones(), 1 | 2) { Self(bits) } else { Self::ALL }
    }

    /// Where a program finds `channel`.
    pub fn place_of(self, channel: usize) -> usize {
        (self.0 & ((1 << channel) - 1)).count_ones() as usize
    }

    /// The format that stores them as deeply as `rgba` does.
    pub fn format(self, rgba: TextureFormat) -> TextureFormat {
        use TextureFormat as F;
        let narrower = match rgba {
            F::Rgba16Unorm => [F::R16Unorm, F::Rg16Unorm],
            F::Rgba16Float => [F::R16Float, F::Rg16Float],
            F::Rgba32Float => [F::R32Float, F::Rg32Float],
            _ => [F::R8Unorm, F::Rg8Unorm],
        };
        narrower.get(self.0.count_ones() as usize - 1).copied().unwrap_or(rgba)
    }

    /// Takes them out of `texels`, which are in the format `rgba`.
    pub fn pack(self, rgba: TextureFormat, texels: &[u8]) -> Cow<'_, [u8]> {
        match rgba {
            _ if self == Self::ALL => texels.into(),
            TextureFormat::Rgba32Float => self.pick::<4>(texels).into(),
            TextureFormat::Rgba16Unorm | TextureFormat::Rgba16Float => self.pick::<2>(texels).into(),
            _ => self.pick::<1>(texels).into(),
        }
    }

    fn pick<const BYTES: usize>(self, texels: &[u8]) -> Vec<u8> {
        let texels = texels.as_chunks::<BYTES>().0.as_chunks::<4>().0.iter();
        let (first, last) = (self.0.trailing_zeros() as usize % 4, self.0.ilog2() as usize % 4);
        if first == last {
            Vec::from_iter(texels.map(|texel| texel[first])).into_flattened()
        } else {
            Vec::from_iter(texels.map(|texel| [texel[first], texel[last]])).into_flattened().into_flattened()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_channel_is_found_where_it_was_packed() {
        let texels = Vec::from_iter(0..32_u8);
        for rgba in [TextureFormat::Rgba8Unorm, TextureFormat::Rgba16Float, TextureFormat::Rgba32Float] {
            let size = |format: TextureFormat| format.block_copy_size(None).unwrap_or(0) as usize;
            for read in [&[0][..], &[3], &[2, 1], &[0, 3, 3], &[0, 1, 2]] {
                let (channels, depth) = (Channels::holding(read.iter().copied()), size(rgba) / 4);
                let (packed, stride) = (channels.pack(rgba, &texels), size(channels.format(rgba)));
                assert_eq!(packed.len() / stride, texels.len() / size(rgba));
                for &channel in read {
                    let second = &packed[stride + depth * channels.place_of(channel)..][..depth];
                    assert_eq!(second, &texels[(4 + channel) * depth..][..depth]);
                }
            }
        }
    }
}
