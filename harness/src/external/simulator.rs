//! A program as a simulator for ABC.

use agnesi::abc::Batch;
use anyhow::Result;

use super::{Caller, Program, Request};
use crate::{Heap, driver::Simulate};

/// Enough requests down the pipe at once to hide the cost of waking the program.
const SENT_AHEAD: usize = 128;

/// One worker's simulator.
pub struct Simulator<'a> {
    caller: Caller<'a>,
    summaries: usize,
}

impl<'a> Simulator<'a> {
    /// A simulator whose program replies with this many summaries.
    pub fn new(program: &'a Program, summaries: usize) -> Self {
        Self {
            caller: program.caller(),
            summaries,
        }
    }
}

impl Simulate<Heap, Heap, SENT_AHEAD> for Simulator<'_> {
    /// Sends the whole batch ahead.
    fn try_simulate(&mut self, batch: &mut Batch<Heap, Heap, SENT_AHEAD>) -> Result<()> {
        let requests: Vec<_> = (0..batch.len())
            .map(|lane| {
                let (number, seed) = (batch.number(lane), batch.stream(lane).word());
                Request::new(number, seed, batch.theta(lane))
            })
            .collect();
        let mut replies = vec![0.0; requests.len() * self.summaries];
        self.caller.call(&requests, &mut replies)?;
        for (lane, summaries) in replies.chunks(self.summaries).enumerate() {
            batch.set_summaries(lane, summaries);
        }
        Ok(())
    }
}
