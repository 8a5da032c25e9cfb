//! A scene's title, author and licence, for lists of scenes, the window's title and web pages.

const MAX_CHARACTERS: usize = 80;
const MAX_LICENCE_CHARACTERS: usize = 200;

/// Each part is one short line of printable text, whatever the file held.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Credit {
    pub title: Option<String>,
    pub author: Option<String>,
    pub licence: Option<String>,
}

fn one_line(text: Option<&str>, max_characters: usize) -> Option<String> {
    let words = text?.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let line: String = Vec::from_iter(words).join(" ").chars().take(max_characters).collect();
    (!line.is_empty()).then_some(line)
}

impl Credit {
    pub fn new(title: Option<&str>, author: Option<&str>) -> Self {
        Self {
            title: one_line(title, MAX_CHARACTERS),
            author: one_line(author, MAX_CHARACTERS),
            licence: None,
        }
    }

    pub fn with_licence(self, licence: Option<&str>) -> Self {
        Self { licence: one_line(licence, MAX_LICENCE_CHARACTERS), ..self }
    }

    /// Takes each part that is missing here from `other`.
    pub fn or(self, other: Self) -> Self {
        Self {
            title: self.title.or(other.title),
            author: self.author.or(other.author),
            licence: self.licence.or(other.licence),
        }
    }

    /// "Title, by Author". `name` is used if there is no title.
    pub fn caption(&self, name: &str) -> String {
        let title = self.title.as_deref().unwrap_or(name);
        self.author.as_ref().map_or(title.into(), |author| format!("{title}, by {author}"))
    }
}
