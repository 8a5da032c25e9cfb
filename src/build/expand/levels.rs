//! Pyramids and floods, whose number of steps follows from the size of their buffer.

use grimoire_glsl::Survey;

use super::{Expander, bind, internal};
use crate::scene::dialect::{Flood, Kernel, Pyramid};
use crate::scene::handle::ResourceId;
use crate::scene::{Buffer, Code, Filter, Pass, ResourceKind, Sampling, SizeExpression, Supplied, Wrap};

/// The host has no more.
const MAX_LEVELS: usize = 12;
/// Enough for any side that an adapter allows.
const MAX_FLOOD_ITERATIONS: u32 = 17;
const NEAREST: Sampling = Sampling { wrap: Wrap::Clamp, filter: Filter::Nearest };

/// Its width and its height as formulas, with a comma between them.
fn sides(buffer: &Buffer) -> String {
    let side = |given: Option<u32>, of_screen: &str| {
        format!(
            "max(1, floor({:?} * {}))",
            buffer.scale,
            given.map_or(of_screen.into(), |length| length.to_string())
        )
    };
    format!("{}, {}", side(buffer.width, "$WIDTH"), side(buffer.height, "$HEIGHT"))
}

impl Expander<'_> {
    fn buffer(&self, id: ResourceId) -> Buffer {
        self.resources[id].kind.buffer().expect("the dialect has just made it").clone()
    }

    /// One step, which draws into a buffer.
    fn step(&mut self, pass: &Pass, kernel: &Kernel, target: ResourceId, survey: &Survey) -> Pass {
        if survey.tested_macros.contains(&kernel.macro_name) {
            return Pass { iterations: 1, ..self.variant(pass, &kernel.macro_name, Some(target)) };
        }
        let file =
            self.sources.add_host(&format!("{} {}", self.dialect.name, kernel.macro_name), &kernel.shader);
        Pass {
            target: Some(target),
            fragment: Some(Code::file(file)),
            ..self.new_pass(&kernel.macro_name, pass.span)
        }
    }

    /// There is a pass for each level that any size has. Those below the smallest level of this size are not run.
    pub(super) fn pyramid(
        &mut self,
        pass: &Pass,
        base: ResourceId,
        rule: &Pyramid,
        survey: &Survey,
    ) -> Vec<Pass> {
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
            let mut step = self.step(pass, &rule.kernel, if is_rising { finer } else { coarser }, survey);
            // The host filters only the picture that it starts from.
            bind(&mut step, internal(&rule.finer, finer, if level == 0 { Sampling::PLAIN } else { NEAREST }));
            bind(&mut step, internal(&rule.coarser, if is_rising { coarser } else { finer }, NEAREST));
            step.iteration_limit = Some(SizeExpression::of_screen(&format!("{count} - {level}")));
            step.supplied.extend([
                (rule.is_rising.clone(), Supplied::Numbers(vec![is_rising.into()])),
                (rule.level.clone(), Supplied::Numbers(vec![level as f64])),
                (rule.levels.clone(), Supplied::SizeExpression(SizeExpression::of_screen(&count))),
            ]);
            passes.push(step);
        }
        passes
    }

    pub(super) fn flood(&mut self, pass: &Pass, buffer: ResourceId, rule: &Flood, survey: &Survey) -> Pass {
        let iterations =
            SizeExpression::of_screen(&format!("ceil(log2(max({}))) + 1", sides(&self.buffer(buffer))));
        let mut step = self.step(pass, &rule.kernel, buffer, survey);
        bind(
            &mut step,
            internal(&rule.source, buffer, Sampling { wrap: Wrap::Repeat, filter: Filter::Linear }),
        );
        step.supplied.push((rule.turns.clone(), Supplied::SizeExpression(iterations.clone())));
        Pass {
            iterations: MAX_FLOOD_ITERATIONS,
            iteration_limit: Some(iterations),
            counter: Some(rule.turn.clone()),
            ..step
        }
    }
}
