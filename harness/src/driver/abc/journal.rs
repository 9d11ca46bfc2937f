//! What the driver keeps in an ABC checkpoint, around the sampler's own state.

use agnesi::abc::Generation;
use agnesi::checkpoint::{self, Reader, Restore, Save, Writer};
use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::AbcOptions;
use super::worker::Judged;
use crate::driver::workers::Early;
use crate::output::text::count;

/// What a checkpoint holds before the sampler's own state.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Journal {
    /// A larger budget would change the default, so a run keeps the size that it began with.
    pub particles: usize,
    pub history: Vec<Generation<f64>>,
    pub budget: u64,
}

impl Journal {
    pub fn new(particles: usize, budget: u64) -> Self {
        Self {
            particles,
            budget,
            history: Vec::new(),
        }
    }

    /// The journal of a saved run that goes on under `options`.
    pub fn extended(self, options: &AbcOptions) -> Result<Self> {
        ensure!(
            options
                .particles
                .is_none_or(|particles| particles == self.particles),
            "the folder holds a different run, with {} particles. Choose another folder",
            count(self.particles as u64),
        );
        ensure!(
            options.budget >= self.budget,
            "the folder holds a run with the larger budget of {}. Ask for that or more, or choose another folder",
            count(self.budget),
        );
        Ok(Self {
            budget: options.budget,
            ..self
        })
    }
}

/// A whole checkpoint. It keeps early pieces too, since a slow simulation may hold up many.
pub(super) struct Saved<'a, A>(pub &'a Journal, pub &'a Early<Judged>, pub A);

impl<A: Save> Save for Saved<'_, A> {
    fn save(&self, writer: &mut Writer<'_>) -> Result<(), checkpoint::Error> {
        writer.value(&(self.0, self.1))?;
        self.2.save(writer)
    }
}

/// Reads what follows the journal in a [`Saved`].
pub(super) struct AfterJournal<'a, A>(pub &'a mut Early<Judged>, pub &'a mut A);

impl<A: Restore> Restore for AfterJournal<'_, A> {
    fn restore(&mut self, reader: &mut Reader<'_>) -> Result<(), checkpoint::Error> {
        (_, *self.0) = reader.value::<(Journal, _)>()?;
        self.1.restore(reader)
    }
}
