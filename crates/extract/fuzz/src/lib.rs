//! What the fuzz targets share.

use std::io::{Cursor, Read, Write};

use zip::{CompressionMethod, ZipArchive, ZipWriter, result::ZipResult, write::SimpleFileOptions};

/// How much a part may grow in one step.
const GROWTH: usize = 256;

pub fn read(name: &str, bytes: &[u8]) {
    let extraction = citewell_extract::extract(name, bytes);
    assert!(
        extraction.hold.is_none() || extraction.sections.is_empty(),
        "a held file gives no text"
    );
}

/// A change to a zip's own bytes only fails its checksum, so this changes one of the XML files inside.
pub fn mutate_one_part(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    match with_one_part_changed(&data[..size], seed as usize) {
        Ok(zip) if zip.len() <= max_size => {
            data[..zip.len()].copy_from_slice(&zip);
            zip.len()
        }
        _ => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}

fn with_one_part_changed(zip: &[u8], seed: usize) -> ZipResult<Vec<u8>> {
    let mut archive = ZipArchive::new(Cursor::new(zip))?;
    let chosen = seed % archive.len().max(1);
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for place in 0..archive.len() {
        let mut part = archive.by_index(place)?;
        let name = String::from_utf8_lossy(part.name_raw()).into_owned();
        let mut bytes = Vec::new();
        part.read_to_end(&mut bytes)?;
        if place == chosen {
            let size = bytes.len();
            bytes.resize(size + GROWTH, 0);
            let size = libfuzzer_sys::fuzzer_mutate(&mut bytes, size, size + GROWTH);
            bytes.truncate(size);
        }
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        writer.start_file(name, stored)?;
        writer.write_all(&bytes)?;
    }
    Ok(writer.finish()?.into_inner())
}
