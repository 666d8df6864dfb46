import { FileKey, FolderOpen } from "lucide-react";
import { type ReactElement, useState } from "react";
import { openFolder } from "../app/commands";
import { type ConnectionForm, Contained, contributions, Dialog, go, Menu } from "../shared";
import { Kubeconfigs, useKubeconfigs } from "./Kubeconfigs";

/** Its child is the button that opens it. */
export function AddConnectionMenu({ align, children }: { align?: "start"; children: ReactElement }) {
  const [form, setForm] = useState<ConnectionForm>();
  const [showsKubeconfigs, showKubeconfigs] = useState(false);
  const kubeconfig = { label: "Kubeconfig file or folder…", icon: FileKey, run: () => showKubeconfigs(true) };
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
      <Menu
        align={align}
        items={[kubeconfig, { label: "Folder of manifests…", icon: FolderOpen, run: openFolder }, ...forms]}
      >
        {children}
      </Menu>
      {showsKubeconfigs && <KubeconfigsDialog onClose={() => showKubeconfigs(false)} />}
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

function KubeconfigsDialog({ onClose }: { onClose: () => void }) {
  const sources = useKubeconfigs();
  return (
    <Dialog title="Kubeconfigs" size="medium" onClose={onClose}>
      {sources && <Kubeconfigs sources={sources} />}
    </Dialog>
  );
}
