use super::args::*;
pub fn run(_: &WatchArguments, _: &Common, _: &crate::Registry) -> Result<(), crate::pipeline::project::Report> {
    Ok(())
}
