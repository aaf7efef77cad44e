import { fork } from "node:child_process";
import { once } from "node:events";

type Commands = Record<string, (...args: any[]) => unknown>;

/** In a child: runs the parent's calls, and ends with the parent. */
export function answer(commands: Commands) {
  process.on("disconnect", () => process.exit());
  process.on("message", async ([name, args]: [string, unknown[]]) => process.send!([await commands[name](...args)]));
}

/** A child process whose commands are called one at a time. A call rejects if the child dies. */
export function remote<C extends Commands>(file: string) {
  const child = fork(file, {
    execArgv: [],
    serialization: "advanced",
    env: { ...process.env, NODE_ENV: "production" },
  });
  const exit = once(child, "exit");
  return {
    async call<Name extends keyof C & string>(name: Name, ...args: Parameters<C[Name]>) {
      child.send([name, args]);
      const died = exit.then(([code, signal]) =>
        Promise.reject(new Error(`${file} ended with ${signal ?? code} in ${name}`)),
      );
      const [[result]] = await Promise.race([once(child, "message"), died]);
      return result as Awaited<ReturnType<C[Name]>>;
    },
    async end() {
      child.kill("SIGKILL");
      await exit;
    },
  };
}
