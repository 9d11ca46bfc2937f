//! What an ABC run says about itself.

use agnesi::Real;
use agnesi::abc::Stop;

use super::run::Run;

/// Why a run ended. In each case the last good population is kept.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum agnesi_stop {
    /// It has not.
    AgnesiRunning,
    /// The budget is spent.
    AgnesiStopBudget,
    /// The tolerance reached its floor.
    AgnesiStopTolerance,
    /// Too few simulations were being accepted.
    AgnesiStopAcceptance,
    /// There is no smaller tolerance to try.
    AgnesiStopStalled,
    /// The weight fell on one particle, or the particles on one point.
    AgnesiStopCollapsed,
    /// Nearly every proposal fell outside the prior.
    AgnesiStopProposals,
}

/// The state of an ABC run. The population is the last finished generation.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct agnesi_abc_report {
    pub simulations: u64,
    /// The simulations whose summaries were not finite.
    pub failed: u64,
    /// The finished generations, of which the first is drawn from the prior.
    pub generations: u64,
    /// The population's tolerance, or infinity before there is one.
    pub tolerance: f64,
    /// The population's effective sample size.
    pub ess: f64,
    /// The population's size.
    pub particles: usize,
    pub stop: agnesi_stop,
    /// The simulator seems to have no noise, so only the tolerance gives the posterior its width.
    pub noise_free: bool,
    /// The population does not come near some observed summary.
    pub conflict: bool,
}

impl agnesi_abc_report {
    pub(super) fn of<T: Real>(Run { abc, .. }: &Run<T>) -> Self {
        use agnesi_stop::*;
        let (totals, last) = (abc.totals(), abc.generation());
        Self {
            simulations: totals.simulations,
            failed: totals.failed,
            generations: last.map_or(0, |last| last.index + 1),
            tolerance: last.map_or(f64::INFINITY, |last| last.tolerance.to_f64()),
            ess: last.map_or(0.0, |last| last.ess.to_f64()),
            particles: last.map_or(0, |last| last.particles),
            stop: match abc.stop() {
                None => AgnesiRunning,
                Some(Stop::Budget) => AgnesiStopBudget,
                Some(Stop::Tolerance) => AgnesiStopTolerance,
                Some(Stop::Acceptance) => AgnesiStopAcceptance,
                Some(Stop::Stalled) => AgnesiStopStalled,
                Some(Stop::Collapsed) => AgnesiStopCollapsed,
                Some(Stop::Proposals) => AgnesiStopProposals,
            },
            noise_free: abc.is_noise_free(),
            conflict: abc.conflict().is_some(),
        }
    }
}
