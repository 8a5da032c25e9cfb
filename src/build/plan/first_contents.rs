//! Fits the array that a buffer or storage starts `from` to that target.

use std::sync::Arc;

use grimoire_diagnostics::{Diagnostic, count_of};
use grimoire_glsl::interface::ScalarType;
use grimoire_media::code::MEDIA_MISMATCH;
use grimoire_media::decode::array::{Array, Values, shape_text};
use grimoire_media::texels::Precision;

use super::{Plan, StorageLayout};
use crate::scene::Buffer;
use crate::scene::handle::TargetId;

/// What a target holds before the first frame. Only the first attachment of a buffer gets contents.
pub struct FirstContents {
    /// A load keeps this allocation while the file is unchanged.
    pub array: Arc<Array>,
    /// The bits of floats, or of integers where the target holds those. Storage is zero after its last word.
    pub words: Vec<u32>,
    /// The words in a texel of a buffer.
    pub channels: usize,
}

impl FirstContents {
    /// The tightly packed texels of a texture with `channels` channels. Channels past those of the contents and past
    /// `components` are 0, or 1 for the alpha of floats.
    pub fn texel_bytes(
        &self,
        components: u8,
        channels: u8,
        precision: Precision,
        holds_integers: bool,
    ) -> Vec<u8> {
        let missing = [0, 0, 0, if holds_integers { 0 } else { 1f32.to_bits() }];
        let kept = self.channels.min(components.into());
        let mut bytes = Vec::new();
        for texel in self.words.chunks_exact(self.channels) {
            for &word in texel[..kept].iter().chain(&missing[kept..channels.into()]) {
                match precision {
                    Precision::U8 => bytes.push((f32::from_bits(word) * 255.0).round() as u8),
                    Precision::F16 => bytes.extend(half::f16::from_f32(f32::from_bits(word)).to_le_bytes()),
                    Precision::F32 => bytes.extend(word.to_le_bytes()),
                }
            }
        }
        bytes
    }
}

/// The number at an index of the array, as a word of this type. The error is for a number that the type cannot hold.
fn word(array: &Array, index: usize, ty: ScalarType) -> Result<u32, String> {
    let number = match &array.values {
        Values::Floats(floats) if ty == ScalarType::Float => return Ok(floats[index].to_bits()),
        Values::Floats(floats) => f64::from(floats[index]),
        Values::Doubles(doubles) => doubles[index],
        Values::Integers(integers) => integers[index] as f64,
    };
    match ty {
        ScalarType::Float => Ok((number as f32).to_bits()),
        ScalarType::Int if f64::from(number as i32) == number => Ok(number as i32 as u32),
        ScalarType::Uint | ScalarType::Bool if f64::from(number as u32) == number => Ok(number as u32),
        _ => {
            let row = index / array.shape.iter().skip(1).product::<usize>();
            Err(format!(
                "row {row}, counted from 0, has {number} where the shaders have an integer that cannot hold it"
            ))
        }
    }
}

/// The index and the type of the word that each number of an array goes into. A block may have too few.
type Places<'a> = Box<dyn Iterator<Item = (usize, ScalarType)> + 'a>;

fn places<'a>(array: &Array, layout: &'a StorageLayout) -> Result<Places<'a>, String> {
    let columns = if let [_, .., last] = array.shape[..] { last } else { 1 };
    let (header, element) = (layout.0.header.len(), &layout.0.element);
    let numbers = layout.numbers_in_element();
    let of_rows = move |row: usize| {
        element.iter().enumerate().map(move |(index, ty)| (header + row * element.len() + index, *ty))
    };
    if columns == 1 || numbers <= 1 {
        Ok(Box::new(layout.scalars(usize::MAX)))
    } else if columns == numbers {
        Ok(Box::new((0..).flat_map(of_rows).filter_map(|(index, ty)| Some((index, ty?)))))
    } else if columns == element.len() {
        Ok(Box::new((0..).flat_map(of_rows).map(|(index, ty)| (index, ty.unwrap_or(ScalarType::Float)))))
    } else {
        Err(format!("its rows have {columns} numbers, but an element of the block's array has {numbers}"))
    }
}

fn storage_words(array: &Array, layout: &StorageLayout, capacity: usize) -> Result<Vec<u32>, String> {
    let count: usize = array.shape.iter().product();
    let mut words = Vec::new();
    let mut placed = 0;
    for (index, (place, ty)) in (0..count).zip(places(array, layout)?) {
        words.resize(place, 0);
        words.push(word(array, index, ty)?);
        placed += 1;
    }
    if placed < count {
        return Err(format!("it has {count} numbers, but the block has only {placed}"));
    }
    words.resize(layout.padded_length(words.len()), 0);
    if words.len() > capacity {
        let [needed, present] = [words.len(), capacity].map(|words| 4 * words);
        return Err(format!(
            "with the block's padding it takes {needed} bytes, but the storage has {present}"
        ));
    }
    Ok(words)
}

/// The words of a buffer of bytes. Whole numbers are levels from 0 to 255, and floats go from 0 to 1.
fn levels_as_words(array: &Array) -> Result<Vec<u32>, String> {
    let full = if matches!(array.values, Values::Integers(_)) { 255.0 } else { 1.0 };
    let word = |&number: &f32| {
        if (0.0..=full).contains(&number) {
            return Ok((number / full).to_bits());
        }
        Err(format!(
            "it has {number}, but a `u8` buffer takes floats from 0 to 1, or an array of integers from 0 to 255"
        ))
    };
    array.floats().iter().map(word).collect()
}

/// The words of a buffer, and how many are in each texel.
fn buffer_words(array: &Array, buffer: &Buffer) -> Result<(Vec<u32>, usize), String> {
    let count: usize = array.shape.iter().product();
    let shape = shape_text(&array.shape);
    let (Some(width), Some(height), 1.0, false) = (buffer.width, buffer.height, buffer.scale, buffer.is_cube)
    else {
        return Err(
            "such a buffer needs both `width` and `height`, or neither, and has no `scale` or `cube`".into(),
        );
    };
    let [width, height] = [width, height].map(|side| side as usize);
    let texels = width * height;
    let channels = match array.shape[..] {
        [rows, columns, channels] if [rows, columns] == [height, width] => channels,
        [rows, columns] if [rows, columns] == [height, width] => 1,
        // A row for each texel.
        [rows] | [rows, _] if rows == texels => count / texels,
        _ => {
            return Err(format!(
                "its shape is {shape}, but the buffer's is ({height}, {width}), or {}",
                count_of(texels, "row")
            ));
        }
    };
    if !(1..=4).contains(&channels) {
        return Err(format!("its shape is {shape}, but a texel has 1 to 4 channels"));
    }
    if buffer.attachments[0] == Precision::U8 {
        return Ok((levels_as_words(array)?, channels));
    }
    let ty = match &array.values {
        _ if !buffer.holds_integers => ScalarType::Float,
        _ if array.floats().iter().any(|number| *number < 0.0) => ScalarType::Int,
        _ => ScalarType::Uint,
    };
    Ok(((0..count).map(|index| word(array, index, ty)).collect::<Result<_, _>>()?, channels))
}

impl Plan {
    /// The size of storage that holds just this array. `None` if the array does not fit the storage's block.
    pub fn storage_bytes_for(&self, id: TargetId, array: &Array) -> Option<u64> {
        let layout = self.storage_layout(id)?;
        let count: usize = array.shape.iter().product();
        let (last_place, _) = places(array, &layout).ok()?.nth(count.checked_sub(1)?)?;
        Some(4 * layout.padded_length(last_place + 1) as u64)
    }

    pub fn set_first_contents(&mut self, id: TargetId, array: &Arc<Array>) -> Result<(), Diagnostic> {
        let target = &self.targets[id];
        let fitted = match self.storage_layout(id) {
            Some(layout) => storage_words(array, &layout, target.buffer.width.unwrap_or(0) as usize)
                .map(|words| (words, 1)),
            None => buffer_words(array, &target.buffer),
        };
        let (words, channels) = fitted.map_err(|cause| {
            Diagnostic::error(
                MEDIA_MISMATCH,
                format!("{} cannot start from this file: {cause}", target.identity),
            )
            .at(target.span)
        })?;
        self.targets[id].first_contents =
            Some(Arc::new(FirstContents { array: array.clone(), words, channels }));
        Ok(())
    }
}
