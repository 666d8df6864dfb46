export { Combobox } from "./Combobox";
export { FormView, holderOf } from "./FormView";
export type { FormHost, FormWidget, WidgetProps } from "./host";
export { Message } from "./Message";
