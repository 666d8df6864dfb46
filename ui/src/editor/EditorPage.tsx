import { EyeOff, FileText } from "lucide-react";
import { lazy, useEffectEvent, useLayoutEffect, useMemo, useRef, useState } from "react";
import { type ConnectionView, commands, type DraftView, type Edit, type Finding } from "../bindings";
import { openReview } from "../change";
import { type FormHost, FormView, holderOf } from "../form";
import { mapPlace } from "../map/place";
import {
  attempt,
  Button,
  Contained,
  EmptyState,
  go,
  LinkButton,
  Loading,
  Notice,
  Page,
  type PageProps,
  plural,
  Select,
  servedKind,
  tablePlace,
  toast,
  usePlace,
  usePreference,
} from "../shared";
import styles from "./editor.module.css";
import { DRAFTS_PAGE } from "./open";
import { SidePanel } from "./SidePanel";
import type { DraftHandle } from "./sender";
import { type Layout, Toolbar } from "./Toolbar";
import { useDraft } from "./useDraft";
import { useShortcuts } from "./useShortcuts";

const YamlEditor = lazy(() => import("./YamlEditor"));

/** In place of a document's position: the form over all of them. */
const ALL = -1;

const KEEPING = {
  untouched: "",
  saving: "Saving draft…",
  saved: "Draft saved",
  thisRunOnly: "Draft not saved",
  failed: "Draft not saved",
};

export function EditorPage({ connection, place }: PageProps) {
  return <Opening key={place.subject} connection={connection} draft={place.subject ?? ""} />;
}

function Opening({ connection, draft }: { connection: ConnectionView; draft: string }) {
  const { view, failure, handle } = useDraft(draft);
  if (failure) {
    const drafts = <LinkButton to={{ connection: connection.id, page: DRAFTS_PAGE }}>See drafts</LinkButton>;
    return (
      <EmptyState icon={FileText} title="This draft is not open" actions={drafts}>
        {failure.message}
      </EmptyState>
    );
  }
  return view ? <Editor connection={connection} draft={draft} view={view} handle={handle} /> : <Loading />;
}

interface EditorProps {
  connection: ConnectionView;
  draft: string;
  view: DraftView;
  handle: DraftHandle;
}

function Editor({ connection, draft, view, handle }: EditorProps) {
  const root = useRef<HTMLDivElement>(null);
  const [preferred, setLayout] = usePreference<Layout>("editor/layout", "both");
  const [insistent, setInsistent] = useState(view.keeping.type !== "untouched");
  const [uncovered, setUncovered] = useState(view.text === "");
  const [sought, setSought] = useState<Finding>();
  const [soughtField, setSoughtField] = useState<string>();
  const [target, setTarget] = useState<{ finding: Finding }>();
  const layout = preferred === "form" && (view.documents.length === 0 || !view.readable) ? "both" : preferred;
  const document = view.shown;
  const kind = view.documents[document]?.kind ?? "";
  const bundled = view.bundle?.shown ?? false;
  const latest = useRef(view);
  latest.current = view;

  // Every field reads this, so it must outlast a keystroke.
  const host = useMemo<FormHost>(() => {
    const edit = (document: number, edits: Edit[]) => handle.send(() => ({ type: "edits", document, edits }));
    const form = bundled ? ({ type: "bundleField" } as const) : ({ type: "field", document } as const);
    return {
      connection: connection.id,
      insistent,
      fix: (finding) => attempt(() => edit(finding.document, finding.fix?.edits ?? [])),
      act: async (field, action, input) =>
        void (await handle.send(() => ({ ...form, field: field(), action }), { input })),
      edit: async (edits) => void (await edit(document, edits)),
    };
  }, [handle, connection.id, insistent, bundled, document]);
  const { fix } = host;
  const step = (type: "undo" | "redo") => attempt(() => handle.send(() => ({ type })));
  const show = (document: number) =>
    attempt(() => handle.send(() => (document === ALL ? { type: "showBundle" } : { type: "show", document })));
  /** Takes the user to the field that shows a finding. False where no field does. */
  const revealField = (finding: Finding) => {
    const holder = layout === "yaml" ? undefined : holderOf(view.sections, finding);
    setSoughtField(holder?.id);
    return holder !== undefined;
  };
  const reveal = (finding: Finding) => {
    setInsistent(true);
    if (bundled && revealField(finding)) return;
    setSought(finding);
    if (view.readable && (bundled || finding.document !== document)) show(finding.document);
  };
  const arrive = useEffectEvent((finding: Finding) => {
    setSought(undefined);
    if (revealField(finding)) return;
    if (layout === "form") setLayout("both");
    setTarget({ finding });
  });
  useLayoutEffect(() => {
    if (sought && ((sought.document === document && !bundled) || !view.readable)) arrive(sought);
  }, [sought, document, bundled, view.readable]);

  const leave = ({ applied = false } = {}) => {
    const table = servedKind(connection, kind) ? tablePlace(connection.id, kind) : { connection: connection.id };
    const entry = applied && latest.current.bundle?.entry;
    if (usePlace.getState().subject === draft) go(entry ? mapPlace(connection.id, entry) : table, { replace: true });
  };
  const review = async () => {
    setInsistent(true);
    // Leaving a field sends what it still holds.
    root.current?.querySelector<HTMLElement>("[data-unsent]:focus")?.blur();
    const revision = await handle.settled();
    await new Promise(requestAnimationFrame);
    const unsent = root.current?.querySelector<HTMLElement>("[data-unsent][aria-invalid=true]");
    if (unsent) {
      unsent.focus();
      return toast("A field holds text that is not in the draft. Correct it first.", "warning");
    }
    openReview(() => commands.proposeDraft(draft), {
      onRefused: (findings) => attempt(() => handle.send(() => ({ type: "refused", findings }))),
      onApplied: () =>
        attempt(() => commands.retireDraft(draft, revision).then((gone) => gone && leave({ applied: true }))),
    });
  };
  useShortcuts(step, review);

  const toolbar = (
    <Toolbar
      {...{ connection, draft, view, layout }}
      onLayout={setLayout}
      onStep={step}
      onReview={review}
      onDiscarded={leave}
    />
  );
  const panel = {
    connection,
    draft,
    revision: view.revision,
    document,
    kind,
    edit: (edits: Edit[]) => attempt(() => host.edit(edits)),
  };
  return (
    <Page bare title={view.title} note={KEEPING[view.keeping.type]} actions={toolbar}>
      <div ref={root} className={styles.editor} data-layout={layout}>
        {layout !== "yaml" && (
          <div className={styles.form}>
            <FormHeading view={view} onShow={show} />
            {view.documents.length > 0 ? (
              <FormView
                key={bundled ? ALL : document}
                sections={view.sections}
                host={host}
                disabled={!view.readable}
                sought={soughtField}
                onFound={() => setSoughtField(undefined)}
              />
            ) : (
              <EmptyState icon={FileText} title="No form yet">
                The form appears once the YAML holds an object.
              </EmptyState>
            )}
          </div>
        )}
        {layout !== "form" && (
          <div className={styles.yaml}>
            {view.holdsSecrets && !uncovered ? (
              <EmptyState
                icon={EyeOff}
                title="The YAML holds secrets"
                actions={<Button onClick={() => setUncovered(true)}>Show YAML</Button>}
              />
            ) : (
              <Contained>
                <YamlEditor
                  draft={draft}
                  view={view}
                  handle={handle}
                  target={target}
                  onFix={fix}
                  onTyped={() => setUncovered(true)}
                />
              </Contained>
            )}
          </div>
        )}
        <SidePanel view={view} panel={panel} onReveal={reveal} onFix={fix} />
      </div>
    </Page>
  );
}

function FormHeading({ view, onShow }: { view: DraftView; onShow: (document: number) => void }) {
  return (
    <div className={styles.notices}>
      {(view.documents.length > 1 || view.bundle) && (
        <Select
          aria-label="Document"
          value={view.bundle?.shown ? ALL : view.shown}
          onChange={(event) => onShow(Number(event.target.value))}
        >
          {view.bundle && <option value={ALL}>The whole service: {plural(view.documents.length, "object")}</option>}
          {view.documents.map(({ title }, index) => (
            <option key={index} value={index}>
              {index + 1} of {view.documents.length}: {title}
            </option>
          ))}
        </Select>
      )}
      {!view.readable && view.documents.length > 0 && (
        <Notice health="warning">The form is read-only until the YAML can be read again.</Notice>
      )}
    </div>
  );
}
