// Whether a shared cache may store a response, as the package in the first argument decides it.
const Policy = require(process.argv[2]);

require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const seen = JSON.parse(line).observation;
  if (!seen) return console.log("{}");
  const request = { method: seen.method, headers: seen.login ? { authorization: "secret" } : {} };
  const response = { status: seen.status, headers: { "cache-control": seen.control } };
  console.log(JSON.stringify({ action: new Policy(request, response).storable() ? "store" : "skip" }));
});
