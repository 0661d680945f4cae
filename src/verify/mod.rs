//! `aigrette verify`: reading code can only guess at what a game loads, so this plays the source and the release in a browser.

#[cfg(feature = "verify")]
mod browser;
#[cfg(feature = "verify")]
mod compare;
mod options;
#[cfg(feature = "verify")]
mod pictures;
#[cfg(feature = "verify")]
mod remedies;
#[cfg(feature = "verify")]
mod server;
mod steps;
#[cfg(feature = "verify")]
mod visit;

#[cfg(feature = "verify")]
pub use compare::run;
pub use options::VerifyOptions;

/// A program that was built without the feature can only say so.
#[cfg(not(feature = "verify"))]
pub fn run(
    _: &crate::pipeline::Request,
    _: &crate::pipeline::config::Config,
    _: &VerifyOptions,
    _: &mut Vec<crate::Diagnostic>,
) -> crate::Result<serde_json::Value> {
    Err(crate::Diagnostic::missing_feature("`verify`", "verify"))
}
