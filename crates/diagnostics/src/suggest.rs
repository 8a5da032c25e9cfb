//! Wording that many messages share: "did you mean", and lists of choices.

/// A note for a diagnostic. Any text converts to one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    /// What the user reads.
    pub text: String,
    /// The correction that the text suggests, which an editor can apply.
    pub typo: Option<Box<Typo>>,
}

/// A misspelt name and its correction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Typo {
    /// The name as the user wrote it.
    pub written: String,
    /// The name that was probably meant.
    pub meant: String,
}

impl Hint {
    /// The note "did you mean `meant`?".
    pub fn of_typo(written: &str, meant: &str) -> Self {
        let typo = Typo { written: written.into(), meant: meant.into() };
        Self { text: format!("did you mean `{meant}`?"), typo: Some(Box::new(typo)) }
    }
}

impl<Text: Into<String>> From<Text> for Hint {
    fn from(text: Text) -> Self {
        Self { text: text.into(), typo: None }
    }
}

/// The candidate that `written` is most likely a typo for.
pub fn nearest<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let folded = written.to_lowercase();
    // Any short name is one edit away from many others, so short names may differ only in case. An extension
    // does not make a file's name any longer.
    let longest_part = folded.split('.').map(|part| part.chars().count()).max().unwrap_or(0);
    let allowed_edits = (longest_part / 3).min(3);
    candidates
        .into_iter()
        .filter(|candidate| *candidate != written && candidate.len().abs_diff(written.len()) <= allowed_edits)
        .filter(|candidate| candidate.len() <= 256)
        .map(|candidate| (strsim::osa_distance(&folded, &candidate.to_lowercase()), candidate))
        .filter(|(edits, _)| *edits <= allowed_edits)
        .min()
        .map(|(_, candidate)| candidate)
}

/// A note that suggests the [`nearest`] candidate, if there is one.
pub fn did_you_mean<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<Hint> {
    nearest(written, candidates).map(|meant| Hint::of_typo(written, meant))
}

/// A note that suggests the [`nearest`] of the names that something has, or else lists the first of them.
pub fn nearest_or_all<'a>(written: &str, names: impl Iterator<Item = &'a str> + Clone) -> Hint {
    const MAX_LISTED: usize = 20;
    did_you_mean(written, names.clone())
        .unwrap_or_else(|| format!("it has {}", list_of(names.take(MAX_LISTED), "and")).into())
}

/// Lists names in backticks, as in "`a`, `b` or `c`".
pub fn list_of<'a>(names: impl IntoIterator<Item = &'a str>, conjunction: &str) -> String {
    let names: Vec<String> = names.into_iter().map(|name| format!("`{name}`")).collect();
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => names.concat(),
    }
}

/// A count with its noun, as in "1 argument" and "2 arguments".
pub fn count_of(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A "did you mean" note for a missing file, from the names in its folder. `None` if the file exists.
pub fn similar_file(missing: &std::path::Path) -> Option<Hint> {
    if missing.exists() {
        return None;
    }
    let entries = std::path::Path::new(".").join(missing.parent()?).read_dir().ok()?;
    let names: Vec<String> =
        entries.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect();
    did_you_mean(missing.file_name()?.to_str()?, names.iter().map(String::as_str))
}

/// Quotes a word, if needed, for a shell command that a message suggests.
pub fn shell_word(word: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || "+,-./:=@_".contains(character);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.into()
    } else if cfg!(windows) {
        format!("\"{word}\"")
    } else {
        shlex::try_quote(word).unwrap_or_default().into()
    }
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn a_shared_extension_does_not_make_two_names_alike() {
        assert_eq!(nearest("nois.glsl", ["div.glsl"]), None);
        assert_eq!(nearest("nois.glsl", ["div.glsl", "noise.glsl"]), Some("noise.glsl"));
        assert_eq!(nearest("a.glls", ["a.glsl"]), Some("a.glsl"));
    }
}
