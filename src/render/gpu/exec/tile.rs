//! Tiles: squares that a pass is drawn in one at a time, so that no submission runs long enough for the
//! system to stop it.
//!
//! A tile is only a scissor rectangle, so its pixels are exactly those of a whole draw.

#[derive(Clone, Copy)]
pub struct Tile {
    pub origin: [u32; 2],
    pub size: [u32; 2],
}

impl Tile {
    pub fn count([width, height]: [u32; 2], side: u32) -> u64 {
        u64::from(width.div_ceil(side)) * u64::from(height.div_ceil(side))
    }

    pub fn covering([width, height]: [u32; 2], side: u32) -> impl Iterator<Item = Self> {
        let starts = move |length: u32| (0..length).step_by(side as usize);
        let at = move |x, y| Self { origin: [x, y], size: [side.min(width - x), side.min(height - y)] };
        starts(height).flat_map(move |y| starts(width).map(move |x| at(x, y)))
    }

    pub fn is_first(self) -> bool {
        self.origin == [0, 0]
    }

    pub fn confine(self, pass: &mut wgpu::RenderPass) {
        pass.set_scissor_rect(self.origin[0], self.origin[1], self.size[0], self.size[1]);
    }
}
