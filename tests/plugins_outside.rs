//! The built-in commands compile outside the crate, which proves that they use only its public API.

#[path = "../plugins/mod.rs"]
#[allow(missing_docs, reason = "the module is public here only so that all of it counts as used")]
pub mod plugins;

#[test]
fn the_built_in_commands_need_no_privileges() {
    // Compiling is the test. This shows that what compiled is the registry that users get.
    let names = |registry: aigrette::Registry| registry.names().map(str::to_owned).collect::<Vec<_>>();
    assert_eq!(names(plugins::builtins()), names(aigrette::builtins()));
}
