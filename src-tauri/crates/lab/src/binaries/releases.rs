//! Installs the lab's programs from their official releases, checking each against its published SHA-256.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;

use aws_lc_rs::digest::{Context, SHA256};

use super::programs::{ETCD, PROGRAMS};
use super::progress::Progress;
use crate::error::{During, Error, Result};
use crate::runtime::BackgroundRuntime;

const ETCD_RELEASE: &str = "3.6.5";

pub(super) fn install(release: &str, prefix: &Path, report: &dyn Fn(Progress)) -> Result<()> {
    let architecture = match (std::env::consts::OS, std::env::consts::ARCH) {
        ("linux", "x86_64") => "amd64",
        ("linux", "aarch64") => "arm64",
        _ => return Err(Error::Install("Kubernetes publishes no servers for this system. Install micromamba.".into())),
    };
    let kubernetes = format!("https://dl.k8s.io/release/v{release}/bin/linux/{architecture}");
    let etcd = format!("https://github.com/etcd-io/etcd/releases/download/v{ETCD_RELEASE}");
    install_from(&kubernetes, &etcd, architecture, &prefix.join("bin"), report)
}

fn install_from(kubernetes: &str, etcd: &str, architecture: &str, bin: &Path, report: &dyn Fn(Progress)) -> Result<()> {
    let step = format!("write to {}", bin.display());
    fs::create_dir_all(bin).during(&step)?;
    for name in PROGRAMS.into_iter().filter(|name| *name != ETCD) {
        fetch(kubernetes, name, &format!("{name}.sha256"), bin, report)?;
        #[cfg(unix)]
        fs::set_permissions(bin.join(name), std::os::unix::fs::PermissionsExt::from_mode(0o755)).during(&step)?;
    }
    let release = format!("etcd-v{ETCD_RELEASE}-linux-{architecture}");
    let archive = format!("{release}.tar.gz");
    fetch(etcd, &archive, "SHA256SUMS", bin, report)?;
    let member = format!("{release}/etcd");
    let tar = Command::new("tar").args(["-xzf", &archive, "--strip-components=1", &member]).current_dir(bin).status();
    if !tar.during("run tar")?.success() {
        return Err(Error::Install(format!("{archive} could not be unpacked.")));
    }
    fs::remove_file(bin.join(archive)).during(&step)
}

fn fetch(base: &str, name: &str, sums: &str, folder: &Path, report: &dyn Fn(Progress)) -> Result<()> {
    let mut listed = Vec::new();
    download(format!("{base}/{sums}"), &mut listed, &|_| {})?;
    let mut file = File::create(folder.join(name)).during(&format!("write {name}"))?;
    let progress = |percent| report(Progress { step: format!("Downloading {name}"), percent: Some(percent) });
    let sum = download(format!("{base}/{name}"), &mut file, &progress)?;
    if published_sum(&String::from_utf8_lossy(&listed), name) != Some(&sum) {
        return Err(Error::Install(format!("{name} does not match its published checksum.")));
    }
    Ok(())
}

/// Finds a file's checksum in a checksum file, which holds either one bare sum or lines of a sum and a name.
fn published_sum<'a>(listed: &'a str, name: &str) -> Option<&'a str> {
    listed.lines().find_map(|line| {
        let mut words = line.split_whitespace();
        words.next().filter(|_| words.next().is_none_or(|named| named == name))
    })
}

/// Downloads into `out`, reporting progress every 10%. Returns the SHA-256 of the download.
fn download(url: String, out: &mut dyn Write, progress: &dyn Fn(u8)) -> Result<String> {
    let step = format!("download {url}");
    let (sender, chunks) = mpsc::sync_channel(16);
    let background = BackgroundRuntime::new()?;
    background.spawn(async move {
        let sent = async {
            let client = reqwest::Client::builder().read_timeout(Duration::from_secs(60)).build()?;
            let mut response = client.get(url).send().await?.error_for_status()?;
            let total = response.content_length();
            while let Some(chunk) = response.chunk().await? {
                let _ = sender.send(Ok((chunk, total)));
            }
            Ok::<_, reqwest::Error>(())
        };
        if let Err(error) = sent.await {
            let _ = sender.send(Err(error));
        }
    });
    let (mut digest, mut done, mut reported) = (Context::new(&SHA256), 0, 0);
    for received in chunks {
        let (chunk, total) = received.during(&step)?;
        out.write_all(&chunk).during(&step)?;
        digest.update(&chunk);
        done += chunk.len() as u64;
        let tenths = total.and_then(|total| (done * 10).checked_div(total)).unwrap_or(0).min(10) as u8;
        if tenths > reported {
            reported = tenths;
            progress(tenths * 10);
        }
    }
    Ok(hex::encode(digest.finish()))
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::cell::RefCell;

    use axum::extract::Path as Route;

    use super::*;

    /// Serves a folder laid out like the two projects' releases, with sums by `sha256sum`'s format.
    fn mirror(background: &BackgroundRuntime, folder: &Path) -> String {
        let sum = |name: &str| hex::encode(aws_lc_rs::digest::digest(&SHA256, &fs::read(folder.join(name)).unwrap()));
        for name in PROGRAMS {
            fs::write(folder.join(name), name).unwrap();
            fs::write(folder.join(format!("{name}.sha256")), sum(name)).unwrap();
        }
        let release = format!("etcd-v{ETCD_RELEASE}-linux-amd64");
        let archive = format!("{release}.tar.gz");
        fs::create_dir(folder.join(&release)).unwrap();
        fs::rename(folder.join(ETCD), folder.join(&release).join(ETCD)).unwrap();
        assert!(Command::new("tar").args(["-czf", &archive, &release]).current_dir(folder).status().unwrap().success());
        fs::write(folder.join("SHA256SUMS"), format!("00  another.zip\n{}  {archive}\n", sum(&archive))).unwrap();

        let folder = folder.to_owned();
        let file = async move |Route(name): Route<String>| fs::read(folder.join(name)).unwrap();
        let routes = axum::Router::new().route("/{name}", axum::routing::get(file));
        let listener = background.wait(async { tokio::net::TcpListener::bind("127.0.0.1:0").await.during("listen") });
        let listener = listener.unwrap();
        let base = format!("http://{}", listener.local_addr().unwrap());
        background.spawn(async move { axum::serve(listener, routes).await.unwrap() });
        base
    }

    #[test]
    fn installs_verified_programs_and_refuses_a_changed_one() {
        let (served, bin) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let background = BackgroundRuntime::new().unwrap();
        let base = mirror(&background, served.path());
        let reports = RefCell::new(Vec::new());
        let report = |progress: Progress| reports.borrow_mut().push(progress.to_string());

        install_from(&base, &base, "amd64", bin.path(), &report).unwrap();
        for name in PROGRAMS {
            assert_eq!(fs::read_to_string(bin.path().join(name)).unwrap(), name);
        }
        assert!(reports.borrow().contains(&"Downloading kubectl: 100%".to_owned()));

        fs::write(served.path().join("kubectl"), "something else").unwrap();
        let error = install_from(&base, &base, "amd64", bin.path(), &report).unwrap_err();
        assert!(error.to_string().contains("kubectl does not match its published checksum"), "{error}");
    }
}
