//! Text files, in a native program.

use std::io::Read;

/// A text file as valid UTF-8. It is read as UTF-8 unless it has the byte-order mark of UTF-16, and bytes that make no
/// sense become U+FFFD.
pub(crate) fn decoded(file: impl Read) -> impl Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .strip_bom(true)
        .build(file)
}
