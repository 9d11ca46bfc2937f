//! The settings of a chain, which are the same in both precisions.

use agnesi::Real;
use agnesi::mcmc::{self, Balance, Method, Settings};
use strum::FromRepr;

use crate::status::*;

/// A method of MCMC.
#[repr(u32)]
#[derive(FromRepr)]
pub enum agnesi_mcmc_method {
    /// The default method, which learns a map from the sphere in warm-up.
    AgnesiMcmcAuto,
    /// Stereographic Multi-Try Metropolis, as published.
    AgnesiMcmcSmtm,
    /// Multi-try Metropolis in flat space.
    AgnesiMcmcMtm,
    /// Random-walk Metropolis.
    AgnesiMcmcRwm,
}

/// The settings of one chain. Zero selects the default of every field but the first.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct agnesi_mcmc_settings {
    /// The number of parameters.
    pub parameters: usize,
    pub seed: u64,
    /// Which chain of that seed this is.
    pub chain: u32,
    /// An agnesi_mcmc_method.
    pub method: u32,
    /// The tries of a local move. By default, 1.
    pub tries: u32,
    /// The rungs of the ladder, for a target with several modes. By default, 1.
    pub temperatures: u32,
    /// Whether to choose among tries by their weight, and not by its square root.
    pub global_balance: bool,
}

impl agnesi_mcmc_settings {
    pub(super) fn checked<T: Real>(&self) -> Outcome<Settings<T>> {
        use agnesi_mcmc_method::*;
        if self.parameters > crate::CAPACITY {
            return Err(AgnesiOverCapacity);
        }
        let method = match agnesi_mcmc_method::from_repr(self.method).ok_or(AgnesiBadArgument)? {
            AgnesiMcmcAuto => Method::Auto,
            AgnesiMcmcSmtm => Method::Smtm,
            AgnesiMcmcMtm => Method::Mtm,
            AgnesiMcmcRwm => Method::Rwm,
        };
        let settings = Settings::new()
            .seed(self.seed)
            .chain(self.chain)
            .method(method)
            .tries(self.tries.max(1))
            .temperatures(self.temperatures.max(1))
            .balance(if self.global_balance {
                Balance::Global
            } else {
                Balance::Local
            });
        settings.check(self.parameters)?;
        Ok(settings)
    }

    pub(super) fn memory_len<T: Real>(&self) -> Outcome<usize> {
        let temperatures = self.checked::<T>()?.temperatures;
        Ok(mcmc::memory_len(self.parameters, temperatures as usize))
    }
}
