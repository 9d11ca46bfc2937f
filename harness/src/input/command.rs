//! The command that runs a user's program.

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
    process,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

const SCRIPT_EXTENSIONS: [&str; 10] = ["py", "r", "jl", "sh", "m", "js", "pl", "rb", "lua", "jar"];

/// How to run a model's program.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Command {
    /// The program and its arguments, with any placeholders.
    pub words: Vec<String>,
    /// The absolute path of the folder that it runs in.
    pub folder: PathBuf,
    /// The time allowed for one call.
    pub timeout: Duration,
    /// The names of a request's fields: `seed`, then the parameters.
    pub fields: Vec<String>,
}

impl Command {
    /// Whether the command holds placeholders, and so is run once for each call.
    pub fn is_one_shot(&self) -> bool {
        let mut names = self.words.iter().flat_map(|word| braced(word));
        names.any(|(_, name)| self.field(name).is_some())
    }

    /// The process to start, with its placeholders filled from a request line.
    pub(crate) fn process(&self, request: &str) -> process::Command {
        let values: Vec<&str> = request.split(' ').collect();
        let mut words = self.words.iter().map(|word| self.fill(word, &values));
        let program = words.next().unwrap_or_default();
        let mut process = match program.contains('/') {
            true => process::Command::new(self.folder.join(program)),
            false => process::Command::new(program),
        };
        process.args(words).current_dir(&self.folder);
        process
    }

    /// A request line with its fields named: `seed = 7, rate = 0.5`.
    pub(crate) fn describe(&self, request: &str) -> String {
        let pairs = self.fields.iter().zip(request.split(' '));
        let pairs: Vec<_> = pairs.map(|(name, x)| format!("{name} = {x}")).collect();
        pairs.join(", ")
    }

    /// Why the program may have failed to start, if it is one of the usual slips.
    pub(crate) fn advice(&self, error: ErrorKind) -> Option<&'static str> {
        let program = self.words.first()?;
        match (error, self.folder.join(program).is_file()) {
            (ErrorKind::NotFound, false) if program.contains(' ') => Some(
                "each word of `command` needs its own quotes, as in [\"python3\", \"simulate.py\"]",
            ),
            (ErrorKind::NotFound, true) if !program.contains('/') => {
                Some("put the program that runs this file before it, or ./ if it is executable")
            }
            (ErrorKind::NotFound, true) => {
                Some("the file is there, so check its #! line, which must not end as on Windows")
            }
            (ErrorKind::PermissionDenied, true) => {
                Some("put the program that runs this file before it, or make it executable")
            }
            _ => None,
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        ensure!(
            self.words.first().is_some_and(|word| !word.is_empty()),
            "the command is empty"
        );
        // Braces in a word with spaces are taken for code, as in `awk '{print} END {...}'`.
        for word in self.words.iter().filter(|word| !word.contains(' ')) {
            for (_, name) in braced(word) {
                ensure!(
                    self.field(name).is_some() || !name.starts_with(char::is_alphabetic),
                    "the placeholder {{{name}}} is not one of: {}",
                    self.fields.join(", ")
                );
            }
        }
        Ok(())
    }

    /// The contents of the model's own code: a program given by a relative path, and any scripts.
    ///
    /// Other files among the arguments are left out, because the program may write to them.
    pub(super) fn sources(&self) -> impl Iterator<Item = Result<Vec<u8>>> {
        let is_source = |&(index, word): &(usize, &String)| {
            let path = Path::new(word);
            let extension = path.extension().unwrap_or_default();
            (index == 0 && word.contains('/') && path.is_relative())
                || SCRIPT_EXTENSIONS
                    .iter()
                    .any(|e| extension.eq_ignore_ascii_case(e))
        };
        let words = self.words.iter().enumerate().filter(is_source);
        words
            .map(|(_, word)| self.folder.join(word))
            .filter(|path| path.is_file())
            .map(|path| fs::read(&path).with_context(|| format!("cannot read {}", path.display())))
    }

    fn field(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| field == name)
    }

    fn fill(&self, word: &str, values: &[&str]) -> String {
        let mut filled = word.to_owned();
        for (start, name) in braced(word).rev() {
            if let Some(value) = self.field(name).and_then(|index| values.get(index)) {
                filled.replace_range(start..start + name.len() + 2, value);
            }
        }
        filled
    }
}

/// The offset and text of every innermost `{...}` in a word, other than a shell's `${...}`.
fn braced(word: &str) -> impl DoubleEndedIterator<Item = (usize, &str)> {
    word.match_indices('{').filter_map(|(start, _)| {
        let rest = &word[start + 1..];
        let (name, close) = rest.split_at(rest.find(['{', '}'])?);
        (close.starts_with('}') && !word[..start].ends_with('$')).then_some((start, name))
    })
}
