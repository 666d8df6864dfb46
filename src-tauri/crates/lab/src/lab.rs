//! A running lab, and the ways to fill it, query it and interrupt it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::binaries::{self, API_SERVER, Binaries, KUBECTL, SCHEDULER};
use crate::control_plane::{ControlPlane, admin_client};
use crate::error::{During, Error, Result};
use crate::nodes::simulated_node;
use crate::runtime::BackgroundRuntime;
use crate::{access, simulator};

/// Which parts a lab runs.
#[derive(Clone, Debug)]
pub struct Options {
    /// How many simulated nodes to create.
    pub nodes: usize,
    /// Whether bound pods are marked running and their deletion is finished, as a kubelet would.
    pub simulate_pods: bool,
    /// Whether kube-scheduler runs.
    pub scheduler: bool,
    /// At 10 the scheduler logs each plugin's score for each node.
    pub scheduler_log_level: u8,
    /// Whether kube-controller-manager runs.
    pub controller_manager: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { nodes: 3, simulate_pods: true, scheduler: true, scheduler_log_level: 0, controller_manager: true }
    }
}

impl Options {
    /// Only etcd and the API server: objects stay as they are written.
    pub fn bare() -> Self {
        Self { nodes: 0, simulate_pods: false, scheduler: false, scheduler_log_level: 0, controller_manager: false }
    }
}

/// A running control plane. It is stopped and its folder removed when this is dropped or the process ends.
pub struct Lab {
    background: BackgroundRuntime,
    plane: Mutex<ControlPlane>,
    kubeconfig: PathBuf,
    kubectl: PathBuf,
    minor: u8,
    pub(crate) has_controllers: bool,
}

impl Lab {
    /// Starts a lab. It installs any missing program without asking, and says so on standard error.
    pub fn start(options: Options) -> Result<Self> {
        Self::start_with(&binaries::ensure(|_| true, &|progress| eprintln!("{progress}"))?, options)
    }

    /// Starts a lab from programs that are already installed.
    pub fn start_with(binaries: &Binaries, options: Options) -> Result<Self> {
        let background = BackgroundRuntime::new()?;
        let start = || ControlPlane::start(binaries, !options.simulate_pods, &background);
        let mut plane = match start() {
            // Another program took a port after we chose it. Only the text of the log tells this.
            Err(Error::Exited { log, .. }) if log.contains("address already in use") => start(),
            started => started,
        }?;
        if options.scheduler {
            plane.start_scheduler(options.scheduler_log_level)?;
        }
        if options.controller_manager {
            plane.start_controller_manager()?;
        }
        let kubeconfig = plane.kubeconfig();
        if options.simulate_pods {
            let file = kubeconfig.clone();
            background.spawn(simulator::run(background.wait(async move { admin_client(&file).await })?));
        }
        let lab = Self {
            background,
            plane: Mutex::new(plane),
            kubeconfig,
            kubectl: binaries.path(KUBECTL).into(),
            minor: binaries.minor(),
            has_controllers: options.controller_manager,
        };
        let mut objects = access::user_objects();
        objects.extend((1..=options.nodes).map(|number| simulated_node(number, &binaries.release())));
        lab.create(&objects)?;
        Ok(lab)
    }

    /// The kubeconfig with the contexts [`ADMIN_CONTEXT`](crate::ADMIN_CONTEXT) and
    /// [`USER_CONTEXT`](crate::USER_CONTEXT).
    pub fn kubeconfig(&self) -> &Path {
        &self.kubeconfig
    }

    /// Its minor version of Kubernetes: the 34 of 1.34.
    pub fn minor(&self) -> u8 {
        self.minor
    }

    /// The API server's URL.
    pub fn server(&self) -> String {
        self.plane.lock().server()
    }

    /// etcd's client address, for filling a lab faster than the API server allows.
    pub fn etcd(&self) -> String {
        self.plane.lock().etcd()
    }

    /// The PEM file that verifies the server.
    pub fn certificate_authority(&self) -> PathBuf {
        self.plane.lock().certificate_authority()
    }

    /// The bearer token of a user who may do anything.
    pub fn admin_token(&self) -> String {
        self.plane.lock().tokens.admin.clone()
    }

    /// The kubectl that matches the lab's version.
    pub fn kubectl_path(&self) -> &Path {
        &self.kubectl
    }

    /// An admin's client, tied to the caller's runtime.
    pub async fn client(&self) -> Result<kube::Client> {
        admin_client(&self.kubeconfig).await
    }

    /// Runs kubectl as the admin, and returns its standard output.
    pub fn kubectl(&self, arguments: &[&str]) -> Result<String> {
        self.kubectl_with_input(arguments, "")
    }

    /// Like [`Self::kubectl`], with `input` on standard input.
    pub fn kubectl_with_input(&self, arguments: &[&str], input: &str) -> Result<String> {
        let step = "run kubectl";
        let mut command = Command::new(&self.kubectl);
        // Its own HOME keeps kubectl's cache and preferences apart from the user's.
        command.env_clear().envs(self.kubeconfig.parent().map(|folder| ("HOME", folder)));
        command.env("KUBECONFIG", &self.kubeconfig).args(arguments);
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().during(step)?;
        let stdin = child.stdin.take();
        let output = std::thread::scope(|scope| {
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
            child.wait_with_output()
        });
        let output = output.during(step)?;
        if !output.status.success() {
            let message = String::from_utf8_lossy(&output.stderr).trim().to_owned();
            return Err(Error::Kubectl { arguments: arguments.join(" "), message });
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// `kubectl apply` of YAML or JSON text.
    pub fn apply(&self, manifests: &str) -> Result<()> {
        self.kubectl_with_input(&["apply", "--filename=-"], manifests).map(drop)
    }

    /// Creates the objects in order. A Node keeps the `status` that it is given.
    pub fn create(&self, objects: &[Value]) -> Result<()> {
        self.kubectl_on(&["create", "--validate=false"], objects)
    }

    /// Runs kubectl with the objects as a `List` on standard input. Does nothing if there are none.
    pub(crate) fn kubectl_on(&self, arguments: &[&str], objects: &[Value]) -> Result<()> {
        if objects.is_empty() {
            return Ok(());
        }
        let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
        self.kubectl_with_input(&[arguments, &["--filename=-"]].concat(), &list.to_string()).map(drop)
    }

    /// `kubectl get ARGUMENTS` as JSON.
    pub fn get(&self, arguments: &[&str]) -> Result<Value> {
        let text = self.kubectl(&[&["get", "--output=json"], arguments].concat())?;
        serde_json::from_str(&text).during("read kubectl's answer")
    }

    /// Starts the scheduler in a lab that has none. It lists all existing objects before it places the first pod.
    pub fn start_scheduler(&self, log_level: u8) -> Result<()> {
        self.plane.lock().start_scheduler(log_level)
    }

    /// All that the scheduler has logged so far.
    pub fn scheduler_log(&self) -> String {
        self.plane.lock().processes.log(SCHEDULER)
    }

    /// Ends the API server without warning. Its data stays in etcd.
    pub fn kill_api_server(&self) {
        self.plane.lock().processes.kill(API_SERVER);
    }

    /// Starts the API server again at the same address, killing it first if it runs.
    pub fn restart_api_server(&self) -> Result<()> {
        self.plane.lock().start_api_server(&self.background)
    }

    /// Restarts the API server with these flags added from now on.
    pub fn reconfigure_api_server(&self, flags: Vec<String>) -> Result<()> {
        self.plane.lock().processes.added_flags.insert(API_SERVER, flags);
        self.restart_api_server()
    }
}
