import { FileKey, FolderKey, X } from "lucide-react";
import { type ConnectionView, commands, type KubeconfigSource, SAMPLE } from "../bindings";
import { Button, FailureNotice, IconButton, Panel, plural, Row, Status, useAction, useLive } from "../shared";
import styles from "./home.module.css";

/** Where contexts are looked for, and what each place gave. */
export function Kubeconfigs({ sources }: { sources: KubeconfigSource[] }) {
  const { run, failure } = useAction();
  return (
    <>
      <p className="muted">
        Like kubectl, Quarterdeck reads the files in <code>KUBECONFIG</code>, or else <code>~/.kube/config</code>.{" "}
        {sources.length > 0 ? "It looked in:" : "Neither that variable nor a home folder is set."}
      </p>
      <ul className={styles.sources}>
        {sources.map(({ path, added, contexts, problem }) => (
          <li key={`${added}/${path}`}>
            <div>
              <code>{path}</code>
              {problem && <p className="muted">{problem}</p>}
            </div>
            <Status health={contexts === 0 ? "neutral" : problem ? "warning" : "healthy"}>
              {plural(contexts, "context")}
            </Status>
            {added && (
              <IconButton
                icon={X}
                label={`Stop reading ${path}`}
                onClick={() => run(() => commands.removeKubeconfig(path))}
              />
            )}
          </li>
        ))}
      </ul>
      <FailureNotice failure={failure} />
      <Row>
        <Button icon={FileKey} onClick={() => run(() => commands.addKubeconfig(false))}>
          Add a kubeconfig file…
        </Button>
        <Button icon={FolderKey} onClick={() => run(() => commands.addKubeconfig(true))}>
          Add a folder of kubeconfigs…
        </Button>
      </Row>
    </>
  );
}

export const useKubeconfigs = () => useLive(commands.watchKubeconfigs, []).value;

/** Nothing while any context can be used. */
export function NoKubeconfig() {
  const sources = useKubeconfigs();
  return (
    sources?.every(({ contexts }) => contexts === 0) && (
      <Panel title="No kubeconfig context was found">
        <Kubeconfigs sources={sources} />
      </Panel>
    )
  );
}

/** A first run with no kubeconfig opens on the Sample, so it says why there too. */
export const NoKubeconfigOnSample = ({ connection }: { connection: ConnectionView }) =>
  connection.id === SAMPLE && <NoKubeconfig />;
