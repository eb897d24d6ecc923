// The table of what each host enforces, as docs/hosts.md shows it. A test in internal/hosts/all holds that to the hosts' fields.
import fs from "node:fs";

/** @typedef {Record<"Host" | "HOST" | "Asks" | "Confines" | "Named skills" | "Subagents" | "Hook missing" | "Hook crashes" | "Hook hangs" | "Tested", string>} Row */

const page = fs.readFileSync(new URL("../../docs/hosts.md", import.meta.url), "utf8");
const lines = page.slice(page.indexOf("| Host | `HOST` |")).split("\n\n")[0].split("\n");
const [header, , ...rows] = lines.map((line) => line.split("|").map((cell) => cell.replaceAll("`", "").trim()));

export const table = rows.map((cells) => /** @type {Row} */ (Object.fromEntries(header.map((name, i) => [name, cells[i]]))));
