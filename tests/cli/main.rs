//! The binary, used as its users do: files in, a command line, files and messages out.

mod atlas;
mod bad_input;
mod config;
mod doubt;
mod images;
mod init;
mod manifests;
mod output;
mod pack;
mod project;
mod version;
