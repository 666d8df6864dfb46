import { type ComponentType, createContext, use } from "react";
import type { Edit, FieldView, Finding, FormAction } from "../bindings";

/** What the form acts through. Each promise settles once the form shows the outcome. */
export interface FormHost {
  connection: string;
  /**
   * The field's id is read when its turn comes, since an earlier action may rename it. An action that still waits is
   * dropped for the next, if both are the whole text of one `input`.
   */
  act: (field: () => string, action: FormAction, input?: object) => Promise<void>;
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

/** The id of the field that the user is being taken to. A list that holds it turns to its page. */
export const SoughtContext = createContext<string | undefined>(undefined);

export function useHost(): FormHost {
  const host = use(HostContext);
  if (!host) throw new Error("A field is drawn outside a form.");
  return host;
}

export const findingsIn = (field: FieldView): Finding[] => [...field.findings, ...field.children.flatMap(findingsIn)];

/** The texts of a field and of those inside it, less any secret. */
export const valuesIn = (field: FieldView): string[] =>
  ["text", "multiline", "quantity", "choice"].includes(field.widget)
    ? [field.masked ? "" : field.value]
    : field.children.flatMap(valuesIn);

export const healthOf = (findings: Finding[]) =>
  findings.some(({ severity }) => severity === "error") ? "failing" : "warning";
