import type { Channel } from "@tauri-apps/api/core";
import { commands, type FleetOutlook } from "../bindings";
import type { ReviewPanelProps } from "../change";
import type { EditorPanelProps } from "../editor";
import { FailureNotice, type ObjectContext, Section, useLive } from "../shared";
import { Impact } from "./Impact";
import { hostsFleet } from "./kinds";
import { OverrideChanges } from "./OverrideChanges";
import { Preview } from "./Preview";
import { Received } from "./Received";
import { ChartLegend } from "./ReplicaChart";

export function DetailPanel({ connection, reference }: ObjectContext) {
  const { value, pending } = useLive(commands.watchFleetPreview, hostsFleet(connection) ? [reference] : null);
  return value && !pending && <Preview preview={value} />;
}

export function ReceivedPanel({ connection, reference }: ObjectContext) {
  const { value, pending } = useLive(commands.watchFleetReceived, hostsFleet(connection) ? [reference] : null);
  return value && !pending && <Received received={value} connection={reference.connection} />;
}

const watchDraft = (draft: string, document: number, _revision: number, channel: Channel<FleetOutlook>) =>
  commands.watchFleetDraft(draft, document, channel);

export function EditorPanel({ connection, draft, document, revision }: EditorPanelProps) {
  const { value, failure } = useLive(watchDraft, hostsFleet(connection) ? [draft, document, revision] : null);
  return value ? <Outlook outlook={value} connection={connection.id} /> : <FailureNotice failure={failure} />;
}

export function ReviewPanel({ previews: { fleet, connection } }: ReviewPanelProps) {
  return <Outlook outlook={fleet} connection={connection} brief />;
}

function Outlook({ outlook, connection, brief }: { outlook: FleetOutlook; connection: string; brief?: boolean }) {
  return (
    <>
      {outlook.previews.map((preview) => {
        const { link, name } = preview.subject;
        const title = brief ? `Fleet placement of ${name}` : undefined;
        return (
          <Preview key={brief ? `${link.kind} ${link.key}` : "draft"} preview={preview} title={title} brief={brief} />
        );
      })}
      {outlook.received.map((received) => {
        const { kind, key } = received.subject.link;
        return (
          <Received
            key={brief ? `${kind} ${key}` : "draft"}
            received={received}
            connection={connection}
            named={brief}
          />
        );
      })}
      {outlook.overrides && <OverrideChanges impact={outlook.overrides} connection={connection} />}
      {outlook.impact && (
        <Section title="What it moves" actions={outlook.impact.moves.length > 0 && <ChartLegend />}>
          <Impact impact={outlook.impact} connection={connection} />
        </Section>
      )}
    </>
  );
}
