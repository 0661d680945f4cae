//! For which engine to write GPU textures. A texture for another engine would be upside down or have dark edges, so doubt is an error.

use super::{Catalog, Manifest};
use crate::engines::gpu::GpuEngine;
use crate::{Context, Diagnostic, Result};

impl Catalog {
    /// The engine that loads the assets of this manifest, or of the game. `stated` is the option `gpu-engine`.
    #[doc(hidden)]
    pub fn gpu_engine(
        &self,
        manifest: Option<&Manifest>,
        stated: Option<GpuEngine>,
        cx: &Context,
    ) -> Result<GpuEngine> {
        let engine = manifest.filter(|manifest| manifest.is_pack).map_or_else(|| self.engine(), |pack| pack.engine);
        let known = engine.rules().gpu_engines();
        match stated.filter(|_| !known.is_empty()) {
            None => engine.rules().find_gpu_engine(cx),
            Some(stated) if known.contains(&stated) => Ok(stated),
            Some(stated) => {
                let cause =
                    format!("`gpu-engine` is {}, and the game's engine is {engine}", GpuEngine::choices(&[stated]));
                Err(Diagnostic::error(cause).help(format!("remove it, or choose {}", GpuEngine::choices(known))))
            }
        }
    }
}
