import { type ComponentType, createContext, use } from "react";
import type { Edit, FieldView, Finding, FormAction } from "../bindings";

/** What the form acts through. Each promise settles once the form shows the outcome. */
export interface FormHost {
  connection: string;
  /** The field's id is read when its turn comes, since an earlier action may rename it. */
  act: (field: () => string, action: FormAction) => Promise<void>;
  edit: (edits: Edit[]) => Promise<void>;
  fix: (finding: Finding) => void;
  /** Until the user asks for a review, a required field that they have not reached is not marked as wrong. */
  insistent: boolean;
}

export interface WidgetProps {
  connection: string;
  field: FieldView;
  /** The field's value as JSON, or what its `shown` gives; empty where it is absent. */
  value: string;
  /** What the field's description computed for the widget. */
  data: unknown;
  /** Stores JSON in the field, or hands the text to its `writes`. */
  send: (text: string) => void;
  edit: (edits: Edit[]) => void;
}

export interface FormWidget {
  name: string;
  component: ComponentType<WidgetProps>;
}

declare module "../shared/feature" {
  interface Feature {
    /** Draw the fields that a form describes with `custom`. */
    formWidgets?: FormWidget[];
  }
}

export const HostContext = createContext<FormHost | null>(null);

export function useHost(): FormHost {
  const host = use(HostContext);
  if (!host) throw new Error("A field is drawn outside a form.");
  return host;
}

export const findingsIn = (field: FieldView): Finding[] => [...field.findings, ...field.children.flatMap(findingsIn)];

export const healthOf = (findings: Finding[]) =>
  findings.some(({ severity }) => severity === "error") ? "failing" : "warning";
