//! Saving a sampler and going on from where it was, without a heap.
//!
//! [`write()`] streams a checkpoint to a file or to flash. [`Checkpoint::open`] checks one and
//! [`Checkpoint::restore`] loads it into a sampler that was set up as the saved one was.
//!
//! | Bytes | Holds (integers are little-endian) |
//! |---|---|
//! | 8 | `agnesi\r\n` |
//! | 4 | the format's [`VERSION`] |
//! | 8 | the length of the whole checkpoint |
//! | any | the caller's label, then the sampler's state, in [postcard](https://postcard.jamesmunns.com) |
//! | 4 | the CRC-32 (as in zlib) of everything before it |

mod error;
mod reader;
mod writer;

pub use error::Error;
pub use reader::{Checkpoint, Reader};
pub use writer::{Writer, len, write};

use crc::{CRC_32_ISO_HDLC, Crc};
use serde::{Serialize, de::DeserializeOwned};

/// The version of the format that this release writes and reads.
pub const VERSION: u32 = 1;

/// The line ending shows up a transfer in text mode.
const MAGIC: [u8; 8] = *b"agnesi\r\n";
const HEADER_LEN: usize = 20;
const CHECKSUM_LEN: usize = 4;
static CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);

/// Something whose state can go into a checkpoint.
pub trait Save {
    /// Writes the state. It must write the same bytes each time that it is called.
    fn save(&self, writer: &mut Writer<'_>) -> Result<(), Error>;
}

/// Something that can take over the state in a checkpoint.
pub trait Restore {
    /// Reads back what [`Save::save`] wrote, in the same order.
    ///
    /// After an error the state is meaningless, and the sampler must be set up again.
    fn restore(&mut self, reader: &mut Reader<'_>) -> Result<(), Error>;
}

/// An element of lent memory, such as `f32` or `f64`.
pub trait Number: Copy + Serialize + DeserializeOwned {}

impl<T: Copy + Serialize + DeserializeOwned> Number for T {}

impl<S: Save + ?Sized> Save for &S {
    fn save(&self, writer: &mut Writer<'_>) -> Result<(), Error> {
        (**self).save(writer)
    }
}
