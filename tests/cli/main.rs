//! The binary, used as its users do: files in, a command line, files and messages out.

mod atlas;
mod bad_input;
mod cache;
mod config;
#[cfg(target_os = "linux")]
mod crash;
mod doubt;
mod images;
mod incremental;
mod init;
mod manifests;
mod output;
mod pack;
mod project;
mod scan;
mod serve;
mod version;
#[cfg(unix)]
mod watch;
mod watching;
