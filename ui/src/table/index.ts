export { ColumnsMenu } from "./ColumnsMenu";
export { useColumns } from "./columns";
export { useFilter } from "./place";
export { FIRST_RANGE, Rows } from "./Rows";
export { HealthFilter } from "./TablePage";
