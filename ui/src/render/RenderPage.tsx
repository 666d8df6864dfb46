import { Layers, Play, SearchX, ShipWheel } from "lucide-react";
import { useState } from "react";
import { commands, type PackageView } from "../bindings";
import {
  Button,
  Chip,
  EmptyState,
  FailedState,
  go,
  href,
  Loading,
  Page,
  type PageProps,
  plural,
  SearchInput,
  useAction,
  useConnection,
  useQuery,
} from "../shared";
import { ChartDialog } from "./ChartDialog";
import { RenderFailure } from "./RenderFailure";
import styles from "./render.module.css";

export function RenderPage({ connection }: PageProps) {
  const { value: packages, failure } = useQuery(commands.packages, [connection.id]);
  const [search, setSearch] = useState("");
  const shown = packages?.filter(({ title }) => title.toLowerCase().includes(search.trim().toLowerCase()));
  const searchBox = (
    <SearchInput
      aria-label="Search packages"
      placeholder="Search"
      value={search}
      onChange={(event) => setSearch(event.target.value)}
    />
  );
  return (
    <Page title="Render" note={packages && plural(packages.length, "package")} actions={searchBox}>
      <p className="muted">
        Rendering runs your own <code>kustomize</code>, <code>kubectl</code> or <code>helm</code>, which may download
        the bases that a kustomization names. The result opens as a read-only connection, to browse and to compare with
        a cluster. Your files are not changed.
      </p>
      {failure && <FailedState failure={failure} />}
      {!failure && !shown && <Loading />}
      {shown?.length === 0 && <EmptyState icon={SearchX} title="No kustomization or chart was found" />}
      {!!shown?.length && (
        <ul className={styles.packages} aria-label="Packages">
          {shown.map((view) => (
            <PackageRow key={`${view.package.kind}/${view.package.folder}`} folder={connection.id} view={view} />
          ))}
        </ul>
      )}
    </Page>
  );
}

function PackageRow({ folder, view }: { folder: string; view: PackageView }) {
  const { run, busy, failure } = useAction();
  const [asking, setAsking] = useState(false);
  const isChart = view.package.kind === "chart";
  const Icon = isChart ? ShipWheel : Layers;
  const render = () => run(async () => go({ connection: await commands.renderPackage(folder, view.package, null) }));
  return (
    <li>
      <div className={styles.row}>
        <Icon />
        <strong className="truncate" title={view.title}>
          {view.title}
        </strong>
        <Chip>{isChart ? "Helm chart" : "Kustomization"}</Chip>
        <span className={styles.renderings}>
          {view.renderings.map((id) => (
            <RenderingLink key={id} id={id} named={isChart} />
          ))}
        </span>
        <Button
          small
          icon={Play}
          busy={busy}
          aria-label={`Render ${view.title}`}
          onClick={isChart ? () => setAsking(true) : render}
        >
          {isChart ? "Render…" : "Render"}
        </Button>
      </div>
      <RenderFailure failure={failure} />
      {asking && <ChartDialog folder={folder} view={view} onClose={() => setAsking(false)} />}
    </li>
  );
}

function RenderingLink({ id, named }: { id: string; named: boolean }) {
  const name = useConnection(id)?.settings.name;
  return (
    name && (
      <a className="truncate" href={href({ connection: id })}>
        {named ? name : "Open the rendering"}
      </a>
    )
  );
}
