import { Copy, Ellipsis, Ghost, X } from "lucide-react";
import { useEffect, useState } from "react";
import { create } from "zustand";
import { type ConnectionView, commands, type Link, type ObjectDetail } from "../bindings";
import {
  Button,
  Contained,
  contributions,
  copyText,
  EmptyState,
  Facts,
  FailedState,
  focusPage,
  go,
  IconButton,
  Loading,
  Menu,
  Notice,
  numbered,
  type ObjectContext,
  Slot,
  Status,
  servedKind,
  Tabs,
  useLive,
  useObjectActions,
  usePlace,
  useSplitter,
  useUnchanged,
  YamlView,
} from "../shared";
import styles from "./detail.module.css";
import { SectionView } from "./SectionView";

/** The object in the pane, for the command palette to offer its actions. */
export const useShownObject = create<ObjectContext | null>(() => null);

function close() {
  const row = document.querySelector<HTMLElement>("tr[data-shown=true] th a, a[data-selected=true]");
  if (row) row.focus();
  else focusPage();
  go({ ...usePlace.getState(), object: undefined });
}

export function DetailPane({ connection, link }: { connection: ConnectionView; link: Link }) {
  const { size, splitter } = useSplitter({
    name: "detail",
    label: "Width of the details",
    side: "right",
    initial: 440,
    min: 340,
    max: 900,
  });
  const [tab, setTab] = useState<"summary" | "yaml">("summary");
  const reference = useUnchanged({ connection: connection.id, ...link });
  const answer = useLive(commands.watchDetail, [reference]);
  // The previous object must never stand under the next one's actions.
  const view = answer.pending ? undefined : answer.value;
  const detail = view?.state === "shown" ? view.detail : undefined;
  const failure = view?.state === "failed" ? view.error : answer.failure;
  const kind = servedKind(connection, link.kind);
  const object =
    kind && detail
      ? {
          connection,
          kind,
          reference,
          name: detail.name,
          namespace: detail.namespace,
          status: detail.status,
          actions: detail.actions,
        }
      : null;
  useEffect(() => {
    useShownObject.setState(object, true);
    return () => useShownObject.setState(null, true);
  });

  return (
    <div className={styles.frame} style={{ width: size }}>
      {splitter}
      <aside
        className={styles.pane}
        aria-label="Details"
        data-part
        onKeyDown={(event) => event.key === "Escape" && !event.defaultPrevented && close()}
      >
        <header className={styles.header}>
          <div>
            <span className="muted truncate">{[kind?.name, detail?.namespace].filter(Boolean).join(" in ")}</span>
            <h2>{detail?.name ?? link.key}</h2>
          </div>
          {detail && <IconButton icon={Copy} label="Copy the name" onClick={() => copyText(detail.name)} />}
          <IconButton icon={X} label="Close the details" onClick={close} />
        </header>
        {failure && <FailedState failure={failure} />}
        {view?.state === "gone" && (
          <EmptyState icon={Ghost} title="Object not found">
            It was deleted, or never existed on {connection.settings.name}.
          </EmptyState>
        )}
        {!failure && (!view || view.state === "loading") && <Loading />}
        {object && detail && (
          <>
            <Actions object={object} detail={detail} />
            <Tabs
              label="View"
              value={tab}
              onChange={setTab}
              options={[
                { value: "summary", label: "Summary", content: <Summary object={object} detail={detail} /> },
                { value: "yaml", label: "YAML", content: <Yaml text={detail.yaml} /> },
              ]}
            />
          </>
        )}
      </aside>
    </div>
  );
}

function Actions({ object, detail }: { object: ObjectContext; detail: ObjectDetail }) {
  const actions = useObjectActions([object]);
  const others = actions.filter(({ primary }) => !primary);
  return (
    <div className={styles.actions}>
      <span>{detail.status && <Status health={detail.health}>{detail.status}</Status>}</span>
      {actions.map(
        ({ id, primary, label, icon, unavailable, run }) =>
          primary && (
            <Button key={id} small icon={icon} unavailable={unavailable} onClick={run}>
              {label}
            </Button>
          ),
      )}
      {others.length > 0 && (
        <Menu items={others}>
          <IconButton small variant={undefined} icon={Ellipsis} label="More actions" />
        </Menu>
      )}
    </div>
  );
}

function Summary({ object, detail }: { object: ObjectContext; detail: ObjectDetail }) {
  return (
    <div className={styles.sections}>
      {detail.problem && <Notice health={detail.health === "failing" ? "failing" : "warning"}>{detail.problem}</Notice>}
      {detail.summary.length > 0 && <Facts facts={detail.summary} />}
      <Slot of={contributions("detailPanels")} props={object} />
      {numbered(detail.sections).map(([key, section]) => (
        <SectionView key={key} section={section} reference={object.reference} />
      ))}
    </div>
  );
}

function Yaml({ text }: { text: string }) {
  return (
    <div className={styles.yaml}>
      <Contained>
        <YamlView label="YAML of the object" text={text} />
      </Contained>
      <IconButton variant={undefined} icon={Copy} label="Copy the YAML" onClick={() => copyText(text)} />
    </div>
  );
}
