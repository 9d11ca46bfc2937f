//! The checkpoint format: what is written comes back, and nothing else is taken for a state.
#![cfg(feature = "checkpoint")]

use agnesi::checkpoint::{self, Checkpoint, Error, Number, Reader, Restore, Save, Writer};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[derive(Clone, Debug, PartialEq)]
struct Sampler<T> {
    seed: u64,
    steps: u64,
    memory: Vec<T>,
}

impl<T: Number> Save for Sampler<T> {
    fn save(&self, writer: &mut Writer<'_>) -> Result<(), Error> {
        writer.value(&(self.seed, self.steps))?;
        writer.numbers(&self.memory)
    }
}

impl<T: Number> Restore for Sampler<T> {
    fn restore(&mut self, reader: &mut Reader<'_>) -> Result<(), Error> {
        reader.same(&self.seed, "seed")?;
        self.steps = reader.value()?;
        reader.numbers(&mut self.memory)
    }
}

fn example() -> Sampler<f32> {
    Sampler {
        seed: 7,
        steps: 300,
        memory: vec![1.0, -2.0],
    }
}

fn saved(sampler: &impl Save) -> Vec<u8> {
    let mut bytes = Vec::new();
    let sink = |more: &[u8]| {
        bytes.extend_from_slice(more);
        Ok(())
    };
    checkpoint::write(b"id", sampler, sink).unwrap();
    bytes
}

fn restore(bytes: &[u8], mut sampler: impl Restore) -> Result<(), Error> {
    Checkpoint::open(bytes)?.restore(&mut sampler)
}

/// Makes the length and the checksum fit whatever `bytes` hold.
fn sealed(mut bytes: Vec<u8>) -> Vec<u8> {
    let len = bytes.len() as u64 + 4;
    bytes[12..20].copy_from_slice(&len.to_le_bytes());
    let checksum = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(&bytes);
    [bytes, checksum.to_le_bytes().to_vec()].concat()
}

#[test]
fn the_bytes_are_as_documented() {
    let header = b"agnesi\r\n\x01\0\0\0\x28\0\0\0\0\0\0\0";
    let body = b"\x02id\x07\xac\x02\x04\x02\0\0\x80\x3f\0\0\0\xc0";
    let checksum = 0xa50f_cc0a_u32.to_le_bytes(); // From Python's zlib.crc32.
    assert_eq!(saved(&example()), [&header[..], body, &checksum].concat());
    assert_eq!(checkpoint::len(b"id", &example()), Ok(40));
}

#[test]
fn every_cut_and_every_flipped_bit_is_refused() {
    let bytes = saved(&example());
    for len in 0..bytes.len() {
        assert!(
            matches!(Checkpoint::open(&bytes[..len]), Err(Error::CutShort { .. })),
            "{len}"
        );
    }
    for bit in 0..8 * bytes.len() {
        let mut flipped = bytes.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        assert!(Checkpoint::open(&flipped).is_err(), "bit {bit}");
    }
}

#[test]
fn another_set_up_or_version_is_named() {
    let bytes = saved(&example());
    let double = Sampler {
        seed: 7,
        steps: 0,
        memory: vec![0f64; 2],
    };
    assert_eq!(restore(&bytes, double), Err(Error::Different("precision")));
    assert_eq!(
        restore(
            &bytes,
            Sampler {
                seed: 8,
                ..example()
            }
        ),
        Err(Error::Different("seed"))
    );
    let larger = Sampler {
        memory: vec![0.0; 3],
        ..example()
    };
    assert_eq!(restore(&bytes, larger), Err(Error::Different("size")));
    let mut newer = bytes[..bytes.len() - 4].to_vec();
    newer[8] = 2;
    assert_eq!(restore(&sealed(newer), example()), Err(Error::Version(2)));
}

#[test]
fn a_full_destination_is_an_error() {
    for room in 0..40_usize {
        let mut left = room;
        let sink = |bytes: &[u8]| {
            left = left.checked_sub(bytes.len()).ok_or(Error::Unwritable)?;
            Ok(())
        };
        assert_eq!(
            checkpoint::write(b"id", &example(), sink),
            Err(Error::Unwritable)
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn every_bit_comes_back_from_a_page_of_flash(seed: u64, steps: u64, bits: Vec<u64>) {
        let memory = bits.iter().copied().map(f64::from_bits).collect();
        let page = [saved(&Sampler { seed, steps, memory }), vec![0xff; 64]].concat();
        let mut restored = Sampler { seed, steps: 0, memory: vec![0f64; bits.len()] };
        let checkpoint = Checkpoint::open(&page)?;
        checkpoint.restore(&mut restored)?;
        prop_assert_eq!((checkpoint.label(), restored.steps), (&b"id"[..], steps));
        prop_assert_eq!(restored.memory.iter().map(|x| x.to_bits()).collect::<Vec<_>>(), bits);
    }

    #[test]
    fn nonsense_under_a_good_checksum_is_refused(keep in 20..28_usize, nonsense: Vec<u8>) {
        let bytes = sealed([&saved(&example())[..keep], &nonsense].concat());
        prop_assert!(restore(&bytes, example()).is_err());
    }
}
