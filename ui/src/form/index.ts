export { Combobox } from "./Combobox";
export { FormView, revealField } from "./FormView";
export type { FormHost, FormWidget, WidgetProps } from "./host";
export { Message } from "./Message";
