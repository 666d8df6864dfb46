// Every value that Rust would send is built here, so a change to the bindings is mended in one place.
import type {
  ChangeProgress,
  ChangeStep,
  ChangeSummary,
  Choice,
  ConnectionView,
  Failure,
  FieldView,
  Finding,
  Freshness,
  Note,
  Review,
  ReviewStep,
  TableRow,
  TableView,
  Timeline,
  Verdict,
  Widget,
} from "../../../ui/src/bindings";

export const MARKUP = '<img src="x" alt="planted"><b>bold</b>';

export const connection = (more: Partial<ConnectionView["settings"]> = {}): ConnectionView => ({
  id: "lab",
  settings: {
    name: "Lab",
    colour: "blue",
    readOnly: false,
    production: false,
    namespaces: [],
    group: "",
    pinned: false,
    hidden: false,
    ...more,
  },
  initials: "LA",
  context: null,
  whereabouts: null,
  address: "https://lab.invalid",
  removable: true,
  fromKubeconfig: false,
  through: null,
  state: "live",
  cause: null,
  since: null,
  open: {
    session: 1,
    capabilities: ["live"],
    kinds: [
      {
        info: { id: "Pod", apiVersion: "v1", plural: "pods", shortNames: [], namespaced: true, verbs: ["delete"] },
        name: "Pod",
        title: "Pods",
        group: "",
        area: "workloads",
      },
    ],
    version: null,
    defaultNamespace: null,
    notes: [],
  },
});

export const failure = (message: string): Failure => ({ code: "failed", message, connection: null, findings: [] });

export const finding = (message: string, more: Partial<Finding> = {}): Finding => ({
  rule: "a-rule",
  severity: "error",
  document: 0,
  path: "spec",
  line: 1,
  column: 1,
  message,
  fix: null,
  ...more,
});

export const choice = (value: string, chosen = false): Choice => ({ value, label: value, detail: "", chosen });

/** Its id is its label in lower case, unless it is given one. */
export const field = (widget: Widget, label: string, more: Partial<FieldView> = {}): FieldView => ({
  id: label.toLowerCase(),
  path: "",
  widget,
  label,
  help: "",
  placeholder: "",
  note: null,
  width: "full",
  value: "",
  stated: Boolean(more.value || more.children?.length),
  required: false,
  readOnly: false,
  removable: false,
  masked: false,
  rare: false,
  noun: "",
  options: [],
  custom: null,
  findings: [],
  children: [],
  ...more,
});

export const row = (name: string, status = "Running"): TableRow => ({
  key: `shop/${name}`,
  name,
  namespace: "shop",
  status,
  deletion: null,
  actions: [],
  cells: [
    { type: "text", text: name },
    { type: "status", text: status, health: "healthy" },
    { type: "text", text: "node-1" },
  ],
});

export const freshness = (availability: Freshness["availability"], more: Partial<Freshness> = {}): Freshness => ({
  availability,
  cause: null,
  since: null,
  namespaces: [],
  ...more,
});

export const table = (rows: TableRow[], more: Partial<TableView> = {}): TableView => ({
  columns: [
    { id: "name", title: "Name", width: "wide", optional: false },
    { id: "status", title: "Status", width: "medium", optional: false },
    { id: "node", title: "Node", width: "medium", optional: true },
  ],
  first: 0,
  rows,
  matching: rows.length,
  ticked: [],
  unticked: [],
  total: { exactly: rows.length },
  health: [],
  freshness: freshness("complete"),
  searchProblem: null,
  needsSecrets: false,
  ...more,
});

export const note = (level: Note["level"], text: string): Note => ({ level, text, rows: [] });

const step = (title: string) =>
  ({ connection: "lab", verb: "update", title, namespace: "shop", name: "web", file: null }) as const;

export const reviewStep = (title: string, more: Partial<ReviewStep> = {}): ReviewStep => ({
  ...step(title),
  kind: "Pod",
  document: null,
  diff: { before: "", after: "" },
  lines: [0, 0],
  check: "passed",
  notes: [],
  clashes: [],
  offers: [],
  ...more,
});

export const verdict = (more: Partial<Verdict> = {}, ...notes: Note[]): Verdict => ({
  outcome: "safe",
  health: "healthy",
  headline: "Safe to apply",
  summary: "",
  notes: notes.map((note) => ({ note, connection: "lab", steps: [] })),
  ...more,
});

export const review = (more: Partial<Review> = {}): Review => ({
  id: "review-1",
  title: "Change web",
  connections: [{ id: "lab", name: "Lab" }],
  steps: [reviewStep("Update web")],
  verdict: verdict(),
  previews: [],
  refusals: [],
  offers: [],
  destructive: false,
  namesToType: [],
  blocked: null,
  ...more,
});

export const changeStep = (title: string, state: ChangeStep["state"], message: string | null = null): ChangeStep => ({
  ...step(title),
  reference: null,
  state,
  message,
});

export const change = (more: Partial<ChangeSummary> = {}): ChangeSummary => ({
  id: "change-1",
  title: "Change web",
  time: "2025-01-01T00:00:00Z",
  state: "applied",
  connections: [{ id: "lab", name: "Lab" }],
  steps: [changeStep("Update web", "applied")],
  refusals: [],
  undone: false,
  continued: false,
  onOtherCluster: false,
  canUndo: false,
  canContinue: false,
  ...more,
});

export const progress = (change: ChangeSummary, headline: string): ChangeProgress => ({
  change,
  objects: change.steps.map(() => null),
  health: "neutral",
  headline,
});

export const timeline = (more: Partial<Timeline> = {}): Timeline => ({
  items: [],
  hasOlder: false,
  isRecording: true,
  watched: [],
  droppedUntil: null,
  gaps: [],
  ...more,
});
