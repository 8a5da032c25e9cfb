//! The permissions that a scene needs if its files are to be published, as in a web page.
//!
//! A scene may show any picture on the machine, or include any shader, since only its user sees the result. Once the result
//! goes to others, every file from outside the scene's folder needs `read`.

use std::path::PathBuf;

use grimoire_media::decode::stream::files_of;

use super::data::{Data, linked_files};
use super::gate::{Gate, status_of};
use super::input_files::is_input_file;
use super::{Need, Permission, Scene, allowed_paths};
use crate::scene::Resource;

impl Scene {
    /// The files that a resource's contents come from, except those that the user has named as inputs.
    fn files_of_resource(&self, resource: &Resource, data: Option<&Data>) -> Vec<PathBuf> {
        let kind = &resource.kind;
        let named = kind.assets().into_iter().chain(kind.sequence().map(|sequence| &sequence.pattern));
        let (inputs, own): (Vec<_>, Vec<_>) = named
            .filter(|file| file.placeholder.is_none())
            .map(|file| file.path.clone())
            .partition(|path| is_input_file(path, &self.options().input_files));
        if !inputs.is_empty() {
            return own;
        }
        let played = if let Some(Data::Media(media)) = data { files_of(media) } else { Vec::new() };
        [own, played, linked_files(kind)].concat()
    }

    /// A need for each resource or source file that reads from outside the scene's folder.
    pub(crate) fn needs_to_publish(&self) -> Vec<Need> {
        let mut readers = Vec::new();
        for (resource, data) in self.resources().iter().zip(self.data()) {
            readers.push((&resource.name, resource.span, self.files_of_resource(resource, data.as_deref())));
        }
        let sources = self.sources();
        for file in sources.users_files().into_iter().map(|id| &sources[id]) {
            readers.push((&file.name, None, Vec::from_iter(file.path.clone())));
        }
        let gate = Gate::new(allowed_paths(self.file(), self.options()));
        let mut needs: Vec<Need> = self
            .needs()
            .into_iter()
            .filter(|need| need.request.permission == Permission::Read)
            .cloned()
            .collect();
        for (name, span, files) in readers {
            for request in files.iter().filter_map(|file| gate.request_to_read(file, None)) {
                let status = status_of(&request, self.options());
                // One refusal is enough for all the pictures of a sequence.
                if !needs.iter().any(|need| {
                    need.request == request || (&need.resource_name, need.status) == (name, status)
                }) {
                    let reason = Some("the file is hidden or lies outside the scene's folder, and a page publishes what its scene reads".into());
                    needs.push(Need {
                        request,
                        status,
                        resource_name: name.clone(),
                        span,
                        is_optional: false,
                        reason,
                    });
                }
            }
        }
        needs
    }
}
