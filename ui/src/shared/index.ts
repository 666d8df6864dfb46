import { lazy } from "react";

export * from "./actions";
export * from "./connections";
export * from "./controls/Button";
export * from "./controls/Choices";
export * from "./controls/Inputs";
export * from "./controls/Overlays";
export * from "./controls/Splitter";
export * from "./display/Age";
export * from "./display/Connection";
export * from "./display/Layout";
export * from "./display/States";
export * from "./display/Toasts";
export * from "./display/Values";
export * from "./failure";
export * from "./feature";
export * from "./invisible";
export * from "./keys";
export * from "./live";
export * from "./NamespacePicker";
export * from "./permissions";
export * from "./place";
export * from "./preferences";
export * from "./text";

export const YamlView = lazy(() => import("./code/YamlView"));
export * from "./controls/ConnectForm";
export * from "./focus";
