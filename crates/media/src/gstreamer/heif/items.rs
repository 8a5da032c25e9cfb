//! Parses the items of a HEIF file (ISO/IEC 23008-12): coded pictures, grids of pictures, and their properties.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::ops::Range;

use crate::gstreamer::iso_boxes::{Boxes, big_endian};

pub type FourCc = [u8; 4];

/// Reads big-endian numbers from the contents of a box. Each method gives `None` past the end.
pub struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    pub fn bytes(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    pub fn number(&mut self, bytes: u64) -> Option<u64> {
        self.bytes(bytes as usize).map(big_endian)
    }

    /// Reads the version and the flags with which a full box starts.
    pub fn version_and_flags(&mut self) -> Option<(u64, u64)> {
        self.number(1).zip(self.number(3))
    }

    /// An item's id, or a count of items, has four bytes in later versions of a box.
    fn id(&mut self, is_wide: bool) -> Option<u64> {
        self.number(if is_wide { 4 } else { 2 })
    }
}

#[derive(Default)]
pub struct Item<'a> {
    pub kind: FourCc,
    /// The pieces of the item's data. `None` if the item has no location, or a piece lies outside the file.
    pub extents: Option<Vec<&'a [u8]>>,
    /// In the file's order, which is the order in which crops, rotations and mirrors apply.
    pub properties: Vec<(FourCc, &'a [u8])>,
    /// The kind of each reference, and the id that it leads to.
    pub references: Vec<(FourCc, u64)>,
}

impl<'a> Item<'a> {
    pub fn properties_of(&self, wanted: &FourCc) -> impl Iterator<Item = &'a [u8]> {
        self.properties.iter().filter(move |(kind, _)| kind == wanted).map(|(_, contents)| *contents)
    }

    pub fn references_of(&self, wanted: &FourCc) -> impl Iterator<Item = u64> {
        self.references.iter().filter(move |(kind, _)| kind == wanted).map(|(_, id)| *id)
    }
}

pub struct HeifItems<'a> {
    pub primary: u64,
    pub by_id: BTreeMap<u64, Item<'a>>,
}

fn children(contents: &[u8]) -> Option<Vec<(FourCc, &[u8])>> {
    let found = Boxes(Cursor::new(contents)).children(0..contents.len() as u64).ok()?;
    Some(
        found
            .into_iter()
            .map(|(kind, Range { start, end })| (kind, &contents[start as usize..end as usize]))
            .collect(),
    )
}

fn child<'a>(boxes: &[(FourCc, &'a [u8])], wanted: &FourCc) -> Option<&'a [u8]> {
    boxes.iter().find(|(kind, _)| kind == wanted).map(|(_, contents)| *contents)
}

impl<'a> HeifItems<'a> {
    /// `None` if the file is damaged.
    pub fn read(file: &'a [u8]) -> Option<Self> {
        let meta = children(child(&children(file)?, b"meta")?)?;
        let mut primary = Fields(child(&meta, b"pitm")?);
        let (version, _) = primary.version_and_flags()?;
        let mut items = Self { primary: primary.id(version > 0)?, by_id: BTreeMap::new() };
        items.read_kinds(Fields(child(&meta, b"iinf")?))?;
        items.read_locations(
            Fields(child(&meta, b"iloc")?),
            file,
            child(&meta, b"idat").unwrap_or_default(),
        )?;
        items.read_properties(&children(child(&meta, b"iprp")?)?)?;
        if let Some(references) = child(&meta, b"iref") {
            items.read_references(Fields(references))?;
        }
        Some(items)
    }

    fn read_kinds(&mut self, mut list: Fields) -> Option<()> {
        let (version, _) = list.version_and_flags()?;
        let _count = list.id(version > 0)?;
        for (_, entry) in children(list.0)? {
            let mut entry = Fields(entry);
            let (version, _) = entry.version_and_flags()?;
            let id = entry.id(version > 2)?;
            let _protection = entry.number(2)?;
            self.by_id.entry(id).or_default().kind = entry.bytes(4)?.try_into().ok()?;
        }
        Some(())
    }

    /// Reads the `iloc` box. An item's data lie either in the file or in `inner_data`, which is the `idat` box.
    fn read_locations(&mut self, mut list: Fields, file: &'a [u8], inner_data: &'a [u8]) -> Option<()> {
        let (version, _) = list.version_and_flags()?;
        let widths = list.number(2)?;
        let [offset_bytes, length_bytes, base_bytes, index_bytes] =
            [12, 8, 4, 0].map(|shift| widths >> shift & 15);
        for _ in 0..list.id(version > 1)? {
            let id = list.id(version > 1)?;
            let method = if version > 0 { list.number(2)? & 15 } else { 0 };
            let source = [file, inner_data].get(method as usize).copied();
            let _data_reference = list.number(2)?;
            let base = list.number(base_bytes)?;
            let count = list.number(2)?;
            // An extent with no length field may take no bytes, so a tiny file could otherwise declare a huge number.
            if count > 1 && length_bytes == 0 {
                return None;
            }
            let mut extents = Vec::new();
            for _ in 0..count {
                let _index = list.number(if version > 0 { index_bytes } else { 0 })?;
                let start = base.checked_add(list.number(offset_bytes)?)? as usize;
                let length = list.number(length_bytes)? as usize;
                let rest = source.and_then(|source| source.get(start..));
                // A length of 0 stands for all the rest.
                extents.push(if length == 0 { rest } else { rest.and_then(|rest| rest.get(..length)) });
            }
            self.by_id.entry(id).or_default().extents = extents.into_iter().collect();
        }
        Some(())
    }

    fn read_properties(&mut self, boxes: &[(FourCc, &'a [u8])]) -> Option<()> {
        let properties = children(child(boxes, b"ipco")?)?;
        for (_, list) in boxes.iter().filter(|(kind, _)| kind == b"ipma") {
            let mut list = Fields(list);
            let (version, flags) = list.version_and_flags()?;
            for _ in 0..list.number(4)? {
                let item = self.by_id.entry(list.id(version > 0)?).or_default();
                for _ in 0..list.number(1)? {
                    // The top bit says whether the property is essential. Properties count from 1, and 0 means none.
                    let number =
                        if flags & 1 == 1 { list.number(2)? & 0x7fff } else { list.number(1)? & 0x7f };
                    item.properties.extend(properties.get((number as usize).wrapping_sub(1)));
                }
            }
        }
        Some(())
    }

    fn read_references(&mut self, mut list: Fields) -> Option<()> {
        let (version, _) = list.version_and_flags()?;
        for (kind, entry) in children(list.0)? {
            let mut entry = Fields(entry);
            let item = self.by_id.entry(entry.id(version > 0)?).or_default();
            for _ in 0..entry.number(2)? {
                item.references.push((kind, entry.id(version > 0)?));
            }
        }
        Some(())
    }
}
