//! Decides whether a pipeline can only make or change pictures, or needs the user's permission.

use std::collections::BTreeSet;

use gstreamer as gst;
use gstreamer::prelude::*;

use super::elements::initialise;

/// No property of these elements reads or writes a file, prints, or reaches a device or the network. That rules out some
/// that look harmless: `queue2` can spill to a file, and `identity` and `fakesink` can print what they get.
const ALLOWED: [&str; 21] = [
    "alpha",
    "appsink",
    "bin",
    "capsfilter",
    "compositor",
    "concat",
    "gamma",
    "imagefreeze",
    "pipeline",
    "queue",
    "smpte",
    "tee",
    "videobalance",
    "videobox",
    "videoconvert",
    "videoconvertscale",
    "videocrop",
    "videoflip",
    "videorate",
    "videoscale",
    "videotestsrc",
];
/// Elements whose names are also properties or values of harmless elements. Creating them has no effect, so they need
/// no mask.
const NAMESAKES: [&str; 2] = ["identity", "typefind"];
/// A suffix that no element name and no URI scheme contains.
const MASK: &str = "grimoiremasked";

fn is_allowed(name: &str) -> bool {
    ALLOWED.contains(&name)
}

/// Appends [`MASK`] to the name of each unlisted element and to each URI scheme, so that parsing cannot create them.
/// Where such a word is only a property's value, the description still parses.
///
/// Parsing creates the elements, and some act at once: `udpsink host=...` looks up the host on the network.
fn masked(description: &str) -> String {
    let is_separator = |character: char| !character.is_ascii_alphanumeric() && !"-_".contains(character);
    let mut text = String::new();
    for piece in description.split_inclusive(is_separator) {
        let word = piece.trim_end_matches(is_separator);
        let name = word.trim_start_matches('-');
        text += word;
        if !is_allowed(name) && !NAMESAKES.contains(&name) && gst::ElementFactory::find(name).is_some() {
            text += MASK;
        }
        text += &piece[word.len()..];
    }
    text.replace("://", &format!("{MASK}://"))
}

/// The elements in a description that are not known to be harmless, as far as they can be named. No element is started.
///
/// `None` if there are no such elements, or if a mistake keeps the pipeline from being built at all. An element that is
/// not installed counts, so that the answer is the same on every machine.
pub fn unlisted_elements(description: &str) -> Option<BTreeSet<String>> {
    if initialise().is_err() || description.contains('\0') {
        return None;
    }
    let text = masked(description);
    let mut context = gst::ParseContext::new();
    let Ok(pipeline) = gst::parse::launch_full(&text, Some(&mut context), gst::ParseFlags::FATAL_ERRORS)
    else {
        let missing = context.missing_elements().into_iter().map(|name| name.replace(MASK, ""));
        let unlisted: BTreeSet<_> = missing.filter(|name| !is_allowed(name)).collect();
        return (text != description || !unlisted.is_empty()).then_some(unlisted);
    };
    let mut elements = vec![pipeline.clone()];
    if let Some(bin) = pipeline.downcast_ref::<gst::Bin>() {
        elements.extend(bin.iterate_recurse().into_iter().flatten());
    }
    let name_of = |element: &gst::Element| match element.factory() {
        Some(factory) => factory.name().to_string(),
        None => element.type_().name().to_owned(),
    };
    let unlisted: BTreeSet<_> = elements.iter().map(name_of).filter(|name| !is_allowed(name)).collect();
    (!unlisted.is_empty()).then_some(unlisted)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_in_values_are_no_elements() {
        for description in [
            "videotestsrc pattern=smpte ! videoconvert ! video/x-raw,format=RGBA ! appsink name=appsink",
            "videotestsrc name=filesink ! queue name=\"udpsink http://a\" ! appsink name=appsink",
            "( videotestsrc ! videobox alpha=0.5 ) ! tee name=t ! appsink name=appsink",
            "videotestsrc ! ! appsink name=appsink",
        ] {
            assert_eq!(unlisted_elements(description), None, "{description}");
        }
    }

    #[test]
    fn other_elements_are_found_however_they_are_written() {
        for (description, found) in [
            ("videotestsrc!filesink location=a", &["filesink"][..]),
            ("appsink name=appsink ( ( videotestsrc ! multifilesink ) )", &["multifilesink"]),
            ("videotestsrc name=a= udpsink", &["udpsink"]),
            ("videotestsrc ! queue2 temp-template=a ! appsink", &["queue2"]),
            ("v4l2src", &["v4l2src"]),
            ("videotestsrc ! videoflip video-direction=identity ! identity dump=true", &["identity"]),
            ("nosuchsrc ! appsink", &["nosuchsrc"]),
            ("videotestsrc ! file:///tmp/a", &[]),
            ("http://127.0.0.1/a ! appsink", &[]),
            ("decodebin.( videotestsrc ! appsink )", &["decodebin"]),
        ] {
            let unlisted = unlisted_elements(description).unwrap_or_else(|| panic!("{description}"));
            assert_eq!(Vec::from_iter(unlisted), found, "{description}");
        }
    }

    /// Masking such a word would make a harmless pipeline ask for permission.
    #[test]
    fn no_property_of_a_harmless_element_is_named_like_another_element() {
        initialise().unwrap();
        let elements = ALLOWED.iter().filter_map(|name| gst::ElementFactory::make(name).build().ok());
        for property in elements.flat_map(|element| element.list_properties().to_vec()) {
            assert_eq!(masked(property.name()), property.name());
            for value in
                gst::glib::EnumClass::with_type(property.value_type()).iter().flat_map(|all| all.values())
            {
                assert_eq!(masked(value.nick()), value.nick());
            }
        }
    }
}
