//! What `abc` and `mcmc` both do when MODEL is not one of their built-in names.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::list::BuiltIn;
use crate::driver::Run;
use crate::input::ModelFile;

/// Reads MODEL as a path. If there is no such file, the error says what else MODEL could be.
pub fn read(path: &Path, ours: BuiltIn, others: BuiltIn) -> Result<ModelFile> {
    let shown = path.display();
    if !path.is_file() && others.names().any(|name| path == name) {
        bail!("{shown} is a model for `agnesi {}`", others.command);
    }
    ensure!(
        path.exists(),
        "{shown} is neither a file nor a built-in model ({})",
        ours.names().collect::<Vec<_>>().join(", ")
    );
    ensure!(
        !path.is_dir(),
        "{shown} is a folder: name the model file in it"
    );
    ModelFile::read(path)
}

/// Ties a run to the parts of [`ModelFile::identity`].
pub fn identify(run: Run, identity: &[(&str, Vec<u8>)]) -> Run {
    identity
        .iter()
        .fold(run, |run, (name, contents)| run.fingerprint(name, contents))
}
