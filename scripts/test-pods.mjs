// Tests logs, terminals and port forwards against real containers, on a node inside private namespaces.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { build } from "./lib/build.mjs";
import { prepare } from "./lib/prerequisites.mjs";
import { attempt, built, confirm, fail, onPath, run, say, tool } from "./lib/shell.mjs";

const PACKAGES = ["containerd", "runc", "containernetworking-plugins", "busybox-static"];
const CGROUPS = "/sys/fs/cgroup";
const RUNTIME = built("container-runtime", "pods");

const PLAN = `This runs a kubelet and containerd as root. It will:
  - download ${PACKAGES.join(", ")} with apt and unpack them in ${RUNTIME}, without installing them;
  - run them, a lab and the app in private network, mount, PID, IPC and UTS namespaces, with no route out;
  - keep the kubelet from changing this machine's kernel settings;
  - create ${CGROUPS}/*/k8s.io for the containers, and remove it afterwards.`;

const flag = { type: "boolean" };
const { values, positionals } = parseArgs({ options: { yes: flag, "no-build": flag }, allowPositionals: true });

const obstacle = misfit() ?? signOfKubernetes();
if (obstacle) fail(`npm run test:pods does not run here: ${obstacle}.`);
console.error(PLAN);
if (!values.yes && !(await confirm("Go ahead?")))
  fail("Nothing was done. To agree beforehand: npm run test:pods -- --yes");

if (!values["no-build"]) {
  await prepare({ tests: true });
  build("--bins", "--tests");
}
run([built("qd-lab"), "install", "--yes"]);
unpackRuntime();

const scratch = mkdtempSync(join(tmpdir(), "quarterdeck-pods-"));
// An interrupt ends the tests; this process stays to clean up.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});
const namespaces = ["unshare", "--net", "--mount", "--uts", "--ipc", "--pid", "--fork", "--kill-child", "--mount-proc"];
const tests = tool("vitest", "run", "--config=tests/pods/vitest.config.ts", ...positionals);
const env = { ...process.env, TMPDIR: scratch, QD_RUNTIME: RUNTIME };
const passed = attempt([...namespaces, "sh", "tests/pods/enter.sh", ...tests], { env });
containerCgroups().forEach(removeCgroup);
rmSync(scratch, { recursive: true, force: true });
process.exit(passed ? 0 : 1);

function misfit() {
  if (process.platform !== "linux") return "it needs Linux";
  if (process.getuid() !== 0) return "it needs root";
  if (!existsSync(join(CGROUPS, "memory/memory.stat"))) return "it needs cgroup v1, and this machine has only v2";
  const missing = ["apt-get", "dpkg", "unshare", "ip", "tar"].filter((program) => !onPath(program));
  if (missing.length > 0) return `it needs Debian or Ubuntu with ${missing.join(", ")}`;
  if (!attempt(["unshare", "--net", "--mount", "true"], { stdio: "ignore" })) return "it may not create namespaces";
}

function signOfKubernetes() {
  const nameOf = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/comm`, "utf8").trim();
    } catch {
      return "";
    }
  };
  const names = readdirSync("/proc").filter(Number).map(nameOf);
  const running = names.find((name) => /^(kubelet|kubelite|k3s|k0s|rke2)/.test(name));
  if (running) return `this machine already runs Kubernetes (${running})`;
  const traces = ["/etc/kubernetes/kubelet.conf", join(CGROUPS, "memory/kubepods"), ...containerCgroups()];
  const trace = traces.find((path) => existsSync(path));
  return trace && `${trace} exists, so this machine runs or ran Kubernetes`;
}

function containerCgroups() {
  const controllers = readdirSync(CGROUPS, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return controllers.map(({ name }) => join(CGROUPS, name, "k8s.io")).filter((path) => existsSync(path));
}

/** A cgroup's files cannot be deleted; it goes with its folder, children first. */
function removeCgroup(folder) {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) removeCgroup(join(folder, entry.name));
  }
  rmdirSync(folder);
}

function unpackRuntime() {
  if (existsSync(RUNTIME)) return;
  say(`Downloading ${PACKAGES.join(", ")}`);
  mkdirSync(dirname(RUNTIME), { recursive: true });
  const cwd = mkdtempSync(`${RUNTIME}-`);
  run(["apt-get", "update", "--quiet=2"]);
  run(["apt-get", "download", "--quiet=2", ...PACKAGES], { cwd });
  for (const archive of readdirSync(cwd)) run(["dpkg", "--extract", archive, "root"], { cwd });
  renameSync(join(cwd, "root"), RUNTIME);
  rmSync(cwd, { recursive: true });
}
