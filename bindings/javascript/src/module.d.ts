// The part of Emscripten's output, module.js, that is used.
import type { Host } from "./command.js";

export interface Settings {
  host: Host | undefined;
  printErr: (line: string) => void;
  instantiateWasm: (imports: WebAssembly.Imports, receive: (instance: WebAssembly.Instance) => void) => object;
}

export interface Instance {
  callMain(words: string[]): number;
  _fflush(stream: number): number;
  _kiln_readable_extensions(): number;
  UTF8ToString(address: number): string;
}

export default function start(settings: Settings): Promise<Instance>;
