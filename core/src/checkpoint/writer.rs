//! Writing a checkpoint as a stream of bytes.

use postcard::ser_flavors::Flavor;
use serde::Serialize;

use super::{CHECKSUM_LEN, CRC, Error, HEADER_LEN, MAGIC, Number, Save, VERSION};

/// Streams a checkpoint of `sampler` to `sink`, a few bytes at a time and [`len`] in all.
///
/// `label` is the caller's own. It should identify the model and the data, which a sampler cannot.
pub fn write(
    label: &[u8],
    sampler: &impl Save,
    mut sink: impl FnMut(&[u8]) -> Result<(), Error>,
) -> Result<(), Error> {
    let len = len(label, sampler)?;
    let mut checksum = CRC.digest();
    let mut summed = |bytes: &[u8]| {
        checksum.update(bytes);
        sink(bytes)
    };
    summed(&MAGIC)?;
    summed(&VERSION.to_le_bytes())?;
    summed(&len.to_le_bytes())?;
    write_body(label, sampler, &mut summed)?;
    sink(&checksum.finalize().to_le_bytes())
}

/// The number of bytes that [`write()`] would produce now.
pub fn len(label: &[u8], sampler: &impl Save) -> Result<u64, Error> {
    let mut len = (HEADER_LEN + CHECKSUM_LEN) as u64;
    write_body(label, sampler, &mut |bytes| {
        len = len.saturating_add(bytes.len() as u64);
        Ok(())
    })?;
    Ok(len)
}

type Sink<'a> = &'a mut dyn FnMut(&[u8]) -> Result<(), Error>;

fn write_body(label: &[u8], sampler: &impl Save, sink: Sink<'_>) -> Result<(), Error> {
    let mut writer = Writer { sink };
    writer.bytes(label)?;
    sampler.save(&mut writer)
}

/// What a sampler writes its state to.
pub struct Writer<'a> {
    sink: Sink<'a>,
}

impl Writer<'_> {
    /// Writes a small value, such as a struct of counters.
    pub fn value(&mut self, value: &(impl Serialize + ?Sized)) -> Result<(), Error> {
        postcard::serialize_with_flavor(value, Stream(self.sink)).map_err(|_| Error::Unwritable)
    }

    /// Writes a slice of lent memory, after its precision and its length.
    pub fn numbers<T: Number>(&mut self, numbers: &[T]) -> Result<(), Error> {
        self.value(&(size_of::<T>() as u8, numbers))
    }

    /// Writes a run of bytes, after its length.
    pub fn bytes(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.value(&(bytes.len() as u64))?;
        (self.sink)(bytes)
    }
}

struct Stream<'a>(Sink<'a>);

impl Flavor for Stream<'_> {
    type Output = ();

    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        (self.0)(bytes).map_err(|_| postcard::Error::SerializeBufferFull)
    }

    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}
