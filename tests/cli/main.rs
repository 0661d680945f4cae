//! The binary, used as its users do: files in, a command line, files and messages out.

mod adopt;
mod as_saved;
mod atlas;
mod bad_input;
mod cache;
mod check;
mod config;
#[cfg(target_os = "linux")]
mod crash;
mod doubt;
mod images;
mod incremental;
mod init;
mod layout;
mod manifests;
mod merging;
mod output;
mod pack;
mod pixels;
mod project;
mod readers;
mod scan;
mod serve;
mod version;
#[cfg(unix)]
mod watch;
mod watching;
