// One request to an adapter of its own, for what has to be known before a session starts.

import { spawn } from "node:child_process";
import type { Requests } from "../protocol";

const PATIENCE_SECONDS = 120;
const LAST_WORDS = 400;

export class Refusal extends Error {}

export function inquire<Name extends keyof Requests>(
  program: string,
  name: Name,
  args: Requests[Name][0],
): Promise<Requests[Name][1]> {
  const request = JSON.stringify({ seq: 1, type: "request", command: `hitstop/${name}`, arguments: args });
  const child = spawn(program, ["dap"], { windowsHide: true, timeout: PATIENCE_SECONDS * 1000 });
  let output = Buffer.alloc(0);
  let errors = "";
  return new Promise((resolve, reject) => {
    child.on("error", reject);
    child.stdin.on("error", () => undefined); // `close` tells more
    child.stderr.setEncoding("utf8").on("data", (text: string) => (errors += text));
    child.on("close", (code) => {
      const lastLine = errors.trim().split("\n").at(-1)?.slice(-LAST_WORDS);
      reject(new Error(lastLine || (code === null ? "it does not answer" : `it exits with code ${code}`)));
    });
    child.stdout.on("data", (data: Buffer) => {
      output = Buffer.concat([output, data]);
      const header = /Content-Length: (\d+)\r\n\r\n/.exec(output.toString("latin1"));
      const body = header && output.subarray(header.index + header[0].length);
      if (body && body.length >= Number(header[1])) {
        child.stdin.end();
        resolve(
          Promise.resolve(body.toString("utf8", 0, Number(header[1]))).then(answerIn) as Promise<
            Requests[Name][1]
          >,
        );
      }
    });
    child.stdin.write(`Content-Length: ${Buffer.byteLength(request)}\r\n\r\n${request}`);
  });
}

function answerIn(text: string): unknown {
  const response = JSON.parse(text) as { success: boolean; message?: string; body: unknown };
  if (!response.success) {
    throw new Refusal(response.message);
  }
  return response.body;
}
