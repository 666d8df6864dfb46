import "./shared/style/base.css";
import { createRoot } from "react-dom/client";
import { App } from "./app/App";
import { ensureValidLanguage } from "./app/language";
import { start } from "./app/start";
import { asFailure, FailedState, type Feature, markInvisible, registerFeatures } from "./shared";

ensureValidLanguage();
markInvisible(document.body);
registerFeatures(
  Object.values(import.meta.glob<Feature>(["./*/feature.ts", "!./shared/*"], { eager: true, import: "default" })),
);

const root = createRoot(document.getElementById("root") ?? document.body);
start().then(
  () => root.render(<App />),
  (thrown) => root.render(<FailedState failure={asFailure(thrown)} />),
);
