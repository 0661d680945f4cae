/// <reference path="./aigrette.d.ts" />
import type { Plugin } from "vite";

export interface Options {
  /** The folder that holds `aigrette.toml`. By default it is Vite's root if that has one, or else the working directory. */
  project?: string;
  /** The program, or the program and its first arguments. By default it is `$AIGRETTE`, or else that of the npm package, or else `aigrette` on the PATH. */
  command?: string | string[];
  /** The chain that the development server runs. */
  profile?: "build" | "publish";
  /** A target of the config, for development and for the build. */
  target?: string;
  /** More arguments for `watch` and `publish`, such as `["--strict"]`. */
  flags?: string[];
}

/** Runs `aigrette watch` beside the development server, and `aigrette publish` in a build. */
export default function aigrette(options?: Options): Plugin;
