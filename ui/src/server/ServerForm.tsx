import { commands } from "../bindings";
import { KeychainNotice } from "../change";
import { ConnectForm, type ConnectFormProps, Input, Labelled, TextArea } from "../shared";

const add = (field: (name: string) => string) =>
  commands.addServer({
    name: field("name"),
    url: field("url"),
    authority: field("authority"),
    token: field("token"),
    namespace: field("namespace"),
  });

export function ServerForm({ onAdded }: ConnectFormProps) {
  return (
    <ConnectForm add={add} onAdded={onAdded} notice={<KeychainNotice />}>
      <Labelled label="Address">
        {(control) => <Input {...control} name="url" required placeholder="https://host:6443" />}
      </Labelled>
      <Labelled
        label="Token"
        help="Sealed with a key in the system's keychain. Adding the same server again replaces it."
      >
        {(control) => <Input {...control} name="token" required type="password" />}
      </Labelled>
      <Labelled label="Certificate authority" help="PEM or base64. Leave it empty to trust the system's authorities.">
        {(control) => <TextArea {...control} name="authority" rows={3} placeholder="-----BEGIN CERTIFICATE-----" />}
      </Labelled>
      <Labelled label="Namespace" help="Needed only if the token is confined to one.">
        {(control) => <Input {...control} name="namespace" placeholder="default" />}
      </Labelled>
    </ConnectForm>
  );
}
