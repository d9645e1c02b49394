// Where a `hitstop` program may be, in the order in which they are tried.

import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";

const isWindows = process.platform === "win32";

export interface Project {
  folder?: string | undefined;
  program?: string | undefined;
  python?: string | undefined;
}

export function programIn(environment: string, name: string): string {
  return isWindows ? path.join(environment, "Scripts", `${name}.exe`) : path.join(environment, "bin", name);
}

/** Never in the working folder, where Windows would look first. */
export function onPath(name: string): string[] {
  return filesIn((process.env.PATH ?? "").split(path.delimiter), name);
}

export function installedPrograms({ folder, program, python }: Project): string[] {
  const { env } = process;
  const environments = [
    python, // which may name a folder
    ...foldersAround(program, folder).flatMap((each) => [path.join(each, ".venv"), path.join(each, "venv")]),
    env.VIRTUAL_ENV,
    env.CONDA_PREFIX,
  ].map((each) => each && path.dirname(programIn(each, "hitstop")));
  const besidePython = python ? [path.dirname(python), path.join(path.dirname(python), "Scripts")] : [];
  const ofTools = [
    env.PIPX_BIN_DIR,
    env.UV_TOOL_BIN_DIR,
    env.XDG_BIN_HOME,
    path.join(os.homedir(), ".local", "bin"), // pipx's and uv's, on every system
  ];
  const ofProject = filesIn([...besidePython, ...environments], "hitstop");
  return [...new Set([...ofProject, ...onPath("hitstop"), ...filesIn(ofTools, "hitstop")])];
}

/** From the program's up to the workspace's. The user's trust reaches no farther. */
function foldersAround(program: string | undefined, folder: string | undefined): string[] {
  if (!folder) {
    return [];
  }
  const way = path.relative(folder, program ? path.dirname(path.resolve(folder, program)) : folder);
  const steps = way.startsWith("..") || path.isAbsolute(way) ? [] : way.split(path.sep);
  return [...steps.map((_, index) => path.join(folder, ...steps.slice(0, steps.length - index))), folder];
}

function filesIn(folders: (string | undefined)[], name: string): string[] {
  const file = isWindows && !/\.exe$/i.test(name) ? `${name}.exe` : name;
  return folders
    .flatMap((each) => (each && path.isAbsolute(each) ? [path.join(each, file)] : []))
    .filter((each) => fs.existsSync(each));
}
