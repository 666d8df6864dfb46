import { Camera } from "lucide-react";
import type { ConnectionView } from "../bindings";
import {
  Button,
  Contained,
  contributions,
  FailureNotice,
  go,
  Page,
  type PageProps,
  Segmented,
  useAction,
} from "../shared";
import { canSnapshot, saveSnapshot } from "./snapshot";

export const scenesOf = (connection: ConnectionView) =>
  contributions("whatIfScenes").filter(({ when }) => when(connection));

export function WhatIfPage({ connection, place }: PageProps) {
  const scenes = scenesOf(connection);
  const scene = scenes.find(({ id }) => id === place.subject) ?? scenes[0];
  const saving = useAction();
  const actions = (
    <>
      {scene && scenes.length > 1 && (
        <Segmented
          label="What changes"
          value={scene.id}
          options={scenes.map(({ id, label }) => ({ value: id, label }))}
          onChange={(subject) => go({ ...place, subject }, { replace: true })}
        />
      )}
      {canSnapshot(connection) && (
        <Button icon={Camera} busy={saving.busy} onClick={() => saving.run(() => saveSnapshot(connection))}>
          Save snapshot…
        </Button>
      )}
    </>
  );
  return (
    <Page title="What-if" note="Nothing is written without Review" actions={actions}>
      <FailureNotice failure={saving.failure} />
      <Contained key={scene?.id}>{scene && <scene.component connection={connection} />}</Contained>
    </Page>
  );
}
