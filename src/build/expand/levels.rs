//! Image pyramids and jump floods, whose number of passes or iterations depends on the size of their buffer.

use grimoire_glsl::low_level::Survey;

use super::{Expander, bind, internal};
use crate::scene::dialect::{Flood, Kernel, Pyramid};
use crate::scene::handle::ResourceId;
use crate::scene::{
    Buffer, DrawCall, DrawPass, DrawTarget, Filter, Pass, ResourceKind, Sampling, Schedule, SizeExpression,
    Supplied, Wrap,
};

/// The host's own limit.
const MAX_LEVELS: usize = 12;
/// Enough for any side that an adapter allows.
const MAX_FLOOD_ITERATIONS: u32 = 17;
const NEAREST: Sampling = Sampling { wrap: Wrap::Clamp, filter: Filter::Nearest };

/// A buffer's width and height as size expressions, separated by a comma.
fn sides(buffer: &Buffer) -> String {
    let side = |stated: Option<u32>, of_screen: &str| {
        format!(
            "max(1, floor({:?} * {}))",
            buffer.scale,
            stated.map_or(of_screen.into(), |length| length.to_string())
        )
    };
    format!("{}, {}", side(buffer.width, "$WIDTH"), side(buffer.height, "$HEIGHT"))
}

impl Expander<'_> {
    fn buffer(&self, id: ResourceId) -> Buffer {
        self.resources[id].kind.buffer().expect("the dialect has just made it").clone()
    }

    /// A pass that runs a kernel once, into a buffer.
    fn kernel_pass(
        &mut self,
        pass: &DrawPass,
        kernel: &Kernel,
        target: ResourceId,
        survey: &Survey,
    ) -> DrawPass {
        let target = DrawTarget::Buffer(target);
        if survey.tested_macros.contains(&kernel.macro_name) {
            return Pass { schedule: Schedule::ONCE, ..self.variant(pass, &kernel.macro_name, target) };
        }
        let file =
            self.sources.add_host(&format!("{} {}", self.dialect.name, kernel.macro_name), &kernel.shader);
        self.new_pass(&kernel.macro_name, pass.span, DrawCall::covering(target, file))
    }

    /// Creates the passes for every possible level. An iteration limit of zero skips the levels that the buffer is too
    /// small for.
    pub(super) fn pyramid(
        &mut self,
        pass: &DrawPass,
        base: ResourceId,
        rule: &Pyramid,
        survey: &Survey,
    ) -> Vec<DrawPass> {
        let whole = self.buffer(base);
        let count = format!("min({MAX_LEVELS}, floor(log2(min({}))) - 1)", sides(&whole));
        let mut levels = vec![base];
        for level in 1..=MAX_LEVELS {
            let name = format!("{} at level {level}", self.resources[base].name);
            let smaller = Buffer { scale: whole.scale / (1 << level) as f32, ..whole.clone() };
            levels.push(self.add(&name, pass, self.resources[base].span, ResourceKind::Buffer(smaller)));
        }
        let falling = (0..MAX_LEVELS).map(|level| (level, false));
        let rising = (0..MAX_LEVELS).rev().map(|level| (level, true));
        let mut passes = Vec::new();
        for (level, is_rising) in falling.chain(rising) {
            let [finer, coarser] = [levels[level], levels[level + 1]];
            let mut kernel_pass =
                self.kernel_pass(pass, &rule.kernel, if is_rising { finer } else { coarser }, survey);
            // The host filters only the full-size picture.
            bind(
                &mut kernel_pass,
                internal(&rule.finer, finer, if level == 0 { Sampling::PLAIN } else { NEAREST }),
            );
            bind(&mut kernel_pass, internal(&rule.coarser, if is_rising { coarser } else { finer }, NEAREST));
            kernel_pass.iteration_limit = Some(SizeExpression::of_screen(&format!("{count} - {level}")));
            kernel_pass.supplied.extend([
                (rule.is_rising.clone(), Supplied::Numbers(vec![is_rising.into()])),
                (rule.level.clone(), Supplied::Numbers(vec![level as f64])),
                (rule.levels.clone(), Supplied::SizeExpression(SizeExpression::of_screen(&count))),
            ]);
            passes.push(kernel_pass);
        }
        passes
    }

    pub(super) fn flood(
        &mut self,
        pass: &DrawPass,
        buffer: ResourceId,
        rule: &Flood,
        survey: &Survey,
    ) -> DrawPass {
        let iterations =
            SizeExpression::of_screen(&format!("ceil(log2(max({}))) + 1", sides(&self.buffer(buffer))));
        let mut kernel_pass = self.kernel_pass(pass, &rule.kernel, buffer, survey);
        bind(
            &mut kernel_pass,
            internal(&rule.source, buffer, Sampling { wrap: Wrap::Repeat, filter: Filter::Linear }),
        );
        kernel_pass.supplied.push((rule.iterations.clone(), Supplied::SizeExpression(iterations.clone())));
        Pass {
            schedule: Schedule::with_iterations(MAX_FLOOD_ITERATIONS),
            iteration_limit: Some(iterations),
            counter: Some(rule.iteration.clone()),
            ..kernel_pass
        }
    }
}
