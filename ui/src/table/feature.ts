import { Table } from "lucide-react";
import type { Feature } from "../shared";
import { TablePage } from "./TablePage";

export default { pages: [{ id: "kind", title: "Table", icon: Table, component: TablePage }] } satisfies Feature;
