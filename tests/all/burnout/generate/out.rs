//! A file that is being laid out.

use bytemuck::Pod;

#[derive(Default)]
pub struct Out(pub Vec<u8>);

impl Out {
    /// Appends `size` zeros at a multiple of 16, and returns their offset.
    pub fn reserve(&mut self, size: usize) -> usize {
        let at = self.0.len().next_multiple_of(16);
        self.0.resize(at + size, 0);
        at
    }

    /// Appends `values` at a multiple of 16, and returns their offset.
    pub fn add<T: Pod>(&mut self, values: &[T]) -> usize {
        let at = self.reserve(0);
        self.0.extend_from_slice(bytemuck::cast_slice(values));
        at
    }

    pub fn push<T: Pod>(&mut self, value: T) {
        self.0.extend_from_slice(bytemuck::bytes_of(&value));
    }

    pub fn put<T: Pod>(&mut self, at: usize, value: T) {
        self.put_all(at, &[value]);
    }

    pub fn put_all<T: Pod>(&mut self, at: usize, values: &[T]) {
        self.0[at..at + size_of_val(values)].copy_from_slice(bytemuck::cast_slice(values));
    }

    pub fn u8(&mut self, at: usize, value: usize) {
        self.put(at, u8::try_from(value).unwrap());
    }

    pub fn u16(&mut self, at: usize, value: usize) {
        self.put(at, u16::try_from(value).unwrap());
    }

    pub fn u32(&mut self, at: usize, value: usize) {
        self.put(at, u32::try_from(value).unwrap());
    }

    /// Stores at `at` the way from `base` to `target`.
    pub fn link(&mut self, at: usize, base: usize, target: usize) {
        self.put(at, target as i32 - base as i32);
    }

    /// Pads to a whole sector, and stores the size at `at`.
    pub fn close(mut self, at: Option<usize>) -> Vec<u8> {
        let size = self.0.len().next_multiple_of(0x800);
        self.0.resize(size, 0);
        if let Some(at) = at {
            self.u32(at, size);
        }
        self.0
    }
}
