import { commands } from "../bindings";
import { Button, Dialog, FailureNotice, useAction } from "../shared";

interface Props {
  draft: string;
  title: string;
  onClose: () => void;
  onDiscarded: () => void;
}

export function DiscardDialog({ draft, title, onClose, onDiscarded }: Props) {
  const { busy, failure, run } = useAction();
  const discard = () => run(() => commands.discardDraft(draft).then(() => onDiscarded()));
  const footer = (
    <>
      <Button onClick={onClose}>Keep</Button>
      <Button variant="danger" busy={busy} onClick={discard}>
        Discard
      </Button>
    </>
  );
  return (
    <Dialog title="Discard this draft?" footer={footer} onClose={onClose}>
      <p>
        What you wrote in <strong>{title}</strong> cannot be brought back. Nothing changes on the connection.
      </p>
      <FailureNotice failure={failure} />
    </Dialog>
  );
}
