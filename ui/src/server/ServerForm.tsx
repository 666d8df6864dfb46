import { type SyntheticEvent, useState } from "react";
import { commands, type NewServer } from "../bindings";
import { KeychainNotice } from "../change";
import { Button, FailureNotice, Input, Labelled, Row, Stack, TextArea, useAction } from "../shared";

export function ServerForm({ onAdded }: { onAdded: (connection: string) => void }) {
  const [server, setServer] = useState<NewServer>({ name: "", url: "", authority: "", token: "", namespace: "" });
  const { run, busy, failure } = useAction();
  const bound = (field: keyof NewServer) => ({
    value: server[field],
    onChange: ({ target: { value } }: { target: { value: string } }) => setServer({ ...server, [field]: value }),
  });
  const submit = (event: SyntheticEvent) => {
    event.preventDefault();
    if (!busy) run(() => commands.addServer(server).then(onAdded));
  };
  return (
    <form onSubmit={submit}>
      <Stack>
        <Labelled label="Address">
          {(control) => <Input {...control} {...bound("url")} required placeholder="https://host:6443" />}
        </Labelled>
        <Labelled label="Token" help="Kept in the system's keychain. Adding the same server again replaces it.">
          {(control) => <Input {...control} {...bound("token")} required type="password" />}
        </Labelled>
        <Labelled label="Certificate authority" help="PEM or base64. Leave it empty to trust the system's authorities.">
          {(control) => (
            <TextArea {...control} {...bound("authority")} rows={3} placeholder="-----BEGIN CERTIFICATE-----" />
          )}
        </Labelled>
        <Labelled label="Namespace" help="Needed only if the token is confined to one.">
          {(control) => <Input {...control} {...bound("namespace")} placeholder="default" />}
        </Labelled>
        <Labelled label="Name">
          {(control) => <Input {...control} {...bound("name")} placeholder="The server's host name" />}
        </Labelled>
        <KeychainNotice />
        <FailureNotice failure={failure} />
        <Row>
          <Button variant="primary" type="submit" busy={busy}>
            Connect
          </Button>
        </Row>
      </Stack>
    </form>
  );
}
