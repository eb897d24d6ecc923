// Writes symbols.txt, whose form order.go defines, from the order that this Node.js gives.
import { writeFileSync } from "node:fs";

const [exact, base] = [{}, { sensitivity: "base" }].map((options) => new Intl.Collator("en", options).compare);
const symbols = Array.from({ length: 0x20000 }, (_, code) => String.fromCodePoint(code))
  .filter((s) => base(s, "") > 0 && base(s, "0") < 0 && (s === s.normalize("NFKD") || base(s, s.normalize("NFKD")) !== 0))
  .sort(exact);
const runs = [];
symbols.forEach((s, i) => {
  const [code, last, mark] = [s.codePointAt(0), runs.at(-1), i > 0 && base(s, symbols[i - 1]) === 0 ? "~" : "+"];
  if (last?.mark === mark && last.code + last.count === code) last.count++;
  else runs.push({ code, mark, count: 1 });
});
const text = runs.map(({ code, mark, count }) => code.toString(16) + mark + count).join(" ");
writeFileSync("symbols.txt", `${text.replace(/(.{100}\S*) /g, "$1\n")}\n`);
