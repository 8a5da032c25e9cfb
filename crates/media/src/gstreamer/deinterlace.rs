//! Builds a whole picture from one field of an interlaced frame. GStreamer's `deinterlace` takes only 8 bits.
//!
//! The method is like yadif's. A missing row is interpolated from the rows around it, and then clamped towards the
//! previous and next fields, more tightly where there is less motion. Still areas keep all their detail, and moving
//! areas show no combing.

use super::rows::write_row;
use crate::colour::batch::{greater, lesser};
use crate::texels::{Pixels, Texels};

#[derive(Clone, Copy, PartialEq)]
pub struct Field {
    /// Whether the field has the top row.
    pub is_top: bool,
    /// Whether the field is the earlier of its frame's two.
    pub is_first: bool,
}

/// Woven frames of one size and precision, with the top row first. At the ends of a clip, `current` stands for a missing neighbour.
pub struct FrameWindow<'a> {
    pub previous: &'a Pixels,
    pub current: &'a Pixels,
    pub next: &'a Pixels,
}

/// A sliding window over every second row of a frame, from the top down, as floats.
struct RowWindow<'a, const COUNT: usize> {
    frame: &'a Pixels,
    /// The number of the window's last row, which may lie outside the frame.
    last: i64,
    rows: [Vec<f32>; COUNT],
}

impl<'a, const COUNT: usize> RowWindow<'a, COUNT> {
    /// A window that the next [`Self::advance`] centres on row `middle`.
    fn before(frame: &'a Pixels, middle: u32) -> Self {
        let rows = std::array::from_fn(|_| vec![0.0; 4 * frame.size[0] as usize]);
        let mut window = Self { frame, last: i64::from(middle) - COUNT as i64 - 1, rows };
        for _ in 1..COUNT {
            window.advance();
        }
        window
    }

    /// Moves down by two rows. A row outside the frame is replaced by the nearest row of the same field.
    fn advance(&mut self) -> [&[f32]; COUNT] {
        self.last += 2;
        let parity = self.last.rem_euclid(2);
        let bottom = i64::from(self.frame.size[1]) - 1;
        let number = self.last.clamp(parity, bottom - (bottom - parity) % 2);
        self.rows.rotate_left(1);
        self.frame.read_row(number as u32, &mut self.rows[COUNT - 1]);
        self.rows.each_ref().map(Vec::as_slice)
    }
}

/// A column through a missing row.
struct Neighbourhood {
    /// The field's own rows, two above and two below.
    own: [f32; 4],
    /// The rows just above and below, a frame earlier and a frame later.
    in_previous: [f32; 2],
    in_next: [f32; 2],
    /// The missing row with the rows two above and two below it, a field earlier and a field later.
    earlier: [f32; 3],
    later: [f32; 3],
}

impl Neighbourhood {
    #[inline]
    fn missing_level(&self) -> f32 {
        let [far_above, above, below, far_below] = self.own;
        let [higher, still, lower] = [0, 1, 2].map(|row| 0.5 * (self.earlier[row] + self.later[row]));
        let change_from = |[up, down]: [f32; 2]| 0.5 * ((up - above).abs() + (down - below).abs());
        let own_change = 0.5 * (self.earlier[1] - self.later[1]).abs();
        let motion = greater(own_change, greater(change_from(self.in_previous), change_from(self.in_next)));
        // Rows that alternate between light and dark are combing, however small the measured motion.
        let tooth = lesser(lesser(still - above, still - below), greater(higher - above, lower - below));
        let gap = lesser(lesser(above - still, below - still), greater(above - higher, below - lower));
        let freedom = if motion > 0.0 { greater(motion, greater(tooth, gap)) } else { 0.0 };
        let cubic = (9.0 * (above + below) - far_above - far_below) / 16.0;
        lesser(greater(greater(cubic, 0.0), still - freedom), still + freedom)
    }
}

/// Deinterlaces `field` of the current frame. The frames must have at least two rows.
pub fn deinterlace(FrameWindow { previous, current, next }: FrameWindow, field: Field) -> Pixels {
    let [width, height] = current.size;
    let mut bytes = Vec::with_capacity(current.bytes_per_row() * height as usize);
    for number in 0..height {
        bytes.extend_from_slice(current.row(number));
    }
    let first_missing = u32::from(field.is_top);
    let (earlier, later) = if field.is_first { (previous, current) } else { (current, next) };
    let mut own = RowWindow::<4>::before(current, first_missing);
    let [mut in_previous, mut in_next] =
        [previous, next].map(|frame| RowWindow::<2>::before(frame, first_missing));
    let [mut earlier, mut later] = [earlier, later].map(|frame| RowWindow::<3>::before(frame, first_missing));
    let length = 4 * width as usize;
    let mut levels = vec![0.0; length];
    for row in bytes.chunks_mut(current.bytes_per_row()).skip(first_missing as usize).step_by(2) {
        let own = own.advance().map(|row| &row[..length]);
        let in_previous = in_previous.advance().map(|row| &row[..length]);
        let in_next = in_next.advance().map(|row| &row[..length]);
        let earlier = earlier.advance().map(|row| &row[..length]);
        let later = later.advance().map(|row| &row[..length]);
        for (x, level) in levels[..length].iter_mut().enumerate() {
            *level = Neighbourhood {
                own: own.map(|row| row[x]),
                in_previous: in_previous.map(|row| row[x]),
                in_next: in_next.map(|row| row[x]),
                earlier: earlier.map(|row| row[x]),
                later: later.map(|row| row[x]),
            }
            .missing_level();
        }
        write_row(&levels, current.precision, row);
    }
    Texels::plane(current.size, 4, current.precision, bytes).into()
}
