//! The settings of ABC, which are the same in both precisions.

use agnesi::Real;
use agnesi::abc::{self, Classic, Distance, Kernel, Settings};
use strum::FromRepr;

use crate::status::*;

/// A method of ABC.
#[repr(u32)]
#[derive(FromRepr)]
pub enum agnesi_abc_method {
    /// The default method.
    AgnesiAbcAuto,
    /// The published method, with the Cauchy kernel.
    AgnesiAbcClassic,
    /// The published method, with the Normal kernel.
    AgnesiAbcClassicNormal,
}

/// How simulated summaries are compared with the observed ones.
#[repr(u32)]
#[derive(FromRepr)]
pub enum agnesi_distance {
    /// Euclidean if there is a tolerance, or else learnt if there is a table, or else scaled.
    AgnesiDistanceDefault,
    AgnesiDistanceEuclidean,
    /// Each summary is divided by its spread.
    AgnesiDistanceScaled,
    /// By what the summaries say about the parameters. It needs a table.
    AgnesiDistanceLearnt,
}

/// The settings of an ABC run. Zero selects the default of every field but the first three.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct agnesi_abc_settings {
    /// The number of parameters.
    pub parameters: usize,
    /// The number of summaries.
    pub summaries: usize,
    /// The size of the population.
    pub particles: usize,
    /// The simulations to keep for the learnt distance and for refinement: none, or at least 100.
    pub table_rows: usize,
    pub seed: u64,
    /// The hard cap on simulations. By default, 100 for each particle.
    pub budget: u64,
    /// The run goes down to this tolerance and no further.
    pub tolerance: f64,
    /// An agnesi_abc_method.
    pub method: u32,
    /// An agnesi_distance.
    pub distance: u32,
    /// Whether a classic method smooths its weights.
    pub psis: bool,
}

impl agnesi_abc_settings {
    pub(super) fn checked<T: Real>(&self) -> Outcome<Settings<'static, T>> {
        use {agnesi_abc_method::*, agnesi_distance::*};
        if self.parameters.max(self.summaries) > crate::CAPACITY {
            return Err(AgnesiOverCapacity);
        }
        let classic = |kernel| {
            let options = Classic {
                kernel,
                psis: self.psis,
                ..Classic::default()
            };
            Settings::classic(self.particles, options)
        };
        let mut settings = match agnesi_abc_method::from_repr(self.method) {
            Some(AgnesiAbcAuto) if !self.psis => Settings::new(self.particles),
            Some(AgnesiAbcClassic) => classic(Kernel::Cauchy),
            Some(AgnesiAbcClassicNormal) => classic(Kernel::Normal),
            _ => return Err(AgnesiBadArgument),
        };
        settings = match agnesi_distance::from_repr(self.distance) {
            Some(AgnesiDistanceDefault) => settings,
            Some(AgnesiDistanceEuclidean) => settings.distance(Distance::Euclidean),
            Some(AgnesiDistanceScaled) => settings.distance(Distance::Scaled),
            Some(AgnesiDistanceLearnt) if self.table_rows > 0 => {
                settings.distance(Distance::Learnt)
            }
            _ => return Err(AgnesiBadArgument),
        };
        if self.budget != 0 {
            settings = settings.budget(self.budget);
        }
        if self.tolerance != 0.0 {
            settings = settings.tolerance(T::of(self.tolerance));
        }
        settings.check(self.parameters, self.summaries)?;
        Ok(settings.seed(self.seed))
    }

    pub(super) fn refinement_len(&self) -> usize {
        abc::refinement_len(self.table_rows, self.parameters, self.summaries)
    }

    /// The numbers that the sampler borrows, and those of its table.
    pub(super) fn lengths<T: Real>(&self) -> Outcome<(usize, usize)> {
        let memory = self
            .checked::<T>()?
            .memory_len(self.parameters, self.summaries);
        match self.table_rows {
            0 => Ok((memory, 0)),
            1..100 => Err(AgnesiBadArgument),
            rows => Ok((
                memory,
                abc::table_len(rows, self.parameters, self.summaries),
            )),
        }
    }
}
