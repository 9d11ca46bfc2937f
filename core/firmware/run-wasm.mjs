// Runs an example that was built for wasm32-unknown-unknown. A panic traps, and Node exits with 1.
import { readFileSync } from "node:fs";

const print = (address, length) =>
  process.stdout.write(new Uint8Array(instance.exports.memory.buffer, address, length).slice());
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), { host: { print } });
process.exitCode = instance.exports.start() ? 0 : 1;
