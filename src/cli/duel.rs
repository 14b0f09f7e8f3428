//! `gpulife duel`

use anyhow::Result;

use super::world::{UsageError, parse_size};
use crate::duel::{Board, Settings, Strength};
use crate::engine::Options;
use crate::geometry::Size;
use crate::numbers::parse_count;
use crate::ui::Opening;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Edges {
    Dead,
    Wrap,
}

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Play against the computer, instead of another person
    #[arg(long, value_name = "STRENGTH", num_args = 0..=1, default_missing_value = "medium")]
    computer: Option<Strength>,
    /// The board's size; a side is from 4 to 64
    #[arg(long, value_name = "WxH", value_parser = parse_size, default_value = "20")]
    size: Size,
    /// What lies beyond the board
    #[arg(long, default_value = "dead")]
    edges: Edges,
    /// The seed of the starting cells
    #[arg(long, default_value = "1", value_parser = parse_count)]
    seed: u64,
    /// Place your own starting cells
    #[arg(long)]
    place: bool,
    /// Part of a GPU adapter's name, from `gpulife adapters`
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
}

pub(super) fn execute(&Arguments { computer, size, edges, seed, place, ref adapter }: &Arguments) -> Result<()> {
    if ![size.width, size.height].iter().all(|side| Board::SIDES.contains(side)) {
        return Err(UsageError("a board has sides from 4 to 64".into()).into());
    }
    let settings = Settings { size, wraps: edges == Edges::Wrap, seed, players_place_cells: place, computer };
    let options = Options { adapter: adapter.clone(), ..Options::default() };
    crate::ui::open(Opening { options, scene: Box::new(|_| Ok(Default::default())), duel: Some(settings) })
}
