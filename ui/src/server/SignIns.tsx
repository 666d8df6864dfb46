import { commands } from "../bindings";
import { attempt, Button, numbered, useLive, WebLink } from "../shared";
import styles from "./server.module.css";

/** What running login plugins say, such as a device code. It is no dialog, since other connections go on working. */
export function SignIns() {
  const { value: running = [] } = useLive(commands.watchSignIns, []);
  return (
    <div className={styles.signIns} aria-live="polite">
      {running.map(({ id, program, output }) => (
        <section key={id} aria-label={`Signing in with ${program}`} data-silent={output.length === 0}>
          <header>
            <strong className="truncate">Signing in with {program}</strong>
            <Button small onClick={() => attempt(() => commands.cancelSignIn(id))}>
              Cancel
            </Button>
          </header>
          <p>
            {numbered(output).map(([key, { text, link }]) => (link ? <WebLink key={key} address={text} /> : text))}
            {output.length === 0 && <span className="muted">It may be waiting for you in a browser.</span>}
          </p>
        </section>
      ))}
    </div>
  );
}
