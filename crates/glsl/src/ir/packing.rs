//! Where the parts of a value lie in storage, counted in words of four bytes.

use foldhash::HashMap;

use super::types::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Packing {
    Std430,
    /// Elements and structs are also aligned to four words.
    Std140,
    /// With no gaps. It is for shared variables, whose layout no shader can see.
    Tight,
}

#[derive(Clone, Copy)]
struct Extent {
    words: u64,
    alignment: u64,
}

/// It remembers each answer, since nested structs would otherwise take exponential time.
#[derive(Default)]
pub struct Ruler(HashMap<(Type, Packing), Extent>);

impl Ruler {
    /// An array with no length takes none.
    pub fn words(&mut self, ty: &Type, packing: Packing) -> u64 {
        self.extent(ty, packing).words
    }

    /// From one element of an array, a matrix or a vector to the next.
    pub fn stride(&mut self, whole: &Type, packing: Packing) -> u64 {
        match whole.element() {
            Some((element, _)) if whole.width() == 0 => self.as_element(&element, packing).words,
            _ => 1,
        }
    }

    /// That of each field of a struct.
    pub fn offsets(&mut self, whole: &Type, packing: Packing) -> Vec<u64> {
        let mut offsets = Vec::new();
        let mut end = 0u64;
        for field in whole.fields() {
            let extent = self.extent(&field.ty, packing);
            let offset = end.next_multiple_of(extent.alignment);
            offsets.push(offset);
            end = offset + extent.words;
        }
        offsets
    }

    /// That of each field or element.
    pub fn part_offsets(&mut self, whole: &Type, packing: Packing) -> Vec<u64> {
        let Some((_, length)) = whole.element() else { return self.offsets(whole, packing) };
        let stride = self.stride(whole, packing);
        (0..u64::from(length)).map(|position| position * stride).collect()
    }

    fn as_element(&mut self, ty: &Type, packing: Packing) -> Extent {
        padded(self.extent(ty, packing), packing)
    }

    fn extent(&mut self, ty: &Type, packing: Packing) -> Extent {
        let key = (ty.clone(), packing);
        if let Some(&known) = self.0.get(&key) {
            return known;
        }
        let extent = self.measure(ty, packing);
        self.0.insert(key, extent);
        extent
    }

    fn measure(&mut self, ty: &Type, packing: Packing) -> Extent {
        if let Type::Vector(_, width) = *ty {
            let words = u64::from(width);
            let alignment = if packing == Packing::Tight { 1 } else { words.next_power_of_two() };
            return Extent { words, alignment };
        }
        if let Some((element, length)) = ty.element() {
            let each = self.as_element(&element, packing);
            return Extent { words: each.words * u64::from(length), ..each };
        }
        let mut whole = Extent { words: 0, alignment: 1 };
        for (field, offset) in ty.fields().iter().zip(self.offsets(ty, packing)) {
            let extent = self.extent(&field.ty, packing);
            whole = Extent { words: offset + extent.words, alignment: whole.alignment.max(extent.alignment) };
        }
        padded(whole, packing)
    }
}

fn padded(extent: Extent, packing: Packing) -> Extent {
    let alignment = if packing == Packing::Std140 { 4 } else { extent.alignment };
    Extent { words: extent.words.next_multiple_of(alignment), alignment }
}
