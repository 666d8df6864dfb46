import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Lab } from "./lab";
import { ROOT } from "./paths";
import { Daemon, freePort } from "./process";

/** KubeAdmiral's controller manager. Its health server must have been confined to loopback. */
export const CONTROLLER_MANAGER = process.env.QD_KUBEADMIRAL;
/** Holds `crds`, and `examples` with the system namespace and the default type configs. */
const MANIFESTS = process.env.QD_KUBEADMIRAL_MANIFESTS ?? join(ROOT, "../shared/kubeadmiral");

const access = (lab: Lab) => {
  const { clusters, users } = JSON.parse(readFileSync(lab.kubeconfig, "utf8"));
  return { cluster: clusters[0].cluster, user: users[0].user };
};

/** A host on which KubeAdmiral runs, and two clusters that have yet to join it. */
export class Fleet {
  readonly host: Lab;
  readonly members: { m1: Lab; m2: Lab };
  readonly #daemons: Daemon[] = [];

  private constructor(host: Lab, m1: Lab, m2: Lab) {
    this.host = host;
    this.members = { m1, m2 };
  }

  static async start(controllerManager: string) {
    const host = Lab.start({ nodes: 0, scheduler: false, controllerManager: false });
    const fleet = new Fleet(...(await Promise.all([host, Lab.start({ nodes: 2 }), Lab.start({ nodes: 2 })])));
    await fleet.#install(controllerManager);
    return fleet;
  }

  async #install(controllerManager: string) {
    const { host } = this;
    await host.kubectl("create", "--filename", join(MANIFESTS, "crds"));
    await host.run("wait --for=condition=Established --all crd");
    for (const file of ["system-namespace.yaml", "default-ftcs.yaml"])
      await host.kubectl("create", "--filename", join(MANIFESTS, "examples", file));
    const start = (program: string, ...flags: string[]) =>
      this.#daemons.push(new Daemon([program, `--kubeconfig=${host.kubeconfig}`, ...flags]));
    // A host runs no workload controllers, which would make pods of their own and overwrite the collected status.
    start(
      join(host.programs, "kube-controller-manager"),
      "--controllers=namespace,garbagecollector",
      "--leader-elect=false",
      "--secure-port=0",
    );
    start(
      controllerManager,
      `--port=${await freePort()}`,
      "--export-prometheus=false",
      "--cluster-health-check-period=15s",
      "--cluster-status-threshold=1s",
      "--member-object-enqueue-delay=1s",
    );
  }

  /**
   * The app's environment, with a context for each cluster. `m2` names no authority and relies on the system's, and
   * `unverified` is m1 without the check of its certificate.
   */
  environment() {
    const [m1, m2] = [access(this.members.m1), access(this.members.m2)];
    const contexts = Object.entries({
      host: access(this.host),
      m1,
      m2: { ...m2, cluster: { server: m2.cluster.server } },
      unverified: { ...m1, cluster: { server: m1.cluster.server, "insecure-skip-tls-verify": true } },
    });
    const folder = dirname(this.host.kubeconfig);
    const env = { KUBECONFIG: join(folder, "fleet-kubeconfig"), SSL_CERT_FILE: join(folder, "system.pem") };
    const kubeconfig = {
      clusters: contexts.map(([name, { cluster }]) => ({ name, cluster })),
      users: contexts.map(([name, { user }]) => ({ name, user })),
      contexts: contexts.map(([name]) => ({ name, context: { cluster: name, user: name } })),
    };
    writeFileSync(env.KUBECONFIG, JSON.stringify(kubeconfig));
    writeFileSync(env.SSL_CERT_FILE, Buffer.from(m2.cluster["certificate-authority-data"], "base64"));
    return env;
  }

  async stop() {
    await Promise.all(this.#daemons.map((daemon) => daemon.stop()));
    await Promise.all([this.host, ...Object.values(this.members)].map((lab) => lab.stop()));
  }
}
