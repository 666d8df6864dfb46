import { yaml } from "@codemirror/lang-yaml";
import { foldGutter } from "@codemirror/language";
import CodeView from "./CodeView";

const YAML = [foldGutter(), yaml()];

export default function YamlView(props: { label: string; text: string }) {
  return <CodeView {...props} language={YAML} />;
}
