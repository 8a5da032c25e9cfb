//! Reads pixels back from the GPU through a pool of reused buffers, without making the next frame wait.

use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, bounded, unbounded};
use grimoire_diagnostics::Diagnostic;
use half::f16;
use image::{DynamicImage, ImageBuffer};
use wgpu::TextureFormat;

use crate::render::code;
use crate::render::gpu::submit::tracker::CompletionFlag;
use crate::render::gpu::{Commands, Gpu};

const POLL_INTERVAL: Duration = Duration::from_millis(1);

pub struct Readback {
    gpu: Gpu,
    /// Captures return their buffers to the pool through this channel.
    recycle: Sender<wgpu::Buffer>,
    free: Receiver<wgpu::Buffer>,
}

/// Pixels that are being read back. Any thread may wait for them, once the capture's commands have been
/// submitted.
pub struct Capture {
    gpu: Gpu,
    buffer: wgpu::Buffer,
    recycle: Sender<wgpu::Buffer>,
    is_mapped: Receiver<bool>,
    /// Until this flag is set, the buffer may still hold an earlier frame.
    completion: CompletionFlag,
    size: [u32; 2],
    format: TextureFormat,
    bytes_per_row_padded: usize,
    inspector: Option<RowInspector>,
}

type RowInspector = Box<dyn FnMut(&[u8]) + Send>;

impl Readback {
    pub fn new(gpu: &Gpu) -> Self {
        let (recycle, free) = unbounded();
        Self { gpu: gpu.clone(), recycle, free }
    }

    pub fn whole(&self, commands: &mut Commands, texture: &wgpu::Texture) -> Result<Capture, Diagnostic> {
        self.part(commands, texture, [0; 3], [texture.width(), texture.height()])
    }

    pub fn part(
        &self,
        commands: &mut Commands,
        texture: &wgpu::Texture,
        [x, y, z]: [u32; 3],
        size @ [width, height]: [u32; 2],
    ) -> Result<Capture, Diagnostic> {
        let format = texture.format();
        let bytes_per_row = (format.block_copy_size(None).unwrap_or(4) * width)
            .next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.buffer(u64::from(bytes_per_row) * u64::from(height))?;
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(bytes_per_row),
            rows_per_image: None,
        };
        commands.await_draws();
        commands.encoder.copy_texture_to_buffer(
            wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z }, ..texture.as_image_copy() },
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        );
        Ok(self.capture(commands, buffer, size, format, bytes_per_row as usize))
    }

    /// Reads back a whole storage buffer, as one row of 32-bit integers.
    pub fn storage_buffer(
        &self,
        commands: &mut Commands,
        storage: &wgpu::Buffer,
    ) -> Result<Capture, Diagnostic> {
        let bytes = storage.size();
        let buffer = self.buffer(bytes)?;
        commands.await_draws();
        commands.encoder.copy_buffer_to_buffer(storage, 0, &buffer, 0, bytes);
        Ok(self.capture(commands, buffer, [(bytes / 4) as u32, 1], TextureFormat::R32Uint, bytes as usize))
    }

    fn buffer(&self, bytes: u64) -> Result<wgpu::Buffer, Diagnostic> {
        let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
        let fitting = self.free.try_iter().find(|buffer| buffer.size() == bytes);
        fitting.map_or_else(
            || self.gpu.attempt("a readback buffer", || self.gpu.buffer("readback", bytes, usage)),
            Ok,
        )
    }

    fn capture(
        &self,
        commands: &mut Commands,
        buffer: wgpu::Buffer,
        size: [u32; 2],
        format: TextureFormat,
        bytes_per_row_padded: usize,
    ) -> Capture {
        let (tell, is_mapped) = bounded(1);
        commands.encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |mapped| {
            _ = tell.send(mapped.is_ok())
        });
        let gpu = self.gpu.clone();
        let recycle = self.recycle.clone();
        Capture {
            gpu,
            buffer,
            recycle,
            is_mapped,
            completion: commands.completion(),
            size,
            format,
            bytes_per_row_padded,
            inspector: None,
        }
    }
}

/// Packs RGBA pixels as RGB. `rgb` needs two spare bytes at its end.
fn drop_alpha(rgba: &[u8], rgb: &mut [u8]) {
    // Copying eight bytes is faster than copying three. The next copy overwrites the last two of each eight.
    let (pairs, last) = rgba.as_chunks::<8>();
    for (number, pair) in pairs.iter().enumerate() {
        let bits = u64::from_le_bytes(*pair);
        let joined = bits & 0xff_ffff | bits >> 32 << 24;
        rgb[6 * number..][..8].copy_from_slice(&joined.to_le_bytes());
    }
    rgb[6 * pairs.len()..][..last.len()].copy_from_slice(last);
}

impl Capture {
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    pub fn format(&self) -> TextureFormat {
        self.format
    }

    /// Also passes each row to `inspector`, on whichever thread reads the pixels.
    pub fn inspect_rows(&mut self, inspector: impl FnMut(&[u8]) + Send + 'static) {
        self.inspector = Some(Box::new(inspector));
    }

    pub fn is_ready(&self) -> bool {
        !self.is_mapped.is_empty() && self.completion.is_set()
    }

    /// Waits for the pixels.
    fn rows(self) -> Result<Rows, Diagnostic> {
        let is_mapped = loop {
            match self.is_mapped.recv_timeout(POLL_INTERVAL) {
                Err(error) if error.is_timeout() => self.gpu.poll(wgpu::PollType::Poll)?,
                answer => break answer == Ok(true),
            }
        };
        while is_mapped && !self.completion.is_set() {
            self.gpu.poll(wgpu::PollType::Poll)?;
        }
        self.gpu.check()?;
        let unreadable =
            |_| Diagnostic::error(code::DRIVER_ERROR, "the frame could not be read back from the adapter");
        let mapped = self.buffer.get_mapped_range(..).map_err(unreadable)?;
        Ok(Rows { mapped: Some(mapped), left: self.size[1], capture: self })
    }

    pub fn words(self) -> Result<Vec<u32>, Diagnostic> {
        let mut words = Vec::new();
        self.rows()?.read(1, |row| words = bytemuck::pod_collect_to_vec(row));
        Ok(words)
    }

    /// The texels of a storage image with one 32-bit word for each texel, without the padding of its rows.
    pub fn words_in_rows_of(self, width: u32) -> Result<Vec<u32>, Diagnostic> {
        let words_per_row_padded = width.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT / 4);
        let words = self.words()?;
        Ok(words
            .chunks(words_per_row_padded as usize)
            .flat_map(|row| &row[..width as usize])
            .copied()
            .collect())
    }

    /// Every component of every pixel, from the top row down.
    pub fn floats(self) -> Result<Vec<f32>, Diagnostic> {
        let height = self.size[1];
        Ok(self.rows()?.floats(height))
    }

    /// A captured screen as an upright picture, of bytes or of floats as the screen's format is.
    pub fn image(self, keeps_alpha: bool) -> Result<DynamicImage, Diagnostic> {
        let height = self.size[1];
        Ok(self.rows()?.image(height, keeps_alpha))
    }

    /// Like [`Self::image`], in strips of this many rows, from the top down.
    pub fn strips(
        self,
        height: u32,
        keeps_alpha: bool,
    ) -> Result<impl Iterator<Item = DynamicImage> + use<>, Diagnostic> {
        let mut rows = self.rows()?;
        Ok(std::iter::from_fn(move || {
            (rows.left > 0).then(|| rows.image(height.min(rows.left), keeps_alpha))
        }))
    }
}

/// A capture whose pixels have arrived, and are read from the top row down.
struct Rows {
    /// `None` once every row has been read.
    mapped: Option<wgpu::BufferView>,
    left: u32,
    capture: Capture,
}

impl Rows {
    /// Passes the next rows to `take`. After the last row, the buffer returns to the pool.
    fn read(&mut self, count: u32, mut take: impl FnMut(&[u8])) {
        let Capture { size, format, bytes_per_row_padded, inspector, buffer, recycle, .. } =
            &mut self.capture;
        let Some(mapped) = &self.mapped else { return };
        let bytes_per_row = (size[0] * format.block_copy_size(None).unwrap_or(4)) as usize;
        let unread = mapped.chunks_exact(*bytes_per_row_padded).take(self.left as usize);
        for row in unread.rev().take(count as usize).map(|row| &row[..bytes_per_row]) {
            if let Some(inspector) = inspector {
                inspector(row);
            }
            take(row);
        }
        self.left -= count;
        if self.left == 0 {
            self.mapped = None;
            buffer.unmap();
            _ = recycle.send(buffer.clone());
        }
    }

    fn floats(&mut self, count: u32) -> Vec<f32> {
        let format = self.capture.format;
        let mut floats = Vec::with_capacity(4 * self.capture.size[0] as usize * count as usize);
        self.read(count, |row| match format.target_component_alignment() {
            Some(1) => floats.extend(row.iter().map(|&byte| f32::from(byte) / 255.0)),
            Some(2) => {
                floats.extend(row.as_chunks().0.iter().map(|&bytes| f16::from_ne_bytes(bytes).to_f32()))
            }
            _ => floats.extend(row.as_chunks().0.iter().map(|&bytes| f32::from_ne_bytes(bytes))),
        });
        floats
    }

    fn image(&mut self, count: u32, keeps_alpha: bool) -> DynamicImage {
        const FITS: &str = "every pixel was read";
        let width = self.capture.size[0];
        let channels = 3 + usize::from(keeps_alpha);
        if self.capture.format != TextureFormat::Rgba8Unorm {
            let floats = self.floats(count);
            if keeps_alpha {
                return DynamicImage::ImageRgba32F(ImageBuffer::from_raw(width, count, floats).expect(FITS));
            }
            let pixels: Vec<_> =
                floats.as_chunks().0.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect();
            return DynamicImage::ImageRgb32F(
                ImageBuffer::from_raw(width, count, pixels.into_flattened()).expect(FITS),
            );
        }
        let mut bytes = Vec::with_capacity(channels * width as usize * count as usize);
        if keeps_alpha {
            self.read(count, |row| bytes.extend_from_slice(row));
            return DynamicImage::ImageRgba8(ImageBuffer::from_raw(width, count, bytes).expect(FITS));
        }
        let mut packed = vec![0; 3 * width as usize + 2];
        self.read(count, |row| {
            drop_alpha(row, &mut packed);
            bytes.extend_from_slice(&packed[..3 * width as usize]);
        });
        DynamicImage::ImageRgb8(ImageBuffer::from_raw(width, count, bytes).expect(FITS))
    }
}
