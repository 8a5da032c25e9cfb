//! The bytes of a document's buffers, buffer views and images. A buffer is read when it is first needed.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::path::Path;

use grimoire_diagnostics::Diagnostic;

use super::limits;
use super::schema::{Document, Integer};
use super::uri::{Uri, decode_data};
use crate::decode::{Asset, file_length, read};
use crate::{Error, Result};

pub struct Storage<'a> {
    pub document: &'a Document,
    path: &'a Path,
    binary_chunk: Option<&'a [u8]>,
    buffers: Vec<OnceCell<Vec<u8>>>,
    referenced_bytes: Cell<u64>,
    numbers: Cell<u64>,
}

fn as_error(diagnostic: &Diagnostic) -> Error {
    Error {
        code: diagnostic.code,
        cause: diagnostic.message.clone(),
        notes: diagnostic.notes.iter().map(Into::into).collect(),
    }
}

impl<'a> Storage<'a> {
    pub fn new(document: &'a Document, path: &'a Path, binary_chunk: Option<&'a [u8]>) -> Self {
        let buffers = vec![OnceCell::new(); document.buffers.len()];
        Self { document, path, binary_chunk, buffers, referenced_bytes: Cell::new(0), numbers: Cell::new(0) }
    }

    /// Counts numbers that are about to be decoded against their limit.
    pub fn count_numbers(&self, count: u64) -> Result<()> {
        self.numbers.set(self.numbers.get() + count);
        limits::NUMBERS.check(self.numbers.get())
    }

    fn read_uri(&self, uri: &str) -> Result<Vec<u8>> {
        let asset = match Uri::parse(uri, self.path)? {
            Uri::Data(data) => return decode_data(data),
            Uri::File(path) => Asset { path, span: None, placeholder: None },
        };
        let length = file_length(&asset).map_err(|error| as_error(&error))?;
        self.referenced_bytes.set(self.referenced_bytes.get() + length);
        limits::REFERENCED_BYTES.check(self.referenced_bytes.get())?;
        read(&asset).map_err(|error| as_error(&error))
    }

    fn buffer(&self, index: Integer) -> Result<&[u8]> {
        let Some(uri) = &index.of(&self.document.buffers, "buffer")?.uri else {
            return match self.binary_chunk {
                Some(chunk) if index.0 == 0 => Ok(chunk),
                _ => Err(Error::damaged(format!("buffer {} has neither a URI nor a GLB chunk", index.0))),
            };
        };
        let cell = &self.buffers[index.get()];
        if let Some(bytes) = cell.get() {
            return Ok(bytes);
        }
        let bytes =
            self.read_uri(uri).map_err(|cause| cause.prefixed(&format!("for buffer {}, ", index.0)))?;
        Ok(cell.get_or_init(|| bytes))
    }

    pub fn view(&self, index: Integer) -> Result<&[u8]> {
        let view = index.of(&self.document.buffer_views, "buffer view")?;
        let buffer = self.buffer(view.buffer)?;
        let bytes = buffer.get(view.byte_offset.get()..).and_then(|rest| rest.get(..view.byte_length.get()));
        bytes.ok_or_else(|| {
            let end = u64::from(view.byte_offset.0) + u64::from(view.byte_length.0);
            Error::damaged(format!(
                "buffer view {} ends at byte {end}, but buffer {} has {} bytes",
                index.0,
                view.buffer.0,
                buffer.len()
            ))
        })
    }

    /// The encoded bytes of an image.
    pub fn image(&self, index: Integer) -> Result<Cow<'_, [u8]>> {
        let image = index.of(&self.document.images, "image")?;
        match (&image.uri, image.buffer_view) {
            (_, Some(view)) => self.view(view).map(Cow::from),
            (Some(uri), None) => self
                .read_uri(uri)
                .map(Cow::from)
                .map_err(|cause| cause.prefixed(&format!("for image {}, ", index.0))),
            (None, None) => {
                Err(Error::damaged(format!("image {} has neither a URI nor a buffer view", index.0)))
            }
        }
    }
}
