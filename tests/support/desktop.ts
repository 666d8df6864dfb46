import { execFile } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { Daemon } from "./process";
import { until } from "./wait";

/** A throwaway user's session: a display, a home folder and, if asked for, a keychain. Nothing of the real user's. */
export class Desktop {
  readonly home = mkdtempSync(join(tmpdir(), "quarterdeck-test-"));
  readonly env: Record<string, string>;
  readonly #daemons: Daemon[] = [];

  private constructor() {
    const folder = (name: string) => mkdirSync(join(this.home, name), { recursive: true, mode: 0o700 }) as string;
    this.env = {
      PATH: process.env.PATH ?? "",
      LANG: "C.UTF-8",
      HOME: this.home,
      XDG_DATA_HOME: folder("data"),
      XDG_CONFIG_HOME: folder("config"),
      XDG_CACHE_HOME: folder("cache"),
      XDG_STATE_HOME: folder("state"),
      XDG_RUNTIME_DIR: folder("run"),
      KUBECONFIG: join(this.home, "kubeconfig"),
      // With no address at all, GTK would start a bus of its own.
      DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(this.home, "run/bus")}`,
      NO_AT_BRIDGE: "1",
      GSETTINGS_BACKEND: "memory",
      // Without it, the first screenshot is sometimes blank.
      WEBKIT_DISABLE_DMABUF_RENDERER: "1",
    };
  }

  static async start({ keychain, data }: { keychain?: boolean; data?: string }) {
    const desktop = new Desktop();
    try {
      if (data) cpSync(data, join(desktop.home, "data"), { recursive: true });
      const display = desktop.#run("Xvfb", "-displayfd", "1", "-screen", "0", "1920x1200x24", "-nolisten", "tcp");
      desktop.env.DISPLAY = `:${await display.firstLine()}`;
      if (keychain) await desktop.#startKeychain();
      return desktop;
    } catch (error) {
      await desktop.stop();
      throw error;
    }
  }

  async stop() {
    for (const daemon of this.#daemons.splice(0).reverse()) await daemon.stop();
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  async #startKeychain() {
    const address = `--address=${this.env.DBUS_SESSION_BUS_ADDRESS}`;
    await this.#run("dbus-daemon", "--session", "--nofork", "--print-address", address).firstLine();
    this.#run("sh", "-c", "printf test | gnome-keyring-daemon --foreground --unlock --components=secrets");
    const bus = ["--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListNames"];
    await until("gnome-keyring to serve", async () => {
      const names = await promisify(execFile)("dbus-send", ["--session", "--print-reply", ...bus], { env: this.env });
      return names.stdout.includes("org.freedesktop.secrets");
    });
  }

  #run(...command: string[]) {
    const daemon = new Daemon(command, this.env);
    this.#daemons.push(daemon);
    return daemon;
  }
}
