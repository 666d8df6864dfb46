import { FolderOpen } from "lucide-react";
import { type ReactElement, useState } from "react";
import { openFolder } from "../app/commands";
import { type ConnectionForm, Contained, contributions, Dialog, go, Menu } from "../shared";

/** Its child is the button that opens it. */
export function AddConnectionMenu({ align, children }: { align?: "start"; children: ReactElement }) {
  const [form, setForm] = useState<ConnectionForm>();
  const forms = contributions("connectionForms").map((entry) => ({
    ...entry,
    label: `${entry.label}…`,
    run: () => setForm(entry),
  }));
  const added = (connection: string) => {
    setForm(undefined);
    go({ connection });
  };
  return (
    <>
      <Menu align={align} items={[{ label: "Folder of manifests…", icon: FolderOpen, run: openFolder }, ...forms]}>
        {children}
      </Menu>
      {form && (
        <Dialog title={form.label} onClose={() => setForm(undefined)}>
          <Contained>
            <form.component onAdded={added} />
          </Contained>
        </Dialog>
      )}
    </>
  );
}
