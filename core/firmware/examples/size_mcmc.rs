//! The size of the default MCMC with 10 parameters, warm-up included.
#![no_std]
#![no_main]

use core::hint::black_box;

use agnesi::Error;
use agnesi::mcmc::{self, Chain, Settings, Target, Task};
use agnesi_firmware::{entry, meter, models};
use static_cell::{ConstStaticCell, StaticCell};

type Sampler = Chain<'static, [f32; 10]>;

const LEN: usize = mcmc::memory_len(10, 1);
static MEMORY: ConstStaticCell<[f32; LEN]> = ConstStaticCell::new([0.0; LEN]);
static CHAIN: StaticCell<Sampler> = StaticCell::new();

entry!(main_loop);

fn main_loop() -> Result<(), Error> {
    meter::report(|| run(set_up()?))
}

// These two are kept out of line, so that their frames are not on the stack together.
#[inline(never)]
fn set_up() -> Result<&'static mut Sampler, Error> {
    Ok(CHAIN.init(Chain::new([0.0; 10], Settings::new(), MEMORY.take())?))
}

/// Takes 1000 draws, and returns the instructions of the longest ask, evaluation and tell.
#[inline(never)]
fn run(chain: &mut Sampler) -> Result<u32, Error> {
    let (mut draws, mut longest) = (0, 0);
    while draws < 1000 {
        let (told, cost) = meter::instructions(|| match chain.ask() {
            Task::Evaluate(mut batch) => {
                models::correlated_t::<f32, 10>.evaluate(&mut batch);
                chain.tell()
            }
            Task::Draw(draw) => {
                black_box(draw.point);
                draws += 1;
                Ok(())
            }
        });
        told?;
        longest = longest.max(cost);
    }
    Ok(longest)
}
