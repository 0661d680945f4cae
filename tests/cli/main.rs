//! The binary, used as its users do: files in, a command line, files and messages out.

mod adopt;
mod adopt_web;
mod ambiguous;
mod art;
mod as_saved;
mod atlas;
mod bad_input;
mod budget;
mod cache;
mod check;
mod computed;
mod config;
#[cfg(target_os = "linux")]
mod crash;
mod custom;
mod deploy;
mod derived;
mod docs;
mod engines;
#[cfg(unix)]
mod exec;
mod foreign;
mod images;
mod incremental;
mod init;
mod layout;
mod limits;
mod localize;
mod manifests;
mod merging;
mod meshes;
mod messages;
mod output;
mod pack;
mod packs;
mod pixels;
mod private;
mod project;
mod readers;
mod report;
mod round_trip;
mod same_picture;
mod scan;
mod scanned;
mod scripts;
mod serve;
mod split;
mod sprites;
mod targets;
mod toolbox;
mod unpack;
mod version;
#[cfg(unix)]
mod watch;
mod watching;
