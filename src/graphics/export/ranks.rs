//! A picture of a grid that several ranks share.

use super::{Export, ExportError};
use crate::base::CancelToken;
use crate::cells::Picture;
use crate::engines::EngineError;
use crate::evolution::slab::Slab;
use crate::graphics::render::{Canvas, Vector};

impl Slab<'_> {
    /// The bytes of a PNG of the grid, or of the region in `export`, on rank 0. The others get `None`.
    ///
    /// Each rank shrinks its own rows, so the grid can be of any size. The colouring is always plain.
    pub fn picture(&mut self, export: &Export) -> Result<Option<Vec<u8>>, ExportError> {
        let camera = self.network.agree(export.still_camera(&self.world))?;
        let samples = self.gather_samples(camera.viewport(), camera.cell_at(Vector::default()))?;
        let encode = |picture: Picture| {
            // After a signal the picture is the run's result, so nothing cancels it.
            let canvas = Canvas::of_samples(&picture, &export.look(&self.world, camera), &CancelToken::default());
            let mut png = Vec::new();
            canvas.map_err(EngineError::from)?.write_png(&mut png)?;
            Ok(png)
        };
        self.network.agree(samples.map(encode).transpose())
    }
}
