//! Compares an engine with the reference, on the user's own machine.

use std::ops::ControlFlow;

use super::{Edit, EngineError, EngineKind, Options, Runner};
use crate::geometry::{Edges, Rect, Size, Topology};
use crate::pattern::{Density, Soup, World};
use crate::rule::Rule;

/// No multiple of any word, texel or block.
const SIZE: Size = Size::new(467, 13);

/// Enough for whole dispatches of any depth, a remainder, and a second refresh of the GPU's margins.
const GENERATIONS: u64 = 75;

/// What the reference engine makes of a small soup.
pub(crate) struct Check {
    empty: World,
    expected: World,
}

impl Check {
    /// A check under `rule`, on a small grid with the kind of edges that `like` has.
    pub async fn new(rule: Rule, like: Topology) -> Result<Self, EngineError> {
        let topology = match like.edges() {
            _ if like.is_plane() => Ok(like),
            Edges::Dead => Topology::dead_border(SIZE),
            _ => Topology::torus(SIZE),
        };
        let empty = World::default().with_rule(rule).with_topology(topology.unwrap_or_default());
        let expected = outcome(&empty, &Options::default().engine(EngineKind::Reference)).await?.world().await?;
        Ok(Self { empty, expected })
    }

    /// Whether an engine gives the same cells, population and bounds.
    pub async fn passes(&self, options: &Options) -> Result<bool, EngineError> {
        let mut runner = outcome(&self.empty, options).await?;
        Ok(runner.world().await? == self.expected && runner.extent().await? == self.expected.pattern.extent())
    }
}

async fn outcome(empty: &World, options: &Options) -> Result<Runner, EngineError> {
    let mut runner = Runner::new(empty, options).await?;
    runner.apply(&Edit::Soup(Soup::new(Rect::centred(SIZE), Density::HALF, 1))).await?;
    runner.advance(GENERATIONS, &mut |_| ControlFlow::Continue(())).await?;
    Ok(runner)
}
