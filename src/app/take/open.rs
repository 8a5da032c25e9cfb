//! Opens a take, and reads it through once for its size, its length and the files that it needs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use grimoire_diagnostics::{Diagnostic, Sources, folder_of, follow_links, resolve_path};
use grimoire_glsl::Version;
use grimoire_media::colour::Colorspace;

use super::MAX_HELD_BYTES;
use super::format::{self, TakeEvent, TakeHeader};
use super::reader::{Record, TakeReader};
use crate::app::code;
use crate::build::{BuildOptions, LoadOptions, Permission, allowed_paths};
use crate::scene::main_file;

/// A take that has been read through once.
pub struct Take {
    pub path: PathBuf,
    pub header: TakeHeader,
    pub(super) home: PathBuf,
    /// The take's options, with the command line's on top.
    pub options: BuildOptions,
    /// The uniforms that `--set` names. They keep the command line's values in place of the recorded ones.
    pub overridden: Vec<String>,
    /// The size of most of the take's frames.
    pub size: [u32; 2],
    /// The clock of the last frame.
    pub seconds: f64,
    pub has_scene_sound: bool,
    pub has_microphone: bool,
    /// Some frame mixes two scenes.
    pub has_fades: bool,
    /// Every file that a render reads, including the take itself.
    pub files: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
}

/// Resolves a stored path against a folder, even if folders on the way no longer exist. The result is relative if it
/// lies below the working folder, which keeps messages short.
fn place_from(folder: &Path, stored: &str) -> PathBuf {
    let real_folder = follow_links(folder, |part| dunce::canonicalize(part).ok());
    let place = follow_links(&resolve_path(&real_folder, stored), |_| None);
    let working = dunce::canonicalize(".").unwrap_or_default();
    place.strip_prefix(working).unwrap_or(&place).into()
}

impl Take {
    /// `scene` is where the first scene lies now, if it has moved. `stated` has the command line's options.
    pub fn open(path: &Path, scene: Option<&Path>, stated: BuildOptions) -> Result<Self, Diagnostic> {
        let (mut reader, header) = TakeReader::open(path)?;
        let home = match scene {
            Some(scene) => place_from(folder_of(&main_file(scene)), ""),
            None => place_from(folder_of(path), &header.home),
        };
        let overridden = stated.load.values.iter().map(|(name, _)| name.clone()).collect();
        // A stranger's take could name any folder as its home, and any other with `-I`.
        let own_folders = allowed_paths(scene.unwrap_or(path), &stated);
        let allowed_paths = stated.load.is_untrusted.then(|| own_folders.clone());
        let mut options = BuildOptions {
            allowed_paths,
            own_folders: Some(own_folders),
            ..combined(&header, &home, stated)
        };
        // The recorded sound replaces the microphone, so no device is opened.
        options.load.allow.push(Permission::Microphone);
        let mut take = Self {
            path: path.into(),
            header,
            home,
            options,
            overridden,
            size: [0; 2],
            seconds: 0.0,
            has_scene_sound: false,
            has_microphone: false,
            has_fades: false,
            files: vec![path.into()],
            warnings: Vec::new(),
        };
        take.scan(&mut reader)?;
        Ok(take)
    }

    fn scan(&mut self, reader: &mut TakeReader) -> Result<(), Diagnostic> {
        let mut sizes = BTreeMap::<_, u64>::new();
        let mut texts = BTreeMap::<(usize, String), usize>::new();
        let mut text_paths = BTreeSet::new();
        let mut lengths = BTreeMap::<_, Vec<u64>>::new();
        let mut held_bytes = 0;
        while let Some(record) = reader.next() {
            match record {
                Record::Sound(..) => self.has_microphone = true,
                Record::Event(TakeEvent::Text { scene, path, text }) => {
                    held_bytes += text.len() + path.len();
                    held_bytes -= texts.insert((scene, path.clone()), text.len() + path.len()).unwrap_or(0);
                    text_paths.insert(path);
                }
                Record::Event(TakeEvent::Open { scene, .. }) => {
                    held_bytes -=
                        texts.extract_if(.., |key, _| key.0 == scene).map(|(_, bytes)| bytes).sum::<usize>();
                }
                Record::Event(TakeEvent::Load(load)) => {
                    self.has_scene_sound |= load.may_be_heard;
                    for (path, length) in load.lengths {
                        let known = lengths.entry(path).or_default();
                        known.push(length);
                        known.dedup();
                    }
                }
                Record::Event(TakeEvent::Frame(frame)) => {
                    *sizes.entry(frame.size).or_default() += 1;
                    if frame.advances() || !self.header.counts_frames {
                        self.seconds = frame.clock;
                    }
                    self.has_fades |= frame.mixed.is_some();
                }
            }
            if held_bytes > MAX_HELD_BYTES {
                return Err(
                    reader.refuse(&format!("its texts pass the limit of {} MiB", MAX_HELD_BYTES >> 20))
                );
            }
        }
        let usual = sizes.into_iter().max_by_key(|(_, count)| *count);
        let no_frame = || reader.refuse("it ends, and has no frame").hint(reader.damage.clone());
        self.size = usual.ok_or_else(no_frame)?.0;
        if let Some(cause) = &reader.damage {
            let message = format!("the take is cut off, and plays up to {:.2} seconds", self.seconds);
            self.warnings.push(Diagnostic::warning(code::BAD_TAKE, message).note(cause));
        }
        self.files.extend(text_paths.iter().map(|path| place_from(&self.home, path)));
        for (path, lengths) in lengths {
            let file = self.place_of(&path);
            let now = file.metadata().map(|metadata| metadata.len());
            if self.allows(&file) && now.is_ok_and(|now| lengths != [now]) {
                let warning = Diagnostic::warning(
                    code::TAKE_FILE_CHANGED,
                    format!("`{}` is not as it was throughout the show", file.display()),
                );
                self.warnings.push(
                    warning.note("a take holds the texts of its scenes, but no pictures, models or media"),
                );
            }
            self.files.push(file);
        }
        Ok(())
    }

    /// Where a stored path leads now.
    pub(super) fn place_of(&self, path: &str) -> PathBuf {
        place_from(&self.home, path)
    }

    pub(super) fn allows(&self, path: &Path) -> bool {
        let mut sources = Sources::default();
        sources.allowed = self.options.allowed_paths.clone();
        sources.allows(path)
    }
}

/// The take's load options, with the command line's on top.
fn combined(header: &TakeHeader, home: &Path, stated: BuildOptions) -> BuildOptions {
    let folders = |stated: Vec<PathBuf>, paths: &[String]| {
        stated.into_iter().chain(paths.iter().map(|path| resolve_path(home, path))).collect()
    };
    let dialect = header.dialect.clone().map(|name| {
        if format::is_preset_file(&name) { resolve_path(home, &name).to_string_lossy().into() } else { name }
    });
    let mut defines = header.defines.clone();
    defines.retain(|(name, _)| stated.load.defines.iter().all(|(other, _)| other != name));
    BuildOptions {
        load: LoadOptions {
            version: stated.load.version.or(header.glsl_version.and_then(Version::from_number)),
            dialect: stated.load.dialect.or(dialect),
            include_folders: folders(stated.load.include_folders, &header.include_folders),
            media_folders: folders(stated.load.media_folders, &header.media_folders),
            defines: [defines, stated.load.defines].concat(),
            values: [header.values.clone(), stated.load.values].concat(),
            texts: [header.texts.clone(), stated.load.texts].concat(),
            is_untrusted: stated.load.is_untrusted || header.is_untrusted,
            ..stated.load
        },
        effects: header.effects.iter().map(|path| place_from(home, path)).collect(),
        input_colorspace: header.colorspace.unwrap_or(Colorspace::Raw),
        ..stated
    }
}
