import { suites } from "./cases.js";

const [name, side] = process.argv.slice(2);
const chosen = Object.values(suites)
  .flat()
  .find((it) => it.name === name)!;
console.log(JSON.stringify(await chosen[side]()));
