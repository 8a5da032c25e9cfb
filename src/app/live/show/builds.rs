//! Installs what the build threads have made, and reports their errors and warnings.

use std::sync::Arc;
use std::time::Instant;

use grimoire_diagnostics::count_of;

use super::Show;
use crate::Result;
use crate::app::advice::flag_for;
use crate::app::live::reload::{BuildNews, Built, FailedBuild, Optimized};
use crate::app::live::scale::{AutoScale, Scale};
use crate::app::live::ui::Topic;

impl Show {
    pub(super) fn take_builds(&mut self) {
        while let Some(news) = self.reloaders.next_news() {
            match news {
                BuildNews::Built(number, outcome) => self.adopt(number, *outcome),
                BuildNews::Optimized(number, optimized) => self.adopt_optimized(number, &optimized),
            }
        }
    }

    fn adopt(&mut self, number: usize, outcome: Result<Built, FailedBuild>) {
        if let Ok(built) = &outcome
            && !self.gpu.as_ref().is_some_and(|gpu| gpu.is(&built.gpu))
        {
            // The scene was built for a device that has since been lost.
            return;
        }
        self.notices.clear(number);
        let install = |built: Built| {
            let files = built.scene.sources().stamps.clone();
            self.install(number, built).map_err(|report| FailedBuild { report, files })
        };
        let failure = outcome.and_then(install).err();
        if let Some(slot) = self.set.slots.get_mut(number) {
            slot.is_broken = failure.is_some();
        }
        match failure {
            Some(failure) if self.set.is_shared(number) && self.set.slots[number].scene.is_none() => {
                self.reject_unloaded(number, failure);
            }
            failure => self.notices.set(Topic::Scene(number), failure.map(|failure| *failure.report)),
        }
        self.next_frame_at = Instant::now();
        self.has_news = true;
    }

    /// Switches a scene to its optimised form, unless the scene has been edited or the device lost in the meantime.
    fn adopt_optimized(&mut self, number: usize, Optimized { scene, pipelines, gpu }: &Optimized) {
        let Some(renderer) = self.set.compositor.renderers.get_mut(&number) else { return };
        if !renderer.gpu().is(gpu) || !Arc::ptr_eq(renderer.scene().plan(), scene.plan()) {
            return;
        }
        renderer.offer_optimized(pipelines.clone());
        let Some(slot) = self.set.slots.get_mut(number).filter(|_| pipelines.new_count > 0) else { return };
        // Some drivers compile at the first draw, which must not wait until a hidden scene is switched to.
        slot.timeline.redraw();
        if !self.options.is_unattended() {
            (self.options.mention)(&format!("optimised {}", slot.name));
        }
        self.has_news = true;
    }

    fn install(&mut self, number: usize, built: Built) -> Result<()> {
        let count = count_of(built.pipelines.new_count, "pipeline");
        let name = self.set.slots.get(number).map_or("the transition", |slot| &slot.name).to_owned();
        let whose = if self.set.has_several_scenes() { format!(" for {name}") } else { String::new() };
        let took = built.took.as_millis();
        let message = match built.pipelines.new_count {
            0 => format!("reloaded {name} in {took} ms, with the pipelines that were compiled before"),
            _ => format!("compiled {count}{whose} in {took} ms"),
        };
        let scene = built.scene.clone();
        let mut warnings = Vec::from_iter(built.warning.clone());
        let is_users = number < self.set.transition() || self.options.transition.is_some();
        let input_files = is_users.then(|| built.input_files.clone());
        let (frame_seconds, is_shared) = (self.frame_seconds(), self.set.is_shared(number));
        let mut is_first_build = false;
        if let Some(slot) = self.set.slots.get_mut(number) {
            is_first_build = slot.scene.is_none();
            if let (Some(cost), Scale::Auto) = (built.cost, self.options.scale) {
                slot.scale = AutoScale::for_cost(cost, frame_seconds);
            }
        }
        let options = self.options.run.with_size(self.size_of(number));
        self.set.adopt(number, built, options, self.pace.clone())?;
        if is_shared && is_first_build {
            self.accept(number);
        }
        self.update_facts();
        let needs = scene.unanswered_needs();
        let flag = flag_for(needs.iter().copied());
        let advice = if self.options.is_kiosk {
            format!("a kiosk asks nothing; `grimoire allow` or `{flag}` answers beforehand")
        } else {
            self.prompts.follow(number, &name, &scene);
            format!("the window asks for it; `{flag}` answers beforehand")
        };
        warnings.extend(needs.iter().map(|need| need.refusal().into_warning().note(&advice)));
        if let Some(take_recorder) = &mut self.outputs.take_recorder {
            warnings.extend(take_recorder.prepare_for(&scene));
            if let Some(writer) = &mut take_recorder.writer {
                if is_shared && is_first_build {
                    writer.add_open(number, scene.file());
                }
                writer.add_load(number, &scene, input_files.as_deref());
            }
        }
        let renderers = &self.set.compositor.renderers;
        // A scene that is not loaded may read the override. The last scene to load gives the warning.
        let has_unloaded = self.set.playlist.entries.len() > renderers.range(..self.set.transition()).count();
        let is_used = |name: &str| {
            let mut scenes = renderers.range(..self.set.transition()).map(|(_, renderer)| renderer.scene());
            has_unloaded || scenes.any(|scene| scene.used_overrides().any(|used| used == name))
        };
        let of_load = scene.warnings_in_set(is_used);
        self.notices.warn(number, &[&of_load, renderers[&number].warnings(), &scene.report(warnings)]);
        // The log of a show that nobody attends says what plays, and not what is got ready.
        if !(self.options.is_unattended() && is_shared && is_first_build) {
            (self.options.mention)(&message);
        }
        Ok(())
    }
}
