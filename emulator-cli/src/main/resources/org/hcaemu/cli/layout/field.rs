// Written by hcaemu layout --format rust. Use it as a module; it needs only `core`.
// Each structure is a module of fields, and each enumeration a module within `values`.
#![allow(dead_code)]

/// Big-endian bits of a structure. Offsets count from the most significant bit of byte 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub bit_offset: usize,
    /// The width of one element.
    pub bit_width: usize,
    /// The number of elements: 1 unless the field is an array, and 0 if that is open-ended.
    pub count: usize,
}

impl Field {
    /// The byte in which the field starts.
    pub const fn offset(self) -> usize {
        self.bit_offset / 8
    }

    /// One element of an array.
    pub const fn at(self, index: usize) -> Field {
        assert!(self.count == 0 || index < self.count, "no such element");
        Field { bit_offset: self.bit_offset + index * self.bit_width, bit_width: self.bit_width, count: 1 }
    }

    /// A field of the structure that is nested here.
    pub const fn member(self, inner: Field) -> Field {
        Field { bit_offset: self.bit_offset + inner.bit_offset, ..inner }
    }

    /// Reads the number from the bytes of its structure.
    pub fn get(self, bytes: &[u8]) -> u64 {
        self.bits().fold(0, |value, bit| value << 1 | u64::from(bytes[bit / 8] >> (7 - bit % 8) & 1))
    }

    /// Writes the number, and no other bit. Panics if it is too wide.
    pub fn set(self, bytes: &mut [u8], value: u64) {
        assert!(self.bit_width >= 64 || value >> self.bit_width == 0, "the value does not fit its field");
        for (place, bit) in self.bits().rev().enumerate() {
            let mask = 0x80 >> (bit % 8);
            bytes[bit / 8] = if value >> place & 1 == 0 { bytes[bit / 8] & !mask } else { bytes[bit / 8] | mask };
        }
    }

    fn bits(self) -> core::ops::Range<usize> {
        assert!(self.count == 1 && self.bit_width <= 64, "the field is not one number");
        self.bit_offset..self.bit_offset + self.bit_width
    }
}
