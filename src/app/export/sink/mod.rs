//! Where drawn frames go. Pictures, movies, a recording and a screenshot all take them in this one way.

mod comparison;
mod gif;
mod movie;
mod pictures;

use crossbeam_channel::{Sender, bounded};
use grimoire_diagnostics::Diagnostic;
use grimoire_media::encode::{Pool, Strips, side_by_side};
use grimoire_media::files::PendingFile;

use crate::Result;
use crate::render::gpu::Capture;

pub use comparison::{Comparison, Pair, Tolerance};
pub use gif::Gif;
pub use movie::Movie;
pub use pictures::Pictures;

type Outcome<T> = Result<T>;

pub trait Sink {
    /// What a worker makes of one frame.
    type Prepared: Send + 'static;

    /// The work that needs no other frame. It runs on any thread, and in any order.
    fn preparation(
        &self,
        number: u64,
    ) -> impl FnOnce(Strips) -> Result<Self::Prepared, Diagnostic> + Send + 'static;

    /// Gets the frames in order.
    fn write(&mut self, number: u64, prepared: Self::Prepared) -> Outcome<()>;

    /// Makes what was written into a file that plays, which does not have its name yet. `None` if there is no such file.
    ///
    /// A sink that encodes only now tells `goes_on` how many frames are through and how many there are, and stops if told to.
    fn close(self, goes_on: &dyn Fn(u64, u64) -> bool) -> Result<Option<PendingFile>, Diagnostic>;
}

/// Takes captured frames to a sink. Drawing, readback and encoding overlap, and memory stays bounded.
pub struct ReadbackQueue<S: Sink> {
    sink: S,
    keeps_alpha: bool,
    /// Gives the number of each frame, and what the sink's preparation made of it.
    pool: Pool<(u64, Result<S::Prepared, Diagnostic>)>,
    /// The frames of a movie have no numbers, so none may follow a frame that is missing.
    has_failed: bool,
    pub written: u64,
}

impl<S: Sink> ReadbackQueue<S> {
    /// `bytes_per_frame` is about the memory that a frame takes while it is under way.
    pub fn new(sink: S, keeps_alpha: bool, bytes_per_frame: u64) -> Self {
        Self { sink, keeps_alpha, pool: Pool::new(bytes_per_frame), has_failed: false, written: 0 }
    }

    /// Adds a whole frame. Once the capture's commands are submitted, [`Self::keep_up`] must follow.
    pub fn push(&mut self, number: u64, capture: Capture) {
        _ = self.open_frame(number, capture.size()).send(vec![capture]);
    }

    /// For a frame that comes in bands, from the top down, each as pieces from left to right.
    ///
    /// Sending waits for the encoder, and fails once that has. [`Self::drain`] then says why.
    pub fn open_frame(&mut self, number: u64, size: [u32; 2]) -> Sender<Vec<Capture>> {
        let (sender, captured) = bounded::<Vec<Capture>>(1);
        let keeps_alpha = self.keeps_alpha;
        let strip = move |pieces: Vec<Capture>| {
            pieces
                .into_iter()
                .map(|piece| piece.image(keeps_alpha))
                .collect::<Result<_, _>>()
                .map(side_by_side)
        };
        let strips = Box::new(captured.into_iter().map(strip));
        let prepare = self.sink.preparation(number);
        self.pool.push(move || (number, prepare(Strips::new(size, keeps_alpha, strips))));
        sender
    }

    /// Writes the frames that are ready, and waits while too many are under way. Returns the numbers of those written.
    pub fn keep_up(&mut self) -> Outcome<Vec<u64>> {
        self.write_while(|pool| pool.is_overfull() || pool.has_result())
    }

    /// Waits for all that are under way, and writes them.
    pub fn drain(&mut self) -> Outcome<Vec<u64>> {
        self.write_while(|_| true)
    }

    fn write_while(
        &mut self,
        goes_on: impl Fn(&Pool<(u64, Result<S::Prepared, Diagnostic>)>) -> bool,
    ) -> Outcome<Vec<u64>> {
        let mut numbers = Vec::new();
        while !self.has_failed
            && goes_on(&self.pool)
            && let Some((number, prepared)) = self.pool.pop()
        {
            self.has_failed = true;
            self.sink.write(number, prepared?)?;
            self.has_failed = false;
            self.written += 1;
            numbers.push(number);
        }
        Ok(numbers)
    }

    pub fn is_busy(&self) -> bool {
        self.pool.is_busy()
    }

    /// `None` if there is no file to be given its name.
    pub fn close(self, goes_on: &dyn Fn(u64, u64) -> bool) -> Result<Option<PendingFile>, Diagnostic> {
        if self.written > 0 { self.sink.close(goes_on) } else { Ok(None) }
    }
}
