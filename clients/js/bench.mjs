// Times a wrapped call beside a bare node:http request with the same body. `scripts/bench -only clients` runs it.
import http from "node:http";

import { wrapWithClawGuard } from "clawguard";

const [skill, tool, seconds] = process.argv.slice(2);
const { CLAWGUARD_SOCKET: socketPath, CLAWGUARD_URL: url = "http://localhost", CLAWGUARD_TOKEN: token } = process.env;
const TURNS = 5;
const small = { to: "someone@example.com", subject: "Minutes", tags: ["a", "b"] };
const large = { text: "A line of a file.\n".repeat(26_000), rows: Array.from({ length: 6600 }, (_, id) => ({ id, ...small })) };

const { hostname, port } = new URL(url);
const target = { hostname, port, socketPath, agent: new http.Agent({ keepAlive: true }), method: "POST", path: "/v1/check", headers: { authorization: `Bearer ${token}` } };
const dispatch = wrapWithClawGuard(() => "allow", { skill, session: "s", timeout: 60_000 });
const ways = {
  bare: (params) =>
    new Promise((resolve, reject) => {
      const request = http.request(target, (response) => {
        let text = "";
        response.on("data", (chunk) => (text += chunk)).on("end", () => resolve(JSON.parse(text).effect));
      });
      request.on("error", reject).end(JSON.stringify({ skill, tool, params, session: "s", cwd: process.cwd() }));
    }),
  guarded: (params) => dispatch(tool, params),
};

async function nanosEach(call, params, callers) {
  const started = performance.now();
  let calls = 0;
  const keepCalling = async () => {
    do {
      if ((await call(params)) !== "allow") throw new Error("the call was not allowed");
      calls++;
    } while (performance.now() - started < (seconds * 500) / TURNS);
  };
  await Promise.all(Array.from({ length: callers }, keepCalling));
  return ((performance.now() - started) * 1e6) / calls;
}

const figures = [];
for (const params of [small, large]) {
  for (const callers of [1, 32]) {
    const best = { bare: Infinity, guarded: Infinity };
    for (let turn = 0; turn < TURNS; turn++) {
      for (const [name, call] of Object.entries(ways)) best[name] = Math.min(best[name], await nanosEach(call, params, callers));
    }
    figures.push(best);
  }
}
console.log(JSON.stringify(figures));
