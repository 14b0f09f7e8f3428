//! Bringing the ranks' results together: figures, cells, and samples for a picture.

use super::{Slab, SlabError};
use crate::base::block_on;
use crate::cells::{Extent, Pattern, Picture, Point, Raster, Rect, Tally, Viewport, World};
use crate::engines::EngineError;
use crate::evolution::simulation::Statistics;

impl Slab<'_> {
    /// The figures of the whole grid, on every rank.
    pub fn statistics(&mut self) -> Result<Statistics, SlabError> {
        let mut own = self.network.agree(self.interior.statistics().map_err(SlabError::from))?;
        own.bounds = own.bounds.map(|bounds| bounds.translated(0, -self.shift()));
        let sum = |a: Statistics, b: Statistics| Statistics {
            population: a.population + b.population,
            colours: a.colours.zip(b.colours).map(|(a, b)| [a[0] + b[0], a[1] + b[1]]),
            bounds: a.bounds.into_iter().chain(b.bounds).reduce(Rect::union),
            ..a
        };
        Ok(self.network.values_of_all(&own)?.into_iter().reduce(sum).unwrap_or(own))
    }

    /// Fails if the cells that are now in `area` may be too many for [`Slab::gather`].
    pub fn check_room_to_gather(&mut self, area: Rect) -> Result<(), SlabError> {
        let own = self.network.agree(block_on(self.interior.extent()).map_err(SlabError::from))?;
        let bounds = own.bounds.and_then(|bounds| bounds.translated(0, -self.shift()).intersection(area));
        let needed = self.network.values_of_all(&Extent { bounds, ..own }.max_bytes(self.world.rule.bit_planes()))?;
        let (needed, limit) = (needed.iter().sum(), self.given.memory_limit().into());
        let fits = needed <= limit || self.network.rank() > 0;
        self.network.agree(if fits { Ok(()) } else { Err(SlabError::TooLargeToGather { needed, limit }) })
    }

    /// The world with only its cells in `area`, on rank 0. The others get `None`.
    pub fn gather(&mut self, area: Rect) -> Result<Option<World>, SlabError> {
        self.check_room_to_gather(area)?;
        let (network, mut cells) = (self.network, Pattern::default());
        let packed = self.pieces(area).map(|piece| Ok(piece?.packed()));
        send_to_first_rank(network, packed, |_, bytes| {
            cells = cells.with(&Pattern::unpacked(bytes).ok_or(SlabError::Garbled)?);
            Ok(())
        })?;
        Ok((network.rank() == 0).then(|| self.world.with_pattern(cells)))
    }

    /// The samples of `viewport`, on a lattice that has a corner at `lattice`, on rank 0. The others get `None`.
    pub(crate) fn gather_samples(&mut self, viewport: Viewport, lattice: Point) -> Result<Option<Picture>, SlabError> {
        let (network, division) = (self.network, self.division);
        let raster_of = |rank: usize| {
            let area = viewport.area.intersection(division.band(rank))?;
            Some(Viewport { area, ..viewport }.raster(lattice.into()))
        };
        let own = raster_of(network.rank()).map(|raster| self.samples(raster, lattice));

        let raster = viewport.raster(lattice.into());
        let mut whole = (network.rank() == 0).then(|| Tally::new(raster).finish());
        send_to_first_rank(network, own.into_iter(), |rank, bytes| {
            let (part, whole) = raster_of(rank).zip(whole.as_mut()).ok_or(SlabError::Garbled)?;
            whole.add(&Picture { raster: part, samples: bytemuck::pod_collect_to_vec(bytes) });
            Ok(())
        })?;
        Ok(whole)
    }

    /// This rank's share of each sample in `raster`, which lies on the lattice that has a corner at `lattice`.
    fn samples(&mut self, raster: Raster, lattice: Point) -> Result<Vec<u8>, EngineError> {
        let mut tally = Tally::new(raster);
        for piece in self.pieces(raster.area()) {
            piece?.aligned_to(lattice).for_each_tile(raster.area(), |corner, tile| tally.add_tile(corner, tile));
        }
        Ok(bytemuck::cast_slice(&tally.finish().samples).to_vec())
    }
}

/// Rank 0 is shown the messages of every rank in turn, its own too. None is empty, since an empty one ends a turn.
fn send_to_first_rank(
    network: &dyn super::Network,
    mut messages: impl Iterator<Item = Result<Vec<u8>, EngineError>>,
    mut take: impl FnMut(usize, &[u8]) -> Result<(), SlabError>,
) -> Result<(), SlabError> {
    let send = |bytes: &[u8]| _ = network.send_and_receive(Some(0), bytes, None);
    if network.rank() > 0 {
        let outcome = messages.try_for_each(|message| message.map(|bytes| send(&bytes)));
        send(&[]);
        return network.agree(outcome.map_err(SlabError::from));
    }
    let mut outcome = messages.try_for_each(|message| take(0, &message?));
    for rank in 1..network.ranks() {
        // After a failure the rest are still received, so that their senders do not wait for ever.
        let received = std::iter::repeat_with(|| network.send_and_receive(None, &[], Some(rank)));
        for bytes in received.take_while(|bytes| !bytes.is_empty()) {
            outcome = outcome.and_then(|()| take(rank, &bytes));
        }
    }
    network.agree(outcome)
}
