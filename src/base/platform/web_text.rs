//! Text files in a web page, where the browser decodes them. Our own decoder would bring the tables of every East Asian
//! encoding with it, which are over 100 kB of the download.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    type TextDecoder;
    #[wasm_bindgen(constructor)]
    fn new(encoding: &str) -> TextDecoder;
    /// Empty `bytes` end the text.
    #[wasm_bindgen(js_namespace = host, js_name = decodeSome)]
    fn decode_some(decoder: &TextDecoder, bytes: &[u8]) -> String;
}

struct Decoded<R> {
    file: BufReader<R>,
    decoder: Option<TextDecoder>,
    text: Cursor<String>,
}

pub(crate) fn decoded(file: impl Read) -> impl Read {
    Decoded { file: BufReader::with_capacity(1 << 16, file), decoder: None, text: Cursor::default() }
}

impl<R: Read> Read for Decoded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.text.fill_buf()?.is_empty() {
            let bytes = self.file.fill_buf()?;
            let encoding = || encoding_rs::Encoding::for_bom(bytes).map_or("UTF-8", |(encoding, _)| encoding.name());
            let (decoder, length) = (self.decoder.get_or_insert_with(|| TextDecoder::new(encoding())), bytes.len());
            self.text = Cursor::new(decode_some(decoder, bytes));
            self.file.consume(length);
            if length == 0 {
                break;
            }
        }
        self.text.read(buffer)
    }
}
