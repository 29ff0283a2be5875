// The pool imports the Worker again for every call to an object, and each import is a round trip to Vite, in another
// process. Nothing changes during a test file, so the first answer will do.

const runner = globalThis["__vitest_mocker__"].moduleRunner;
const load = runner.import.bind(runner);
let worker;

runner.import = async (file) => (file.endsWith("/src/worker.ts") ? (worker ??= await load(file)) : load(file));
