//! All the media of one scene.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use grimoire_diagnostics::Diagnostic;
use grimoire_media::decode::stream::{Cue, Pace, Player, Shown, TIME_TO_CLOSE};

use crate::build::data::Data;
use crate::scene::handle::{List, ResourceId};
use crate::scene::{Drive, Resource, ResourceKind, Resources};

/// How long a frame that never waits still gives its media. An answer in that time is not a frame late.
const PATIENCE: Duration = Duration::from_millis(4);

pub struct Streams {
    pub pace: Pace,
    players: BTreeMap<ResourceId, (Arc<Data>, Player)>,
}

pub fn unplayable(resource: &Resource, error: &grimoire_media::Error) -> Diagnostic {
    error.to_diagnostic(&format!("cannot play `{}`: ", resource.name)).at(resource.span)
}

impl Streams {
    pub fn new(pace: Pace) -> Self {
        Self { pace, players: BTreeMap::new() }
    }

    /// Starts what is new and stops what is gone. The rest plays on.
    pub fn follow(&mut self, data: &List<ResourceId, Option<Arc<Data>>>) {
        let mut earlier: Vec<_> = std::mem::take(&mut self.players).into_values().collect();
        for (id, data) in data.iter_enumerated() {
            let Some(data) = data else { continue };
            let Data::Media(media) = &**data else { continue };
            let playing = match earlier.iter().position(|(other, _)| Arc::ptr_eq(other, data)) {
                Some(position) => earlier.swap_remove(position),
                None => (data.clone(), Player::start(media.clone(), self.pace.clone())),
            };
            self.players.insert(id, playing);
        }
    }

    /// With `only_remembering`, only the resources whose later frames depend on this one hear of it.
    pub fn cue(&mut self, cue: Cue, only_remembering: bool) {
        let mut cued: Vec<_> = self.players.values_mut().map(|(_, player)| player).collect();
        cued.retain(|player| player.remembers || !only_remembering);
        for player in cued.iter_mut() {
            player.send(cue);
        }
        let deadline = self.pace.never_waits.then(|| Instant::now() + PATIENCE);
        for player in cued.iter_mut() {
            player.receive(deadline);
        }
    }

    pub fn remembers(&self) -> bool {
        self.players.values().any(|(_, player)| player.remembers)
    }

    /// `None` for a resource that has nothing yet, or has failed.
    pub fn shown(&self, resource: ResourceId) -> Option<&Shown> {
        let (_, player) = self.players.get(&resource)?;
        player.latest.shown.as_ref()
    }

    /// Its own fault would only repeat that of the sound.
    fn follows_faulty(&self, resource: &Resource) -> bool {
        let ResourceKind::Uniform(uniform) = &resource.kind else { return false };
        let Some(Drive::Follow(source, _)) = &uniform.drive else { return false };
        self.players.get(source).is_some_and(|(_, player)| player.latest.error.is_some())
    }

    pub fn faults(&self, resources: &Resources, matters: impl Fn(ResourceId) -> bool) -> Vec<Diagnostic> {
        let mut faults = Vec::new();
        for (&id, (_, player)) in self.players.iter().filter(|(id, _)| matters(**id)) {
            let resource = &resources[id];
            if let Some(cause) = player.latest.error.as_ref().filter(|_| !self.follows_faulty(resource)) {
                let error = unplayable(resource, cause);
                faults.push(if player.latest.shown.is_some() { error.into_warning() } else { error });
            }
            if let Some(warning) = &player.latest.warning {
                faults.push(
                    warning.to_diagnostic(&format!("`{}` ", resource.name)).at(resource.span).into_warning(),
                );
            }
        }
        faults
    }
}

/// A process that exits while GStreamer's threads still run can crash.
impl Drop for Streams {
    fn drop(&mut self) {
        let deadline = Instant::now() + TIME_TO_CLOSE;
        for (_, player) in std::mem::take(&mut self.players).into_values() {
            player.close(deadline);
        }
    }
}
