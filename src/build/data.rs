//! Loads the contents of the resources that no pass draws into, and the arrays that the others start from.

use std::path::PathBuf;
use std::sync::Arc;

use bytemuck::Zeroable;
use grimoire_diagnostics::Diagnostic;
use grimoire_media::decode::array::{self, Array, Values};
use grimoire_media::decode::audio::{self, history};
use grimoire_media::decode::lut::{self, Lut};
use grimoire_media::decode::picture::{self, PictureOptions, raw};
use grimoire_media::decode::svg::{self, Svg};
use grimoire_media::decode::text::{self, Text};
use grimoire_media::decode::{Asset, History, Media, find_files, is_named_as_picture, model, read_text};
use grimoire_media::mesh::{Mesh, MeshPart, Primitive, Vertex};
use grimoire_media::texels::{Precision, Texels};

use super::plan::Contents;
use crate::scene::{ArrayFile, Resource, ResourceKind};

/// The longest side of an SVG that follows the screen. Nearly every adapter allows this.
const MAX_FITTED_SIDE: u32 = 8192;

type LoadResult<T> = Result<T, Box<Diagnostic>>;

/// The contents of a resource that is not drawn into.
pub enum Data {
    Texels(Arc<Texels>),
    Scalable(Arc<ScalablePicture>),
    Mesh(Arc<Mesh>),
    Lut(Lut),
    /// What a buffer or storage starts from.
    Array(Arc<Array>),
    Keyboard {
        has_releases: bool,
    },
    Touch,
    /// A video, a sound or a live source, which is not opened until a renderer plays it.
    Media(Media),
}

/// An SVG, which has no size until it is drawn.
pub struct ScalablePicture {
    svg: Svg,
    options: PictureOptions,
}

impl ScalablePicture {
    /// The width and the height that the file states.
    pub fn proportions(&self) -> [f32; 2] {
        self.svg.size()
    }

    /// Draws the picture as large as fits a size, in its own proportions.
    pub fn draw_within(&self, room: [u32; 2]) -> Texels {
        let [across, up] = [0, 1].map(|axis| room[axis].min(MAX_FITTED_SIDE) as f32 / self.svg.size()[axis]);
        self.svg.draw(scaled(&self.svg, across.min(up)), self.options)
    }
}

fn scaled(svg: &Svg, scale: f32) -> [u32; 2] {
    svg.size().map(|side| ((side * scale).round() as u32).max(1))
}

impl Data {
    fn still(texels: Texels) -> Self {
        Self::Texels(Arc::new(texels))
    }

    /// What a plan holds for the resource.
    pub fn contents(&self) -> Contents {
        match self {
            Self::Texels(texels) => Contents::Texels(texels.clone()),
            Self::Mesh(mesh) => Contents::Mesh(mesh.clone()),
            Self::Lut(Lut { cube: Some(table), .. } | Lut { curves: Some(table), .. }) => {
                Contents::Texels(table.texels.clone())
            }
            Self::Media(media) if media.band.is_some() => Contents::Nothing,
            Self::Lut(_) | Self::Array(_) => Contents::Nothing,
            Self::Scalable(_) | Self::Keyboard { .. } | Self::Touch | Self::Media(_) => Contents::Changing,
        }
    }

    pub fn mesh(&self) -> Option<&Mesh> {
        if let Self::Mesh(mesh) = self { Some(mesh) } else { None }
    }
}

/// The files that a resource's own file names: the buffers and the pictures of a glTF file, and the pictures of an SVG.
pub fn linked_files(kind: &ResourceKind) -> Vec<PathBuf> {
    match kind {
        ResourceKind::Model { file, .. } => model::referenced_files(file),
        ResourceKind::Picture(file, _) if svg::is_svg(&file.path) => svg::referenced_files(file),
        _ => Vec::new(),
    }
}

/// Loads one resource, and collects the warnings about it.
pub struct DataLoader<'a> {
    pub resource: &'a Resource,
    pub warnings: Vec<Diagnostic>,
}

impl DataLoader<'_> {
    /// `None` for the kinds of resource that have no contents to load. A cubemap can have an error for each face.
    pub fn load(&mut self) -> Option<Result<Data, Vec<Diagnostic>>> {
        let kind = &self.resource.kind;
        let single = match kind {
            ResourceKind::Cubemap(faces, options) => {
                return Some(picture::cubemap(faces, *options).map(Data::still));
            }
            ResourceKind::Picture(asset, options) if svg::is_svg(&asset.path) => self.svg(asset, *options),
            ResourceKind::Picture(asset, options) => picture::load(asset, *options).map(Data::still),
            ResourceKind::Raw(asset, layout) => raw::load(asset, layout).map(Data::still),
            ResourceKind::Volume(asset) => raw::load_volume(asset).map(Data::still),
            ResourceKind::Text { text, file } => self.text(text, file.as_ref()),
            ResourceKind::Lut { file, .. } => lut::load(file).map(Data::Lut),
            ResourceKind::Array { array, .. } => self.array_texture(array),
            ResourceKind::Model { file, options } => self.model(file, options),
            ResourceKind::Buffer(_) | ResourceKind::Storage { .. } => {
                first_contents(kind.start()?.from.as_ref()?)
            }
            &ResourceKind::Keyboard { has_releases } => Ok(Data::Keyboard { has_releases }),
            &ResourceKind::Silence { layout, bands } => Ok(Data::still(audio::silence(layout, bands))),
            ResourceKind::History(History::Touch) => Ok(Data::Touch),
            ResourceKind::History(kind) => Ok(Data::still(history::initial(*kind, Media::USUAL_BANDS))),
            ResourceKind::Media(media) => find_files(media).map(|()| Data::Media(media.clone())),
            ResourceKind::Deck(_)
            | ResourceKind::DeckInput(_)
            | ResourceKind::ScreenBeforeEffects
            | ResourceKind::Embedded
            | ResourceKind::Uniform(_)
            | ResourceKind::Invalid => return None,
        };
        Some(single.map_err(|error| vec![*error]))
    }

    fn refusal(&self, verb: &str, cause: &grimoire_media::Error) -> Box<Diagnostic> {
        Box::new(
            cause.to_diagnostic(&format!("cannot {verb} `{}`: ", self.resource.name)).at(self.resource.span),
        )
    }

    fn warn(&mut self, warnings: &[grimoire_media::Error]) {
        let prefix = format!("in `{}`, ", self.resource.name);
        self.warnings.extend(warnings.iter().map(|cause| cause.to_diagnostic(&prefix).into_warning()));
    }

    fn svg(&mut self, asset: &Asset, options: PictureOptions) -> LoadResult<Data> {
        let svg = svg::load(asset)?;
        self.warn(&svg.warnings);
        let size @ [width, height] = match options.svg_size {
            [None, None] => return Ok(Data::Scalable(Arc::new(ScalablePicture { svg, options }))),
            [Some(width), Some(height)] => [width, height],
            [Some(width), None] => scaled(&svg, width as f32 / svg.size()[0]),
            [None, Some(height)] => scaled(&svg, height as f32 / svg.size()[1]),
        };
        if width.max(height) > svg::MAX_SIDE {
            let cause = format!(
                "it would be {width}x{height}, which is more than the limit of {} pixels a side",
                svg::MAX_SIDE
            );
            return Err(self.refusal("draw", &grimoire_media::Error::new(super::code::LIMIT_EXCEEDED, cause)));
        }
        Ok(Data::still(svg.draw(size, options)))
    }

    fn text(&mut self, text: &Text, file: Option<&Asset>) -> LoadResult<Data> {
        let words = file.map_or_else(|| Ok(text.text.clone()), read_text)?;
        let drawn = text::draw(&Text { text: words, ..text.clone() })
            .map_err(|cause| self.refusal("draw", &cause))?;
        self.warn(&drawn.warnings);
        Ok(Data::still(drawn.texels))
    }

    fn array_texture(&self, ArrayFile { file, options }: &ArrayFile) -> LoadResult<Data> {
        array::load(file, options)?.to_texels().map(Data::still).map_err(|cause| self.refusal("use", &cause))
    }

    fn model(&mut self, file: &Asset, options: &model::ModelOptions) -> LoadResult<Data> {
        let mesh = match file.placeholder {
            // A triangle with no area.
            Some(_) => Mesh::new(vec![MeshPart::new(Primitive::Triangles, vec![Vertex::zeroed(); 3])]),
            None => model::load(file, options)?,
        };
        self.warn(&mesh.warnings);
        Ok(Data::Mesh(Arc::new(mesh)))
    }
}

/// A picture counts as an array with the shape (height, width, 4).
fn first_contents(ArrayFile { file, options }: &ArrayFile) -> LoadResult<Data> {
    if !is_named_as_picture(&file.path) {
        return array::load(file, options).map(Arc::new).map(Data::Array);
    }
    let Texels { size: [width, height, _], precision, bytes, .. } =
        picture::load(file, PictureOptions::UPRIGHT)?;
    let floats = match precision {
        Precision::U8 => bytes.iter().map(|&level| f32::from(level) / 255.0).collect(),
        _ => bytemuck::pod_collect_to_vec(&bytes),
    };
    let shape = vec![height as usize, width as usize, 4];
    Ok(Data::Array(Arc::new(Array { shape, values: Values::Floats(floats), column_names: Vec::new() })))
}
