//! The `aigrette` command.

fn main() -> std::process::ExitCode {
    aigrette::run(&aigrette::builtins())
}
