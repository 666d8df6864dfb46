import { Boxes, Plus, SearchX } from "lucide-react";
import { useState } from "react";
import { commands, type ReachMatrix } from "../bindings";
import { Notes } from "../change";
import { openEditor } from "../editor";
import {
  attempt,
  Button,
  EmptyState,
  FailedState,
  go,
  Loading,
  lockReason,
  Page,
  type PageProps,
  Panel,
  plural,
  SearchInput,
  Select,
  useLive,
  useNamespaces,
} from "../shared";
import { AnswerView } from "./AnswerView";
import { Legend, Matrix, type Pick } from "./Matrix";
import { NETWORK_POLICY, REACH_PAGE } from "./names";
import { Question } from "./Question";
import styles from "./reach.module.css";

/** One question about two ends, and a namespace's workloads against each other. */
export function ReachPage({ connection, place }: PageProps) {
  const [picked] = useNamespaces(connection.id);
  const [search, setSearch] = useState("");
  const wanted = place.subject ?? picked[0] ?? "";
  const view = useLive(commands.watchReachMatrix, [connection.id, { namespace: wanted, search }]);
  const matrix = view.value?.state === "shown" ? view.value.value : undefined;
  const failure = view.failure ?? (view.value?.state === "failed" ? view.value.error : undefined);
  const listed = useLive(commands.watchNamespaces, failure ? [connection.id] : null).value ?? [];
  const namespace = wanted || (matrix?.namespace ?? "");

  const create = () =>
    attempt(() =>
      openEditor({ type: "new", connection: connection.id, kind: NETWORK_POLICY, namespace: namespace || null }),
    );
  const actions = (
    <>
      <Select
        aria-label="Namespace"
        className={styles.namespace}
        value={namespace}
        onChange={(event) => go({ connection: connection.id, page: REACH_PAGE, subject: event.target.value })}
      >
        {[...new Set([...(matrix?.namespaces ?? listed), namespace])].map((name) => (
          <option key={name} value={name}>
            {name || "Namespace"}
          </option>
        ))}
      </Select>
      <Button variant="primary" icon={Plus} unavailable={lockReason(connection)} onClick={create}>
        New policy
      </Button>
    </>
  );
  const finder = matrix && (
    <>
      <span className="muted">
        {matrix.workloads !== null && `${plural(matrix.workloads, "workload")}, `}
        {plural(matrix.policies, "policy", "policies")}
      </span>
      <SearchInput
        aria-label="Find workloads"
        placeholder="Find workloads"
        className={styles.search}
        value={search}
        onChange={(event) => setSearch(event.target.value)}
      />
    </>
  );
  return (
    <Page title="Reach" note="Who can connect to whom" actions={actions}>
      <Question connection={connection.id} namespace={namespace} suggestions={matrix?.suggestions ?? []} />
      <Panel title={matrix ? `Connections in ${matrix.namespace}` : "Connections"} actions={finder}>
        {failure && <FailedState failure={failure} />}
        {!failure && !matrix && <Loading>Reading pods and policies…</Loading>}
        {matrix && <Connections key={matrix.namespace} connection={connection.id} matrix={matrix} search={search} />}
      </Panel>
    </Page>
  );
}

function Connections({ connection, matrix, search }: { connection: string; matrix: ReachMatrix; search: string }) {
  const [pick, setPick] = useState<Pick>();
  const cell = useLive(commands.watchReachCell, pick ? [connection, matrix.namespace, pick.from, pick.to] : null);
  const notes = <Notes notes={matrix.notes.filter((note) => note.level !== "info")} connection={connection} />;
  if (matrix.sources.every((source) => source.isBeyond)) {
    return (
      <>
        {notes}
        {search.trim() ? (
          <EmptyState icon={SearchX} title="No workload matches">
            Type a part of a name. Several words find several workloads.
          </EmptyState>
        ) : (
          <EmptyState icon={Boxes} title={matrix.workloads === null ? "No workloads to show" : "No workloads here"}>
            Pick another namespace, or ask about two pods above.
          </EmptyState>
        )}
      </>
    );
  }
  const remarks = matrix.notes.filter((note) => note.level === "info").map((note) => note.text);
  return (
    <>
      {notes}
      <div className={styles.split}>
        <div className={styles.drawing}>
          <Matrix matrix={matrix} pick={pick} onPick={setPick} />
          <Legend />
          <p className={styles.remark}>{remarks.join(" ")}</p>
        </div>
        <section className={styles.explanation} aria-label="Picked connection">
          {pick ? (
            <AnswerView answer={cell} />
          ) : (
            <p className="muted">
              Each row connects to each column. Pick a cell to see its ports and the policies that decide.
            </p>
          )}
        </section>
      </div>
    </>
  );
}
