mod census;
mod codes;
mod fates;

use crate::format::Document;
use crate::library::LibraryPattern;
use crate::pattern::World;

fn world(name_or_rle: &str) -> World {
    LibraryPattern::find(name_or_rle)
        .map_or_else(|| name_or_rle.parse::<Document>().unwrap(), LibraryPattern::document)
        .world
}
