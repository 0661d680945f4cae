//! What every action of the command line gets.

use std::time::Instant;

use super::args::{CommonFlags, ProjectArguments};
use super::print;
use crate::Profile;
use crate::pipeline::progress::Progress;
use crate::pipeline::{Request, Setup};

pub(super) struct Invocation<'a> {
    pub setup: Setup<'a>,
    pub common: &'a CommonFlags,
    pub progress: Progress,
    pub start: Instant,
}

impl Invocation<'_> {
    pub fn request<'a>(&'a self, arguments: &'a ProjectArguments, profile: Profile) -> Request<'a> {
        let ProjectArguments { places, values, root_url } = arguments;
        Request {
            out: places.out.as_deref(),
            root_url: root_url.as_deref(),
            values: self.setup.values.clone().into_iter().chain(values.iter().cloned()).collect(),
            cache: places.cache(),
            strict: self.common.strict,
            explain: self.common.verbose,
            progress: self.progress.clone(),
            on_wait: print::waiting,
            ..Request::new(self.setup, &places.project, profile)
        }
    }
}
