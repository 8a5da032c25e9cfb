//! Keeps the resources' data from one load to the next, for as long as their declarations and files are unchanged.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use grimoire_diagnostics::{Diagnostics, Sources, Stamp};
use grimoire_media::decode::{Media, MediaSource};

use super::data::Data;
use super::gate::Gate;
use super::input_files::is_input_file;
use super::{BuildOptions, untrusted};
use crate::scene::{Resource, ResourceKind, Resources};

#[derive(Default)]
pub struct DataCache {
    by_name: HashMap<String, KnownData>,
}

/// A resource's loaded data, with the declaration and the file stamps that the data was loaded from.
struct KnownData {
    kind: ResourceKind,
    stamps: Vec<Stamp>,
    data: Arc<Data>,
}

impl DataCache {
    /// Loads a resource's data, or reuses the data from an earlier load. `None` if the resource has no data, or after
    /// an error.
    pub fn load(
        &mut self,
        resource: &Resource,
        options: &BuildOptions,
        gate: &mut Gate,
        sources: &mut Sources,
        diagnostics: &mut Diagnostics,
    ) -> Option<Arc<Data>> {
        let resource = &located(resource.clone(), sources);
        if options.load.is_untrusted && !is_input_file(&resource.kind, &options.input_files) {
            diagnostics.keep_error(untrusted::check(resource, sources))?;
        }
        let name = &resource.name;
        let kind = &gate.admit(resource, options);
        let mut stamps: Vec<_> = kind.assets().iter().map(|asset| sources.stamp(&asset.path)).collect();
        if let Some(sequence) = kind.sequence() {
            stamps.push(sources.stamp(&sequence.folder()));
        }
        if let Some(known) = self.by_name.get(name)
            && known.kind == *kind
            && known.stamps == stamps
        {
            return Some(known.data.clone());
        }
        let is_missing = || kind.assets().iter().any(|asset| !asset.path.exists());
        let loaded = match kind {
            ResourceKind::Media(media) if options.awaits_media && is_missing() => {
                Ok(Data::Media(media.clone()))
            }
            _ => super::data::load(kind)?,
        };
        let data = match loaded {
            Ok(data) => Arc::new(data),
            Err(errors) => {
                diagnostics.extend(errors);
                return None;
            }
        };
        self.by_name.insert(name.clone(), KnownData { kind: kind.clone(), stamps, data: data.clone() });
        Some(data)
    }

    /// Evicts the data of every resource but these.
    pub fn retain(&mut self, resources: &Resources) {
        let names: HashSet<_> = resources.iter().map(|resource| &resource.name).collect();
        self.by_name.retain(|name, _| names.contains(name));
    }
}

/// Points a take's resource at the files that the resource had during the show. A file may still exist even though
/// the path to it, through the scene's folder or a link, is gone.
fn located(mut resource: Resource, sources: &Sources) -> Resource {
    let Some(recorded) = &sources.recorded else { return resource };
    for asset in resource.kind.assets_mut().iter_mut().filter(|asset| asset.placeholder.is_none()) {
        let real = recorded.real_path(&asset.path);
        if !asset.path.exists() && real.parent().is_some_and(Path::exists) {
            asset.path = real;
        }
    }
    if let ResourceKind::Media(Media { source: MediaSource::Sequence(sequence), .. }) = &mut resource.kind {
        sequence.recorded_names = Some(recorded.names_in(&sequence.folder()));
    }
    resource
}
