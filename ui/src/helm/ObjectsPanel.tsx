import { commands, type Reference } from "../bindings";
import {
  CellValue,
  FailureNotice,
  Loading,
  Notice,
  numbered,
  type ObjectContext,
  Section,
  SimpleTable,
  useLive,
} from "../shared";
import { RELEASE } from "./release";

/** What a release installs, with the health of each object. */
export function ObjectsPanel({ reference }: ObjectContext) {
  const isRelease = reference.kind === RELEASE;
  const { value: state, pending } = useLive(commands.watchReleaseState, isRelease ? [reference] : null);
  if (!isRelease || pending || !state) return null;
  return <Objects key={`${state.revision} ${state.status}`} release={reference} revision={state.revision} />;
}

function Objects({ release, revision }: { release: Reference; revision: number }) {
  const { value, failure } = useLive(commands.watchReleaseObjects, [release, revision]);
  const rows = value?.rows.map((row) => numbered(row).map(([key, cell]) => <CellValue key={key} cell={cell} />)) ?? [];
  return (
    <Section title="Objects">
      <FailureNotice failure={failure} />
      {!value && !failure && <Loading />}
      {value && <Notice health={value.health}>{value.headline}</Notice>}
      {rows.length > 0 && <SimpleTable label="Objects" columns={["Name", "Kind", "Status"]} rows={rows} />}
    </Section>
  );
}
