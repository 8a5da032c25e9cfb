//! Sizes, strides and offsets in storage, counted in 32-bit words.

use foldhash::HashMap;

use super::types::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Packing {
    Std430,
    /// Like std430, but array elements and structs are aligned to four words.
    Std140,
    /// No padding. This packing is for `shared` variables, whose layout no shader can observe.
    Tight,
}

#[derive(Clone, Copy)]
struct Footprint {
    words: u64,
    alignment: u64,
}

/// Computes layouts and caches them, since nested structs would otherwise take exponential time.
#[derive(Default)]
pub struct LayoutCache(HashMap<(Type, Packing), Footprint>);

impl LayoutCache {
    /// The size of a type. An unsized array has size 0.
    pub fn words(&mut self, ty: &Type, packing: Packing) -> u64 {
        self.footprint(ty, packing).words
    }

    /// The distance from one element of an array, a matrix or a vector to the next.
    pub fn stride(&mut self, whole: &Type, packing: Packing) -> u64 {
        match whole.element() {
            Some((element, _)) if whole.width() == 0 => self.as_element(&element, packing).words,
            _ => 1,
        }
    }

    /// The offset of each field of a struct.
    pub fn offsets(&mut self, whole: &Type, packing: Packing) -> Vec<u64> {
        let mut offsets = Vec::new();
        let mut end = 0u64;
        for field in whole.fields() {
            let footprint = self.footprint(&field.ty, packing);
            let offset = end.next_multiple_of(footprint.alignment);
            offsets.push(offset);
            end = offset + footprint.words;
        }
        offsets
    }

    /// The offset of each field or element.
    pub fn part_offsets(&mut self, whole: &Type, packing: Packing) -> Vec<u64> {
        let Some((_, length)) = whole.element() else { return self.offsets(whole, packing) };
        let stride = self.stride(whole, packing);
        (0..u64::from(length)).map(|position| position * stride).collect()
    }

    fn as_element(&mut self, ty: &Type, packing: Packing) -> Footprint {
        padded(self.footprint(ty, packing), packing)
    }

    fn footprint(&mut self, ty: &Type, packing: Packing) -> Footprint {
        let key = (ty.clone(), packing);
        if let Some(&known) = self.0.get(&key) {
            return known;
        }
        let footprint = self.compute(ty, packing);
        self.0.insert(key, footprint);
        footprint
    }

    fn compute(&mut self, ty: &Type, packing: Packing) -> Footprint {
        if let Type::Vector(_, width) = *ty {
            let words = u64::from(width);
            let alignment = if packing == Packing::Tight { 1 } else { words.next_power_of_two() };
            return Footprint { words, alignment };
        }
        if let Some((element, length)) = ty.element() {
            let each = self.as_element(&element, packing);
            return Footprint { words: each.words * u64::from(length), ..each };
        }
        let mut whole = Footprint { words: 0, alignment: 1 };
        for (field, offset) in ty.fields().iter().zip(self.offsets(ty, packing)) {
            let footprint = self.footprint(&field.ty, packing);
            whole = Footprint {
                words: offset + footprint.words,
                alignment: whole.alignment.max(footprint.alignment),
            };
        }
        padded(whole, packing)
    }
}

fn padded(footprint: Footprint, packing: Packing) -> Footprint {
    let alignment = if packing == Packing::Std140 { 4 } else { footprint.alignment };
    Footprint { words: footprint.words.next_multiple_of(alignment), alignment }
}
