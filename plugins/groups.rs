//! `groups`: a key that names a frame comes to name the resource that holds it, once, in the same position.
//! Egret frees a sheet only through a group that names the sheet itself.

use aigrette::catalog::Catalog;
use aigrette::{Command, Context, Result};
use schemars::JsonSchema;
use serde::Deserialize;

/// In each group, replaces the keys of frames by the key of their atlas.
#[derive(Deserialize, JsonSchema)]
pub struct Groups {}

impl Command for Groups {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        Catalog::name_atlases_in_groups(&*cx.references()?, cx)
    }
}
