import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const many = (count: number, one: (number: number) => string) =>
  Array.from({ length: count }, (_, number) => one(number)).join("");

const namespace = (number: number) => `---\napiVersion: v1\nkind: Namespace\nmetadata:\n  name: team-${number}\n`;

const variable = (number: number) =>
  number % 10 === 9
    ? `        - name: SETTING_${number}\n          valueFrom:\n            fieldRef:\n              fieldPath: metadata.name\n`
    : `        - name: SETTING_${number}\n          value: value-${number}\n`;

const DEPLOYMENT = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: wide
  namespace: team-0
spec:
  replicas: 2
  selector:
    matchLabels:
      app: wide
  template:
    metadata:
      labels:
        app: wide
    spec:
      containers:
      - name: main
        image: wide:1
        env:
${many(300, variable)}`;

const configMap = (name: string, value: string) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n  namespace: team-0\ndata:\n  content: ${value}\n`;

const line = (number: number) => `\n    setting.${`${number}`.padStart(5, "0")} = a value of the usual length, or so`;

/**
 * Writes a new folder with 2,000 namespaces. In `team-0` it has the Deployment `wide` with 300 variables, and the
 * ConfigMaps `lines` and `line`, each with a value of 1 MB.
 */
export function writeLargeObjects() {
  const folder = mkdtempSync(join(tmpdir(), "quarterdeck-large-"));
  const files = {
    namespaces: many(2000, namespace),
    wide: DEPLOYMENT,
    lines: configMap("lines", `|${many(20_000, line)}`),
    line: configMap("line", "abcdefghij".repeat(100_000)),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, `${name}.yaml`), text);
  return folder;
}
