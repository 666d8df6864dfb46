/** `Deployment` for `Deployment.apps`. */
export const kindName = (kind: string) => kind.split(".")[0] ?? kind;

export const titleOf = ({ kind, name }: { kind: string; name: string }) => `${kindName(kind)} ${name}`;
