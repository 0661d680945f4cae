//! Aigrette's whole command line, with this crate's commands among the built-in ones.

fn main() -> std::process::ExitCode {
    let mut registry = aigrette::builtins();
    my_plugin::register(&mut registry);
    aigrette::run(&registry)
}
