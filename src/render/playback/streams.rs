//! Plays all the media of a scene and its decks.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use grimoire_diagnostics::Diagnostic;
use grimoire_media::decode::stream::{Cue, MediaFrame, PlaybackOptions, Player, TIME_TO_CLOSE};

use crate::build::data::Data;
use crate::build::plan::Plan;
use crate::scene::handle::{List, ResourceId};
use crate::scene::{Drive, Resource, ResourceKind, Resources};

/// How long a real-time frame waits for its media. Media that answer within this time are not shown a frame
/// late.
const REAL_TIME_WAIT: Duration = Duration::from_millis(4);

pub struct Streams {
    /// `None` if no media are played.
    pace: Option<PlaybackOptions>,
    players: BTreeMap<ResourceId, (Arc<Data>, Player)>,
}

pub fn unplayable(resource: &Resource, error: &grimoire_media::Error) -> Diagnostic {
    error.to_diagnostic(&format!("cannot play `{}`: ", resource.name)).at(resource.span)
}

impl Streams {
    pub fn new(pace: Option<PlaybackOptions>) -> Self {
        Self { pace, players: BTreeMap::new() }
    }

    /// Starts the media that are new in `data`, and stops those that are gone. The rest keep playing.
    pub fn replace(&mut self, data: &List<ResourceId, Option<Arc<Data>>>) {
        let Some(pace) = &self.pace else { return };
        let mut earlier: Vec<_> = std::mem::take(&mut self.players).into_values().collect();
        for (id, data) in data.iter_enumerated() {
            let Some(data) = data else { continue };
            let Data::Media(media) = &**data else { continue };
            let playing = match earlier.iter().position(|(other, _)| Arc::ptr_eq(other, data)) {
                Some(position) => earlier.swap_remove(position),
                None => (data.clone(), Player::start(media.clone(), pace.clone())),
            };
            self.players.insert(id, playing);
        }
    }

    /// Tells the players which time to show, and collects their answers. With `only_remembering`, only the
    /// players whose later frames depend on this frame are cued. The media of a deck that no pass reads are never cued.
    pub fn cue(&mut self, cue: Cue, only_remembering: bool, plan: &Plan) {
        let is_in_drawn_deck = |id: ResourceId| plan.is_deck_drawn(plan.resources[id].deck);
        let drawn = self.players.iter_mut().filter(|(id, _)| is_in_drawn_deck(**id));
        let mut cued: Vec<_> = drawn.map(|(_, (_, player))| player).collect();
        cued.retain(|player| player.remembers || !only_remembering);
        for player in cued.iter_mut() {
            player.send(cue);
        }
        let deadline =
            self.pace.as_ref().is_some_and(|pace| pace.is_realtime).then(|| Instant::now() + REAL_TIME_WAIT);
        for player in cued.iter_mut() {
            player.receive(deadline);
        }
    }

    pub fn remembers(&self) -> bool {
        self.players.values().any(|(_, player)| player.remembers)
    }

    /// `None` for a resource that has nothing yet, or has failed.
    pub fn shown(&self, resource: ResourceId) -> Option<&MediaFrame> {
        let (_, player) = self.players.get(&resource)?;
        player.latest.shown.as_ref()
    }

    /// Whether the resource is a uniform that follows a failed sound. The uniform's own error would only
    /// repeat the sound's.
    fn follows_failed_sound(&self, resource: &Resource) -> bool {
        let ResourceKind::Uniform(uniform) = &resource.kind else { return false };
        let Some(Drive::Follow(source, _)) = &uniform.drive else { return false };
        self.players.get(source).is_some_and(|(_, player)| player.latest.error.is_some())
    }

    pub fn diagnostics(
        &self,
        resources: &Resources,
        matters: impl Fn(ResourceId) -> bool,
    ) -> Vec<Diagnostic> {
        let mut diagnostics = Vec::new();
        for (&id, (_, player)) in self.players.iter().filter(|(id, _)| matters(**id)) {
            let resource = &resources[id];
            if let Some(cause) = &player.latest.error
                && !self.follows_failed_sound(resource)
            {
                let error = unplayable(resource, cause);
                diagnostics.push(if player.latest.shown.is_some() { error.into_warning() } else { error });
            }
            if let Some(warning) = &player.latest.warning {
                diagnostics.push(
                    warning.to_diagnostic(&format!("`{}` ", resource.name)).at(resource.span).into_warning(),
                );
            }
        }
        diagnostics
    }
}

/// Closes the players, since a process can crash if it exits while GStreamer's threads still run.
impl Drop for Streams {
    fn drop(&mut self) {
        let deadline = Instant::now() + TIME_TO_CLOSE;
        for (_, player) in std::mem::take(&mut self.players).into_values() {
            player.close(deadline);
        }
    }
}
