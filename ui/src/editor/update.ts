import type { DraftUpdate, DraftView, FieldUpdate, FieldView, TextUpdate } from "../bindings";

/** The view that an update makes of the one before it. Fields that it leaves alone stay the same objects. */
export function updatedView(before: DraftView | undefined, { view, text, sections }: DraftUpdate): DraftView {
  return { ...view, text: updatedText(text, before?.text), sections: updatedFields(sections, before?.sections) };
}

function updatedFields(updates: (FieldUpdate | null)[], before: FieldView[] = []): FieldView[] {
  return updates.flatMap((update, position) => {
    const old = before[position];
    if (!update) return old ?? [];
    const { field, value, children } = update;
    return { ...field, value: updatedText(value, old?.value), children: updatedFields(children, old?.children) };
  });
}

function updatedText({ head, middle, tail }: TextUpdate, before = "") {
  return before.slice(0, head) + middle + before.slice(before.length - tail);
}
