//! The `aigrette` command.

/// A run with nothing to do is mostly small allocations, and this one takes a good deal less time over them.
#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    aigrette::run(&aigrette::builtins())
}
