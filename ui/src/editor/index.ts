export { NewServiceButton } from "./NewServiceButton";
export { openEditor } from "./open";
export type { EditorPanelProps } from "./SidePanel";
