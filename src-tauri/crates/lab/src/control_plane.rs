//! Starts etcd, the API server, the scheduler and the controller manager, and waits until the first two are ready.

use std::fs;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use kube::Client;
use kube::config::{KubeConfigOptions, Kubeconfig};

use crate::access::{self, Tokens};
use crate::binaries::{API_SERVER, Binaries, CONTROLLER_MANAGER, ETCD, SCHEDULER};
use crate::error::{During, Error, Result};
use crate::processes::Processes;
use crate::runtime::BackgroundRuntime;

/// How long a program may take to become ready. It usually takes seconds, but far longer on a busy machine.
const START_TIMEOUT: Duration = Duration::from_secs(240);
const CA_FILE: &str = "certificates/apiserver.crt";

pub(crate) struct ControlPlane {
    pub processes: Processes,
    pub tokens: Tokens,
    binaries: Binaries,
    etcd_port: u16,
    api_port: u16,
    has_kubelets: bool,
}

impl ControlPlane {
    /// Starts etcd and the API server, and writes the kubeconfig.
    pub fn start(binaries: &Binaries, has_kubelets: bool, background: &BackgroundRuntime) -> Result<Self> {
        let mut plane = Self {
            processes: Processes::new()?,
            tokens: Tokens::random(),
            binaries: binaries.clone(),
            etcd_port: free_port()?,
            api_port: free_port()?,
            has_kubelets,
        };
        plane.write("tokens.csv", &plane.tokens.auth_file())?;
        plane.write("signing.key", &access::signing_key()?)?;
        plane.start_etcd()?;
        plane.start_api_server(background)?;
        Ok(plane)
    }

    pub fn server(&self) -> String {
        format!("https://127.0.0.1:{}", self.api_port)
    }

    pub fn kubeconfig(&self) -> PathBuf {
        self.processes.folder().join("kubeconfig")
    }

    pub fn certificate_authority(&self) -> PathBuf {
        self.processes.folder().join(CA_FILE)
    }

    pub fn etcd(&self) -> String {
        format!("http://127.0.0.1:{}", self.etcd_port)
    }

    fn start_etcd(&mut self) -> Result<()> {
        let clients = self.etcd();
        let peers = format!("http://127.0.0.1:{}", free_port()?);
        // The API server's cache learns that it is current from etcd's progress reports. It asks a current etcd for one
        // when it needs it, but can only wait for those of 3.4, which by default come every ten minutes.
        self.spawn(
            ETCD,
            &format!(
                "--data-dir=etcd --unsafe-no-fsync --listen-client-urls={clients} --advertise-client-urls={clients} \
                 --listen-peer-urls={peers} --initial-advertise-peer-urls={peers} --initial-cluster=default={peers} \
                 --experimental-watch-progress-notify-interval=500ms"
            ),
        )?;
        let port = self.etcd_port;
        self.wait_for(ETCD, |_| std::net::TcpStream::connect(("127.0.0.1", port)).is_ok())
    }

    pub fn start_api_server(&mut self, background: &BackgroundRuntime) -> Result<()> {
        // A seeded node has the address of a real machine elsewhere, so the API server must not connect to it for logs.
        let kubelet_address = if self.has_kubelets { "Hostname" } else { "None" };
        self.spawn(
            API_SERVER,
            &format!(
                "--etcd-servers=http://127.0.0.1:{} --secure-port={} --bind-address=127.0.0.1 \
                 --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --cert-dir=certificates \
                 --token-auth-file=tokens.csv --authorization-mode=RBAC --service-cluster-ip-range=10.96.0.0/16 \
                 --service-account-issuer=https://kubernetes.default.svc --service-account-key-file=signing.key \
                 --service-account-signing-key-file=signing.key --allow-privileged \
                 --kubelet-preferred-address-types={kubelet_address} \
                 --disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
                self.etcd_port, self.api_port
            ),
        )?;
        let port = self.api_port;
        // It listens before it has written its certificate, so wait for both.
        self.wait_for(API_SERVER, |plane| {
            std::net::TcpStream::connect(("127.0.0.1", port)).is_ok()
                && plane.processes.folder().join("certificates/apiserver.key").exists()
        })?;
        if !self.kubeconfig().exists() {
            let certificate_authority =
                fs::read(self.certificate_authority()).during("read the API server's certificate")?;
            self.write(
                "kubeconfig",
                &format!("{:#}\n", self.tokens.kubeconfig(&self.server(), &certificate_authority)),
            )?;
        }
        let kubeconfig = self.kubeconfig();
        let client = background.wait(async move { admin_client(&kubeconfig).await })?;
        self.wait_for(API_SERVER, |_| {
            ["/readyz", "/api/v1/namespaces/default"].iter().all(|path| responds(background, &client, path))
        })
    }

    pub fn start_scheduler(&mut self, log_level: u8) -> Result<()> {
        self.spawn(SCHEDULER, &format!("{COMPONENT_FLAGS} -v={log_level}"))
    }

    /// Starts the controller manager without its node lifecycle controller, which would see no kubelet heartbeats and
    /// evict every pod.
    pub fn start_controller_manager(&mut self) -> Result<()> {
        self.spawn(
            CONTROLLER_MANAGER,
            &format!(
                "{COMPONENT_FLAGS} --controllers=*,-node-lifecycle-controller --flex-volume-plugin-dir=volume-plugins \
                 --service-account-private-key-file=signing.key --root-ca-file={CA_FILE}"
            ),
        )
    }

    /// Starts a program. `flags` is split at white space, which is safe because its paths are relative to the lab's
    /// folder.
    fn spawn(&mut self, name: &'static str, flags: &str) -> Result<()> {
        let flags: Vec<_> = flags.split_whitespace().map(str::to_owned).collect();
        self.processes.spawn(name, self.binaries.path(name), &flags)
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        fs::write(self.processes.folder().join(name), text).during(&format!("write {name}"))
    }

    fn wait_for(&mut self, program: &'static str, ready: impl Fn(&Self) -> bool) -> Result<()> {
        let deadline = Instant::now() + START_TIMEOUT;
        while !ready(self) {
            if let Some(program) = self.processes.exited() {
                return Err(Error::Exited { program, log: self.processes.log_tail(program) });
            }
            if Instant::now() > deadline {
                return Err(Error::NotReady { program, log: self.processes.log_tail(program) });
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        Ok(())
    }
}

const COMPONENT_FLAGS: &str =
    "--kubeconfig=kubeconfig --leader-elect=false --secure-port=0 --kube-api-qps=200 --kube-api-burst=400";

pub(crate) async fn admin_client(kubeconfig: &Path) -> Result<Client> {
    let step = "read its kubeconfig";
    let file = Kubeconfig::read_from(kubeconfig).during(step)?;
    let mut config = kube::Config::from_custom_kubeconfig(file, &KubeConfigOptions::default()).await.during(step)?;
    config.proxy_url = None;
    Client::try_from(config).during(step)
}

fn responds(background: &BackgroundRuntime, client: &Client, path: &'static str) -> bool {
    let client = client.clone();
    let asked = background.wait(async move {
        let request = http::Request::get(path).body(Vec::new()).during(path)?;
        let response = tokio::time::timeout(Duration::from_secs(10), client.request_text(request)).await;
        response.during(path)?.during(path)
    });
    asked.is_ok()
}

/// Picks a port below the ephemeral range, so that no outgoing connection takes it while the API server is down.
fn free_port() -> Result<u16> {
    let mut candidates = std::iter::repeat_with(|| rand::random_range(20_000..32_000)).take(200);
    candidates.find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).ok_or("all are taken").during("find a port")
}
