//! Several processes that share one run. Rank 0 keeps the desk, and the others come to it.
//!
//! Every other rank only ever waits for rank 0, which can answer any wait by dismissing it, and
//! every rank says goodbye with its error. So a failure anywhere ends them all, with one message.

use std::fmt::Debug;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use anyhow::{Context, Error, Result, anyhow};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::team::{Counter, Desk, employ};
use crate::driver::{Dismissed, Interrupted};

/// Carries messages between ranks, in order for each pair. One thread at a time calls it.
pub trait Network: Debug + Send + Sync {
    /// This process's number, from 0.
    fn rank(&self) -> usize;
    /// The number of processes.
    fn size(&self) -> usize;
    /// Sends a message to each of `ranks`.
    fn send(&self, ranks: Range<usize>, message: &[u8]);
    /// Waits for a message from any rank, and returns the sender with it.
    fn receive(&self) -> (usize, Vec<u8>);
}

/// The processes that share a run. The default is this process alone.
#[derive(Clone, Debug, Default)]
pub struct Cluster(Option<Arc<Link>>);

#[derive(Debug)]
struct Link {
    network: Box<dyn Network>,
    /// On rank 0, the ranks that have yet to say goodbye. Elsewhere, 1 until it is dismissed.
    present: AtomicUsize,
}

/// What the other ranks say to rank 0. It answers with `Some` value, or dismisses them with `None`.
#[derive(Serialize, Deserialize)]
enum Request<Done> {
    Goodbye(Option<Failure>),
    /// All workers of the rank have been told that there are no more jobs.
    Idle,
    Exchange(Option<Result<Done, Failure>>),
}

/// An error on its way to rank 0.
#[derive(Serialize, Deserialize)]
enum Failure {
    Interrupted,
    Other(String),
}

impl Failure {
    fn of(error: &Error) -> Self {
        if error.is::<Interrupted>() {
            Self::Interrupted
        } else {
            Self::Other(format!("{error:#}"))
        }
    }

    fn on(self, rank: usize) -> Error {
        match self {
            Self::Interrupted => Interrupted.into(),
            Self::Other(message) => anyhow!("on rank {rank}: {message}"),
        }
    }
}

impl Cluster {
    /// Runs `body` as one of the processes that `mpiexec` started; see [`Cluster::over`].
    ///
    /// Without the `mpi` feature, the cluster is this process alone.
    pub fn launch<R>(body: impl FnOnce(&Self) -> Result<R>) -> Result<Option<R>> {
        #[cfg(feature = "mpi")]
        return super::mpi::with_network(|network| Self::over(network, body));
        #[cfg(not(feature = "mpi"))]
        body(&Self::default()).map(Some)
    }

    /// Runs `body` as one rank of `network`. All ranks must make the same runs in the same order.
    ///
    /// Rank 0 returns the result, or the error of whichever rank failed. The others return `None`.
    pub fn over<R>(
        network: impl Network + 'static,
        body: impl FnOnce(&Self) -> Result<R>,
    ) -> Result<Option<R>> {
        if network.size() == 1 {
            return body(&Self::default()).map(Some);
        }
        let present = AtomicUsize::new(if network.rank() == 0 {
            network.size() - 1
        } else {
            1
        });
        let link = Arc::new(Link {
            network: Box::new(network),
            present,
        });
        let result = body(&Self(Some(link.clone())));
        if link.network.rank() == 0 {
            link.dismiss_all();
            result.map(Some)
        } else {
            link.say_goodbye(result.err().filter(|error| !error.is::<Dismissed>()));
            Ok(None)
        }
    }

    /// This process's number, from 0.
    pub fn rank(&self) -> usize {
        self.0.as_ref().map_or(0, |link| link.network.rank())
    }

    /// The number of processes.
    pub fn size(&self) -> usize {
        self.0.as_ref().map_or(1, |link| link.network.size())
    }

    /// Gives every rank the `value` of rank 0.
    pub(in crate::driver) fn share<T: Serialize + DeserializeOwned>(
        &self,
        value: &mut T,
    ) -> Result<()> {
        match &self.0 {
            Some(link) if self.rank() == 0 => link.tell_all(Some(&*value)),
            Some(link) => *value = link.listen()?,
            None => {}
        }
        Ok(())
    }

    /// Has the `workers` of all ranks do the jobs that the `clerk` of rank 0 hands out.
    pub(in crate::driver) fn work<Worker, Job, Done>(
        &self,
        workers: &mut [Worker],
        clerk: impl FnMut(Option<Done>) -> Result<Option<Job>> + Send,
        work: impl Fn(&mut Worker, Job) -> Result<Done> + Sync,
    ) -> Result<()>
    where
        Worker: Send,
        Job: Serialize + DeserializeOwned,
        Done: Serialize + DeserializeOwned,
    {
        let desk = Desk::new(clerk);
        match &self.0 {
            None => employ(workers, &desk, &work),
            Some(link) if self.rank() == 0 => thread::scope(|scope| {
                scope.spawn(|| link.serve(&desk));
                employ(workers, &desk, &work);
            }),
            Some(link) => {
                employ(workers, &FarDesk(Mutex::new(link)), &work);
                link.request(&Request::<()>::Idle);
                // Asking for the next jobs must wait until every rank is done with these.
                return link.listen();
            }
        }
        desk.close()?;
        self.share(&mut ())
    }
}

impl Link {
    fn tell_all(&self, message: Option<&impl Serialize>) {
        self.network.send(1..self.network.size(), &encode(&message));
    }

    /// Takes the requests of the other ranks to `desk`, until all of them are idle or gone.
    fn serve<Job: Serialize, Done: DeserializeOwned>(&self, desk: &impl Counter<Job, Done>) {
        let mut busy = self.present.load(Ordering::Relaxed);
        while busy > 0 {
            let (rank, message) = self.network.receive();
            let error = match decode(&message) {
                Ok(Request::Exchange(done)) => {
                    let job = desk.exchange(done.map(|done| done.map_err(|it| it.on(rank))));
                    self.network.send(rank..rank + 1, &encode(&Some(job)));
                    continue;
                }
                Ok(Request::Idle) => None,
                Ok(Request::Goodbye(failure)) => {
                    self.present.fetch_sub(1, Ordering::Relaxed);
                    Some(
                        failure
                            .unwrap_or(Failure::Other("it left the run".into()))
                            .on(rank),
                    )
                }
                Err(error) => Some(error),
            };
            if let Some(error) = error {
                desk.exchange(Some(Err(error)));
            }
            busy -= 1;
        }
    }

    fn dismiss_all(&self) {
        self.tell_all(None::<&()>);
        while self.present.load(Ordering::Relaxed) > 0 {
            if let Ok(Request::<()>::Goodbye(_)) = decode(&self.network.receive().1) {
                self.present.fetch_sub(1, Ordering::Relaxed);
            }
        }
    }

    fn is_dismissed(&self) -> bool {
        self.present.load(Ordering::Relaxed) == 0
    }

    fn request(&self, request: &Request<impl Serialize>) {
        self.network.send(0..1, &encode(request));
    }

    /// The next value from rank 0.
    fn listen<T: DeserializeOwned>(&self) -> Result<T> {
        if !self.is_dismissed() {
            match decode(&self.network.receive().1)? {
                Some(value) => return Ok(value),
                None => self.present.store(0, Ordering::Relaxed),
            }
        }
        Err(Dismissed.into())
    }

    fn say_goodbye(&self, error: Option<Error>) {
        self.request(&Request::<()>::Goodbye(error.as_ref().map(Failure::of)));
        while self.listen::<()>().is_ok() {}
    }
}

/// The desk of rank 0, as the workers of another rank see it.
struct FarDesk<'a>(Mutex<&'a Link>);

impl<Job: DeserializeOwned, Done: Serialize> Counter<Job, Done> for FarDesk<'_> {
    fn exchange(&self, done: Option<Result<Done>>) -> Option<Job> {
        let link = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        link.request(&Request::Exchange(
            done.map(|done| done.map_err(|it| Failure::of(&it))),
        ));
        link.listen::<Option<Job>>().ok()?
    }
}

fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(message).expect("every message has a known length")
}

fn decode<T: DeserializeOwned>(message: &[u8]) -> Result<T> {
    postcard::from_bytes(message).context("the ranks do not run the same build of agnesi")
}
