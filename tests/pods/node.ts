import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { Daemon, type Lab, until } from "../support";

export const IMAGE = "quarterdeck.test/busybox:1";
const SOCKET = "/run/containerd/containerd.sock";

/** Joins a real kubelet and containerd to the lab as `node1`. They end with the namespaces that they run in. */
export async function startNode(lab: Lab) {
  const runtime = process.env.QD_RUNTIME;
  if (!runtime || hostname() !== "node1") throw new Error("Run these tests through: npm run test:pods");
  const folder = mkdtempSync(join(tmpdir(), "node-"));
  const env = { PATH: `${runtime}/usr/bin:${runtime}/usr/sbin:${lab.programs}:${process.env.PATH}` };

  // Without a memory cgroup to move them to, containers stay under the caller's limit.
  const hideMemory = 'mount --make-rprivate /sys/fs/cgroup && umount /sys/fs/cgroup/memory && exec "$@"';
  const apart = ["unshare", "--mount", "--propagation=unchanged", "sh", "-c", hideMemory, "sh"];
  const daemons = [new Daemon([...apart, "containerd", "--config", containerdConfig(folder, runtime)], env)];
  try {
    const load = ["--address", SOCKET, "--namespace=k8s.io", "images", "import", buildImage(folder, runtime)];
    await until("containerd to take the image", () => execFileSync("ctr", load, { env, stdio: "pipe" }));
    const identity = ["--hostname-override=node1", "--node-ip=10.99.0.1", "--kubeconfig", lab.kubeconfig];
    daemons.push(new Daemon(["kubelet", "--config", kubeletConfig(folder), ...identity], env));
    await until("node1 to be ready", () => lab.kubectl("wait", "--for=condition=Ready", "node/node1", "--timeout=5s"));
  } catch (cause) {
    throw new Error(`The node did not start:\n${daemons.map((each) => each.output.slice(-3000)).join("\n")}`, {
      cause,
    });
  }
}

function write(path: string, content: string | object) {
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
  return path;
}

function containerdConfig(folder: string, runtime: string) {
  const networks = join(folder, "networks");
  mkdirSync(networks);
  const ipam = { type: "host-local", subnet: "10.88.0.0/24" };
  const bridge = { type: "bridge", bridge: "cni0", isGateway: true, ipMasq: false, ipam };
  write(join(networks, "pods.conflist"), { cniVersion: "0.4.0", name: "pods", plugins: [bridge] });
  return write(
    join(folder, "containerd.toml"),
    `version = 2
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "${IMAGE}"
restrict_oom_score_adj = true
disable_apparmor = true
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "${runtime}/usr/lib/cni"
conf_dir = "${networks}"
`,
  );
}

function kubeletConfig(folder: string) {
  return write(join(folder, "kubelet.json"), {
    apiVersion: "kubelet.config.k8s.io/v1beta1",
    kind: "KubeletConfiguration",
    containerRuntimeEndpoint: `unix://${SOCKET}`,
    cgroupDriver: "cgroupfs",
    cgroupsPerQOS: false,
    enforceNodeAllocatable: [],
    failSwapOn: false,
    failCgroupV1: false,
    oomScoreAdj: 0,
    makeIPTablesUtilChains: false,
    resolvConf: "",
    imageGCHighThresholdPercent: 100,
    evictionHard: { "memory.available": "1Mi" },
    volumePluginDir: join(folder, "volume-plugins"),
    // Safe only because nothing outside this network namespace can reach it.
    authentication: { anonymous: { enabled: true }, webhook: { enabled: false } },
    authorization: { mode: "AlwaysAllow" },
  });
}

/** One layer that holds a static busybox, in the format of `docker save`. */
function buildImage(folder: string, runtime: string) {
  const bin = join(folder, "layer/bin");
  mkdirSync(bin, { recursive: true });
  mkdirSync(join(folder, "layer/tmp"));
  execFileSync("find", [runtime, "-type", "f", "-path", "*/bin/busybox", "-exec", "cp", "{}", bin, ";"]);
  for (const applet of execFileSync(join(bin, "busybox"), ["--list"], { encoding: "utf8" }).trim().split("\n")) {
    if (applet !== "busybox") symlinkSync("busybox", join(bin, applet));
  }
  execFileSync("tar", ["-cf", "layer.tar", "-C", "layer", "."], { cwd: folder });
  const digest = createHash("sha256")
    .update(readFileSync(join(folder, "layer.tar")))
    .digest("hex");
  write(join(folder, "config.json"), {
    architecture: process.arch === "x64" ? "amd64" : process.arch,
    os: "linux",
    config: { Env: ["PATH=/bin"], Cmd: ["sleep", "2147483647"] },
    rootfs: { type: "layers", diff_ids: [`sha256:${digest}`] },
  });
  write(join(folder, "manifest.json"), [{ Config: "config.json", RepoTags: [IMAGE], Layers: ["layer.tar"] }]);
  execFileSync("tar", ["-cf", "image.tar", "manifest.json", "config.json", "layer.tar"], { cwd: folder });
  return join(folder, "image.tar");
}
