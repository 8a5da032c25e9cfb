//! Finds the files that an address or a user's pipeline would read, without playing anything.

use std::path::PathBuf;

use gstreamer::prelude::*;
use gstreamer::{self as gst, glib};

use super::launch;
use crate::decode::picture::Sequence;

/// The path that a URI names. `None` unless the URI is that of a file on this machine.
pub fn file_at(uri: &str) -> Option<PathBuf> {
    if uri.contains('\0') {
        return None;
    }
    let (path, host) = glib::filename_from_uri(uri).ok()?;
    let is_share = path.to_string_lossy().replace('\\', "/").starts_with("//");
    (host.is_none_or(|host| host == "localhost") && !is_share).then_some(path)
}

fn text_property(element: &gst::Element, name: &str) -> Option<String> {
    element.find_property(name).filter(|property| property.flags().contains(glib::ParamFlags::READABLE))?;
    element.property_value(name).get().ok()
}

pub fn files_read_by(description: &str) -> Vec<PathBuf> {
    let Some(pipeline) = launch(description).ok().and_downcast::<gst::Bin>() else { return Vec::new() };
    let mut files = Vec::new();
    for element in pipeline.children() {
        if element.element_flags().contains(gst::ElementFlags::SINK) {
            continue;
        }
        files.extend(text_property(&element, "uri").and_then(|uri| file_at(&uri)));
        let location = text_property(&element, "location").map(PathBuf::from);
        match location.as_deref().and_then(Sequence::at) {
            Some(sequence) => files.extend(sequence.files().unwrap_or_default().into_values()),
            None => files.extend(location),
        }
    }
    files
}
