//! Workers that take jobs from one desk until it has no more.

use std::num::NonZero;
use std::sync::Mutex;
use std::thread;

use anyhow::{Context, Error, Result};

/// The number of threads that this process may run at once.
pub fn available_threads() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

/// Computes `task(0)` to `task(count - 1)` on up to `threads` threads, and returns them in order.
///
/// Each thread takes the next index when it is free. After an error no more are begun.
pub fn parallel_map<R: Send>(
    count: usize,
    threads: usize,
    task: impl Fn(usize) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let mut results: Vec<Option<R>> = (0..count).map(|_| None).collect();
    let mut indices = 0..count;
    let desk = Desk::new(|done| {
        if let Some((index, result)) = done {
            results[index] = Some(result);
        }
        Ok(indices.next())
    });
    let work = |_: &mut (), index: usize| Ok((index, task(index)?));
    employ(&mut vec![(); threads.max(1)], &desk, &work);
    desk.close()?;
    Ok(results.into_iter().flatten().collect())
}

/// Where a worker hands in its last job and gets the next.
pub(in crate::driver) trait Counter<Job, Done>: Sync {
    /// A worker that gets no job must not ask again.
    fn exchange(&self, done: Option<Result<Done>>) -> Option<Job>;
}

/// Lets one worker at a time talk to a clerk, and ends the work at the first error.
///
/// There is no managing thread: whichever worker comes to the desk also takes in the results, shows
/// progress and saves the checkpoint.
pub(in crate::driver) struct Desk<Clerk>(Mutex<(Clerk, Option<Error>)>);

impl<Clerk> Desk<Clerk> {
    pub fn new<Job, Done>(clerk: Clerk) -> Self
    where
        Clerk: FnMut(Option<Done>) -> Result<Option<Job>>,
    {
        Self(Mutex::new((clerk, None)))
    }

    /// The first error of a worker or of the clerk.
    pub fn close(self) -> Result<()> {
        let (_, error) = self
            .0
            .into_inner()
            .expect("a worker's panic has been passed on");
        error.map_or(Ok(()), Err)
    }
}

impl<Clerk, Job, Done> Counter<Job, Done> for Desk<Clerk>
where
    Clerk: FnMut(Option<Done>) -> Result<Option<Job>> + Send,
{
    fn exchange(&self, done: Option<Result<Done>>) -> Option<Job> {
        let (clerk, first_error) = &mut *self.0.lock().ok()?;
        // Work that was under way when another worker failed is still taken in.
        match done.transpose().and_then(clerk) {
            Ok(job) => job.filter(|_| first_error.is_none()),
            Err(error) => {
                first_error.get_or_insert(error);
                None
            }
        }
    }
}

/// Has `workers` do jobs from `counter` until there are none: the first on this thread, and each
/// other on a thread of its own.
///
/// A worker starts its helpers only once it has a job itself, and they start theirs, so a little
/// work starts few threads and much work starts them all in logarithmic time.
pub(in crate::driver) fn employ<Worker: Send, Job, Done>(
    workers: &mut [Worker],
    counter: &impl Counter<Job, Done>,
    work: &(impl Fn(&mut Worker, Job) -> Result<Done> + Sync),
) {
    let Some((worker, helpers)) = workers.split_first_mut() else {
        return;
    };
    let Some(mut job) = counter.exchange(None) else {
        return;
    };
    thread::scope(|scope| {
        let (left, right) = helpers.split_at_mut(helpers.len() / 2);
        for helpers in [left, right]
            .into_iter()
            .filter(|helpers| !helpers.is_empty())
        {
            let helping = || employ(helpers, counter, work);
            let started = thread::Builder::new().spawn_scoped(scope, helping);
            if let Err(error) = started.context("cannot start a thread") {
                counter.exchange(Some(Err(error)));
            }
        }
        while let Some(next) = counter.exchange(Some(work(worker, job))) {
            job = next;
        }
    });
}
