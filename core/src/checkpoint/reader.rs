//! Checking a checkpoint and reading it back.

use serde::Deserialize;

use super::{CHECKSUM_LEN, CRC, Error, HEADER_LEN, MAGIC, Number, Restore, VERSION};

/// A checkpoint that is known to be whole and of this version.
#[derive(Clone, Copy, Debug)]
pub struct Checkpoint<'a> {
    label: &'a [u8],
    state: &'a [u8],
}

impl<'a> Checkpoint<'a> {
    /// Checks the checkpoint that `bytes` begin with. The rest, such as erased flash, is ignored.
    pub fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        if bytes.iter().zip(&MAGIC).any(|(byte, magic)| byte != magic) {
            return Err(Error::NotACheckpoint);
        }
        let cut_short = |expected| Error::CutShort {
            len: bytes.len() as u64,
            expected,
        };
        let (version, len) = header(bytes).ok_or(cut_short((HEADER_LEN + CHECKSUM_LEN) as u64))?;
        let whole = usize::try_from(len).ok().and_then(|len| bytes.get(..len));
        let (summed, checksum) = whole
            .ok_or(cut_short(len))?
            .split_last_chunk()
            .ok_or(Error::Damaged)?;
        if CRC.checksum(summed) != u32::from_le_bytes(*checksum) {
            return Err(Error::Damaged);
        }
        if version != VERSION {
            return Err(Error::Version(version));
        }
        let mut reader = Reader {
            rest: summed.get(HEADER_LEN..).ok_or(Error::Damaged)?,
        };
        let label = reader.bytes()?;
        Ok(Self {
            label,
            state: reader.rest,
        })
    }

    /// The label that the checkpoint was written with.
    pub fn label(&self) -> &'a [u8] {
        self.label
    }

    /// Loads the saved state into `sampler`.
    pub fn restore(&self, sampler: &mut impl Restore) -> Result<(), Error> {
        let mut reader = self.reader();
        sampler.restore(&mut reader)?;
        if reader.rest.is_empty() {
            Ok(())
        } else {
            Err(Error::Malformed)
        }
    }

    /// Reads the saved state piece by piece.
    pub fn reader(&self) -> Reader<'a> {
        Reader { rest: self.state }
    }
}

/// The version and the length.
fn header(bytes: &[u8]) -> Option<(u32, u64)> {
    let (version, rest) = bytes.get(MAGIC.len()..)?.split_first_chunk()?;
    Some((
        u32::from_le_bytes(*version),
        u64::from_le_bytes(*rest.first_chunk()?),
    ))
}

/// What a sampler reads its state from.
#[derive(Debug)]
pub struct Reader<'a> {
    rest: &'a [u8],
}

impl<'a> Reader<'a> {
    /// Reads what [`Writer::value`](super::Writer::value) wrote.
    pub fn value<V: Deserialize<'a>>(&mut self) -> Result<V, Error> {
        let (value, rest) = postcard::take_from_bytes(self.rest).map_err(|_| Error::Malformed)?;
        self.rest = rest;
        Ok(value)
    }

    /// Reads a value that must equal `ours`, such as the seed. The error names `what`.
    pub fn same<V>(&mut self, ours: &V, what: &'static str) -> Result<(), Error>
    where
        V: Deserialize<'a> + PartialEq,
    {
        if self.value::<V>()? == *ours {
            Ok(())
        } else {
            Err(Error::Different(what))
        }
    }

    /// Fills `memory` with what [`Writer::numbers`](super::Writer::numbers) wrote.
    pub fn numbers<T: Number>(&mut self, memory: &mut [T]) -> Result<(), Error> {
        self.same(&(size_of::<T>() as u8), "precision")?;
        self.same(&(memory.len() as u64), "size")?;
        memory
            .iter_mut()
            .try_for_each(|number| self.value().map(|saved| *number = saved))
    }

    /// Reads what [`Writer::bytes`](super::Writer::bytes) wrote.
    pub fn bytes(&mut self) -> Result<&'a [u8], Error> {
        self.value()
    }
}
