//! Serves one folder on loopback, and notes what the browser asks for. It is also the browser's proxy, and as that it refuses
//! every request, so that a game reaches no other host.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hyper::StatusCode;

use super::visit::Traffic;
use crate::http::{self, HttpRequest, Response, text};
use crate::store::real_path;
use crate::{Diagnostic, ProjectPath, Result};

#[derive(Default)]
struct ServedFolder {
    folder: PathBuf,
    traffic: Traffic,
}

pub struct FolderServer {
    pub address: SocketAddr,
    served: Arc<Mutex<ServedFolder>>,
}

fn lock(served: &Mutex<ServedFolder>) -> MutexGuard<'_, ServedFolder> {
    served.lock().unwrap_or_else(PoisonError::into_inner)
}

impl FolderServer {
    pub fn start() -> Result<Self> {
        let start = || {
            let (listener, served) = (TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?, Arc::default());
            let server = Self { address: listener.local_addr()?, served: Arc::clone(&served) };
            http::spawn(listener, move |request| answer(request, Arc::clone(&served))).map(|()| server)
        };
        start().map_err(|error| Diagnostic::error(format!("cannot start the server: {error}")).help("run again"))
    }

    /// Serves this folder from now on, and forgets earlier requests.
    pub fn serve(&self, folder: &Path) {
        *lock(&self.served) = ServedFolder { folder: real_path(folder), traffic: Traffic::default() };
    }

    pub fn traffic(&self) -> Traffic {
        lock(&self.served).traffic.clone()
    }
}

async fn answer(request: HttpRequest, served: Arc<Mutex<ServedFolder>>) -> Response {
    if request.uri().authority().is_some() || !http::names_this_machine(&request) {
        lock(&served)
            .traffic
            .blocked
            .extend(request.uri().authority().map(|host| host.as_str().trim_end_matches(":443").to_owned()));
        return text(StatusCode::FORBIDDEN, "`aigrette verify` blocks other hosts.\n");
    }
    // The source folder may hold private files.
    let is_public = |path: &ProjectPath| !path.as_str().split('/').any(|name| name.starts_with('.'));
    let (folder, path) = (lock(&served).folder.clone(), http::requested_file(&request));
    if let Some(path) = path.as_ref().filter(|path| is_public(path))
        && let Ok(Some(file)) = http::open(path, &folder).await
        && let Ok(found) = file.metadata().await
        && let Ok(response) = http::send(file, path, &request).await
    {
        lock(&served).traffic.files.insert(path.clone(), found.len());
        return response;
    }
    // A browser asks for its icon whenever it likes.
    lock(&served).traffic.failed.extend(path.filter(|path| path.as_str() != "favicon.ico"));
    text(StatusCode::NOT_FOUND, "There is no such file.\n")
}
