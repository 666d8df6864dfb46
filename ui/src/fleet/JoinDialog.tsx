import { Link2 } from "lucide-react";
import { type FormEvent, useId, useState } from "react";
import { type ConnectionView, commands, type JoinRequest } from "../bindings";
import { openReview } from "../change";
import type { WidgetProps } from "../form";
import {
  Button,
  can,
  Dialog,
  Form,
  Input,
  type KindContext,
  Labelled,
  lockReason,
  Notice,
  Select,
  Stack,
  useConnection,
  useOfferedConnections,
} from "../shared";
import { CLUSTER } from "./kinds";

export function JoinAction({ connection, kind }: KindContext) {
  return kind.info.id === CLUSTER && <JoinButton host={connection} />;
}

export function JoinWidget({ connection }: WidgetProps) {
  const host = useConnection(connection);
  return (
    host && (
      <Notice action={<JoinButton host={host} small />}>
        A cluster in your kubeconfig can join with its Secret in one step.
      </Notice>
    )
  );
}

function JoinButton({ host, small }: { host: ConnectionView; small?: boolean }) {
  const [open, setOpen] = useState(false);
  const offline = can(host, "live") ? undefined : "Credentials are not written into folders. Join on the live host.";
  return (
    <>
      <Button icon={Link2} small={small} unavailable={lockReason(host) ?? offline} onClick={() => setOpen(true)}>
        Join from a context…
      </Button>
      {open && <JoinDialog host={host} onClose={() => setOpen(false)} />}
    </>
  );
}

function JoinDialog({ host, onClose }: { host: ConnectionView; onClose: () => void }) {
  const contexts = useOfferedConnections().filter(
    (connection) => connection.fromKubeconfig && connection.id !== host.id,
  );
  const [request, setRequest] = useState<JoinRequest>({
    context: contexts[0]?.id ?? "",
    name: "",
    endpoint: "",
    labels: "",
    taints: "",
  });
  const form = useId();
  const chosen = contexts.find(({ id }) => id === request.context);
  const field = (key: keyof JoinRequest) => ({
    value: request[key],
    onChange: (event: { target: { value: string } }) => setRequest({ ...request, [key]: event.target.value }),
  });
  const missing = !chosen
    ? "Your kubeconfig has no other context."
    : request.name.trim()
      ? undefined
      : "Give the member a name.";
  const submit = (event: FormEvent) => {
    event.preventDefault();
    if (!missing) openReview(() => commands.proposeJoin(host.id, request), { onApplied: onClose });
  };
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button type="submit" form={form} variant="primary" unavailable={missing}>
        Review
      </Button>
    </>
  );
  return (
    <Dialog title="Join a cluster" connection={host} onClose={onClose} footer={footer}>
      <Form id={form} onSubmit={submit}>
        <Stack>
          <Labelled label="Context" help="Its certificate or token is copied into a Secret on the host.">
            {(control) => (
              <Select {...control} {...field("context")}>
                {contexts.map(({ id, settings }) => (
                  <option key={id} value={id}>
                    {settings.name}
                  </option>
                ))}
              </Select>
            )}
          </Labelled>
          <Labelled label="Member name" help="Policies name the cluster by this, and it cannot be changed.">
            {(control) => <Input {...control} {...field("name")} placeholder="eu-west" />}
          </Labelled>
          <Labelled label="API endpoint" help="Only if the host reaches it at another address than you do.">
            {(control) => <Input {...control} {...field("endpoint")} placeholder={chosen?.address} />}
          </Labelled>
          <Labelled label="Labels">
            {(control) => <Input {...control} {...field("labels")} placeholder="region=eu, tier=core" />}
          </Labelled>
          <Labelled label="Taints">
            {(control) => <Input {...control} {...field("taints")} placeholder="new=true:NoSchedule" />}
          </Labelled>
        </Stack>
      </Form>
    </Dialog>
  );
}
