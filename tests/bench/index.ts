export { compare } from "./compare";
export { soak } from "./soak";
