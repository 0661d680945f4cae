//! Aigrette's whole command line, with this crate's commands among the built-in ones.

fn main() -> std::process::ExitCode {
    let mut registry = aigrette::builtins();
    registry.set_program(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"));
    my_plugin::register(&mut registry);
    aigrette::run(&registry)
}
