import { ArrowRight, Copy, Download, Ellipsis, Redo2, Trash2, Undo2 } from "lucide-react";
import { useState } from "react";
import { type ConnectionView, commands, type DraftView } from "../bindings";
import { attempt, Button, copyText, IconButton, lockReason, Menu, Segmented, toast } from "../shared";
import { DiscardDialog } from "./DiscardDialog";

export type Layout = "form" | "both" | "yaml";

const LAYOUTS = [
  { value: "form", label: "Form" },
  { value: "both", label: "Both" },
  { value: "yaml", label: "YAML" },
] as const;

interface Props {
  connection: ConnectionView;
  draft: string;
  view: DraftView;
  layout: Layout;
  onLayout: (layout: Layout) => void;
  onStep: (type: "undo" | "redo") => void;
  onReview: () => void;
  onDiscarded: () => void;
}

export function Toolbar({ connection, draft, view, layout, onLayout, onStep, onReview, onDiscarded }: Props) {
  const [discarding, setDiscarding] = useState(false);
  const exportFile = async () => {
    const file = await commands.exportDraft(draft);
    if (file) toast(`Saved as ${file}`);
  };
  const more = [
    { label: "Copy YAML", icon: Copy, run: () => copyText(view.text) },
    { label: "Export to a file…", icon: Download, run: () => attempt(exportFile) },
    { label: "Discard draft", icon: Trash2, danger: true, run: () => setDiscarding(true) },
  ];
  const unready = view.readable ? view.documents.length === 0 && "The draft is empty" : "Fix the YAML first";
  return (
    <>
      <IconButton icon={Undo2} label="Undo edit" disabled={!view.canUndo} onClick={() => onStep("undo")} />
      <IconButton icon={Redo2} label="Redo edit" disabled={!view.canRedo} onClick={() => onStep("redo")} />
      <Segmented label="View" value={layout} options={LAYOUTS} onChange={onLayout} />
      <Menu items={more}>
        <IconButton icon={Ellipsis} label="More for this draft" />
      </Menu>
      <Button variant="primary" unavailable={lockReason(connection) ?? (unready || undefined)} onClick={onReview}>
        Review
        <ArrowRight />
      </Button>
      {discarding && (
        <DiscardDialog
          draft={draft}
          title={view.title}
          onClose={() => setDiscarding(false)}
          onDiscarded={onDiscarded}
        />
      )}
    </>
  );
}
