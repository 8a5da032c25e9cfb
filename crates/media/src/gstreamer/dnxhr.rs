//! A GStreamer element that relabels DNxHR as DNxHD, since libav's DNxHD decoder reads both.
//!
//! `qtdemux` does not know DNxHR's FourCC, and gives its frames a media type that no decoder takes.

use std::sync::LazyLock;

use gstreamer::prelude::*;
use gstreamer::subclass::prelude::*;
use gstreamer::{self as gst, glib};
use gstreamer_base::subclass::BaseTransformMode;
use gstreamer_base::subclass::prelude::*;

use super::elements::pad_templates;

const UNKNOWN_TYPE: &str = "video/x-gst-fourcc-AVdh";
const KNOWN_TYPE: &str = "video/x-dnxhd";

glib::wrapper! {
    pub struct Element(ObjectSubclass<Renamer>) @extends gstreamer_base::BaseTransform, gst::Element, gst::Object;
}

pub fn register() -> Result<(), glib::BoolError> {
    gst::Element::register(None, "grimoirednxhrparse", gst::Rank::MARGINAL, Element::static_type())
}

#[derive(Default)]
pub struct Renamer;

#[glib::object_subclass]
impl ObjectSubclass for Renamer {
    const NAME: &'static str = "GrimoireDnxhrParser";
    type Type = Element;
    type ParentType = gstreamer_base::BaseTransform;
}

impl ObjectImpl for Renamer {}

impl GstObjectImpl for Renamer {}

impl ElementImpl for Renamer {
    fn metadata() -> Option<&'static gst::subclass::ElementMetadata> {
        static METADATA: LazyLock<gst::subclass::ElementMetadata> = LazyLock::new(|| {
            gst::subclass::ElementMetadata::new(
                "DNxHR parser",
                "Codec/Parser/Video",
                "Calls DNxHR DNxHD",
                "grimoire",
            )
        });
        Some(&METADATA)
    }

    fn pad_templates() -> &'static [gst::PadTemplate] {
        static TEMPLATES: LazyLock<[gst::PadTemplate; 2]> = LazyLock::new(|| {
            pad_templates(
                &gst::Caps::new_empty_simple(UNKNOWN_TYPE),
                &gst::Caps::new_empty_simple(KNOWN_TYPE),
            )
        });
        &*TEMPLATES
    }
}

impl BaseTransformImpl for Renamer {
    const MODE: BaseTransformMode = BaseTransformMode::AlwaysInPlace;
    const PASSTHROUGH_ON_SAME_CAPS: bool = false;
    const TRANSFORM_IP_ON_PASSTHROUGH: bool = false;

    fn transform_caps(
        &self,
        direction: gst::PadDirection,
        caps: &gst::Caps,
        filter: Option<&gst::Caps>,
    ) -> Option<gst::Caps> {
        let mut renamed = caps.clone();
        for fields in renamed.make_mut().iter_mut() {
            fields.set_name(if direction == gst::PadDirection::Sink { KNOWN_TYPE } else { UNKNOWN_TYPE });
        }
        Some(filter.map_or(renamed.clone(), |filter| renamed.intersect(filter)))
    }

    fn transform_ip(&self, _: &mut gst::BufferRef) -> Result<gst::FlowSuccess, gst::FlowError> {
        Ok(gst::FlowSuccess::Ok)
    }
}
