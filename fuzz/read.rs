//! Whatever the bytes, a reader answers without a panic, and what it reads comes back from a file unchanged.
//! `READER` picks the one to aim at; see `scripts/fuzz`.

#![no_main]

mod checkpoint;

use std::io::{Cursor, Read, Write};
use std::sync::LazyLock;

use gpulife::{Document, Format, ReadOptions, Rule, Topology};

static READER: LazyLock<String> = LazyLock::new(|| std::env::var("READER").unwrap_or_default());

fn survives_printing<T: std::str::FromStr + ToString + PartialEq + std::fmt::Debug>(text: &str) {
    if let Ok(parsed) = text.parse::<T>() {
        assert_eq!(parsed.to_string().parse().ok(), Some(parsed));
    }
}

/// An archive with right checksums, of the names and the texts that zeros keep apart.
fn zipped(bytes: &[u8]) -> Option<Vec<u8>> {
    let (mut zip, mut parts) = (zip::ZipWriter::new(Cursor::new(Vec::new())), bytes.split(|&byte| byte == 0));
    while let Some((name, text)) = parts.next().zip(parts.next()) {
        zip.start_file(String::from_utf8_lossy(name), zip::write::SimpleFileOptions::default()).ok()?;
        zip.write_all(text).ok()?;
    }
    Some(zip.finish().ok()?.into_inner())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let archive = (*READER == "zip" && !bytes.starts_with(b"PK")).then(|| zipped(bytes)).flatten();
    let start = match READER.as_str() {
        "checkpoint" => return checkpoint::read(bytes),
        "rule" => {
            survives_printing::<Rule>(&String::from_utf8_lossy(bytes));
            return survives_printing::<Topology>(&String::from_utf8_lossy(bytes));
        }
        "larger" => return survives_printing::<Rule>(&format!("R{}", String::from_utf8_lossy(bytes))),
        "table" | "tree" => "x = 1, y = 1, rule = A\no!\n@RULE A\n",
        "macrocell" => "[M2]",
        "mcell" => "#MCell",
        "life" => "#Life 1.0",
        "plaintext" => "!",
        "apgcode" => "x",
        _ => "",
    };
    let source = start.as_bytes().chain(archive.as_deref().unwrap_or(bytes));
    let Ok(document) = Document::read_with(source, &ReadOptions::default().memory(1 << 28)) else { return };
    document.world.validate().unwrap();
    for format in [Format::Macrocell, Format::Rle].into_iter().filter(|_| document.world.pattern.population() < 2000) {
        let mut text = Vec::new();
        document.write(format, &mut text).unwrap();
        assert_eq!(Document::read_with(&text[..], &ReadOptions::default()).unwrap().world, document.world);
    }
});
